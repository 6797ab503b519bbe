"""Curves that read well: a noisy one is smoothed, and a very long one is cut into stretches."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plusphase.arrays import Doubles
from plusphase_app.painting.text import brief_number, number
from plusphase_app.plotting.marks import Line, Mark

LONGEST_IN_FULL = 2000
STRETCHES = 600
"""How many a longer curve is cut into. Each is drawn as its least and its greatest value."""
FEWEST_SMOOTHED = 40
NOISY = 6
"""A curve is noisy if it travels up and down this many times its range, and turns often."""
SAMPLE = 400
NEGLIGIBLE = 1e-3
"""A last value under this, and under this share of its curve's peak, is given as about zero."""


def outline(x: Doubles, y: Doubles) -> tuple[Doubles, Doubles]:
    """The measured points, but of very many only the last and the extremes of each stretch."""
    if len(y) > LONGEST_IN_FULL:
        # The first stretches are short, because a log axis magnifies them.
        early = np.geomspace(1, len(y), STRETCHES // 4) - 1
        starts = np.union1d(early.astype(int), np.linspace(0, len(y) - 1, STRETCHES).astype(int))
        x = x[starts].repeat(2)
        y = np.column_stack([end.reduceat(y, starts) for end in (np.fmin, np.fmax)]).ravel()
    measured = np.isfinite(y)
    return x[measured].astype(float), y[measured].astype(float)


@dataclass(frozen=True, eq=False, kw_only=True)
class LongLine(Line):
    """The outline of a curve, which gains detail as the user zooms in."""

    whole: tuple[Doubles, Doubles]
    smooth: bool = False
    """Whether the curve was smoothed before."""

    @classmethod
    def of(cls, x: Doubles, y: Doubles, **style: Any) -> "LongLine":
        return cls(*outline(x, y), whole=(x, y), **style)

    def within(self, low: float, high: float) -> Line:
        x, y = self.whole
        if len(x) <= LONGEST_IN_FULL or not len(known := np.asarray(self.x)):
            return self
        # From a measured point before the range to one after it, so that the line crosses it.
        around = (known.searchsorted((low, high)) + np.array([-3, 2])).clip(0, len(known) - 1)
        first, last = x.searchsorted(known[around].astype(x.dtype))
        x, y = outline(x[first : last + 1], y[first : last + 1])
        return replace(self, x=x, y=y)


def is_noisy(y: Doubles) -> bool:
    if len(y) < FEWEST_SMOOTHED:
        return False
    # Of a long curve, some runs of neighbours are enough to tell.
    if len(y) > 10 * SAMPLE:
        starts = np.linspace(0, len(y) - SAMPLE, 10).astype(int)
        y = y[(starts[:, None] + np.arange(SAMPLE)).ravel()]
    steps = np.diff(y)
    signs = np.sign(steps[steps != 0])
    turns = np.count_nonzero(signs[1:] != signs[:-1])
    return bool(turns > 12 and np.abs(steps).sum() > NOISY * np.ptp(y))


def smoothed(x: Doubles, y: Doubles) -> tuple[Doubles, Doubles]:
    """A moving mean, taken twice. It is narrow at the start, where learning is quickest.

    A curve that ends at zero or at a new extreme, as at a criterion, still ends there.
    """
    tapers = y[-1] == 0 or len(y) - 1 in (y.argmin(), y.argmax())
    if (size := len(y) // (10 * LONGEST_IN_FULL)) > 1:  # means of blocks are quicker to go on with
        blocks = y[: (len(y) - 1) // size * size].reshape(-1, size).mean(1)
        x = np.append(x[size // 2 :: size][: len(blocks)], x[-1])
        y = np.append(blocks, y[-1])
    for _ in range(2):
        last = len(y) - 1
        at = np.unique(np.linspace(0, last, min(len(y), STRETCHES // 2)).astype(int))
        half = np.minimum(max(len(y) // 50, 2), np.maximum(at // 4, np.minimum(at, 2)))
        half = np.minimum(half, last - at) if tapers else half
        low, high, sums = at - half, np.minimum(at + half, last) + 1, np.append(0, y.cumsum())
        x, y = x[at], (sums[high] - sums[low]) / (high - low)
    return x, y


def named_curve(x: Doubles, y: Doubles, smooth: bool, **style: Any) -> list[Mark]:
    """A line with its last value at its end, and perhaps smoothed over its faint self."""
    last = float(y[-1]) if len(y) else None
    style["end"] = "" if last is None else brief_number(last)
    if last and abs(last) < NEGLIGIBLE and abs(last) < NEGLIGIBLE * np.abs(y).max():
        style["end"] = "≈0"
    if not smooth:
        return [LongLine.of(x, y, **style)]
    faint = {"end": None, "marker": "", "strength": 0.33, "width": 0}
    across, mean = smoothed(x, y)
    if abs(mean[-1] - y[-1]) > 1e-6:
        style["end"] = f"≈{number(float(mean[-1]), 2)}"
    return [LongLine.of(x, y, **style | faint), Line(across, mean, exact=Line(x, y), **style)]


def smoothing_note(marks: list[Mark]) -> str:
    """Which curves are smoothed, so that a raw one beside them does not pass for a mean."""
    strong = [m for m in marks if isinstance(m, Line) and m.strength == 1 and np.size(m.x)]
    if not (names := [mark.name for mark in strong if mark.exact]):
        return "faint curves smoothed" * any(getattr(mark, "smooth", False) for mark in marks)
    return "smoothed" if len(names) == len(strong) else f"{' and '.join(names)} smoothed"
