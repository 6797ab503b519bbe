"""The routes of the arrows that show what feeds what."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPainterPathStroker, QPolygonF

from plusphase_app.views.drawing.strokes import bent
from plusphase_app.views.network.geometry import Geometry

CLEARANCE = 3


@dataclass(frozen=True)
class Route:
    projection: str | None
    """None for a context's copying."""
    sender: str
    receiver: str
    points: QPolygonF


def routes_of(geometry: Geometry) -> list[Route]:
    """A route for each projection and each context. Those between one pair run side by side."""
    layout = geometry.layout
    links: list[tuple[str | None, str, str]] = [
        (name, each.sender, each.receiver) for name, each in layout.projections.items()
    ]
    links += [(None, each.copies, name) for name, each in layout.layers.items() if each.copies]
    totals = Counter(frozenset(link[1:]) for link in links)
    drawn: Counter[frozenset[str]] = Counter()
    routes = []
    for name, sender, receiver in links:
        pair = frozenset((sender, receiver))
        lane = (drawn[pair] - (totals[pair] - 1) / 2) * geometry.line * 0.85
        drawn[pair] += 1
        if sender == receiver:
            points = _loop(geometry.places[sender].grid.rect, geometry.line)
        else:
            first, second = sorted(pair)
            way = _way(geometry, first, second, lane)
            points = QPolygonF(way if first == sender else way[::-1])
        routes.append(Route(name, sender, receiver, points))
    return routes


def route_at(routes: Iterable[Route], point: QPointF) -> Route | None:
    stroker = QPainterPathStroker()
    stroker.setWidth(12)
    for route in routes:
        path = QPainterPath()
        path.addPolygon(route.points)
        if stroker.createStroke(path).contains(point):
            return route
    return None


def _loop(rect: QRectF, line: float) -> QPolygonF:
    x, y, half = rect.right() + CLEARANCE, rect.center().y(), min(rect.height() / 2, 0.6 * line)
    path = QPainterPath(QPointF(x, y + half))
    path.cubicTo(x + 1.6 * line, y + 2 * half, x + 1.6 * line, y - 2 * half, x, y - half)
    return path.toSubpathPolygons()[0]


def _way(geometry: Geometry, first: str, second: str, lane: float) -> list[QPointF]:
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
        if not any(box.contains(point) for box in near for point in curve.toList()):
            return list(curve.toList()) if bend else [start, stop]
    return _round_the_side(*ends, obstacles, geometry.line / 2, lane) or [start, stop]


def _round_the_side(
    one: QRectF, other: QRectF, obstacles: list[QRectF], margin: float, lane: float
) -> list[QPointF]:
    """Out of one layer's side, past the layers between, and into the other's side."""
    top, bottom = sorted((one.center().y(), other.center().y()))
    passed = [one, other, *(box for box in obstacles if box.bottom() > top and box.top() < bottom)]
    for side, edge in ((1, QRectF.right), (-1, QRectF.left)):
        x = side * (max(side * edge(box) for box in passed) + 2 * margin + lane)
        outward = lane if one.top() > other.top() else -lane
        start = QPointF(edge(one) + side * CLEARANCE, one.center().y() + outward)
        stop = QPointF(edge(other) + side * CLEARANCE, other.center().y() - outward)
        legs = [QRectF(end, QPointF(x, end.y() + 1)).normalized() for end in (start, stop)]
        if not any(box.intersects(leg) for box in obstacles for leg in legs):
            return [start, QPointF(x, start.y()), QPointF(x, stop.y()), stop]
    return []


def _edges(low: float, high: float, other_low: float, other_high: float) -> tuple[float, float]:
    """The edges of two stretches that face one another."""
    if low + high < other_low + other_high:
        return high + CLEARANCE, other_low - CLEARANCE
    return low - CLEARANCE, other_high + CLEARANCE


def _facing(low: float, high: float, other_low: float, other_high: float) -> tuple[float, float]:
    """A spot on each of two stretches, as nearly opposite as can be but not at their ends."""
    shared = max(low, other_low), min(high, other_high)
    middle = sum(shared) / 2
    if shared[1] - shared[0] > min(high - low, other_high - other_low) / 4:
        return middle, middle

    def within(start: float, stop: float) -> float:
        margin = (stop - start) / 4
        return min(max(middle, start + margin), stop - margin)

    return within(low, high), within(other_low, other_high)
