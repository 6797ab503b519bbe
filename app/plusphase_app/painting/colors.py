"""Colour scales, and the bar that explains one."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.grid import draw_pixels
from plusphase_app.painting.scales import extent, round_step
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import (
    RIGHT,
    draw_text,
    draw_upright_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.theme.theme import Pixels, Theme


@dataclass(frozen=True)
class ColorScale:
    """One that reaches below zero shows sign, and should reach as far above."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def around(cls, *arrays: ArrayLike, low: float = 0.0, high: float = 0.0) -> "ColorScale":
        """The round scale that holds these values, and at least `low` to `high`."""
        least, most = extent([*arrays, low, high])
        reach = max(-least, most) or 1.0
        if reach > max(-low, high):
            step = round_step(reach, 3)
            reach = math.ceil(reach / step - 1e-3) * step
        return cls(-reach if least < 0 else 0.0, reach)

    def pixels(self, values: ArrayLike, theme: Theme) -> Pixels:
        return theme.colorize(values, self.low, self.high)

    @property
    def labels(self) -> list[str]:
        return [number(value) for value in (self.low, (self.low + self.high) / 2, self.high)]


def color_bar_width(painter: QPainter, scale: ColorScale) -> float:
    """The width that `draw_color_bar` needs to stand upright, with its label."""
    return 2 * line_height(painter) + max(text_width(painter, text) for text in scale.labels)


def draw_color_bar(
    painter: QPainter, rect: QRectF, scale: ColorScale, theme: Theme, label: str
) -> None:
    """Upright in a tall rectangle; lying, on one line of text, in a wide one."""
    line, (low, _, high) = line_height(painter), scale.labels
    ramp = scale.pixels(np.linspace(scale.low, scale.high, 64), theme)
    if rect.height() > 1.5 * line:
        bar = QRectF(round(rect.left()), rect.top(), round(0.65 * line), rect.height())
        draw_pixels(painter, bar, ramp[:, None])
        left, width = (
            bar.right() + 4,
            min(rect.width(), color_bar_width(painter, scale)) - 1.7 * line,
        )
        for share, text in zip((0, 0.5, 1), scale.labels, strict=True):
            if share != 0.5 or bar.height() > 2.5 * line:
                top = bar.bottom() - share * bar.height() - line / 2
                draw_text(painter, QRectF(left, top, width, line), text, theme.muted)
        side = QRectF(
            left + width - 4 + 0.1 * line, rect.top() - line / 2, line, rect.height() + line
        )
        draw_upright_text(painter, side, label, theme.text)
    else:
        before, after = text_width(painter, low) + 0.7 * line, text_width(painter, high) + 5
        name = min(text_width(painter, label), max(rect.width() - before - after - 2 * line, 0))
        length = min(rect.width() - name - before - after, 9 * line)
        left = rect.center().x() - (name + before + length + after) / 2
        bar = QRectF(round(left + name + before), rect.top(), round(length), line)
        draw_text(painter, QRectF(left, rect.top(), name, line), label, theme.text)
        draw_text(
            painter, QRectF(left + name, rect.top(), before - 5, line), low, theme.muted, RIGHT
        )
        draw_text(painter, QRectF(bar.right() + 5, rect.top(), after, line), high, theme.muted)
        bar.adjust(0, round(0.2 * line), 0, -round(0.2 * line))
        draw_pixels(painter, bar, ramp[None])
    draw_box(painter, bar, None, theme.border)
