"""Colour bars: a pyqtgraph axis along a gradient, which stays a vector in SVG and PDF."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import draw_text, line_height, text_width
from plusphase_app.plotting.adapter.axes import GAP, ThemedAxis, Ticks
from plusphase_app.plotting.axis import Ruler
from plusphase_app.theme import Theme

THICKNESS, LONGEST_FLAT = 0.65, 9
"""In line heights."""


class ColorBar(ThemedAxis):
    def __init__(self, orientation: str = "right") -> None:
        super().__init__(orientation)
        self.colors, self.quantity = ColorScale(), ""

    def explain(self, colors: ColorScale, label: str) -> float:
        """Take this scale, and give the width that the bar needs beside a plot."""
        self.colors, self.quantity, self.titles = colors, label, (label,) * self.upright
        self.room = self.widest(self._ticks()) + GAP
        return self.room + 2.25 * self.line

    def _ticks(self) -> Ticks:
        low, high = self.colors.low, self.colors.high
        return list(zip((low, (low + high) / 2, high), self.colors.labels, strict=True))

    def stand_beside(self, rect: QRectF) -> None:
        ruler = Ruler(self.colors.low, self.colors.high, rect.bottom(), rect.top())
        ticks = self._ticks()[:: 1 if rect.height() > 2.5 * self.line else 2]
        self.place(rect.adjusted(0, 0, round(1.15 * self.line), 0), ruler, ticks)

    def fit_into(self, rect: QRectF) -> None:
        self.stand_beside(QRectF(round(rect.left() - self.line / 2), rect.top(), 0, rect.height()))

    def mapToDevice(self, point: QPointF) -> QPointF:
        """A bar is drawn in pixels, and so needs no scene to be measured in."""
        return point

    def paint(self, painter: QPainter, *_: object) -> None:
        assert self.theme is not None
        size, thickness = self.size(), round(THICKNESS * self.line)
        if self.upright:
            bar = QRectF(-thickness, 0, thickness, size.height())
            gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        else:
            bar = QRectF(0, -thickness // 2, size.width(), thickness)
            gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        super().paint(painter)
        gradient.setStops(_gradient_stops(self.colors, self.theme))
        painter.fillRect(bar, gradient)
        draw_box(painter, bar, None, self.theme.border)


class FlatColorBar(ColorBar):
    """A colour bar in line with its label and its two ticks, to take one line of text."""

    def fit_into(self, rect: QRectF) -> None:
        ticks, line = self._ticks()[::2], self.line
        before, after = self.widest(ticks[:1]) + 0.7 * line, self.widest(ticks[1:]) + GAP
        free = rect.width() - before - after
        name = min(self.metrics.horizontalAdvance(self.quantity), max(free - 2 * line, 0))
        length = max(round(min(free - name, LONGEST_FLAT * line)), 1)
        left = round(rect.center().x() + (name + before - length - after) / 2)
        self._name_rect = QRectF(-before - name, -line / 2, name, line)
        ruler = Ruler(self.colors.low, self.colors.high, left, left + length)
        self.place(QRectF(left, round(rect.center().y()), length, 1), ruler, ticks)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        (_, *ends), _, texts = super().generateDrawSpecs(painter)
        for (rect, _, _), side in zip(texts, (-1, 1), strict=False):
            rect.moveCenter(QPointF(rect.center().x() + side * (rect.width() / 2 + GAP), -0.5))
        return (QPen(Qt.PenStyle.NoPen), *ends), [], texts

    def paint(self, painter: QPainter, *_: object) -> None:
        assert self.theme is not None
        super().paint(painter)
        painter.setFont(self.theme.font())
        draw_text(painter, self._name_rect, self.quantity, self.theme.text)


@lru_cache(maxsize=32)
def _gradient_stops(colors: ColorScale, theme: Theme) -> list[tuple[float, QColor]]:
    ramp = colors.pixels(np.linspace(colors.low, colors.high, 17), theme)
    return [(n / 16, QColor(*rgba)) for n, rgba in enumerate(ramp.tolist())]


@cache
def _shared_bar(upright: bool) -> ColorBar:
    """A bar outside any scene, which each caller places and paints in turn."""
    return ColorBar() if upright else FlatColorBar("bottom")


def color_bar_width(painter: QPainter, scale: ColorScale) -> float:
    """The width that `draw_color_bar` needs to stand upright, with its label."""
    return 2 * line_height(painter) + max(text_width(painter, text) for text in scale.labels)


def draw_color_bar(
    painter: QPainter, rect: QRectF, scale: ColorScale, theme: Theme, label: str
) -> None:
    """Upright in a tall rectangle; flat, on one line of text, in a wide one."""
    bar = _shared_bar(upright=rect.height() > 1.5 * line_height(painter))
    bar.restyle(theme)
    bar.explain(scale, label)
    bar.fit_into(rect)
    painter.save()
    painter.translate(bar.pos())
    bar.paint(painter)
    painter.restore()
