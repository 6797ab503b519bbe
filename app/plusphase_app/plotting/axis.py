"""An axis: its range, its round ticks, and the mapping between values and pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plusphase.arrays import Doubles
from plusphase_app.painting.text import number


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

    def ticks(self, low: float, high: float, most: float) -> list[tuple[float, str]]:
        """At most about `most` values, each with its text."""
        step = round_step(high - low, max(most, 2), self.whole or bool(self.names))
        if self.step:
            step = self.step * 2 ** max(math.ceil(math.log2(step / self.step) - 0.5), 0)
        first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
        values = [count * step for count in range(first, last + 1)]
        if len(values) < 2 and not self.names:  # a single tick gives no scale
            finer = round_step(high - low, 8, self.whole)
            ends = {math.ceil(low / finer - 1e-6), math.floor(high / finer + 1e-6)}
            values = [count * finer for count in sorted(ends)]
        if self.names:
            return [(v, self.names[int(v)]) for v in values if 0 <= v < len(self.names)]
        digits = max(3, len(str(max(abs(first), abs(last)))) + 1)
        return [(value, number(value, digits)) for value in values]


def round_step(span: float, most: float, whole: bool = False) -> float:
    """The least of 1, 2, 5, 10, ... that cuts the span into no more than `most` parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    step = next(each * power for each in (1, 2, 5, 10, 20) if each * power * most >= span)
    return max(step, 1) if whole else step


@dataclass(frozen=True)
class Ruler:
    """Values from `low` to `high` lie on the pixels from `start` to `stop`."""

    low: float = 0.0
    high: float = 1.0
    start: float = 0.0
    stop: float = 1.0

    def pixel(self, value: Any) -> Any:
        """Of a number or an array."""
        return self.start + (value - self.low) * ((self.stop - self.start) / (self.high - self.low))

    def value(self, pixel: float) -> float:
        return self.low + (pixel - self.start) * (self.high - self.low) / (self.stop - self.start)


def extent(arrays: Sequence[Any]) -> tuple[float, float]:
    """The least and the greatest finite value in some arrays; infinities if there is none."""
    low, high = math.inf, -math.inf
    for each in arrays:
        values = np.asarray(each, float)
        finite = True if (flags := np.isfinite(values)).all() else flags
        low = values.min(initial=low, where=finite)
        high = values.max(initial=high, where=finite)
    return float(low), float(high)


def spread(wanted: Doubles, sizes: Doubles | float, low: float, high: float) -> Doubles:
    """Middles near the rising ones wanted, for things that must not overlap or pass the limits."""
    each = np.broadcast_to(sizes, wanted.shape)
    packed = each.cumsum() - each / 2
    slack = wanted - packed
    middle = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.asarray(packed + middle.clip(low, high - each.sum()), np.float64)
