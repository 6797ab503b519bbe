"""What the user has done to an axis, which outlasts changes to the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plusphase_app.painting.scales import extent
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.plotting.plot import Plot

Ends = tuple[float, float] | None
"""The range that the user chose; None while the axis follows the data."""
MOST_ZOOM = 10_000


@dataclass
class Zoom:
    log: bool = False
    ends: Ends = None
    home: tuple[float, float] = (0, 1)
    """The ends that a reset returns to."""
    can_log: bool = False
    starts_log: bool = False
    narrowest: float = 0.0
    fixed: bool = False
    bounded: bool = False

    def follow(self, axis: Axis, plots: Sequence[Plot], dimension: int) -> None:
        """Take in the latest data on the plots' x axis (dimension 0) or y axis (1)."""
        marks = [mark for plot in plots for mark in plot.marks]
        arrays = [each for mark in marks for each in mark.spread()[dimension]]
        low, high = self.home = axis.ends(*extent(arrays))
        flat = any(plot.square for plot in plots) or any(mark.linear_only for mark in marks)
        self.can_log = axis.visible and not (flat or axis.names or axis.step) and low >= 0
        if axis.log != self.starts_log:
            self.starts_log = axis.log
            self.reset()
        if self.log and not self.can_log:
            self.log, self.ends = False, None
        if self.log:
            self.home = axis.log_ends(arrays)
        self.narrowest = 2 if axis.whole or axis.names else (high - low) / MOST_ZOOM
        self.fixed = not axis.zooms
        self.bounded = axis.bounded or bool(axis.names) or not axis.visible
        if self.ends:
            self.move_to(*self.ends)

    def move_to(self, low: float, high: float) -> None:
        if self.fixed or high - low <= 1e-12 * abs(high):
            return
        least, most = self.home
        if not self.bounded or self.log:
            self.ends = low, high
        elif high - low < 0.999 * (most - least):
            shift = max(least - low, 0) + min(most - high, 0)
            self.ends = low + shift, high + shift
        else:
            self.ends = None

    def least_factor(self, ruler: Ruler) -> float:
        """The smallest share of the range on show that the user may zoom in to."""
        span = float(ruler.scaled(ruler.high) - ruler.scaled(ruler.low))
        narrowest = 1 / MOST_ZOOM if self.log else self.narrowest
        if self.log and self.narrowest >= 2:  # whole numbers
            narrowest = math.log10(1 + 2 / ruler.low)
        return min(narrowest / span, 1)

    @property
    def changed(self) -> bool:
        return self.ends is not None or self.log != (self.starts_log and self.can_log)

    def switch_scale(self) -> None:
        self.log, self.ends = not self.log, None

    def reset(self) -> None:
        self.log, self.ends = self.starts_log, None
