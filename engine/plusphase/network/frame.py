"""A network at one moment, as plain data that can be kept or handed to another thread."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from plusphase.arrays import Flags, Floats
from plusphase.errors import choose
from plusphase.network.clamping import decoded
from plusphase.network.layout import Layout
from plusphase.network.variables import Variable
from plusphase.project.spec import Clamp


@dataclass(frozen=True, eq=False)
class Frame:
    """The counters count from 1 and tell what ran last; they are 0 before anything has."""

    layout: Layout
    variables: Mapping[str, Variable]
    side_by_side: tuple[str, ...]
    units: Mapping[str, Floats]
    """Each variable, as a flat array in which each layer's span is in the order of its sheet."""
    lesioned: Flags
    training: bool = True
    epoch: int = 0
    trial: int = 0
    phase: str = ""
    cycle: int = 0
    trial_is_over: bool = False
    event: str = ""
    labels: Mapping[str, str] | None = None
    phase_is_over: bool = False
    given: frozenset[str] = frozenset()
    """The layers that the event has patterns for."""
    phases: tuple[str, ...] = ()
    plus_phases: tuple[str, ...] = ()
    test_phases: int = 1
    weight_limits: tuple[float, float] = (-math.inf, math.inf)
    """These four are the network's declarations."""
    clamp_codes: tuple[tuple[int, ...], ...] = ()
    """Each layer's own clamps, then any that the event sets, coded as `clamping.py` says."""

    stage: str = ""
    """The name of the run's stage, if the project has stages."""

    def clamps(self, phase: str) -> dict[str, Clamp]:
        """The layers that this event holds in a phase, and how."""
        held: dict[str, Clamp] = {}
        for codes in self.clamp_codes if phase in self.phases else ():
            for name, code in zip(self.layout.layers, codes, strict=False):
                held[name] = decoded(code, self.phases.index(phase)) or held.get(name, "none")
        return {name: clamp for name, clamp in held.items() if clamp != "none"}

    def values(self, layer: str, variable: str = "act") -> Floats:
        return self.units[choose("variable", variable, self.units)][self.layout.span(layer)]
