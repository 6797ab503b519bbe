"""Drawing a network: the routes of its arrows, and each layer's title and units."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product, starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF

from plusphase.arrays import Flags, Floats
from plusphase.project.structure import Clamp
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, cell_numbers, draw_cell_texts, draw_grid
from plusphase_app.painting.strokes import DASHED, DOTTED, Dash, bent, draw_arrow, draw_box, polygon
from plusphase_app.painting.text import CENTER, LEFT, RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme
from plusphase_app.theme.theme import Pixels
from plusphase_app.views.network.geometry import LOCK, Place, Placement

CLEARANCE = 3
MOST_ROUTED = 10
"""A layer with more projections has faint straight lines for them, which pass behind layers."""


@dataclass(frozen=True)
class Route:
    projection: str | None
    """None for a context's copying, or another signal without weights."""
    sender: str
    receiver: str
    points: QPolygonF
    faint: bool = False
    dash: Dash = ()


def routes_of(geometry: Placement) -> list[Route]:
    """A route for each projection and each context. Those between one pair run side by side."""
    layout = geometry.layout
    links: list[tuple[str | None, str, str]] = [
        (name, each.sender, each.receiver) for name, each in layout.projections.items()
    ]
    links += [(None, each.copies, name) for name, each in layout.layers.items() if each.copies]
    links += [(None, *pair) for pair in layout.signals]
    totals = Counter(frozenset(link[1:]) for link in links)
    drawn: Counter[frozenset[str]] = Counter()
    degrees = Counter(end for link in links for end in link[1:])
    routes: list[Route] = []
    for name, sender, receiver in sorted(links, key=lambda link: link[1] == link[2]):
        pair = frozenset((sender, receiver))
        lane = (drawn[pair] - (totals[pair] - 1) / 2) * geometry.line * 0.85
        drawn[pair] += 1
        faint = sender != receiver and max(degrees[sender], degrees[receiver]) > MOST_ROUTED
        if faint:
            points = QPolygonF([geometry.places[n].grid.rect.center() for n in (sender, receiver)])
            points.translate(lane / 2, 0)
        elif sender == receiver:
            points = _loop(geometry.places[sender], geometry, routes)
        else:
            first, second = sorted(pair)
            way = _route_points(geometry, first, second, lane)
            points = QPolygonF(way if first == sender else way[::-1])
        dash = DASHED if name is None else DOTTED if name in layout.delayed else ()
        routes.append(Route(name, sender, receiver, points, faint, dash))
    return routes


def route_at(routes: Iterable[Route], point: QPointF) -> Route | None:
    return next((each for each in routes if _stroke(each.points, 12).contains(point)), None)


def _stroke(points: QPolygonF, width: float) -> QPainterPath:
    stroker, path = QPainterPathStroker(), QPainterPath()
    stroker.setWidth(width)
    path.addPolygon(points)
    return stroker.createStroke(path)


def _loop(place: Place, geometry: Placement, routes: Iterable[Route]) -> QPolygonF:
    """At the first spot on the layer's edge that is clear of arrows, layers and titles."""
    rect, line = place.grid.rect, geometry.line
    around = rect.adjusted(-2 * line, -2 * line, 2 * line, 2 * line)
    near = [each.points for each in routes if not each.faint]
    arrows = [each for points in near if (each := _stroke(points, 4)).intersects(around)]
    others = [each.box for each in geometry.places.values() if each is not place]
    boxes = [*others, *(each.title for each in geometry.places.values())]

    def at(reach: float, out: QPointF, share: float) -> QPolygonF:
        """`out` points away from the edge, and `share`, from -1 to 1, is the place along it."""
        along, sides = out.transposed(), (rect.width(), rect.height())
        deep, long = sides if out.x() else sides[::-1]
        half = min(long / 2, 0.41 * reach)
        middle = rect.center() + out * (deep / 2 + CLEARANCE) + along * share * (long / 2 - half)
        far, wide = middle + out * reach, along * half
        path = QPainterPath(middle + wide)
        path.cubicTo(far + wide * 2, far - wide * 2, middle - wide)
        return path.toSubpathPolygons()[0]

    def clashes(loop: QPolygonF) -> int:
        """Touching counts most, but a loop near another layer might be taken for that one's."""
        box = loop.boundingRect()
        close = box.adjusted(-line / 2, -line / 2, line / 2, line / 2)
        touched = sum(map(box.intersects, boxes)) + sum(each.intersects(box) for each in arrows)
        crowded = any(map(close.intersects, others)) + any(a.intersects(close) for a in arrows)
        return 3 * touched + 6 * (not geometry.area.contains(box)) + crowded

    edges = QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)
    spots = product((1.1 * line, 0.7 * line), edges, (0, 0.9, -0.9))
    return min(starmap(at, spots), key=clashes)


def _route_points(geometry: Placement, first: str, second: str, lane: float) -> list[QPointF]:
    one, other = geometry.places[first].box, geometry.places[second].box
    ends = geometry.places[first].grid.rect, geometry.places[second].grid.rect
    if one.top() > other.bottom() or other.top() > one.bottom():
        start_x, stop_x = _facing(*(x for end in ends for x in (end.left(), end.right())))
        along_edge = QPointF(1, 0)
        start_y, stop_y = _edges(one.top(), one.bottom(), other.top(), other.bottom())
    else:
        start_x, stop_x = _edges(one.left(), one.right(), other.left(), other.right())
        along_edge = QPointF(0, 1)
        start_y, stop_y = _facing(one.top(), one.bottom(), other.top(), other.bottom())
    start, stop = QPointF(start_x, start_y), QPointF(stop_x, stop_y)
    normal = QLineF(start, stop).normalVector().unitVector() if start != stop else QLineF()
    aside = QPointF(normal.dx(), normal.dy())
    shift = along_edge * (lane / max(abs(QPointF.dotProduct(aside, along_edge)), 0.6))
    start, stop = start + shift, stop + shift
    obstacles = [
        place.box.adjusted(-6, -6, 6, 6)
        for name, place in geometry.places.items()
        if name not in (first, second)
    ]
    span = QLineF(start, stop).length()
    for bend in (0, 0.25, -0.25, 0.5, -0.5, 0.8, -0.8):
        curve = bent(start, (start + stop) / 2 + aside * (bend * span), stop)
        bounds = curve.boundingRect().adjusted(0, 0, 1, 1)
        near = [box for box in obstacles if box.intersects(bounds)]
        clear = not any(box.contains(point) for box in near for point in curve.toList())
        if clear and (not bend or geometry.area.contains(bounds)):
            return list(curve.toList()) if bend else [start, stop]
    rising = start.y() > stop.y()
    y = _gap_beyond(one, geometry, rising)
    if along_edge.x() and abs(y - _gap_beyond(other, geometry, not rising)) < 1:
        # Their rows are neighbours, so there is a way along the gap between them.
        return [start, *(QPointF(end.x(), y + lane / 2) for end in (start, stop)), stop]
    return _detour(geometry.places[first], geometry.places[second], geometry, lane)


def _gap_beyond(box: QRectF, geometry: Placement, up: bool, most: float = math.inf) -> float:
    """A height halfway from the box's row to the next, but at most `most` from the row."""
    boxes = [place.box for place in geometry.places.values()]
    row = [each for each in boxes if each.bottom() > box.top() and each.top() < box.bottom()]
    if up:
        edge = min(map(QRectF.top, row))
        gaps = [edge - each.bottom() for each in boxes if each.bottom() <= edge]
    else:
        edge = max(map(QRectF.bottom, row))
        gaps = [each.top() - edge for each in boxes if each.top() >= edge]
    reach = min(min(gaps, default=geometry.line) / 2, most)
    return edge - reach if up else edge + reach


def _detour(one: Place, other: Place, geometry: Placement, lane: float) -> list[QPointF]:
    """Out of one layer, past the layers between on the nearer side, and into the other."""
    boxes, margin = [place.box for place in geometry.places.values()], geometry.line / 2
    top, bottom = sorted((one.box.center().y(), other.box.center().y()))
    passed = [box for box in boxes if box.bottom() > top and box.top() < bottom]
    rightwards = (one.box.center() + other.box.center()).x() / 2 > geometry.area.center().x() - 2
    side, edge = (1, QRectF.right) if rightwards else (-1, QRectF.left)
    x = side * (max(side * edge(box) for box in passed or boxes) + 1.5 * margin + lane)

    def leg(place: Place, up: bool) -> list[QPointF]:
        """From the layer's side or, if a neighbour is there, through the gap beyond its row."""
        rect, box = place.grid.rect, place.box
        start = QPointF(edge(rect) + side * CLEARANCE, rect.center().y() + (lane if up else -lane))
        way = QRectF(start, QPointF(x, start.y() + 1)).normalized()
        if not any(each.intersects(way) for each in boxes if each != box):
            return [start, QPointF(x, start.y())]
        y = _gap_beyond(box, geometry, up, geometry.line)  # with room for the arrow's head
        out = rect.center().x() + side * (
            max(rect.width() / 3, rect.width() / 2 - margin / 2) - lane / 2
        )
        y += lane / 2 if up else -lane / 2
        return [QPointF(out, box.top() if up else box.bottom()), QPointF(out, y), QPointF(x, y)]

    rising = one.box.top() > other.box.top()
    return leg(one, rising) + leg(other, not rising)[::-1]


def _edges(low: float, high: float, other_low: float, other_high: float) -> tuple[float, float]:
    """The edges of two intervals that face one another."""
    if low + high < other_low + other_high:
        return high + CLEARANCE, other_low - CLEARANCE
    return low - CLEARANCE, other_high + CLEARANCE


def _facing(low: float, high: float, other_low: float, other_high: float) -> tuple[float, float]:
    """A point in each of two intervals, as nearly opposite as can be but not at their ends."""
    shared = max(low, other_low), min(high, other_high)
    middle = sum(shared) / 2
    if shared[1] - shared[0] > min(high - low, other_high - other_low) / 4:
        return middle, middle

    def within(start: float, stop: float) -> float:
        margin = (stop - start) / 4
        return min(max(middle, start + margin), stop - margin)

    return within(low, high), within(other_low, other_high)


MOST_CROSSES = 2000
MOST_NUMBERED = 12
"""Up to this many units have their values written on them."""


def draw_routes(
    painter: QPainter, routes: Iterable[Route], theme: Theme, highlighted: Collection[str] = ()
) -> None:
    """`highlighted` names the projections that stand out."""
    for route in routes:
        color = theme.selection if route.projection in highlighted else theme.muted
        if route.faint:
            painter.setPen(QPen(color if route.projection in highlighted else theme.border, 0))
            painter.drawPolyline(route.points)
        else:
            draw_arrow(painter, route.points, color, theme.line_width * 0.75, route.dash)


def draw_layer(
    painter: QPainter,
    geometry: Placement,
    name: str,
    theme: Theme,
    values: Floats | None = None,
    scale: ColorScale | None = None,
    lesioned: Flags | None = None,
    active: str = "",
    clamp: Clamp | None = None,
) -> None:
    """A layer's title and units, which are blank for NaN and zero without `values`.

    `active` is written by the title if the units are too small for their names.
    """
    place, layer = geometry.places[name], geometry.layout.layers[name]
    numbers = []
    if values is None:
        values = np.zeros(layer.count, np.float32)
    elif layer.count <= MOST_NUMBERED:
        numbers = cell_numbers(values if lesioned is None else np.where(lesioned, np.nan, values))
    pixels = (scale or ColorScale()).pixels(values, theme)
    blank = np.isnan(values)
    pixels[blank] = np.array(theme.surface.getRgb())
    draw_grid(painter, place.grid, pixels, theme.grid if blank.all() else theme.surface)
    held = clamp == "hard"
    draw_box(painter, place.grid.rect, None, theme.text if held else theme.border, 1 + held)
    if layer.blocks != (1, 1):
        _draw_groups(painter, Grid(place.grid.rect, *layer.blocks), theme)
    painter.setFont(theme.font())
    named = _draw_texts(painter, place.grid, pixels, layer.units, numbers)
    if lesioned is not None and lesioned.any():
        crossed = np.flatnonzero(lesioned).tolist()[:MOST_CROSSES]
        draw_crosses(painter, [place.grid.cell(unit) for unit in crossed], theme)
    _draw_title(painter, geometry, name, "" if named else active, clamp, theme)


def _draw_texts(
    painter: QPainter, grid: Grid, pixels: Pixels, names: Sequence[str], numbers: Sequence[str]
) -> bool:
    """The units' names or their values, or in a tall cell both. Says whether the names fit."""
    if not (
        names and numbers and min(grid.cell_height, grid.cell_width) > 2.4 * line_height(painter)
    ):
        return draw_cell_texts(painter, grid, pixels, names or numbers)
    apart = max(0.55 * line_height(painter), min(grid.cell_height, grid.cell_width) / 5)
    above, below = (replace(grid, rect=grid.rect.translated(0, y)) for y in (-apart, apart))
    draw_cell_texts(painter, below, pixels, numbers)
    return draw_cell_texts(painter, above, pixels, names)


def draw_layer_name(
    painter: QPainter,
    rect: QRectF,
    name: str,
    clamp: Clamp | None,
    theme: Theme,
    align: Qt.AlignmentFlag = LEFT,
) -> float:
    """The name, with a padlock for a hard clamp or a spring for a soft one. Gives their width."""
    painter.setFont(theme.font(bold=True))
    lock = LOCK * line_height(painter) * bool(clamp)
    width = min(text_width(painter, name), rect.width() - lock)
    spare = rect.width() - width - lock
    # The name stays where it is as the padlock comes and goes.
    left = rect.left() + (spare + lock if align == RIGHT else spare / 2 if align == CENTER else 0)
    draw_text(painter, QRectF(left, rect.top(), width, rect.height()), name, theme.text)
    if clamp:
        x, y = left - lock if align == RIGHT else left + width + 0.3 * lock, rect.center().y()
        painter.setPen(QPen(theme.muted, lock / 9))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if clamp == "soft":
            across, down = np.array([0.5, 1, 0, 1, 0, 0.5]), np.array([-5, -3.6, -1.2, 1.2, 3.6, 5])
            painter.drawPolyline(polygon(x + (0.05 + 0.56 * across) * lock, y + down * lock / 11))
            return width + lock
        shackle = QRectF(x + 0.14 * lock, y - 0.45 * lock, 0.38 * lock, 0.7 * lock)
        painter.drawArc(shackle, 0, 180 * 16)
        body = QRectF(x + 0.05 * lock, y - 0.06 * lock, 0.56 * lock, 0.44 * lock)
        draw_box(painter, body, theme.muted, theme.muted, lock / 9, lock / 14)
    return width + lock


def _draw_title(
    painter: QPainter,
    geometry: Placement,
    name: str,
    active: str,
    clamp: Clamp | None,
    theme: Theme,
) -> None:
    place = geometry.places[name]
    title = QRectF(place.title)
    if place.title_beside:
        align = RIGHT if title.left() < place.grid.rect.left() else LEFT
        title.setHeight(title.height() / (2 if active else 1))
    else:
        align = LEFT if title.width() <= place.grid.rect.width() + 1 else CENTER
        title.translate(0, -1)
    taken = draw_layer_name(painter, title, name, clamp, theme, align)
    rest = title.translated(0, title.height())
    if not place.title_beside:
        rest = title.adjusted(
            (taken if align == LEFT else (title.width() + taken) / 2) + 4, 0, 0, 0
        )
        align = LEFT
        if active and rest.width() < 4 * geometry.line:  # a narrow layer borrows the room beside it
            rest.setRight(min(rest.left() + 4 * geometry.line, geometry.area.right()))
            for other in geometry.places.values():
                if other is not place and (box := other.box.united(other.title)).intersects(rest):
                    rest.setRight(box.left() - geometry.line / 2)
    painter.setFont(theme.font())
    if active and rest.width() > min(2 * rest.height(), text_width(painter, active)):
        draw_text(painter, rest, active, theme.accent, align)


def _draw_groups(painter: QPainter, groups: Grid, theme: Theme) -> None:
    if min(groups.cell_width, groups.cell_height) > 10:
        for index in range(groups.columns * groups.rows):
            draw_box(painter, groups.cell(index), None, theme.muted)


def draw_crosses(painter: QPainter, cells: Sequence[QRectF], theme: Theme) -> None:
    """Mark these units as lesioned."""
    side = min(cells[0].width(), cells[0].height()) if cells else 0
    cells = [cell.adjusted(side / 5, side / 5, -side / 5, -side / 5) for cell in cells]
    painter.setPen(QPen(theme.text, min(theme.line_width, max(side / 8, 1))))
    painter.drawLines([QLineF(cell.topLeft(), cell.bottomRight()) for cell in cells])
    painter.drawLines([QLineF(cell.topRight(), cell.bottomLeft()) for cell in cells])
