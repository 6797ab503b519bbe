"""Thick curves, dashes, markers and arrows, drawn in the ways that Qt is fast at."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPolygonF

from plusphase.arrays import Doubles, Flags
from plusphase_app.theme import Theme

Dash = tuple[float, ...]
"""Lengths on and off, in line widths, as in the theme's `Series`."""
DASHED: Dash = (4, 2)
DOTTED: Dash = (1, 1.5)


def _corners(radii: list[float], turned: float = 0) -> list[tuple[float, float]]:
    angles = (2 * math.pi * (step + turned) / len(radii) for step in range(len(radii)))
    return [(r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True)]


def _cross(reach: float, thick: float) -> list[tuple[float, float]]:
    """Its arms have square ends, so that it is not taken for a star."""
    arm = complex(0, -thick), complex(reach - thick, -reach), complex(reach, thick - reach)
    corners = (corner * 1j**quarters for quarters in range(4) for corner in arm)
    return [(each.real, each.imag) for each in corners]


MARKERS = {
    "o": _corners([1] * 16),
    "s": _corners([1.25] * 4, 0.5),
    "t1": _corners([1.35] * 3),
    "d": _corners([1.3] * 4),
    "t": _corners([1.35] * 3, 0.5),
    "star": _corners([1.45, 0.7] * 5),
    "p": _corners([1.15] * 5),
    "x": _cross(1.1, 0.4),
}
FAR = 1e4
"""Pixels beyond this are off any screen."""
FLAT, ROUND, MITER = Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin, Qt.PenJoinStyle.MiterJoin
BEVEL = Qt.PenJoinStyle.BevelJoin


def mixed(color: QColor, background: QColor, share: float) -> QColor:
    """The opaque colour that `share` of a colour gives on a background."""
    return QColor.fromRgba(_mixed(color.rgb(), background.rgb(), share))


@lru_cache(maxsize=1024)
def _mixed(color: int, background: int, share: float) -> int:
    ends = QColor(color), QColor(background)
    red, green, blue = (
        share * channel(ends[0]) + (1 - share) * channel(ends[1])
        for channel in (QColor.redF, QColor.greenF, QColor.blueF)
    )
    return QColor.fromRgbF(red, green, blue).rgb()


def pen_of(color: QColor, width: float, join: Qt.PenJoinStyle = ROUND) -> QPen:
    """With flat ends. The constructor would take ten times as long to sort out its arguments."""
    pen = QPen()
    pen.setColor(color)
    pen.setWidthF(width)
    pen.setCapStyle(FLAT)
    pen.setJoinStyle(join)
    return pen


def polygon(x: Doubles, y: Doubles) -> QPolygonF:
    return QPolygonF(list(map(QPointF, x.tolist(), y.tolist())))


def thinned(x: Doubles, y: Doubles, pixels: float) -> tuple[Doubles, Doubles]:
    """A curve that runs left to right, with only the extremes of each stretch of `pixels`."""
    if len(x) < 4 or len(x) <= 2 * (x[-1] - x[0]) / pixels or (np.diff(x) < 0).any():
        return x, y
    firsts = np.flatnonzero(np.diff((x - x[0]) // pixels, prepend=-1))
    lasts = np.append(firsts[1:], len(x)) - 1
    low, high = np.minimum.reduceat(y, firsts), np.maximum.reduceat(y, firsts)
    rising = y[firsts] <= y[lasts]
    ends = np.where(rising, low, high), np.where(rising, high, low)
    across, up = np.stack((x[firsts], x[lasts]), 1), np.stack(ends, 1)
    return np.append(across, x[-1]), np.append(up, y[-1])  # it ends at the value that is named


def confined(x: Doubles, y: Doubles, box: QRectF) -> tuple[Doubles, Doubles]:
    """The same curve inside the box. What lay outside it runs along its edges."""
    limits = (box.left(), box.right()), (box.top(), box.bottom())
    points = np.array((x, y))
    if not len(x) or all(box.contains(*each.tolist()) for each in (points.min(1), points.max(1))):
        return x, y
    for row, ends in enumerate(limits):
        for end in ends:
            beyond = points[row] > end
            if len(at := np.flatnonzero(beyond[1:] != beyond[:-1])):
                before, step = points[:, at], points[:, at + 1] - points[:, at]
                crossings = before + step * (end - before[row]) / step[row]
                points = np.insert(points, at + 1, crossings, axis=1)
    return points[0].clip(*limits[0]), points[1].clip(*limits[1])


def draw_curve(
    painter: QPainter, x: Doubles, y: Doubles, color: QColor, width: float, dash: Dash = ()
) -> None:
    """A line through finite pixels."""
    if len(x) < 2:
        return
    x, y = thinned(_near(x), _near(y), max(2 * width, 3))
    pattern = [each * max(width, 1.5) for each in dash]
    pen = pen_of(color, width)
    on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster
    if not on_screen or width <= 1 or len(x) <= 4:
        if pattern:
            pen.setDashPattern([each / width for each in pattern])
        pen.setCosmetic(on_screen and width <= 1)
        painter.setPen(pen)
        painter.drawPolyline(polygon(x, y))
        return
    # Stroking a thick, jagged polyline takes Qt fifty times as long as its segments one by one.
    painter.setPen(pen)
    painter.drawLines(list(map(QLineF, *_segments(x, y, pattern, width).tolist())))


def _near(pixels: Doubles) -> Doubles:
    return np.minimum(np.maximum(pixels, -FAR), FAR)


def _segments(x: Doubles, y: Doubles, pattern: list[float], width: float) -> Doubles:
    """x1, y1, x2 and y2 of segments, a little overlong so that no notch shows at a corner."""
    shown: slice | Flags = slice(None)
    along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum()) if pattern else x
    # Dashes on a curve that is mostly jitter are only noise.
    if pattern and along[-1] < 400 * sum(pattern):
        edges = np.tile(pattern, int(along[-1] / sum(pattern)) + 1).cumsum()
        cuts = np.union1d(along, edges[edges < along[-1]])
        x, y = np.interp(cuts, along, x), np.interp(cuts, along, y)
        shown = np.searchsorted(edges, cuts[:-1], "right") % 2 == 0
    points = np.array((x, y))
    starts, stops = points[:, :-1], points[:, 1:]
    step = stops - starts
    spare = step * (0.18 * width / np.maximum(np.hypot(*step), 1e-6))
    return np.concatenate((starts - spare, stops + spare))[:, shown]


def draw_markers(
    painter: QPainter,
    x: Doubles,
    y: Doubles,
    color: QColor,
    radius: float,
    marker: str = "o",
    edge: QColor | None = None,
) -> None:
    painter.save()
    if len(x) > 1500:
        painter.setPen(QPen(color, max(radius, 2), c=Qt.PenCapStyle.SquareCap))
        painter.drawPoints(polygon(x, y))
    else:
        shape = _marker_shape(marker, radius)
        painter.setPen(pen_of(edge, max(1, radius / 5), BEVEL) if edge else Qt.PenStyle.NoPen)
        painter.setBrush(color)
        for across, up in zip(x.tolist(), y.tolist(), strict=True):
            painter.drawPolygon(shape.translated(across, up))
    painter.restore()


@lru_cache(maxsize=64)
def _marker_shape(marker: str, radius: float) -> QPolygonF:
    return QPolygonF([QPointF(across * radius, up * radius) for across, up in MARKERS[marker]])


def draw_arrow(
    painter: QPainter, points: QPolygonF, color: QColor, width: float, dash: Dash = ()
) -> None:
    """A line through the points, with a head at the last."""
    if (arrow := _arrow(tuple((p.x(), p.y()) for p in points.toList()), width)) is None:
        return
    x, y, head = arrow
    draw_curve(painter, x, y, color, width, dash)
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawConvexPolygon(head)
    painter.restore()


@lru_cache(maxsize=512)
def _arrow(
    points: tuple[tuple[float, float], ...], width: float
) -> tuple[Doubles, Doubles, QPolygonF] | None:
    """Its shaft's x and y, and its head. A network has the same arrows in every frame."""
    x, y = np.array(points).T
    back = np.append(np.hypot(np.diff(x), np.diff(y))[::-1].cumsum()[::-1], 0)
    if back[0] < 1:
        return None
    length = min(5 + 2.8 * width, back[0] * 0.7)
    neck = np.array([np.interp(-length, -back, x), np.interp(-length, -back, y)])
    tip, shaft = np.array([x[-1], y[-1]]), back > length
    into_head, wing = neck + (tip - neck) * 0.2, (tip - neck)[::-1] * (0.45, -0.45)
    head = polygon(*np.array([tip, neck + wing, neck - wing]).T)
    return np.append(x[shaft], into_head[0]), np.append(y[shaft], into_head[1]), head


def bent(start: QPointF, control: QPointF, stop: QPointF) -> QPolygonF:
    """The points of a smooth curve that is pulled towards `control`."""
    shares = [step / 20 for step in range(21)]
    return QPolygonF(
        [start * (1 - t) ** 2 + control * (2 * t * (1 - t)) + stop * t**2 for t in shares]
    )


def centered(center: QPointF, width: float, height: float) -> QRectF:
    return QRectF(center.x() - width / 2, center.y() - height / 2, width, height)


def draw_box(
    painter: QPainter,
    rect: QRectF,
    fill: QColor | None,
    edge: QColor | None = None,
    width: float = 1.0,
    radius: float = 0.0,
) -> None:
    painter.save()
    painter.setPen(pen_of(edge, width, MITER) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    if radius:
        painter.drawRoundedRect(rect, radius, radius)
    else:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawRect(rect)
    painter.restore()


def outline(painter: QPainter, rect: QRectF, color: QColor, theme: Theme) -> None:
    """Mark a unit or a layer as chosen."""
    draw_box(painter, rect, None, color, theme.line_width + 1)
