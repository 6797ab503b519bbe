"""The arrows between layers: routes that keep clear of other layers, and their drawing."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product, starmap

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF

from plusphase_app.painting.strokes import (
    DASHED,
    DOTTED,
    Dash,
    bent,
    draw_arrow,
    draw_curve,
    draw_markers,
)
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import Place, Placement

CLEARANCE = 3
MOST_ROUTED = 12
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
        # Halfway up, a tilted sheet is narrower than its box.
        a, b = (0.3 * geometry.places[name].slant for name in (first, second))
        start_x, stop_x = _edges(
            one.left() + a, one.right() - a, other.left() + b, other.right() - b
        )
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


def draw_routes(
    painter: QPainter,
    routes: Iterable[Route],
    theme: Theme,
    highlighted: Collection[str] = (),
    inhibitory: Collection[str] = (),
    silent: Collection[str] = (),
) -> None:
    """`highlighted` names the projections that stand out. Inhibitory ones end in a blue dot,
    and silent ones are pale and broken."""
    for route in routes:
        color = theme.selection if route.projection in highlighted else theme.muted
        if route.faint:
            painter.setPen(QPen(color if route.projection in highlighted else theme.border, 0))
            painter.drawPolyline(route.points)
        elif route.projection in silent:
            draw_arrow(painter, route.points, theme.border, theme.line_width * 0.75, DOTTED)
        elif route.projection in inhibitory:
            color = color if route.projection in highlighted else theme.color("blue")
            x, y = np.array([each.toTuple() for each in route.points.toList()]).T
            draw_curve(painter, x, y, color, theme.line_width * 0.75)
            draw_markers(painter, x[-1:], y[-1:], color, 1 + 1.4 * theme.line_width)
        else:
            draw_arrow(painter, route.points, color, theme.line_width * 0.75, route.dash)
