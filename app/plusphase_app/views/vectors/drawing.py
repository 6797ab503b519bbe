"""One unit's input and weights, drawn as arrows in their plane and as a weighted sum."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from plusphase.analysis.one_unit import angle_between, length, plane_of
from plusphase.arrays import Doubles
from plusphase_app.painting.scales import round_step
from plusphase_app.painting.strokes import (
    DASHED,
    centered,
    draw_arrow,
    draw_box,
    draw_curve,
    mixed,
    polygon,
)
from plusphase_app.painting.text import (
    CENTER,
    RIGHT,
    draw_text,
    fitting_font,
    line_height,
    number,
    text_width,
)
from plusphase_app.theme import Theme

VectorName = Literal["x", "w"]
VECTORS: tuple[VectorName, VectorName] = ("x", "w")
TITLES = {"x": "input x", "w": "weights w"}


@dataclass(frozen=True, eq=False)
class Neuron:
    names: list[str]
    """The names of the sending units."""
    x: Doubles
    w: Doubles

    def __getitem__(self, which: VectorName) -> Doubles:
        return self.x if which == "x" else self.w

    @property
    def net(self) -> float:
        return float(self.x @ self.w)


def color_of(which: VectorName, theme: Theme) -> QColor:
    return theme.color("blue" if which == "x" else "red")


def rounded(value: float) -> str:
    """To two decimals, so that what is zero but for rounding reads 0."""
    return number(round(value, 2), 4)


SNAP_PIXELS = 12
"""A tip that is dragged this near to its old length keeps that length."""


class VectorDiagram:
    def __init__(self) -> None:
        self.plane: Doubles = np.eye(2)
        self._reach, self._radius, self._centre = 1.0, 1.0, QPointF()

    def fit(self, neuron: Neuron) -> None:
        """Choose the plane and the scale, which then hold for the length of a drag."""
        self.plane = plane_of(neuron.w, neuron.x, self.plane)
        self._reach = 1.2 * max(length(neuron.x), length(neuron.w), 1)

    def tip(self, vector: Doubles) -> QPointF:
        across, up = self.plane @ vector * self._radius / self._reach
        return self._centre + QPointF(across, -up)

    def nearest(self, neuron: Neuron, point: QPointF) -> VectorName | None:
        if QLineF(point, self._centre).length() > self._radius:
            return None
        return min(VECTORS, key=lambda which: QLineF(point, self.tip(neuron[which])).length())

    def vector_at(self, point: QPointF, old_length: float) -> Doubles:
        offset, scale = point - self._centre, self._reach / self._radius
        flat = np.array([offset.x(), -offset.y()]) * scale
        wanted = min(length(flat), self._reach)
        if abs(wanted - old_length) < SNAP_PIXELS * scale:
            wanted = old_length
        return np.asarray(flat * (wanted / (length(flat) or 1)) @ self.plane)

    def draw(self, painter: QPainter, rect: QRectF, neuron: Neuron, theme: Theme) -> None:
        line = line_height(painter)
        self._radius = radius = max(min(rect.width() - line, rect.height() - 2.8 * line) / 2, 1)
        self._centre = rect.center() - QPointF(0, 1.2 * line)
        self._draw_rings(painter, neuron, theme)
        self._draw_angle(painter, neuron, theme)
        for which in reversed(VECTORS):
            self._draw_vector(painter, neuron[which], which, theme)
        angle = angle_between(neuron.x, neuron.w)
        lengths = " × ".join(rounded(length(neuron[which])) for which in VECTORS)
        cosine = rounded(math.cos(math.radians(angle)))
        product = f"{lengths} × {cosine} = {rounded(neuron.net)}"
        top = self._centre.y() + radius + 0.3 * line
        for row, text in enumerate(("net = |x| |w| cos θ", product)):
            font = theme.font(bold=row == 1)
            painter.setFont(fitting_font(font, text, rect.width(), 2 * line) or font)
            room = QRectF(rect.left(), top + row * line, rect.width(), line)
            draw_text(painter, room, text, theme.text, CENTER)

    def _circle(self, radius: float) -> QRectF:
        return centered(self._centre, 2 * radius, 2 * radius)

    def _draw_rings(self, painter: QPainter, neuron: Neuron, theme: Theme) -> None:
        """Rings of equal length, with the half that excites the unit tinted."""
        radius, centre, line = self._radius, self._centre, line_height(painter)
        draw_box(painter, self._circle(radius), theme.raised, None, radius=radius)
        if length(neuron.w):
            heading = QLineF(centre, self.tip(neuron.w)).angle()
            painter.setPen(QPen(theme.border, 1))
            painter.setBrush(
                mixed(color_of("w", theme), theme.surface, 0.25 if theme.dark else 0.12)
            )
            painter.drawPie(self._circle(radius), round(16 * (heading - 90)), 16 * 180)
        step = round_step(self._reach, max(min(radius / (2.2 * line), 4), 1.5))
        for value in np.arange(step, 0.93 * self._reach, step).tolist():
            ring = self._circle(value * radius / self._reach)
            draw_box(painter, ring, None, theme.border, 1, ring.width() / 2)
            place = QRectF(centre.x() - 2.2 * line, ring.bottom() - line, 2 * line, line)
            draw_text(painter, place.translated(line / 2, 0), number(value), theme.muted, CENTER)
        if len(neuron.names) <= 2:
            for name, end in zip(neuron.names, ((radius, 0), (0, -radius)), strict=False):
                painter.setPen(QPen(theme.muted, 1))
                painter.drawLine(centre - QPointF(*end), centre + QPointF(*end))
                room = QRectF(0, 0, min(text_width(painter, name), radius) + 6, line)
                room.moveTopRight(centre + QPointF(*end))
                draw_text(painter, room, name, theme.muted)

    def _draw_angle(self, painter: QPainter, neuron: Neuron, theme: Theme) -> None:
        """The arc between the two, and the projection of the input onto the weights."""
        if math.isnan(angle := angle_between(neuron.x, neuron.w)):
            return
        centre, tip, line = self._centre, self.tip(neuron.x), line_height(painter)
        foot = self.tip(neuron.w * neuron.net / (neuron.w @ neuron.w))
        x, y = np.array([(point.x(), point.y()) for point in (tip, foot, centre)]).T
        draw_curve(painter, x, y, theme.muted, theme.line_width / 2, DASHED)
        start = QLineF(centre, self.tip(neuron.w))
        sweep = (start.angleTo(QLineF(centre, tip)) + 180) % 360 - 180
        arc = min(1.6 * line, QLineF(centre, tip).length() / 2, start.length() / 2)
        painter.setPen(QPen(theme.text, theme.line_width / 2))
        painter.drawArc(self._circle(arc), round(16 * start.angle()), round(16 * sweep))
        # The label goes opposite the arc, where no arrow can be.
        away = QLineF.fromPolar(1, start.angle() + sweep / 2 + 180).p2()
        text = f"θ = {angle:.0f}°"
        room = QRectF(0, 0, text_width(painter, text) + 8, line)
        shift = QPointF(away.x() * (room.width() + line) / 2, away.y() * line)
        room.moveCenter(centre + shift)
        draw_box(painter, room, theme.surface, None, radius=4)
        draw_text(painter, room, text, theme.text, CENTER)

    def _draw_vector(
        self, painter: QPainter, vector: Doubles, which: VectorName, theme: Theme
    ) -> None:
        centre, tip, color = self._centre, self.tip(vector), color_of(which, theme)
        line, halo = line_height(painter), color_of(which, theme)
        halo.setAlphaF(0.22)
        grip = centered(tip, 1.3 * line, 1.3 * line)
        draw_box(painter, grip, halo, None, radius=line)
        shaft = polygon(np.array([centre.x(), tip.x()]), np.array([centre.y(), tip.y()]))
        draw_arrow(painter, shaft, color, 1.5 * theme.line_width + 1)
        side = QLineF.fromPolar(
            1.15 * line, QLineF(centre, tip).angle() + (75 if which == "x" else -75)
        )
        painter.save()
        painter.setFont(theme.font(1.25, bold=True))
        draw_text(painter, grip.translated(side.p2()), which, color, CENTER)
        painter.restore()


LEAST_REACH = {"x": 1, "w": 5}
ROW_LINES = 1.55


class SumTable:
    def __init__(self) -> None:
        self.sliders: dict[tuple[VectorName, int], QRectF] = {}
        self._reach = dict(LEAST_REACH)

    def fit(self, neuron: Neuron) -> None:
        for which in VECTORS:
            most = float(np.abs(neuron[which]).max())
            self._reach[which] = max(math.ceil(most - 1e-6), LEAST_REACH[which])

    def slider_at(self, point: QPointF) -> tuple[VectorName, int] | None:
        return next((key for key, rect in self.sliders.items() if rect.contains(point)), None)

    def value_at(self, slider: tuple[VectorName, int], point: QPointF) -> float:
        rect = self.sliders[slider]
        share = min(max(2 * (point.x() - rect.center().x()) / rect.width(), -1), 1)
        return round(share * self._reach[slider[0]], 1)

    def height(self, painter: QPainter, neuron: Neuron) -> float:
        return (len(neuron.names) + 2) * ROW_LINES * line_height(painter)

    def draw(self, painter: QPainter, rect: QRectF, neuron: Neuron, theme: Theme) -> None:
        line, count = line_height(painter), len(neuron.names)
        high = max(min(ROW_LINES * line, rect.height() / (count + 2)), 1.1 * line)
        room = max(int(rect.height() / high + 1e-6) - 2, 0)
        shown = count if count <= room else max(room - 1, 0)
        names = min(max(text_width(painter, each) for each in neuron.names[: shown + 1]), 4 * line)
        product, sign = text_width(painter, "−88.88"), 0.9 * line
        slider = max((rect.width() - names - product - 2 * sign - 6) / 2, 1)
        edges = rect.left() + np.cumsum([0, names + 6, slider, sign, slider, sign, product])

        def cell(row: int, first: int, last: int | None = None) -> QRectF:
            left, right = edges[first], edges[(last or first) + 1]
            return QRectF(left, rect.top() + row * high, right - left, high)

        self.sliders = {}
        for which, column in zip(VECTORS, (1, 3), strict=True):
            title = TITLES[which] if text_width(painter, TITLES["w"]) <= slider else which
            draw_text(painter, cell(0, column), title, color_of(which, theme), CENTER)
            for unit in range(shown):
                track = cell(unit + 1, column).adjusted(0, high / 12, 0, -high / 12)
                self.sliders[which, unit] = track
                self._draw_slider(painter, track, which, float(neuron[which][unit]), theme)
        for unit in range(shown):
            draw_text(painter, cell(unit + 1, 0), neuron.names[unit], theme.text)
            draw_text(painter, cell(unit + 1, 2), "×", theme.muted, CENTER)
            draw_text(painter, cell(unit + 1, 4), "=", theme.muted, CENTER)
            text = rounded(neuron.x[unit] * neuron.w[unit])
            draw_text(painter, cell(unit + 1, 5), text, theme.text, RIGHT)
        if shown < count:
            rest = rounded(float(neuron.x[shown:] @ neuron.w[shown:]))
            draw_text(painter, cell(shown + 1, 0, 4), f"and {count - shown} more", theme.muted)
            draw_text(painter, cell(shown + 1, 5), rest, theme.text, RIGHT)
        last = min(shown + 1, count) + 1
        painter.setPen(QPen(theme.muted, theme.line_width / 2))
        painter.drawLine(cell(last, 5).topLeft(), cell(last, 5).topRight())
        painter.setFont(theme.font(bold=True))
        draw_text(painter, cell(last, 0, 5), f"net = {rounded(neuron.net)}", theme.text, RIGHT)

    def _draw_slider(
        self, painter: QPainter, track: QRectF, which: VectorName, value: float, theme: Theme
    ) -> None:
        """A bar that grows either way from zero, in the middle."""
        color, middle = color_of(which, theme), track.center().x()
        end = middle + np.clip(value / self._reach[which], -1, 1) * (track.width() / 2 - 3)
        draw_box(painter, track, theme.raised, theme.border, 1, 4)
        bar = QRectF(QPointF(middle, track.top() + 1), QPointF(end, track.bottom() - 1))
        painter.fillRect(bar.normalized(), mixed(color, theme.surface, 0.3))
        free = track.adjusted(
            track.width() / 2 * (value < 0), 0, -track.width() / 2 * (value >= 0), 0
        )
        fits = text_width(painter, rounded(value)) <= free.width()
        # A number that needs the whole track gets a knob that passes under it.
        high = track.height() * (1 if fits else 0.22)
        draw_box(painter, QRectF(end - 3, track.bottom() - high, 6, high), color, radius=3)
        draw_text(painter, free if fits else track, rounded(value), theme.text, CENTER)
