"""A sweep as a plot: curves with their intervals, or a heat map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Doubles
from plusphase.runs.sweeps import grid
from plusphase.runs.sweeps.results import Estimate, Sweep
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.strokes import draw_curve
from plusphase_app.painting.text import CENTER, draw_text, line_height, number, text_width
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Cells, Line, Mark, Paper, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Theme

MOST_AXES = 2
MOST_RUNS_DRAWN = 1000
MOST_CELLS_WRITTEN = 400
CROWDED = 0.3
"""Values closer than this share of their mean distance, as 0.001, 0.01, 0.1, are spaced evenly."""


@dataclass(frozen=True, eq=False)
class Whiskers(Mark):
    """Upright intervals from `y` to `top`."""

    top: Doubles

    def spread(self) -> tuple[list[Any], list[Any]]:
        return [self.x], [self.y, self.top]

    def draw(self, painter: QPainter, paper: Paper) -> None:
        theme, top = paper.theme, Mark(self.x, self.top).pixels(paper)[1]
        for x, *ends in zip(*self.pixels(paper), top, strict=True):
            draw_curve(painter, np.full(2, x), np.array(ends), self.ink(theme), theme.line_width)


@dataclass(frozen=True, eq=False)
class Notes(Mark):
    """Words along the top of the plot, each above its x. `y` is the line that they are on."""

    texts: Sequence[str]

    def spread(self) -> tuple[list[Any], list[Any]]:
        return [self.x], []

    def draw(self, painter: QPainter, paper: Paper) -> None:
        area, line, taken = paper.rect, line_height(painter), -np.inf
        for x, row, text in zip(np.ravel(self.x), np.ravel(self.y), self.texts, strict=True):
            width = text_width(painter, text) + line / 2
            left = min(max(paper.x.pixel(x) - width / 2, area.left()), area.right() - width)
            if text and left >= taken:
                rect = QRectF(left, area.top() + row * line, width, line)
                painter.fillRect(rect, paper.theme.surface)
                draw_text(painter, rect, text, self.ink(paper.theme), CENTER)
                taken = rect.right()


@dataclass(frozen=True, eq=False)
class SweepFigure:
    """The first setting runs across. A second runs up a heat map, or gets a curve per value."""

    sweep: Sweep
    measure: str
    curves: bool = False

    @cached_property
    def _found(self) -> Estimate:
        """[up, across]"""
        found = self.sweep.estimate(self.measure)
        parts = found.mean, found.low, found.high, found.count, found.failed
        return Estimate(*(np.atleast_2d(part.T) for part in parts))  # type: ignore[arg-type]

    @property
    def _is_map(self) -> bool:
        return len(self.sweep.grid.axes) > 1 and not self.curves

    @cached_property
    def _across(self) -> tuple[Axis, Doubles]:
        """The x axis, and each value's place on it."""
        return across_axis(self.sweep.grid.axes[0], evenly=self._is_map)

    def plot(self, theme: Theme) -> Plot:
        axes, found, runs = self.sweep.grid.axes, self._found, len(self.sweep.grid.seeds)
        title = self._title()
        if self._is_map:
            return Plot(self._across[0], _named(axes[1]), [self._cells()], title)
        marks = [mark for row in range(len(found.mean)) for mark in self._curve(row, theme)]
        each = self.sweep.column(self.measure)
        if len(axes) == 1 and runs > 1 and len(self.sweep.grid) <= MOST_RUNS_DRAWN:
            x = np.repeat(self._across[1], runs)
            marks.insert(0, Points(x, each, color=theme.muted, size=0.6, strength=0.45))
        order = self._across[1].argsort()
        partial = [row for row in range(len(found.mean)) if (found.count[row] < runs).any()]
        for line, row in enumerate(partial):
            texts = [self._coverage(row, column) for column in order]
            x, color = self._across[1][order], theme.series(row).color
            marks.insert(0, Notes(x, np.full(len(x), line), texts, color=color))
        # An interval may reach below zero where no run can.
        up = Axis(self.measure, None if (each < 0).any() else 0, from_zero=True)
        return Plot(self._across[0], up, marks, title)

    def _title(self) -> str:
        sweep, runs = self.sweep, len(self.sweep.grid.seeds)
        interval = "" if self._is_map or runs == 1 else ", 95% interval"
        if not (failed := int(self._found.failed.sum())):
            some = "" if sweep.complete else "up to "
            return f"Mean of {some}{runs} runs{interval}" if runs > 1 else "One run each"
        other = "never learned" if self.measure in ("epochs", "first_zero") else "without it"
        causes = {"diverged": sweep.diverged, other: failed - sweep.diverged}
        left_out = ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count > 0)
        covered = f"{self._found.count.sum():,} of {sweep.finished:,} runs"
        return f"Means of {covered} ({left_out}){interval}"

    def _coverage(self, row: int, column: int) -> str:
        """The runs behind a mean, if they are not all that were asked for."""
        count, runs = self._found.count[row, column], len(self.sweep.grid.seeds)
        begun = count or self._found.failed[row, column]
        return f"{count} of {runs}" if begun and count < runs else ""

    def _curve(self, row: int, theme: Theme) -> list[Mark]:
        axes, found, look = self.sweep.grid.axes, self._found, theme.series(row)
        name = f"{axes[1].name} {value_text(axes[1].values[row])}" if len(axes) > 1 else ""
        order = self._across[1].argsort()
        x, mean = self._across[1][order], found.mean[row, order]
        low, high = found.low[row, order], found.high[row, order]
        style: dict[str, Any] = {"color": look.color, "name": name}
        if axes[0].numeric and len(x) > 1:
            line = Line(x, mean, dash=look.dash, marker=look.marker, **style)
            return [Band(x, low, high, **style), line]
        x = x + 0.5 * (row + 0.5) / len(found.mean) - 0.25
        points = Points(x, mean, marker=look.marker, size=1.3, **style)
        return [Whiskers(x, low, high, strength=0.6, **style), points]

    def _cells(self) -> Cells:
        found = self._found
        texts = []
        if found.mean.size <= MOST_CELLS_WRITTEN:
            notes = [self._coverage(*at) for at in np.ndindex(found.mean.shape)]
            means = [
                number(mean) + f" ({note})" * bool(note)
                for mean, note in zip(found.mean.flat, notes, strict=True)
            ]
            parts = zip(means, found.low.flat, found.high.flat, strict=True)
            texts = [[mean + interval_text(low, high) for mean, low, high in parts], means]
        x, y = ((-0.5, side - 0.5) for side in self.sweep.grid.shape)
        scale = ColorScale.around(found.mean)
        return Cells(x, y, found.mean, scale, label=self.measure, texts=texts)

    def lines_at(self, x: float, y: float) -> list[str]:
        """The numbers behind the place (x, y) of the plot."""
        axes, found = self.sweep.grid.axes, self._found
        column = int(np.abs(self._across[1] - x).argmin())
        rows = range(len(found.mean))
        lines = [f"{axes[0].name} {value_text(axes[0].values[column])}"]
        for row in rows[max(round(y), 0) :][:1] if self._is_map else rows:
            name = (
                f"{axes[1].name} {value_text(axes[1].values[row])}"
                if len(axes) > 1
                else self.measure
            )
            at = row, column
            value = number(found.mean[at]) + interval_text(found.low[at], found.high[at])
            failed = f", {found.failed[at]} failed" * bool(found.failed[at])
            lines.append(f"{name}: {value}, n = {found.count[at]}{failed}")
        return lines


def across_axis(axis: grid.Axis, evenly: bool = False) -> tuple[Axis, Doubles]:
    """An x axis for a varied setting, and each value's place on it."""
    if evenly or not axis.numeric:
        return _named(axis), np.arange(len(axis.values), dtype=float)
    values = np.array(axis.values, float)
    gaps = np.diff(np.sort(values))
    if len(gaps) and gaps.min() >= CROWDED * gaps.mean():
        return Axis(axis.name, whole=all(isinstance(value, int) for value in axis.values)), values
    ranked = replace(axis, values=tuple(sorted(axis.values)))
    return _named(ranked), values.argsort().argsort().astype(float)


def interval_text(low: float, high: float) -> str:
    return f" (95%: {number(low)} to {number(high)})" if np.isfinite(low) else ""


def value_text(value: grid.Value) -> str:
    return value if isinstance(value, str) else number(value, 6)


def _named(axis: grid.Axis) -> Axis:
    names = [value_text(value) for value in axis.values]
    return Axis(axis.name, -0.5, len(names) - 0.5, names=names)
