"""Which layers are held to their patterns in which phases, as numbers that kernels read.

A layer's clamps are one integer, with two bits for each phase. An event's `Treatment` has the same
form, in which 0 leaves the layer's own clamp in force.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

from plusphase.errors import choose
from plusphase.project.structure import Clamp, Layer

CLAMPS: tuple[Clamp, ...] = get_args(Clamp)
FREE, HARD, SOFT = range(1, 4)
"""The codes of "none", "hard" and "soft"."""
MOST_PHASES = 31


class Treatment(NamedTuple):
    """How one event differs from the usual trial."""

    clamps: Mapping[str, Clamp | Mapping[str, Clamp]] = {}
    """By layer: a clamp for the whole trial, or one for each phase that is named."""
    learn: bool = True
    """If False, every phase runs, but nothing that is learned changes."""
    onsets: Mapping[str, int] = {}
    """By layer: the cycles of the first phase that pass before its pattern shows."""
    cycles: int = 0
    """The length of the first phase; 0 leaves that to the algorithm."""
    keeps_activity: bool = False
    """Whether it starts from the activity that the event before left, within a sequence."""


def usual_clamp(layer: Layer, in_plus_phase: bool) -> Clamp:
    """The clamp that a layer's role gives it."""
    free = layer.role == "hidden" or (layer.role == "target" and not in_plus_phase)
    return "none" if free else "hard"


def by_phase(clamp: Clamp | Mapping[str, Clamp], phases: Sequence[str]) -> dict[str, Clamp]:
    """A checked clamp for each phase that `clamp` covers."""
    given = dict.fromkeys(phases, clamp) if isinstance(clamp, str) else clamp
    known = {str(kind): kind for kind in CLAMPS}
    return {choose("phase", p, phases): known[choose("clamp", c, known)] for p, c in given.items()}


def coded(clamps: Mapping[str, Clamp], phases: Sequence[str]) -> int:
    """Clamps by phase as one integer."""
    return sum(CLAMPS.index(each) + 1 << 2 * phases.index(phase) for phase, each in clamps.items())


def decoded(code: int, phase: int) -> Clamp | None:
    """The clamp that a code gives in one phase, if it gives any."""
    return (None, *CLAMPS)[code >> 2 * phase & 3]
