"""Where a network's layers and units fall, in pixels, when it is fitted into a rectangle."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF

from plusphase.network.layout import Layout
from plusphase.project.spec import Layer
from plusphase_app.views.drawing.grid import Grid
from plusphase_app.views.network.levels import rows_of

LARGEST_UNIT = 5.0
"""In lines of text."""


@dataclass(frozen=True)
class Place:
    grid: Grid
    title: QRectF
    box: QRectF
    """What arrows attach to: the grid, with its title if that stands above it."""
    title_beside: bool = False


class Geometry:
    """Text keeps its size, and the units take what room is left."""

    def __init__(self, layout: Layout, area: QRectF, font: QFont) -> None:
        self.layout, self.area = layout, area
        self._metrics = QFontMetricsF(font)
        self.line = self._metrics.height()
        self.unit = 1.0
        """The side of a unit, in pixels."""
        self._origin = area.bottomLeft()
        if any(layer.position for layer in layout.layers.values()):
            self.places = self._as_positioned()
        else:
            self.places = self._in_rows(rows_of(layout))

    def layer_at(self, point: QPointF) -> str | None:
        places = reversed(self.places.items())
        return next((n for n, p in places if p.box.united(p.title).contains(point)), None)

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        for name, place in reversed(self.places.items()):
            if (unit := place.grid.index_at(point)) is not None:
                return name, unit
        return None

    def position_at(self, point: QPointF) -> tuple[float, float]:
        """The `position` that would put a layer's bottom left corner at this pixel."""
        offset = (point - self._origin) / self.unit
        return offset.x(), -offset.y()

    def _title_width(self, name: str) -> float:
        return min(self._metrics.horizontalAdvance(name) * 1.15 + 4, 9 * self.line)

    def _whole(self, unit: float) -> float:
        """Whole pixels keep the edges sharp."""
        unit = min(unit, LARGEST_UNIT * self.line)
        return math.floor(unit) if unit >= 4 else max(unit, 1e-3)

    def _as_positioned(self) -> dict[str, Place]:
        layers, area = self.layout.layers, self.area
        spots = {name: layer.position for name, layer in layers.items() if layer.position}
        right = max(x + layers[name].size[0] for name, (x, _) in spots.items())
        height = min(y for _, y in spots.values())
        for name in layers:
            if name not in spots:
                spots[name] = right + 2, height
                height += layers[name].size[1] + 3
        left, bottom = min(x for x, _ in spots.values()), min(y for _, y in spots.values())
        wide = max(x + layers[name].size[0] for name, (x, _) in spots.items()) - left
        high = max(y + layers[name].size[1] for name, (_, y) in spots.items()) - bottom
        unit = min(area.width() / wide, (area.height() - self.line) / high)
        for name, (x, _) in spots.items():  # a title may be wider than its layer
            if x > left:
                room = area.width() - self._title_width(name)
                unit = min(unit, max(room / (x - left), unit / 2))
        self.unit = unit = self._whole(unit)
        used = max(
            wide * unit, *((x - left) * unit + self._title_width(n) for n, (x, _) in spots.items())
        )
        self._origin = QPointF(
            area.center().x() - used / 2 - left * unit,
            area.center().y() + (high * unit + self.line) / 2 + bottom * unit,
        )
        places = {}
        for name, (x, y) in spots.items():
            grid = _grid(layers[name], self._origin + QPointF(x, -y) * unit, unit, unit)
            width = max(grid.rect.width(), self._title_width(name))
            title = QRectF(grid.rect.left(), grid.rect.top() - self.line, width, self.line)
            places[name] = Place(grid, title, grid.rect.united(title))
        return places

    def _in_rows(self, rows: list[list[str]]) -> dict[str, Place]:
        above, at_side = self._largest_unit(rows, False), self._largest_unit(rows, True)
        beside = at_side > 1.15 * above
        self.unit = unit = self._whole(at_side if beside else above)
        heights = [self._tallest(row) * unit + (0 if beside else self.line) for row in rows]
        gap = min((self.area.height() - sum(heights)) / max(len(rows) - 1, 1), 4 * self.line)
        bottom = self.area.center().y() + (sum(heights) + gap * (len(rows) - 1)) / 2
        places: dict[str, Place] = {}
        for row, height in zip(rows, heights, strict=True):
            places |= self._row(row, bottom, beside)
            bottom -= height + gap
        return places

    def _tallest(self, row: Sequence[str]) -> int:
        return max(self.layout.layers[name].size[1] for name in row)

    def _largest_unit(self, rows: list[list[str]], beside: bool) -> float:
        text = (0 if beside else len(rows)) + 1.5 * (len(rows) - 1)
        room = max(self.area.height() - text * self.line, self.area.height() / 4)
        unit = min(room / sum(map(self._tallest, rows)), LARGEST_UNIT * self.line)
        least = unit / 1000 if beside else min(unit, self._squeezed(rows))
        while unit > least and any(self._spare(row, [unit] * len(row), beside) < 0 for row in rows):
            unit *= 0.97
        return unit

    def _squeezed(self, rows: list[list[str]]) -> float:
        """The unit below which shrinking gains nothing, as titles then set the width."""
        widest = max(sum(self.layout.layers[name].size[0] for name in row) for row in rows)
        return self.area.width() / widest / 2

    def _widths(self, row: Sequence[str], cells: Sequence[float], beside: bool) -> list[float]:
        grids = [self.layout.layers[n].size[0] * cell for n, cell in zip(row, cells, strict=True)]
        if not beside:
            return [max(grid, self._title_width(n)) for n, grid in zip(row, grids, strict=True)]
        return [grid + self._side_width(n) for n, grid in zip(row, grids, strict=True)]

    def _side_width(self, name: str) -> float:
        """A title at the side has the active unit's name below it."""
        return max(self._title_width(name), self._longest_name(name)) + self.line / 3

    def _longest_name(self, layer: str) -> float:
        longest = max(self.layout.layers[layer].units, key=len, default="")
        return min(self._metrics.horizontalAdvance(longest), 7 * self.line)

    def _spare(self, row: Sequence[str], cells: Sequence[float], beside: bool) -> float:
        taken = sum(self._widths(row, cells, beside)) + 1.5 * self.line * (len(row) - 1)
        if beside and len(row) == 1:
            taken += self._side_width(row[0])  # its grid is centred
        return self.area.width() - taken

    def _cell_widths(self, row: Sequence[str], beside: bool) -> list[float]:
        """Units are square, unless the row has room to widen them until their names fit."""
        for share in (1, 0.85, 0.72) if self.unit >= 0.7 * self.line else ():
            needed = (math.ceil(self._longest_name(name) * share + 8) for name in row)
            cells = [max(self.unit, each) for each in needed]
            if self._spare(row, cells, beside) >= 0:
                return cells
        return [self.unit] * len(row)

    def _row(self, row: Sequence[str], bottom: float, beside: bool) -> Iterator[tuple[str, Place]]:
        cells = self._cell_widths(row, beside)
        widths, spare = self._widths(row, cells, beside), self._spare(row, cells, beside)
        gap = 1.5 * self.line + min(max(spare, -self.line) / len(row), 2 * self.line)
        squeeze = min(1, self.area.width() / (sum(widths) + gap * (len(row) - 1)))
        left = self.area.center().x() - squeeze * (sum(widths) + gap * (len(row) - 1)) / 2
        for place, (name, cell, width) in enumerate(zip(row, cells, widths, strict=True)):
            layer, width = self.layout.layers[name], width * squeeze
            cell = min(cell, width / layer.size[0])
            side = width - layer.size[0] * cell
            on_right = beside and len(row) > 1 and place == len(row) - 1
            shift = side / 2 if not beside or len(row) == 1 else 0 if on_right else side
            grid = _grid(layer, QPointF(left + shift, bottom), cell, self.unit)
            if beside:
                x = grid.rect.right() + self.line / 3 if on_right else grid.rect.left() - side
                middle = grid.rect.center().y() - self.line / 2
                title = QRectF(x, middle, side - self.line / 3, self.line)
                yield name, Place(grid, title, grid.rect, True)
            else:
                title = QRectF(left, grid.rect.top() - self.line, width, self.line)
                yield name, Place(grid, title, grid.rect.united(title))
            left += width + gap * squeeze


def _grid(layer: Layer, corner: QPointF, wide: float, high: float) -> Grid:
    columns, rows = layer.size
    top = round(corner.y() - rows * high)
    return Grid(QRectF(round(corner.x()), top, columns * wide, rows * high), columns, rows)
