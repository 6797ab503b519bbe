"""A table's columns, each of which draws its own cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from plusphase.arrays import Flags, Floats
from plusphase.project.spec import Layer
from plusphase.simulation.log import Log
from plusphase_app.theme import Theme
from plusphase_app.views.drawing.colors import ColorScale
from plusphase_app.views.drawing.grid import Grid, draw_cell_texts, draw_grid, folded
from plusphase_app.views.drawing.strokes import draw_box
from plusphase_app.views.drawing.text import CENTER, LEFT, RIGHT, draw_text, number
from plusphase_app.views.network.shown import active_names

SAMPLED_ROWS = 40
TALLEST_PICTURE, WIDEST_PICTURE = 2.6, 14
"""In lines of text."""


@dataclass(frozen=True, eq=False)
class Column:
    """Words on the left, numbers on the right."""

    title: str
    values: NDArray[Any]

    @property
    def align(self) -> Any:
        return RIGHT if self.values.dtype.kind in "iuf" else LEFT

    def text(self, row: int) -> str:
        value = self.values[row]
        if self.values.dtype.kind == "b":
            return "yes" if value else "no"
        return number(float(value), 4) if self.values.dtype.kind == "f" else str(value)

    def size(self, metrics: QFontMetricsF) -> tuple[float, float]:
        """The room that its cells want."""
        count = len(self.values)
        rows = {*range(0, count, count // SAMPLED_ROWS + 1), *range(count)[-1:]}
        longest = sorted((self.text(row) for row in rows), key=len)[-3:]
        widest = max((metrics.horizontalAdvance(text[:100]) for text in longest), default=0)
        return min(widest, WIDEST_PICTURE * metrics.height()), metrics.height()

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        draw_text(painter, rect, self.text(row), theme.text, self.align)


@dataclass(frozen=True, eq=False)
class SummedUp(Column):
    """Texts, of which the first rows sum up the others."""

    summary_rows: int
    align = RIGHT

    def size(self, metrics: QFontMetricsF) -> tuple[float, float]:
        heads = Column("", self.values[: self.summary_rows]).size(metrics)[0]
        return max(heads, super().size(metrics)[0]), metrics.height()

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        color = theme.accent if row < self.summary_rows else theme.text
        draw_text(painter, rect, self.text(row), color, RIGHT)


@dataclass(frozen=True, eq=False)
class Verdicts(Column):
    """A cross where the flag is set, and a tick elsewhere."""

    values: Flags

    def text(self, row: int) -> str:
        return "✗" if self.values[row] else "✓"

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        draw_text(
            painter, rect, self.text(row), theme.bad if self.values[row] else theme.good, CENTER
        )


@dataclass(frozen=True, eq=False)
class Pictures(Column):
    """A layer's pattern in each row, and the names of its active units."""

    values: Floats
    layer: Layer
    scale: ColorScale
    align = LEFT

    def text(self, row: int) -> str:
        return ", ".join(active_names(self.layer.units, self.values[row]))

    def _cell(self, line: float) -> float:
        across, up = folded(self.layer.size)
        side = min(
            (1.5 if across <= 6 and up == 1 else 1.1) * line,
            TALLEST_PICTURE * line / up,
            WIDEST_PICTURE * line / across,
        )
        return int(side) if side >= 2 else side

    @property
    def _names_fit_cells(self) -> bool:
        across, up = folded(self.layer.size)
        return up <= 2 and across <= 12 and all(len(name) == 1 for name in self.layer.units)

    def size(self, metrics: QFontMetricsF) -> tuple[float, float]:
        line = metrics.height()
        names = 0 if self._names_fit_cells else super().size(metrics)[0]
        across, up = (cells * self._cell(line) for cells in folded(self.layer.size))
        return across + (names and names + line / 2), max(up, line)

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        line = QFontMetricsF(painter.font()).height()
        across, up = (max(cells * self._cell(line), 2) for cells in folded(self.layer.size))
        picture = QRectF(round(rect.left()), round(rect.center().y() - up / 2), across, up)
        grid, pixels = (
            Grid(picture, *folded(self.layer.size)),
            self.scale.pixels(self.values[row], theme),
        )
        draw_grid(painter, grid, pixels, theme.surface if grid.cell_width >= 8 else None)
        draw_box(painter, picture, None, theme.border)
        if self._names_fit_cells:
            draw_cell_texts(painter, grid, pixels, self.layer.units)
        elif self.layer.units:
            draw_text(
                painter, rect.adjusted(across + line / 3, 0, 0, 0), self.text(row), theme.text
            )


def columns_of(log: Log) -> list[Column]:
    return [Column(name, np.asarray(values)) for name, values in log.items()]
