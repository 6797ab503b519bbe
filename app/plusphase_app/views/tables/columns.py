"""A table's columns, each of which draws its own cells."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter
from PySide6.QtWidgets import QWidget

from plusphase.arrays import Flags, Floats
from plusphase.project.structure import Layer
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_cell_texts, draw_grid, folded
from plusphase_app.painting.images import blank_image
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import (
    CENTER,
    LEFT,
    RIGHT,
    brief_number,
    draw_text,
    line_height,
    number,
)
from plusphase_app.theme import Theme
from plusphase_app.views.network.unit_values import active_names

SAMPLED_ROWS, FIRST_WORDS = 40, 200
TALLEST_PICTURE, WIDEST_PICTURE, WIDEST_NAMES, WIDEST_TEXT = 2.6, 14, 4.5, 24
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

    def text_width(self, metrics: QFontMetricsF) -> float:
        """The width that its cells' text needs, judged from a sample of rows."""
        count = len(self.values)
        rows = {*range(0, count, count // SAMPLED_ROWS + 1), *range(count)[-1:]}
        if self.values.dtype.kind == "O":
            rows |= set(range(count)[:FIRST_WORDS])
        longest = sorted((self.text(row) for row in rows), key=len)[-3:]
        widest = max((metrics.horizontalAdvance(text[:100]) for text in longest), default=0)
        return min(widest, WIDEST_TEXT * metrics.height())

    def shortfall(self, metrics: QFontMetricsF) -> float:
        """The further width that it could use, if the table has some to spare."""
        return 0

    def picture_size(self, line: float) -> tuple[float, float]:
        return 0, 0

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        draw_text(painter, rect, self.text(row), theme.text, self.align)


@dataclass(frozen=True, eq=False)
class SummaryColumn(Column):
    """A column of text whose first rows, the summary, are in the accent colour."""

    summary_rows: int
    align = RIGHT

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        color = theme.accent if row < self.summary_rows else theme.text
        draw_text(painter, rect, self.text(row), color, RIGHT)


@dataclass(frozen=True, eq=False)
class VerdictColumn(Column):
    """A cross where the flag is set, and a tick elsewhere."""

    values: Flags

    def text(self, row: int) -> str:
        return "✗" if self.values[row] else "✓"

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        draw_text(
            painter, rect, self.text(row), theme.bad if self.values[row] else theme.good, CENTER
        )


@dataclass(frozen=True, eq=False)
class UnitNamesColumn(Column):
    """The names of a layer's active units in each row."""

    values: Floats
    layer: Layer
    missed: Flags | None = field(default=None, kw_only=True)
    """Among several answers, the rows in which this one is at fault."""
    room_for: int = field(default=3, kw_only=True)
    """The number of names that its width allows for."""
    align = LEFT

    def text(self, row: int) -> str:
        """If no unit is on, the most active, in brackets."""
        names, values = self.layer.units, self.values[row]
        if names and 0.1 <= values[most := values.argmax()] < 0.5:
            return f"({names[most]})"
        return ", ".join(active_names(names, values))

    def _names_width(self, metrics: QFontMetricsF) -> float:
        """From the longest names. The answers would make it jump as the network learns."""
        longest = sorted(self.layer.units, key=len)[-self.room_for :]
        return metrics.horizontalAdvance(", ".join(longest))

    def text_width(self, metrics: QFontMetricsF) -> float:
        return min(self._names_width(metrics), WIDEST_NAMES * metrics.height())

    def shortfall(self, metrics: QFontMetricsF) -> float:
        shown = self.text_width(metrics)
        return max(self._names_width(metrics) - shown, 0) if shown else 0

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        missed = self.missed is not None and self.missed[row]
        text = self.text(row) or "–" * bool(missed)
        draw_text(painter, rect, text, theme.bad if missed else theme.text, LEFT)


@dataclass(frozen=True, eq=False)
class PatternColumn(UnitNamesColumn):
    """The layer's pattern, with the names on its cells or beside it."""

    scale: ColorScale
    zoom: float = 1.0
    graded: bool = False
    """Its units are measurements, so that naming those that are on would say nothing."""

    @property
    def has_names(self) -> bool:
        return bool(self.layer.units) and not self.graded

    @property
    def _names_beside(self) -> bool:
        (across, up), names = folded(self.layer.size), self.layer.units
        return self.has_names and (up > 2 or across > 12 or any(len(name) > 1 for name in names))

    def text_width(self, metrics: QFontMetricsF) -> float:
        return (super().text_width(metrics) + metrics.height() / 2) * self._names_beside

    def picture_size(self, line: float) -> tuple[float, float]:
        across, up = folded(self.layer.size)
        side = self.zoom * min(
            (1.5 if across <= 6 and up == 1 else 1.1) * line,
            TALLEST_PICTURE * line / up,
            WIDEST_PICTURE * line / across,
        )
        side = int(side) if side >= 2 else side
        return max(across * side, 2), max(up * side, 2)

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        across, up = self.picture_size(line := line_height(painter))
        picture = QRectF(round(rect.left()), round(rect.center().y() - up / 2), across, up)
        names = tuple(self.layer.units) if self.has_names and not self._names_beside else ()
        values = np.asarray(self.values[row], np.float32).tobytes()
        pattern = _Pattern(values, folded(self.layer.size), names, self.scale, theme)
        if isinstance(device := painter.device(), QWidget):
            image = _image_of(pattern, across, up, painter.font(), device.devicePixelRatioF())
            painter.drawImage(picture.topLeft() - QPointF(1, 1), image)
        else:  # an export stays sharp at any size
            pattern.draw(painter, picture)
        if self._names_beside:
            super().draw(painter, rect.adjusted(across + line / 3, 0, 0, 0), row, theme)


class _Pattern(NamedTuple):
    """The picture in one cell of a `PatternColumn`."""

    values: bytes
    shape: tuple[int, int]
    names: tuple[str, ...]
    scale: ColorScale
    theme: Theme

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        grid, theme = Grid(rect, *self.shape), self.theme
        pixels = self.scale.pixels(np.frombuffer(self.values, np.float32), theme)
        draw_grid(painter, grid, pixels, theme.surface if grid.cell_width >= 8 else None)
        draw_box(painter, rect, None, theme.border)
        if self.names:
            draw_cell_texts(painter, grid, pixels, self.names)


@lru_cache(maxsize=256)
def _image_of(pattern: _Pattern, across: float, up: float, font: QFont, ratio: float) -> QImage:
    """With a pixel of margin for its border. Inputs and targets recur from row to row."""
    image = blank_image(across + 2, up + 2, ratio)
    with QPainter(image) as painter:
        painter.setFont(font)
        pattern.draw(painter, QRectF(1, 1, across, up))
    return image


def columns_of(log: Log) -> list[Column]:
    return [Column(name, np.asarray(values)) for name, values in log.items()]


class ScoreColumn(Column):
    """A statistic's value for each event."""

    def text(self, row: int) -> str:
        value = float(self.values[row])
        # No more decimals for a tiny score than for its neighbours, or it would look the largest.
        return brief_number(round(value, 4) or value, 4)
