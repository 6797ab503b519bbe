"""A row of patterns above a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Floats, Ints
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.strokes import draw_box, draw_markers
from plusphase_app.painting.text import CENTER, draw_text, line_height, number
from plusphase_app.plotting.plot_canvas import PlotCanvas

SMALLEST_MARKED_CELL = 6
FILLED = 0.88
"""The share of its column that a pattern takes."""


@dataclass(frozen=True, eq=False)
class Pattern:
    title: str
    size: tuple[int, int]
    values: Floats
    target: Floats | None = None

    @property
    def wrong(self) -> Ints:
        """The units on the other side of 0.5 from their targets."""
        target = self.values if self.target is None else self.target
        return np.flatnonzero((self.values - 0.5) * (target - 0.5) < 0)

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        blank = np.count_nonzero(self.values == 0.5)
        if blank and not len(self.wrong):
            return f"{blank} blank"
        return f"{len(self.wrong)} wrong"


class SettlingCanvas(PlotCanvas):
    """The first pattern is the cue. Wrong units are crossed."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns: Sequence[Pattern] = ()
        self.grids: list[Grid] = []

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        line, self.grids = line_height(painter), []
        width = (rect.width() - line / 2) / max(len(self.patterns), 1)
        tallest = max((pattern.size[1] / pattern.size[0] for pattern in self.patterns), default=0)
        height = max(min(FILLED * width * tallest, 0.55 * rect.height() - 2.3 * line), line)
        for place, pattern in enumerate(self.patterns):
            area = QRectF(line / 4 + place * width, 1.2 * line, width, height)
            area.translate(rect.topLeft())
            gap = (1 - FILLED) * width / 2
            self.grids.append(grid := Grid.fitted(area.adjusted(gap, 0, -gap, 0), *pattern.size))
            self._draw_pattern(painter, pattern, grid, area)
        super().draw(painter, rect.adjusted(0, (height + 2.3 * line) * bool(self.patterns), 0, 0))

    def _draw_pattern(self, painter: QPainter, pattern: Pattern, grid: Grid, area: QRectF) -> None:
        theme, line, wrong = self.theme, line_height(painter), pattern.wrong
        draw_grid(painter, grid, ColorScale().pixels(pattern.values, theme), theme.surface)
        draw_box(painter, grid.rect, None, theme.border)
        if grid.cell_width >= SMALLEST_MARKED_CELL:
            on = pattern.values[wrong] > 0.5
            for units, color in ((wrong[on], theme.surface), (wrong[~on], theme.accent)):
                row, column = np.divmod(units, grid.columns)
                x = grid.rect.left() + (column + 0.5) * grid.cell_width
                y = grid.rect.bottom() - (row + 0.5) * grid.cell_height
                draw_markers(painter, x, y, color, grid.cell_width / 3.5, "x")
        above = QRectF(area.left(), grid.rect.top() - 1.1 * line, area.width(), line)
        below = QRectF(area.left(), grid.rect.bottom() + 0.1 * line, area.width(), line)
        draw_text(
            painter, below, pattern.verdict, theme.accent if len(wrong) else theme.muted, CENTER
        )
        painter.setFont(theme.font(bold=True))
        draw_text(painter, above, pattern.title, theme.text, CENTER)
        painter.setFont(theme.font())

    def cue_unit_at(self, point: QPointF) -> int | None:
        drawn = self.patterns and self.grids and self.patterns[0].size == _size(self.grids[0])
        return self.grids[0].index_at(point) if drawn else None

    def note_at(self, point: QPointF) -> Sequence[str]:
        for pattern, grid in zip(self.patterns, self.grids, strict=False):
            if pattern.size == _size(grid) and (unit := grid.index_at(point)) is not None:
                lines = [
                    f"{pattern.title}, unit {unit}",
                    f"act {number(float(pattern.values[unit]))}",
                ]
                return [*lines, "Click or drag to paint"] if pattern is self.patterns[0] else lines
        return super().note_at(point)


def _size(grid: Grid) -> tuple[int, int]:
    return grid.columns, grid.rows
