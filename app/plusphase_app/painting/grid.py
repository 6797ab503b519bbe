"""Sheets of values as coloured cells. Cell 0 is at the bottom left, and x runs first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPaintEngine, QPainter, QPen

from plusphase.arrays import Floats
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import (
    CENTER,
    advance,
    draw_text,
    fitting_font,
    least_share,
    number,
    placed_text,
)
from plusphase_app.theme.theme import Pixels, Theme

SMALLEST_RULED_CELL = 5
MOST_VECTOR_CELLS = 20_000
MOST_TEXTS = 600
LONGEST_ROW = 32
MOST_DRAWN_SINGLY = 150
LEGIBLE_CELL = 8
COUNTED_CELL = 40
"""From this size on, the cells of a small picture are ruled, so that they can be counted."""


@dataclass(frozen=True)
class Grid:
    rect: QRectF
    columns: int
    rows: int

    @classmethod
    def fitted(cls, area: QRectF, columns: int, rows: int, largest: float = 1e9) -> "Grid":
        """Square cells of whole pixels where there is room, centred in the area."""
        side = max(min(area.width() / columns, area.height() / rows, largest), 1e-3)
        side = int(side) if side >= 3 else side
        left, top = area.center().x() - side * columns / 2, area.center().y() - side * rows / 2
        return cls(QRectF(round(left), round(top), side * columns, side * rows), columns, rows)

    @property
    def cell_width(self) -> float:
        return self.rect.width() / self.columns

    @property
    def cell_height(self) -> float:
        return self.rect.height() / self.rows

    def cell(self, index: int) -> QRectF:
        row, column = divmod(index, self.columns)
        wide, high = self.cell_width, self.cell_height
        left, top = self.rect.left() + column * wide, self.rect.bottom() - (row + 1) * high
        return QRectF(left, top, wide, high)

    def index_at(self, point: QPointF) -> int | None:
        if not self.rect.contains(point):
            return None
        column = min(int((point.x() - self.rect.left()) / self.cell_width), self.columns - 1)
        row = min(int((self.rect.bottom() - point.y()) / self.cell_height), self.rows - 1)
        return row * self.columns + column


def folded(size: tuple[int, int]) -> tuple[int, int]:
    """A sheet's shape for drawing: one very long row is folded into several equal ones."""
    count, rows = size
    if rows > 1 or count <= LONGEST_ROW:
        return size
    rows = next(each for each in range(math.isqrt(count), 0, -1) if count % each == 0)
    return count // rows, rows


def draw_pixels(painter: QPainter, rect: QRectF, pixels: Pixels) -> None:
    """Stretch a [row, column, RGBA] array over the rectangle, with row 0 at the bottom."""
    rows, columns, _ = pixels.shape
    if not pixels.size:
        return
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster
    # SVG and PDF readers blur a stretched image, so they get a rectangle for each cell.
    if not on_screen and rows * columns <= MOST_VECTOR_CELLS:
        grid = Grid(rect, columns, rows)
        for index, color in enumerate(pixels.reshape(-1, 4).tolist()):
            if color[3]:
                painter.fillRect(grid.cell(index), QColor(*color))
    else:
        upright = np.ascontiguousarray(pixels[::-1])
        image = QImage(upright.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        # Qt stretches this format several times as fast.
        painter.drawImage(rect, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
    painter.restore()


def draw_grid(painter: QPainter, grid: Grid, pixels: Pixels, rule: QColor | None = None) -> None:
    """The cells, parted by lines of the colour `rule` if they are large enough."""
    rect = grid.rect
    draw_pixels(painter, rect, pixels.reshape(grid.rows, grid.columns, 4))
    side = min(grid.cell_width, grid.cell_height)
    if rule is None or side < SMALLEST_RULED_CELL:
        return
    left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()
    across = (round(left + n * grid.cell_width) for n in range(1, grid.columns))
    down = (round(top + n * grid.cell_height) for n in range(1, grid.rows))
    lines = [QLineF(x, top, x, bottom) for x in across] + [QLineF(left, y, right, y) for y in down]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(rule, 1 if side < 20 else 2, c=Qt.PenCapStyle.FlatCap))
    painter.drawLines(lines)
    painter.restore()


def draw_cell_texts(painter: QPainter, grid: Grid, pixels: Pixels, texts: Sequence[str]) -> bool:
    """A text on each cell, in black or white. Says False, and draws none, if they do not fit."""
    if len(texts) > MOST_TEXTS:
        return False
    shape = grid.columns, grid.rows, grid.rect.width(), grid.rect.height()
    if (fitted := _cell_texts(painter.font(), tuple(texts), *shape, least_share())) is None:
        return False
    font, placed = fitted
    painter.save()
    painter.setFont(font)
    painter.translate(grid.rect.topLeft())
    for (start, text), color in zip(placed, pixels.reshape(-1, 4).tolist(), strict=True):
        if text:
            painter.setPen(ink_on(QColor(*color)))
            painter.drawText(start, text)
    painter.restore()
    return True


@lru_cache(maxsize=256)
def _cell_texts(
    font: QFont,
    texts: tuple[str, ...],
    columns: int,
    rows: int,
    width: float,
    height: float,
    _least_share: float,
) -> tuple[QFont, list[tuple[QPointF, str]]] | None:
    """Their font and places in a grid at the origin. A table has the same in every row."""
    grid = Grid(QRectF(0, 0, width, height), columns, rows)
    wide, high = grid.cell_width, grid.cell_height
    longest = max(texts, key=partial(advance, font), default="")
    largest = min(max(min(wide, high) / max(QFontMetricsF(font).height(), 1) / 2.6, 1), 1.6)
    if (fitted := fitting_font(font, longest, wide - 4, high + 2, largest)) is None or not longest:
        return None
    cells = (grid.cell(index).adjusted(2, 0, -2, 0) for index in range(len(texts)))
    return fitted, [placed_text(fitted, *each, CENTER) for each in zip(cells, texts, strict=True)]


def cell_numbers(values: Floats, places: int = 2) -> list[str]:
    """Each value to these decimals, or three if all are tiny, and nothing for NaN."""
    places = places if (abs(values) >= 0.02).any() else 3
    return ["" if math.isnan(v) else number(round(v, places)) for v in values.ravel().tolist()]


def ink_on(background: QColor) -> QColor:
    """Black or white, whichever reads better."""
    light = 0.3 * background.red() + 0.59 * background.green() + 0.11 * background.blue()
    return QColor(0, 0, 0) if light > 135 else QColor(255, 255, 255)


@dataclass(frozen=True)
class Mosaic:
    """Many small pictures of one shape, in rows. Picture 0 is at the bottom left."""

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
        whole = cell(across) >= (LEGIBLE_CELL if many else 4)
        side = min(math.floor(cell(across)) if whole else cell(across), 90)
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
            rect = (tile := self._tile_in(slots.cell(index))).rect
            draw_grid(painter, tile, picture, theme.surface if self.cell >= COUNTED_CELL else None)
            draw_box(painter, rect, None, theme.border)
            if self.caption and names:
                below = QRectF(
                    rect.left() - self.gap / 2, rect.bottom(), slots.cell_width, self.caption
                )
                draw_text(painter, below, names[index], theme.muted, CENTER)
