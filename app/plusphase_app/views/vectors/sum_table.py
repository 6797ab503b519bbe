"""The weighted sum written out, with a slider for each input and each weight."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import CENTER, RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme
from plusphase_app.views.vectors.neuron import (
    TITLES,
    VECTORS,
    Neuron,
    VectorName,
    color_of,
    rounded,
)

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
        draw_box(painter, QRectF(end - 3, track.top(), 6, track.height()), color, radius=3)
        free = track.adjusted(
            track.width() / 2 * (value < 0), 0, -track.width() / 2 * (value >= 0), 0
        )
        fits = text_width(painter, rounded(value)) <= free.width()
        draw_text(painter, free if fits else track, rounded(value), theme.text, CENTER)
