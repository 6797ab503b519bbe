"""Wiring by place: each unit hears a window of the sending sheet, or one of its pools."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from plusphase.arrays import Doubles, Ints
from plusphase.elementary import exp
from plusphase.project.params import KeyedError, param
from plusphase.project.structure import MOST_UNITS, Layer, Projection, Size, UnitPairs

Step = Annotated[float, Field(ge=0, le=MOST_UNITS)]
Offset = Annotated[int, Field(ge=-MOST_UNITS, le=MOST_UNITS)]
SMALLEST_SCALE = 1e-6
"""Far down a bell curve a scale would round to 0, and learning divides by it."""


class _Axis(NamedTuple):
    """The pairs that a window joins along one side of the sheets."""

    senders: Ints
    receivers: Ints
    from_centre: Doubles
    """In the window's own measure, units or pools."""
    exponent: Doubles
    """This side's part of the scale, which is e to the minus their sum."""


class Window(Projection):
    """Each unit, or pool, hears a window of senders that moves along with its own place."""

    size: Size = param(..., "The window, across and up.", rebuilds=True)
    step: tuple[Step, Step] = param(
        (1, 1), "How far it moves from one receiver to the next, across and up.", rebuilds=True
    )
    offset: tuple[Offset, Offset] = param(
        (0, 0), "Where the first receiver's window starts, across and up.", rebuilds=True
    )
    counted: Literal["units", "pools"] = param(
        "units", "What those three count. A pool's units share one window.", rebuilds=True
    )
    wrap: bool = param(False, "Past one edge, a window goes on at the other.", rebuilds=True)
    round: bool = param(False, "Keep only the disc that fits in the window.", rebuilds=True)
    mirror: bool = param(
        False, "Reverse the connections of the same window from `to` to `from`.", rebuilds=True
    )
    sigma: float = param(
        0.0,
        "Scale weights by a bell curve of this width about the window's centre; 0 is none.",
        0,
        rebuilds=True,
    )
    topographic: float = param(
        0.0,
        "Each unit of a pool favours its own part of the window and of every pool in it, by bell "
        "curves of this width, as a share of half of either; 0 is none.",
        0,
        10,
        rebuilds=True,
    )
    least_scale: float = param(0.0, "The scale far from a bell curve's peak.", 0, 1, rebuilds=True)

    def check(self, sender: Layer, receiver: Layer) -> None:
        if self.counted == "pools" and not (sender.pooled or receiver.pooled):
            raise KeyedError("counted", "neither layer has pools to count.")
        if self.topographic and self.counted != "pools":
            raise KeyedError("topographic", 'this needs counted = "pools".')

    def _cell(self, layer: Layer, side: int) -> int:
        """The units along one side of what is counted."""
        return layer.size[side] // layer.pools[side] if self.counted == "pools" else 1

    def _reach(self, sender: Layer, side: int) -> int:
        return min(self.size[side] * self._cell(sender, side), sender.size[side])

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        if self.mirror:
            sender, receiver = receiver, sender
        return self._reach(sender, 0) * self._reach(sender, 1) * receiver.count

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs:
        if self.mirror:
            sender, receiver = receiver, sender
        x, y = (self._axis(sender, receiver, side) for side in (0, 1))
        senders = np.add.outer(y.senders * sender.size[0], x.senders)
        receivers = np.add.outer(y.receivers * receiver.size[0], x.receivers)
        kept = senders != receivers if self.within_layer else np.ones(senders.shape, bool)
        if self.round:
            across, up = 2 * x.from_centre / self.size[0], 2 * y.from_centre / self.size[1]
            kept &= np.add.outer(up * up, across * across) < 1
        scales = None
        if self.sigma or self.topographic:
            bell = np.multiply.outer(exp(-y.exponent), exp(-x.exponent))[kept]
            scales = self.least_scale + (1 - self.least_scale) * bell
            scales = np.clip(scales, SMALLEST_SCALE, 1).astype(np.float32)
        if self.mirror:
            senders, receivers = receivers, senders
        return UnitPairs(senders[kept], receivers[kept], scales)

    def _axis(self, sender: Layer, receiver: Layer, side: int) -> _Axis:
        heard, hearing = self._cell(sender, side), self._cell(receiver, side)
        extent, reach = sender.size[side], self._reach(sender, side)
        receivers = np.arange(receiver.size[side])[:, None]
        # The small term keeps a step such as 0.29 × 100 from falling just short.
        moved = np.floor(receivers // hearing * self.step[side] + 1e-9).astype(np.int64)
        start = (moved + self.offset[side]) * heard
        # A window wider than the sheet would wrap onto itself, so only its middle is kept.
        skipped = (self.size[side] - reach // heard) // 2 * heard
        senders = (start + skipped if self.wrap else np.maximum(start, 0)) + np.arange(reach)
        within = senders - start
        kept = (within < self.size[side] * heard) & (self.wrap | (senders < extent))
        senders, within = senders[kept] % extent, within[kept]
        receivers = np.broadcast_to(receivers, kept.shape)[kept]
        from_centre: Doubles = within // heard - (self.size[side] - 1) / 2
        exponent = _bell(from_centre, self.sigma) if self.sigma else np.zeros(len(senders))
        if self.topographic:
            place = (2 * (receivers % hearing) - (hearing - 1)) / max(hearing - 1, 1)
            for cells, at in ((self.size, within), ((1, 1), within % heard)):
                spans = [max(cells[each] * self._cell(sender, each) - 1, 1) for each in (0, 1)]
                # Without wrapping, peaks stay off the edges, where half of each would be lost.
                apart: Doubles = abs(at - (1 + place * (1 if self.wrap else 0.8)) * spans[side] / 2)
                apart = np.minimum(apart, spans[side] - apart) if self.wrap else apart
                exponent += _bell(apart, self.topographic * spans[0] / 2)
        return _Axis(senders, receivers, from_centre, exponent)


def _bell(apart: Doubles, width: float) -> Doubles:
    widths = apart / max(width, 1e-3)
    return np.minimum(widths * widths / 2, 50)


class PoolOneToOne(Projection):
    """Each pool hears all of the pool of the same number. Without pools, a unit stands for one."""

    def check(self, sender: Layer, receiver: Layer) -> None:
        if (counts := [len(_pools(each)) for each in (sender, receiver)])[0] != counts[1]:
            raise KeyedError(
                "pattern",
                f"pool_one_to_one needs as many pools at each end, not {counts[0]} and "
                f"{counts[1]}. In a layer without pools, each unit counts as one.",
            )

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        return int(_pools(sender).shape[1]) * receiver.count

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs:
        ends = np.broadcast_arrays(_pools(sender)[:, :, None], _pools(receiver)[:, None, :])
        kept = (ends[0] != ends[1]) | (not self.within_layer)
        return UnitPairs(ends[0][kept], ends[1][kept])


def _pools(layer: Layer) -> Ints:
    return layer.pool_units if layer.pooled else np.arange(layer.count)[:, None]
