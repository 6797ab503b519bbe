"""A network at one moment, as plain data that can be kept or handed to another thread."""

from collections.abc import Mapping
from dataclasses import dataclass

from plusphase.arrays import Flags, Floats
from plusphase.errors import choose
from plusphase.network.layout import Layout
from plusphase.network.variables import Variable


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

    def values(self, layer: str, variable: str = "act") -> Floats:
        return self.units[choose("variable", variable, self.units)][self.layout.span(layer)]
