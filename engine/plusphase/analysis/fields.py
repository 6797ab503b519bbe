"""Receptive fields: measured from activity or read from weights, and how they are laid out."""

from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Doubles, Floats, Ints
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.simulation.simulation import Simulation

MOST_VALUES = 50_000_000
QUIET = 0.1
"""A unit that never gets this active has no field."""


@dataclass(frozen=True, eq=False)
class Responses:
    """A test, from which any layer's fields in any other can be measured."""

    layout: Layout
    environment: str
    activity: dict[str, Floats]
    """By layer, [event, unit]: the answer."""
    patterns: dict[str, Floats]
    """Likewise: what the events gave."""

    @classmethod
    def of(cls, sim: Simulation, environment: str | None = None) -> "Responses":
        outcome = sim.test(environment, score=False)
        activity = {name: outcome.act(name) for name in sim.layout.layers}
        patterns = {name: outcome.pattern(name) for name in outcome.events.given}
        return cls(sim.layout, outcome.environment, activity, patterns)

    def _ends(self, layer: str, source: str) -> tuple[Floats, Floats]:
        layer, source = (choose("layer", name, self.activity) for name in (layer, source))
        act, shown = self.activity[layer], (self.activity | self.patterns)[source]
        if act.shape[1] * shown.shape[1] > MOST_VALUES:
            raise PlusphaseError(
                f"the fields of {layer} in {source} are over the limit of {MOST_VALUES:,} values."
            )
        return act, shown

    def fields(
        self, layer: str, source: str, centred: bool = False, units: slice | Ints = slice(None)
    ) -> Floats:
        """[unit, source unit]: the source's mean, with each event weighted by the unit's activity.

        The source is its patterns if it has any. `centred` takes away its plain mean, which leaves
        what is special to the unit. A quiet unit's field is NaN.
        """
        act, shown = self._ends(layer, source)
        act = np.maximum(act[:, units], 0)
        total = np.where(act.max(axis=0) >= QUIET, act.sum(axis=0), np.nan)
        fields = act.T @ shown / total[:, None] - centred * shown.mean(axis=0)
        return np.asarray(fields, np.float32)

    def tuning(self, layer: str, target: str) -> Floats:
        """[unit, target unit]: the unit's mean activity while that one is on; 0 if it never is."""
        act, shown = self._ends(layer, target)
        return np.asarray(act.T @ shown / np.maximum(shown.sum(axis=0), 1e-9), np.float32)


def check_opposed(layout: Layout, on: str, off: str) -> None:
    first, second = (
        layout.projections[choose("projection", n, layout.projections)] for n in (on, off)
    )
    sizes = {layout.layers[each.sender].size for each in (first, second)}
    if first.receiver != second.receiver or len(sizes) > 1:
        raise PlusphaseError(f"{on} and {off} should run from layers of one size to one layer.")


def on_minus_off(weights: Weights, on: str, off: str) -> Floats:
    """[unit, sender]: where light excites each unit, and where darkness does."""
    check_opposed(weights.layout, on, off)
    return weights.matrix(on) - weights.matrix(off)


def orientations(fields: Floats, size: tuple[int, int]) -> tuple[Doubles, Doubles]:
    """Each field's stripes: their degrees from horizontal, and how straight they are, 0 to 1.

    Both come from the mean of its gradients with their angles doubled, so that opposites agree.
    """
    sheets = np.nan_to_num(fields).reshape(-1, size[1], size[0])
    up, across = (np.asarray(np.gradient(sheets, axis=axis)) for axis in (1, 2))
    doubled = np.square(up - 1j * across)
    mean = doubled.sum(axis=(1, 2))
    return np.angle(mean, deg=True) / 2 % 180, abs(mean) / abs(doubled).sum(axis=(1, 2)).clip(1e-12)


def neighbour_correlation(fields: Floats, size: tuple[int, int]) -> tuple[float, float]:
    """The mean correlation of the fields of neighbours on a sheet, and of any two units."""
    unit = np.nan_to_num(fields) - np.nan_to_num(fields).mean(axis=1, keepdims=True)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True).clip(1e-12)
    sheet, count = unit.reshape(size[1], size[0], -1), len(unit)
    beside = (sheet[1:] * sheet[:-1]).sum() + (sheet[:, 1:] * sheet[:, :-1]).sum()
    pairs = np.square(unit.sum(axis=0)).sum() - np.square(unit).sum()
    return float(beside / max(2 * count - sum(size), 1)), float(pairs / max(count * (count - 1), 1))
