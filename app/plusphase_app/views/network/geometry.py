"""Where a network's layers and units fall, in pixels, when it is fitted into a rectangle."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF

from plusphase.network.layout import Layout
from plusphase.project.structure import Layer
from plusphase_app.painting.grid import LONGEST_ROW, Grid, folded
from plusphase_app.painting.text import least_share
from plusphase_app.views.network.layer_order import Rows, rows_for

LARGEST_UNIT = 7.0
ARROW_GAP = 1.3
"""Both in lines of text."""
SHORT_ROW = 12
LOCK = 0.8
"""A padlock's width, in lines."""


@dataclass(frozen=True)
class Place:
    grid: Grid
    title: QRectF
    box: QRectF
    """What arrows attach to: the grid, with its title if that stands above it."""
    title_beside: bool = False
    slant: float = 0.0
    """How far a tilted sheet's back is to the right of its front."""


class Placement:
    """Where the layers of a network stand in an area."""

    def __init__(self, layout: Layout, area: QRectF, font: QFont) -> None:
        self.layout, self.area = layout, area
        self.metrics = QFontMetricsF(font)
        self.line = self.metrics.height() + 2
        self.unit = 1.0
        """The side of a unit, in pixels."""
        self.places: dict[str, Place] = {}
        bold = QFont(font)
        bold.setBold(True)
        titles, names = QFontMetricsF(bold).horizontalAdvance, self.metrics.horizontalAdvance
        self._title_widths = {
            name: min(titles(name) + 3, 11 * self.line) + LOCK * self.line * (each.role != "hidden")
            for name, each in layout.layers.items()
        }
        self._name_widths = {
            name: min(names(max(each.units, key=len, default="")), 7 * self.line)
            for name, each in layout.layers.items()
        }

    def title_width(self, layer: str) -> float:
        """The width of a layer's name, with room for a padlock if it can be clamped."""
        return self._title_widths[layer]

    def longest_name(self, layer: str) -> float:
        return self._name_widths[layer]

    def wrapped(self, rows: Rows, room: QRectF, margin: float) -> Rows:
        """Crowded rows are cut, so that layers' names fit and, given the height, units'."""
        layers = self.layout.layers

        def titled(name: str) -> float:
            return self.title_width(name) + margin

        def named(name: str) -> float:
            across, up = layers[name].size
            cell = max(self.longest_name(name) + 6, self.line) * (up == 1 and across <= LONGEST_ROW)
            return max(titled(name), across * cell + margin)

        def tight(name: str) -> float:
            return self.title_width(name) + margin / 4

        for width in (named, titled, tight):
            parts = [_packed(row, width, room.width())[::-1] for row in rows]
            if sum(map(len, parts)) * 3 * self.line <= room.height():
                break
        if len(parts) == 2 and len(parts[1]) == 1 and any(map(self.layout.outgoing, rows[1])):
            half = math.ceil(len(parts[0]) / 2)  # layers that talk with one hub stand around it
            parts = [parts[0][:half], parts[1], parts[0][half:]]
        return [row for each in parts for row in each]

    def layer_at(self, point: QPointF) -> str | None:
        places = reversed(self.places.items())
        return next((n for n, p in places if p.box.contains(point)), None)

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        for name, place in reversed(self.places.items()):
            if (unit := place.grid.index_at(point)) is not None:
                return name, unit
        return None


class Geometry(Placement):
    """Flat grids. Text keeps its size, and the units take what room is left."""

    def __init__(
        self,
        layout: Layout,
        area: QRectF,
        font: QFont,
        enlarged: Mapping[str, float] = {},
        exact: bool = True,
        turned: bool = False,
    ) -> None:
        """`enlarged` gives factors for some layers' units. Unless `exact`, positions only give
        the layers' order, and if it is also `turned`, their columns become rows."""
        super().__init__(layout, area, font)
        self._enlarged = enlarged
        self._with_axes = {name for name, layer in layout.layers.items() if axis_names(layer)}
        self._shapes = {name: folded(layer.size) for name, layer in layout.layers.items()}
        self._extent = max(map(max, self._shapes.values()))
        self._origin = area.bottomLeft()
        if exact and any(layer.position for layer in layout.layers.values()):
            self.places = self._as_positioned()
        else:
            wide = min(1.5 * ARROW_GAP * self.line, area.width() / 8)
            rows = rows_for(layout, turned)
            rows = self.wrapped(rows, area.adjusted(wide, 0, -wide, 0), self.line)
            level = {name: height for height, row in enumerate(rows) for name in row}
            spans = (abs(level[p.sender] - level[p.receiver]) for p in layout.projections.values())
            # An arrow that skips a row needs a lane at the side.
            lane = wide * (max(spans, default=0) > 1)
            self._room = area.adjusted(lane, 0, -lane, 0)
            self.places = self._in_rows(rows)

    def is_cramped(self) -> bool:
        """Whether layers or their titles overlap, or units' names are wider than their units."""
        boxes = [p.box.united(p.title).adjusted(1, 1, -1, -1) for p in self.places.values()]
        return any(a.intersects(b) for a, b in combinations(boxes, 2)) or any(
            self.longest_name(name) * least_share() + 4 > place.grid.cell_width
            for name, place in self.places.items()
            if self.layout.layers[name].units
        )

    def position_at(self, point: QPointF) -> tuple[float, float]:
        """The `position` that would put a layer's bottom left corner at this pixel."""
        offset = (point - self._origin) / self.unit
        return offset.x(), -offset.y()

    def _whole_pixels(self, unit: float) -> float:
        """Whole pixels keep the edges sharp."""
        unit = min(unit, LARGEST_UNIT * self.line)
        return math.floor(unit) if unit >= 12 else max(unit, 1e-3)

    def _as_positioned(self) -> dict[str, Place]:
        layers, area = self.layout.layers, self.area
        spots = {name: layer.position for name, layer in layers.items() if layer.position}
        right = max(x + self._shapes[name][0] for name, (x, _) in spots.items())
        height = min(y for _, y in spots.values())
        for name in layers:
            if name not in spots:
                spots[name] = right + 2, height
                height += self._shapes[name][1] + 3
        left, bottom = min(x for x, _ in spots.values()), min(y for _, y in spots.values())
        wide = max(x + self._shapes[name][0] for name, (x, _) in spots.items()) - left
        high = max(y + self._shapes[name][1] for name, (_, y) in spots.items()) - bottom
        unit = min(area.width() / wide, (area.height() - self.line) / high)
        for name, (x, _) in spots.items():  # a title may be wider than its layer
            if x > left:
                room = area.width() - self.title_width(name)
                unit = min(unit, max(room / (x - left), unit / 2))
        self.unit = unit = self._whole_pixels(unit)
        used = max(
            wide * unit, *((x - left) * unit + self.title_width(n) for n, (x, _) in spots.items())
        )
        self._origin = QPointF(
            area.center().x() - used / 2 - left * unit,
            area.center().y() + (high * unit + self.line) / 2 + bottom * unit,
        )
        places = {}
        for name, (x, y) in spots.items():
            grid = _grid(self._shapes[name], self._origin + QPointF(x, -y) * unit, unit, unit)
            width = max(grid.rect.width(), self.title_width(name))
            title = QRectF(grid.rect.left(), grid.rect.top() - self.line, width, self.line)
            places[name] = Place(grid, title, grid.rect.united(title))
        return places

    def _in_rows(self, rows: Rows) -> dict[str, Place]:
        above, at_side = self._largest_unit(rows, False), self._largest_unit(rows, True)
        saving = at_side > 1.15 * above
        self.unit = unit = at_side if saving else above
        sides = [saving and self._fits(row, unit, True) for row in rows]
        heights = [self._height(row, unit, side) for row, side in zip(rows, sides, strict=True)]
        gap = min((self._room.height() - sum(heights)) / max(len(rows) - 1, 1), 4 * self.line)
        bottom = self._room.center().y() + (sum(heights) + gap * (len(rows) - 1)) / 2
        places: dict[str, Place] = {}
        for row, height, beside in zip(rows, heights, sides, strict=True):
            places |= self._row(row, bottom, beside)
            bottom -= height + gap
        return places

    def _unit_size(self, name: str, unit: float) -> float:
        """A unit's side in this layer. Short rows and small layers are drawn with larger units."""
        across, up = self._shapes[name]
        if name in self._enlarged:
            return unit * self._enlarged[name]
        if up == 1 and across <= SHORT_ROW:
            wanted = min((2.4 if across <= 2 else 1.5) * unit, 4 * self.line)
        else:
            wanted = unit
        dwarfed = min(unit * self._extent / max(across, up) / 3, 1.2 * self.line)
        return max(unit, self._whole_pixels(max(wanted, dwarfed)))

    def _height(self, row: Sequence[str], unit: float, beside: bool) -> float:
        tallest = max(self._shapes[name][1] * self._unit_size(name, unit) for name in row)
        return max(tallest, self.line) if beside else tallest + self.line

    def _fits(self, row: Sequence[str], unit: float, beside: bool) -> bool:
        if beside and not self._with_axes.isdisjoint(row):
            return False
        return self._spare_width(row, [self._unit_size(name, unit) for name in row], beside) >= 0

    def _largest_unit(self, rows: Rows, saving: bool) -> float:
        """With `saving`, titles stand beside their layers in the rows that have room for that."""
        area = self._room
        unit = self._whole_pixels(
            min(
                area.width() / max(sum(self._shapes[name][0] for name in row) for row in rows),
                area.height() / sum(max(self._shapes[name][1] for name in row) for row in rows),
            )
        )
        least = max(0.3 * unit / max(self._enlarged.values(), default=1), 1e-3)
        # In the other rows shrinking gains nothing: it is the titles that do not fit.
        fitting = [row for row in rows if self._fits(row, least, False)]
        gap = min(max(area.height() / 6 / len(rows), 0.8 * self.line), ARROW_GAP * self.line)
        room = area.height() - gap * (len(rows) - 1)
        while unit > least and (
            sum(self._height(r, unit, saving and self._fits(r, unit, True)) for r in rows) > room
            or not all(self._fits(row, unit, False) for row in fitting)
        ):
            unit = self._whole_pixels(unit * 0.97)
        return unit

    def _widths(self, row: Sequence[str], cells: Sequence[float], beside: bool) -> list[float]:
        grids = [self._shapes[n][0] * cell for n, cell in zip(row, cells, strict=True)]
        if not beside:
            return [max(grid, self.title_width(n)) for n, grid in zip(row, grids, strict=True)]
        return [grid + self._side_width(n) for n, grid in zip(row, grids, strict=True)]

    def _side_width(self, name: str) -> float:
        """A title at the side has the active unit's name below it."""
        return max(self.title_width(name), self.longest_name(name)) + self.line / 3

    def _spare_width(self, row: Sequence[str], cells: Sequence[float], beside: bool) -> float:
        taken = sum(self._widths(row, cells, beside)) + self.line * (len(row) - 1)
        return self._room.width() - taken

    def _cell_widths(self, row: Sequence[str], beside: bool) -> list[float]:
        """Units are square, unless the row has room to widen them until their names fit."""
        sides = {name: self._unit_size(name, self.unit) for name in row}
        for share in (1, 0.85, least_share()):
            cells = [
                max(side, math.ceil(self.longest_name(name) * share + 6) * (side > 0.7 * self.line))
                for name, side in sides.items()
            ]
            if self._spare_width(row, cells, beside) >= 0:
                return cells
        return list(sides.values())

    def _row(self, row: Sequence[str], bottom: float, beside: bool) -> Iterator[tuple[str, Place]]:
        cells, area = self._cell_widths(row, beside), self._room
        widths, spare = self._widths(row, cells, beside), self._spare_width(row, cells, beside)
        # In a crowded row, the gaps give way before the names do.
        share = spare / (len(row) if spare > 0 else max(len(row) - 1, 1))
        gap = self.line + min(max(share, -0.7 * self.line), 2.5 * self.line)
        total = sum(widths) + gap * (len(row) - 1)
        squeeze = min(1, area.width() / total)
        left = area.center().x() - squeeze * total / 2
        if beside:  # centre the grids, and not the titles, as far as there is room
            lopsided = self._side_width(row[0]) - self._side_width(row[-1]) * (len(row) > 1)
            free = max(area.width() - total, 0)
            left -= min(max(lopsided, -free), free) / 2
        for place, (name, cell, width) in enumerate(zip(row, cells, widths, strict=True)):
            layer, width = self.layout.layers[name], width * squeeze
            cell = min(cell, width / self._shapes[name][0])
            rest = width - self._shapes[name][0] * cell
            on_right = len(row) > 1 and place == len(row) - 1
            shift = rest / 2 if not beside else 0 if on_right else rest
            corner = QPointF(left + shift, bottom)
            grid = _grid(self._shapes[name], corner, cell, self._unit_size(name, self.unit))
            if beside:
                x = grid.rect.right() + self.line / 3 if on_right else left
                high = self.line * (2 if layer.units else 1)
                top = max(min(grid.rect.center().y() - high / 2, area.bottom() - high), area.top())
                title = QRectF(x, top, rest - self.line / 3, high)
                if on_right:  # an outer title may use the margin, for several active names
                    title.setRight(area.right())
                elif place == 0:
                    title.setLeft(area.left())
                yield name, Place(grid, title, grid.rect, True)
            else:
                title = QRectF(left, grid.rect.top() - self.line, width, self.line)
                yield name, Place(grid, title, grid.rect.united(title))
            left += width + gap * squeeze


def _grid(shape: tuple[int, int], corner: QPointF, wide: float, high: float) -> Grid:
    columns, rows = shape
    top = round(corner.y() - rows * high)
    return Grid(QRectF(round(corner.x()), top, columns * wide, rows * high), columns, rows)


def axis_names(layer: Layer) -> tuple[list[str], list[str]] | None:
    """The names of a sheet's rows and columns, if its units are all named "ROW COLUMN"."""
    across, up = layer.size
    if not layer.units or min(across, up) < 2:
        return None
    rows = [name.rpartition(" ")[0] for name in layer.units[::across]]
    columns = [name.rpartition(" ")[2] for name in layer.units[:across]]
    return (rows, columns) if layer.units == [f"{r} {c}" for r in rows for c in columns] else None


def _packed(row: list[str], width: Callable[[str], float], room: float) -> Rows:
    """A row of many layers, cut into parts that fit and are about equally wide."""
    if len(row) <= 3 or (total := sum(map(width, row))) <= room:
        return [row]
    even, parts = total / math.ceil(total / room), [[row[0]]]
    for name in row[1:]:
        taken = sum(map(width, parts[-1]))
        if taken + width(name) > room or taken >= even:
            parts.append([])
        parts[-1].append(name)
    return parts
