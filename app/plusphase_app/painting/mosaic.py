"""Many small pictures of one shape, in rows. Picture 0 is at the bottom left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.grid import Grid, draw_pixels
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text
from plusphase_app.theme.theme import Pixels, Theme

MOST_DRAWN_SINGLY = 150
LEGIBLE_CELL = 8


@dataclass(frozen=True)
class Mosaic:
    center: QPointF
    count: int
    shape: tuple[int, int]
    """Each picture's cells, across and up."""
    columns: int
    cell: float
    gap: float
    caption: float
    """The height kept for a name under each picture."""

    @classmethod
    def fitted(
        cls, area: QRectF, count: int, shape: tuple[int, int], columns: int | None, caption: float
    ) -> "Mosaic":
        """With that many columns, unless other rows would much enlarge small pictures."""
        many = count > MOST_DRAWN_SINGLY
        caption *= not many
        gap = 1 if many else min(max(shape) / 6, 1)  # in cells

        def cell(across: int) -> float:
            up = math.ceil(count / across)
            wide, high = across * (shape[0] + gap) - gap, up * (shape[1] + gap) - gap
            return max(min(area.width() / wide, (area.height() - up * caption) / high), 0.01)

        best = max(range(1, min(count, 400) + 1), key=cell)
        across = (
            columns if columns and cell(columns) >= min(cell(best) / 1.4, LEGIBLE_CELL) else best
        )
        side = min(math.floor(cell(across)) if cell(across) >= 4 else cell(across), 90)
        spacing = side if many else max(math.floor(gap * side), 1)
        return cls(area.center(), count, shape, across, side, spacing, caption)

    @property
    def _pitch(self) -> tuple[float, float]:
        wide, high = (cells * self.cell + self.gap for cells in self.shape)
        return wide, high + self.caption

    @property
    def rows(self) -> int:
        return math.ceil(self.count / self.columns)

    @property
    def rect(self) -> QRectF:
        wide, high = self.columns * self._pitch[0] - self.gap, self.rows * self._pitch[1] - self.gap
        return QRectF(
            round(self.center.x() - wide / 2), round(self.center.y() - high / 2), wide, high
        )

    def _slots(self) -> Grid:
        return Grid(self.rect.adjusted(0, 0, self.gap, self.gap), self.columns, self.rows)

    def tile(self, index: int) -> Grid:
        return self._tile_in(self._slots().cell(index))

    def _tile_in(self, slot: QRectF) -> Grid:
        return Grid(slot.adjusted(0, 0, -self.gap, -self.gap - self.caption), *self.shape)

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """The picture under a point, and the cell within it."""
        index = self._slots().index_at(point)
        if index is None or index >= self.count:
            return None
        cell = self.tile(index).index_at(point)
        return None if cell is None else (index, cell)

    def draw(self, painter: QPainter, pixels: Pixels, names: Sequence[str], theme: Theme) -> None:
        """`pixels` is [picture, cell, RGBA]."""
        (wide, high), slots = self.shape, self._slots()
        pictures = pixels.reshape(self.count, high, wide, 4)
        if self.count > MOST_DRAWN_SINGLY:
            sheet = np.zeros((self.rows * self.columns, high + 1, wide + 1, 4), np.uint8)
            sheet[: self.count, 1:, :-1] = pictures
            sheet = sheet.reshape(self.rows, self.columns, high + 1, wide + 1, 4).swapaxes(1, 2)
            draw_pixels(painter, slots.rect, sheet.reshape(self.rows * (high + 1), -1, 4))
            return
        for index, picture in enumerate(pictures):
            rect = self._tile_in(slots.cell(index)).rect
            draw_pixels(painter, rect, picture)
            draw_box(painter, rect, None, theme.border)
            if self.caption and names:
                below = QRectF(
                    rect.left() - self.gap / 2, rect.bottom(), slots.cell_width, self.caption
                )
                draw_text(painter, below, names[index], theme.muted, CENTER)
