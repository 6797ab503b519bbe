"""A network at one moment, as plain data that can be kept or handed to another thread."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Flags, Floats
from plusphase.display import Columns, Tabular, html_table, page, sheet_image
from plusphase.errors import choose
from plusphase.network.clamping import decoded
from plusphase.network.layout import Layout
from plusphase.network.variables import Variable
from plusphase.project.structure import Clamp


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Tabular):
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

    def __repr__(self) -> str:
        if not self.cycle:
            return "<Frame before the first trial>"
        moment = f"epoch {self.epoch}, trial {self.trial}, {self.phase} phase, cycle {self.cycle}"
        return f"<Frame of {self.event}: {moment}>"

    @property
    def table(self) -> Columns:
        """A row for each unit, and a column for each variable."""
        layers = self.layout.layers
        return {
            "layer": [name for name, each in layers.items() for _ in range(each.count)],
            "unit": [unit for each in layers.values() for unit in range(each.count)],
            "name": [name for each in layers.values() for name in each.units or [""] * each.count],
            **{v: np.concatenate([self.values(name, v) for name in layers]) for v in self.units},
        }

    def _repr_html_(self) -> str:
        layers = dict(reversed(self.layout.layers.items()))
        acts = [(self.values(name), layer) for name, layer in layers.items()]
        columns: Columns = {
            "layer": list(layers),
            "activity": [sheet_image(act, layer.size) for act, layer in acts],
            "mean": [act.mean() for act, _ in acts],
            "max": [act.max() for act, _ in acts],
            "over 0.5": [
                ", ".join(name for name, on in zip(layer.units, act > 0.5, strict=False) if on)
                for act, layer in acts
            ],
        }
        return page(repr(self).strip("<>"), html_table(columns))

    def values(self, layer: str, variable: str = "act") -> Floats:
        return self.units[choose("variable", variable, self.units)][self.layout.span(layer)]
