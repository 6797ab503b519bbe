"""The look of tilted layers, from which each unit rises by its value."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Literal, get_args

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from plusphase.arrays import Doubles, Ints
from plusphase.network.layout import Layout
from plusphase_app.painting.grid import Grid, draw_pixels, folded
from plusphase_app.painting.images import blank_image
from plusphase_app.painting.strokes import centered, mixed
from plusphase_app.painting.text import CENTER, LEFT, RIGHT, draw_text, fitting_font, text_width
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import Place
from plusphase_app.views.network.layer_drawing import (
    MOST_CROSSES,
    draw_crosses,
    draw_layer_name,
    whole_names,
)
from plusphase_app.views.network.layer_order import Rows, rows_for
from plusphase_app.views.network.routes import draw_routes, routes_of
from plusphase_app.views.network.rows import Extent, fit, largest, spread
from plusphase_app.views.network.scene import Picture, Scene

SHEAR, RISE, INSET = 0.36, 0.62, 0.11
"""In unit widths: how far each row stands to the right, a full unit's height, and its margin."""
DEPTHS = 0.4, 0.72
"""How deep a row is drawn, in a low pane and in a high one."""
LEVELS = 24
"""Heights are rounded to this many steps, so that each block is drawn once and then copied."""
LEAST_RISING = 5
"""Units narrower than this, in pixels, are only coloured."""
FAN = 30
DEEPEST = 5
Titles = Literal["beside", "below", "stacked"]
"""Beside a sheet, its name is at the left and its active units' at the right, unless stacked."""


@dataclass(frozen=True)
class Sheet:
    corner: QPointF
    """At the front left."""
    columns: int
    rows: int
    side: float
    depth: float

    def at(self, across: float, back: float) -> QPointF:
        return self.corner + QPointF((across + SHEAR * back) * self.side, -back * self.depth)

    def patch(self, across: float, back: float, wide: float, deep: float) -> QPolygonF:
        steps = (0, 0), (wide, 0), (wide, deep), (0, deep)
        return QPolygonF([self.at(across + x, back + y) for x, y in steps])

    @cached_property
    def corners(self) -> Doubles:
        """Each unit's front left corner."""
        back, across = np.divmod(np.arange(self.columns * self.rows), self.columns)
        x = self.corner.x() + (across + SHEAR * back) * self.side
        return np.stack((x, self.corner.y() - back * self.depth), 1).round()

    @cached_property
    def order(self) -> Ints:
        """The units as they are drawn: from the back, and from the left."""
        return np.arange(self.columns * self.rows).reshape(self.rows, -1)[::-1].ravel()

    def rules(self, across: int, up: int) -> list[QLineF]:
        """The lines that part it into so many blocks."""
        xs = (n * self.columns / across for n in range(1, across))
        ys = (n * self.rows / up for n in range(1, up))
        return [QLineF(self.at(x, 0), self.at(x, self.rows)) for x in xs] + [
            QLineF(self.at(0, y), self.at(self.columns, y)) for y in ys
        ]


class Sheets(Scene):
    def __init__(self, layout: Layout, area: QRectF, theme: Theme) -> None:
        super().__init__(layout, area, theme)
        self._shapes = {name: folded(layer.size) for name, layer in layout.layers.items()}
        self._longest = max(map(max, self._shapes.values()))
        line = self.line
        room = area.adjusted(2, 0, -line * (1.3 if self.has_loops() else 0.2), -2)
        rows = self.wrapped(rows_for(layout), room, line)

        gap = min(0.8 * line, area.height() / 30)

        if not any(layer.position for layer in layout.layers.values()):
            rows = self._lowered(rows, room)

        def fits(way: Titles, unit: float, depth: float = DEPTHS[0]) -> bool:
            return fit(rows, partial(self._extent, unit, depth, way), room, line / 2, gap)

        sizes = {way: largest(partial(fits, way), 0.2, 7 * line) for way in get_args(Titles)}
        way = max(sizes, key=lambda way: sizes[way] * (0.85 if way == "stacked" else 1))
        self._titles: Titles = way
        self._beside = way != "below"
        self.unit = unit = 0.96 * sizes[way]
        depth = largest(partial(fits, way, unit), *DEPTHS)
        extent = partial(self._extent, unit, depth, way)
        self._sheets: dict[str, Sheet] = {}
        for name, rect in spread(rows, extent, room, 2 * line + unit, 4 * line + 2 * unit).items():
            side, own = self._side(name, unit), extent(name)
            self._sheets[name] = Sheet(rect.bottomLeft(), *self._shapes[name], side, side * depth)
            if self._beside:
                title = QRectF(rect.left() - own.left, rect.bottom() - line, own.left - 6, line)
            else:
                top = rect.bottom() + own.below - line
                title = QRectF(rect.left(), top, rect.width() + own.right, line)
            body = rect.adjusted(0, RISE * side / 2, 0, 0)
            box = body.adjusted(0, 0, 0, own.below)
            grid = Grid(body, *self._shapes[name])
            self.places[name] = Place(grid, title, box, self._beside, SHEAR * grid.rows * side)
        self.routes = routes_of(self)
        self._heights = {name: np.zeros(layer.count) for name, layer in layout.layers.items()}

    def _lowered(self, rows: Rows, room: QRectF) -> Rows:
        """In a very deep network, inner rows join up while that much enlarges the units."""

        def unit(rows: Rows) -> float:
            shapes = [[self._shapes[name] for name in row] for row in rows]
            wide = max(sum(x + SHEAR * y + 2 for x, y in row) for row in shapes)
            high = sum(max(DEPTHS[0] * y + RISE for _, y in row) for row in shapes)
            return min(room.width() / wide, (room.height() - 2 * self.line * len(rows)) / high)

        while len(rows) > DEEPEST:
            ways = (
                [*rows[:n], rows[n] + rows[n + 1], *rows[n + 2 :]] for n in range(1, len(rows) - 2)
            )
            if unit(best := max(ways, key=unit)) < 1.2 * unit(rows) or max(map(len, best)) > 3:
                break
            rows = best
        return rows

    def _side(self, name: str, unit: float) -> float:
        """A small layer beside large ones has larger units."""
        dwarfed = unit * self._longest / max(self._shapes[name]) / 2.5
        side = max(unit, min(dwarfed, 2.2 * self.line))
        return float(int(side)) if side >= LEAST_RISING else side

    def _names_in_front(self, name: str, side: float) -> bool:
        named = self._shapes[name][1] == 1 and self.layout.layers[name].units
        return bool(named) and self.longest_name(name) * 1.1 + 2 <= side

    def _extent(self, unit: float, depth: float, way: Titles, name: str) -> Extent:
        (columns, rows), side = self._shapes[name], self._side(name, unit)
        width, height = (columns + SHEAR * rows) * side, (rows * depth + RISE) * side
        in_front = self._names_in_front(name, side)
        called = 0 if in_front else self.longest_name(name) * 1.3
        called += self.line / 2 * bool(called)
        front, title = self.line * in_front, self.title_width(name)
        if way == "stacked" and called:
            left = max(title, self.longest_name(name) * 1.1) + 6
            return Extent(width, height, left, 0, max(1.8 * self.line - height, 0))
        if way != "below":
            return Extent(width, height, title + 6, called, max(self.line - height, 0), front)
        return Extent(width, height, 0, max(title + called - width, 0), 0, front + self.line + 2)

    def center(self, layer: str, unit: int) -> QPointF:
        sheet = self._sheets[layer]
        back, across = divmod(unit, sheet.columns)
        return sheet.at(across + 0.5, back + 0.5) - QPointF(0, self._heights[layer][unit])

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        """The foremost block that covers the point, or else the patch of floor."""
        for name, sheet in reversed(self._sheets.items()):
            x, up = point.x() - sheet.corners[:, 0], sheet.corners[:, 1] - point.y()
            x, heights = x / sheet.side, self._heights[name]
            # The span of depths within the block at which the line of sight passes through it.
            near = np.maximum((x - 1 + INSET) / SHEAR, (up - heights) / sheet.depth).clip(INSET)
            far = np.minimum((x - INSET) / SHEAR, up / sheet.depth).clip(None, 1 - INSET)
            if len(hit := sheet.order[((near <= far) & (heights > 0))[sheet.order]]):
                return name, int(hit[-1])
            back = (sheet.corner.y() - point.y()) / sheet.depth
            across = (point.x() - sheet.corner.x()) / sheet.side - SHEAR * back
            if 0 <= back < sheet.rows and 0 <= across < sheet.columns:
                return name, int(back) * sheet.columns + int(across)
        return None

    def mark(self, painter: QPainter, layer: str, unit: int, color: QColor) -> None:
        sheet = self._sheets[layer]
        top = sheet.patch(*divmod(unit, sheet.columns)[::-1], 1, 1)
        _outline(painter, top.translated(0, -self._heights[layer][unit]), color, self.theme, 1.4)

    def draw(self, painter: QPainter, picture: Picture) -> None:
        theme = self.theme
        self._draw_bands(painter)
        marked = picture.shown.projections, picture.inhibitory, picture.silent
        draw_routes(painter, self.routes, theme, *marked)
        for name in reversed(self._sheets):
            self._draw_floor(painter, name, picture)
            self._draw_blocks(painter, name, picture)
            crossed = np.flatnonzero(picture.lesioned(name)).tolist()[:MOST_CROSSES]
            side = self._sheets[name].depth * 1.3
            draw_crosses(
                painter, [centered(self.center(name, u), side, side) for u in crossed], theme
            )
        if (chosen := picture.selection) and (sheet := self._sheets.get(chosen.layer)):
            if chosen.unit is None:
                whole = sheet.patch(0, 0, sheet.columns, sheet.rows)
                _outline(painter, whole, theme.selection, theme, 1.4)
            else:
                self._draw_fan(painter, chosen.layer, chosen.unit, picture)
                self.mark(painter, chosen.layer, chosen.unit, theme.selection)
        for name in self._sheets:
            self._draw_names(painter, name, picture)

    @cached_property
    def _bands(self) -> list[QPolygonF]:
        """From each layer up to those that it feeds directly. Many would only be a haze."""
        bands = {}
        for route in self.routes:
            low, high = self._sheets[route.sender], self._sheets[route.receiver]
            direct = route.projection and route.points.size() == 2
            if direct and high.corner.y() < low.at(0, low.rows).y():
                back = low.at(0, low.rows), low.at(low.columns, low.rows)
                bands[route.sender, route.receiver] = [*back, high.at(high.columns, 0), high.corner]
        return [QPolygonF(each) for each in bands.values()] if len(bands) <= 12 else []

    def _draw_bands(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mixed(self.theme.accent, self.theme.surface, 0.075))
        for band in self._bands:
            painter.drawConvexPolygon(band)

    def _draw_floor(self, painter: QPainter, name: str, picture: Picture) -> None:
        theme, sheet, values = self.theme, self._sheets[name], picture.values(name)
        whole, blank = sheet.patch(0, 0, sheet.columns, sheet.rows), np.isnan(values)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.surface if blank.any() else QColor(*theme.sequential[0].tolist()))
        painter.drawConvexPolygon(whole)
        if sheet.side < LEAST_RISING or (blank.any() and not blank.all()):
            painter.save()
            x, y = sheet.corner.x(), sheet.corner.y()
            painter.setTransform(
                QTransform(sheet.side, 0, -SHEAR * sheet.side, sheet.depth, x, y), True
            )
            pixels = picture.shown.scale.pixels(values, theme).reshape(sheet.rows, -1, 4)
            draw_pixels(painter, QRectF(0, -sheet.rows, sheet.columns, sheet.rows), pixels)
            painter.restore()
        if sheet.depth >= 3:
            painter.setPen(QPen(mixed(theme.muted, theme.surface, 0.33), 1))
            painter.drawLines(sheet.rules(sheet.columns, sheet.rows))
        painter.setPen(QPen(theme.muted, 1))
        painter.drawLines(sheet.rules(*self.layout.layers[name].blocks))
        held = picture.clamps.get(name) == "hard"
        # A clamp's heavy outline would black out a thin sheet.
        heavy = held and whole.boundingRect().height() >= 4 * theme.line_width
        _outline(painter, whole, theme.text if held else theme.muted, theme, 1 if heavy else 0.45)

    def _draw_blocks(self, painter: QPainter, name: str, picture: Picture) -> None:
        sheet, device = self._sheets[name], painter.device()
        shares = np.nan_to_num(picture.values(name) / picture.shown.scale.high).clip(-1, 1)
        levels = (shares * LEVELS).round().astype(int) * (sheet.side >= LEAST_RISING)
        self._heights[name] = abs(levels) * (RISE * sheet.side / LEVELS)
        risen = sheet.order[levels[sheet.order] != 0]
        look = sheet.side, sheet.depth, self.theme
        blocks = zip(sheet.corners[risen].astype(int).tolist(), levels[risen].tolist(), strict=True)
        if not isinstance(device, QWidget):  # an export stays sharp at any size
            for (x, y), level in blocks:
                _draw_block(painter, QPointF(x, y), level, *look)
            return
        ratio = device.devicePixelRatioF()
        images = {each: _block_image(each, *look, ratio) for each in set(levels[risen].tolist())}
        for (x, y), level in blocks:
            image, high = images[level]
            painter.drawImage(x, y - high, image)

    def _draw_fan(self, painter: QPainter, layer: str, unit: int, picture: Picture) -> None:
        """The strongest weights that the unit receives, or sends. Active senders' are brighter."""
        layout, theme, frame = self.layout, self.theme, picture.frame
        sending = picture.shown.name.startswith("s.") or not layout.incoming(layer)
        names = layout.outgoing(layer) if sending else layout.incoming(layer)
        for name in names:
            ends = layout.projections[name]
            other = ends.receiver if sending else ends.sender
            read = picture.weights.sending if sending else picture.weights.receiving
            weights = np.nan_to_num(read(name, unit))
            shares = abs(weights) / (abs(weights).max() or 1)
            lit = np.nan_to_num(abs(frame.values(other))).clip(0, 1)
            for far in strongest(shares, max(FAN // len(names), 6)).tolist():
                if shares[far] > 0.05:
                    excites = weights[far] > 0 and name not in picture.inhibitory
                    color = theme.selection if excites else theme.color("blue")
                    color.setAlphaF(0.4 + 0.55 * lit[far])
                    width = theme.line_width * (0.4 + 0.7 * shares[far] ** 2)
                    painter.setPen(QPen(color, width, c=Qt.PenCapStyle.FlatCap))
                    painter.drawLine(self.center(layer, unit), self.center(other, far))

    def _draw_names(self, painter: QPainter, name: str, picture: Picture) -> None:
        theme, sheet, line = self.theme, self._sheets[name], self.line
        title, names = self.places[name].title, self.layout.layers[name].units
        align = RIGHT if self._beside else LEFT
        if self._titles == "stacked" and names and not self._names_in_front(name, sheet.side):
            painter.setFont(theme.font(bold=True))
            active = whole_names(painter, picture.active(name), title.width())
            draw_text(painter, title, active, theme.accent, RIGHT)
            above = title.translated(0, -0.85 * line)
            draw_layer_name(painter, above, name, picture.clamps.get(name), theme, RIGHT)
            return
        taken = draw_layer_name(painter, title, name, picture.clamps.get(name), theme, align)
        if self._names_in_front(name, sheet.side):
            for unit, on in enumerate((picture.values(name) >= 0.5).tolist()):
                painter.setFont(theme.font(bold=on))
                spot = centered(
                    sheet.at(unit + 0.5, 0) + QPointF(0, 0.6 * line), 2 * sheet.side, line
                )
                draw_text(painter, spot, names[unit], theme.text if on else theme.muted, CENTER)
        elif active := picture.active(name):
            rect = title.adjusted(taken + line / 3, 0, 0, 0)
            if self._beside:
                start = sheet.at(sheet.columns, sheet.rows / 2) + QPointF(line * 0.7, -line / 2)
                rect = QRectF(start, QPointF(start.x(), start.y() + line))
            rect.setRight(self._free_until(name, rect))
            painter.setFont(bold := theme.font(bold=True))
            active = whole_names(painter, active, rect.width())
            painter.setFont(fitting_font(bold, active, rect.width(), 2 * line, 1.3) or bold)
            if rect.width() > min(text_width(painter, active), 2 * line):
                draw_text(painter, rect, active, theme.accent)

    def _free_until(self, name: str, rect: QRectF) -> float:
        """How far to the right a text may run."""
        others = [p.box.united(p.title) for other, p in self.places.items() if other != name]
        level = [box for box in others if box.top() < rect.center().y() < box.bottom()]
        ends = (box.left() - self.line / 2 for box in level if box.left() > rect.left())
        return min([self.area.right(), *ends])


def strongest(shares: Doubles, count: int) -> Ints:
    """About so many of the largest, the weakest first. Equal ones are all taken or, if that
    makes too many, taken evenly, so that no part of a layer seems to be favoured."""
    order = np.argsort(shares)
    least = shares[order[-count:][0]]
    tied, above = np.flatnonzero(shares == least), order[shares[order] > least]
    if len(tied) + len(above) > FAN:
        tied = tied[np.linspace(0, len(tied) - 1, count - len(above)).round().astype(int)]
    return np.append(tied, above)


def _outline(
    painter: QPainter, shape: QPolygonF, color: QColor, theme: Theme, width: float
) -> None:
    corners = shape.toList()
    painter.setPen(QPen(color, width * theme.line_width, c=Qt.PenCapStyle.RoundCap))
    painter.drawLines([QLineF(corners[n - 1], corners[n]) for n in range(len(corners))])


def _draw_block(
    painter: QPainter, corner: QPointF, level: int, side: float, depth: float, theme: Theme
) -> None:
    """Its top has the colour of its value, and its sides are in shade."""
    floor = Sheet(corner, 1, 1, side, depth).patch(INSET, INSET, 1 - 2 * INSET, 1 - 2 * INSET)
    top = floor.translated(0, -abs(level) * RISE * side / LEVELS)
    (a, b, c, _), (e, f, g, h) = floor.toList(), top.toList()
    color = QColor(*theme.colorize([level / LEVELS], -1, 1)[0].tolist())
    painter.setPen(Qt.PenStyle.NoPen)
    shades = (150, 120) if theme.dark else (132, 113)
    faces = [a, b, c, g, h, e], [a, b, f, g, h, e], [e, f, g, h]
    for shade, face in zip((*shades, 100), faces, strict=True):
        painter.setBrush(color.darker(shade))
        painter.drawPolygon(QPolygonF(face))
    if side > 12:  # a light edge parts it from its neighbours
        painter.setPen(QPen(mixed(QColor("white"), color, 0.45), 1))
        painter.drawPolygon(top)


@lru_cache(maxsize=600)
def _block_image(
    level: int, side: float, depth: float, theme: Theme, ratio: float
) -> tuple[QImage, int]:
    """A block, and how far above its corner the image starts."""
    wide, high = int((1 + SHEAR) * side) + 2, int(depth + abs(level) * RISE * side / LEVELS) + 2
    image = blank_image(wide, high, ratio)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_block(painter, QPointF(0, high), level, side, depth, theme)
    return image, high
