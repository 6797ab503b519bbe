"""Named activities as lying bars, one of which stands out."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme

ROW_LINES = 1.5
"""The height that a row likes, in lines of text."""


def draw_meters(
    painter: QPainter, rect: QRectF, values: Mapping[str, float], chosen: str, theme: Theme
) -> dict[str, QRectF]:
    """As many rows as fit, around the chosen one. A full bar is 1. Gives each row's place."""
    line, names = line_height(painter), list(values)
    count = min(len(names), max(int(rect.height() / (0.85 * line)), 1))
    middle = names.index(chosen) if chosen in values else 0
    first = min(max(middle - count // 2, 0), len(names) - count)
    names, high = names[first : first + count], rect.height() / count
    painter.save()
    painter.setFont(theme.font(bold=True))
    label = min(max(text_width(painter, name) for name in names), rect.width() / 2) + line / 3
    figure = text_width(painter, "0.00") + line / 3
    thick, rows = min(0.7 * high, 1.3 * line), {}
    for place, name in enumerate(names):
        rows[name] = row = QRectF(rect.left(), rect.top() + place * high, rect.width(), high)
        painter.setFont(theme.font(bold=name == chosen))
        draw_text(painter, QRectF(row.left(), row.top(), label, high), name, theme.text)
        draw_text(painter, row, f"{round(values[name], 2) + 0.0:.2f}", theme.text, RIGHT)
        width = max(row.width() - label - figure, 1)
        track = QRectF(row.left() + label, row.center().y() - thick / 2, width, thick)
        draw_box(painter, track, theme.grid, radius=3)
        track.setWidth(width * float(np.nan_to_num(values[name]).clip(0, 1)))
        color = theme.accent if name == chosen else mixed(theme.muted, theme.surface, 0.7)
        if track.width() >= 1:
            draw_box(painter, track, color, radius=3)
    painter.restore()
    return rows
