"""An axis: its label and range, and the mapping between values and pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plusphase.arrays import Doubles
from plusphase_app.painting.scales import extent, round_step

SMALLEST = 1e-300
"""Stands for zero on a log scale, so that a curve that reaches zero leaves the plot."""


@dataclass(frozen=True)
class Axis:
    """An end that is None follows the data."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    whole: bool = False
    """Ticks fall on whole numbers only."""
    from_zero: bool = False
    names: Sequence[str] = ()
    """Texts for the values 0, 1, 2 and so on, in place of numbers."""
    brief: str = ""
    """For a y axis that is too short for its label."""
    step: float = 0.0
    """Ticks fall on multiples of it, such as 45 for angles."""
    least_tick: float = -math.inf
    """What lies below it is room for other things, and gets no numbers."""
    inverted: bool = False
    """It runs downwards, or to the left."""
    visible: bool = True
    log: bool = False
    """It is logarithmic until the user says otherwise."""
    zooms: bool = True
    bounded: bool = False
    """Panning stops at its ends, as it does on any axis of names."""
    quantities: tuple[str, ...] = ()
    """What it measures, if its label is not enough to tell. A zoom lasts while these do."""

    def ends(self, least: float, most: float) -> tuple[float, float]:
        """Round ends around data from `least` to `most`."""
        if not math.isfinite(least) or not math.isfinite(most):
            least, most = 0.0, 1.0
        if self.from_zero:
            least, most = min(least, 0), max(most, 0)
        low = least if self.low is None else self.low
        high = most if self.high is None else self.high
        if high - low <= 1e-9 * abs(low):
            high = low + max(1, abs(low) / 10)
        step = round_step(high - low, 8, self.whole)
        if self.low is None:
            low = math.floor(low / step + 1e-6) * step
        if self.high is None:
            high = math.ceil(high / step - 1e-6) * step
        return low, high

    def log_ends(self, arrays: Sequence[Any]) -> tuple[float, float]:
        """Round ends around the positive values in some arrays, for a log scale."""
        values = (np.asarray(each, float) for each in arrays)
        least, most = extent([each[each > SMALLEST] for each in values])
        if least > most:
            least, most = 1.0, 10.0
        most = max(self.high or most, 2 * least)
        below, above = (10.0 ** math.floor(math.log10(end)) for end in (least, most))
        low = next(n * below for n in (5, 2, 1, 0.5) if n * below <= least * 1.000001)
        return low, next(n * above for n in (1, 2, 5, 10) if n * above >= most * 0.999999)

    def name_at(self, value: float) -> str:
        """The name that stands within half a unit of a value, if any does."""
        return self.names[round(value)] if 0 <= round(value) < len(self.names) else ""


@dataclass(frozen=True)
class Ruler:
    """Values from `low` to `high` lie on the pixels from `start` to `stop`."""

    low: float = 0.0
    high: float = 1.0
    start: float = 0.0
    stop: float = 1.0
    log: bool = False

    def scaled(self, value: Any) -> Any:
        """A number or an array, or its logarithm on a log scale."""
        return np.log10(np.maximum(value, SMALLEST, dtype=float)) if self.log else value

    def unscaled(self, value: Any) -> Any:
        return 10.0 ** np.clip(value, -300, 300) if self.log else value

    def pixel(self, value: Any) -> Any:
        """Where a number, or each of an array's, falls along the axis."""
        low, high = self.scaled(self.low), self.scaled(self.high)
        return self.start + (self.scaled(value) - low) * ((self.stop - self.start) / (high - low))

    def value(self, pixel: float) -> float:
        low, high = self.scaled(self.low), self.scaled(self.high)
        share = (pixel - self.start) / (self.stop - self.start)
        return float(self.unscaled(low + share * (high - low)))


def spread(wanted: Doubles, sizes: Doubles | float, low: float, high: float) -> Doubles:
    """Middles near the rising ones wanted, for things that must not overlap or pass the limits."""
    each = np.broadcast_to(sizes, wanted.shape)
    packed = each.cumsum() - each / 2
    slack = wanted - packed
    middle = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.asarray(packed + middle.clip(low, high - each.sum()), np.float64)
