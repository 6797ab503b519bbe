"""A list of named values, each with a bar and its figure."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import RIGHT, draw_text, line_height, text_width, two_decimals
from plusphase_app.theme import Theme


def draw_meters(
    painter: QPainter, rect: QRectF, values: Mapping[str, float], chosen: str, theme: Theme
) -> dict[str, QRectF]:
    """As many rows as fit, around the chosen one, in the painter's font. Gives each row's place.

    The scale runs from 0 to 1, or as far beyond as the values do.
    """
    if not values:
        return {}
    line, names = line_height(painter), list(values)
    count = min(len(names), max(int(rect.height() / (0.85 * line)), 1))
    middle = names.index(chosen) if chosen in values else 0
    first = min(max(middle - count // 2, 0), len(names) - count)
    names, pitch = names[first : first + count], rect.height() / count
    lengths = np.nan_to_num([values[name] for name in names], posinf=0, neginf=0)
    low, high = lengths.min(initial=0), lengths.max(initial=1)
    figures = [two_decimals(values[name]) for name in names]
    painter.save()
    plain, bold = painter.font(), painter.font()
    plain.setBold(False)
    bold.setWeight(theme.font(bold=True).weight())
    painter.setFont(bold)
    right = text_width(painter, max([*figures, "0.00"], key=len)) + line / 3
    most = max(rect.width() / 2, rect.width() - right - 4 * line)
    left = min(max(text_width(painter, name) for name in names), most) + line / 3
    thick, width = min(0.7 * pitch, 1.3 * line), max(rect.width() - left - right, 1)
    step, rows = width / (high - low), {}
    for place, (name, length, figure) in enumerate(zip(names, lengths, figures, strict=True)):
        rows[name] = row = QRectF(rect.left(), rect.top() + place * pitch, rect.width(), pitch)
        painter.setFont(bold if name == chosen else plain)
        draw_text(painter, QRectF(row.left(), row.top(), left, pitch), name, theme.text)
        draw_text(painter, row, figure, theme.text, RIGHT)
        track = QRectF(row.left() + left, row.center().y() - thick / 2, width, thick)
        draw_box(painter, track, theme.grid, radius=3)
        bar = QRectF(track.left() - low * step, track.top(), length * step, thick).normalized()
        color = theme.accent if name == chosen else mixed(theme.muted, theme.surface, 0.7)
        if bar.width() >= 1:
            draw_box(painter, bar, color, radius=3)
        if low < 0:  # without its zero, a negative bar would look like a short positive one
            zero = QRectF(track.left() - low * step - 0.75, row.top(), 1.5, pitch)
            painter.fillRect(zero, theme.text)
    painter.restore()
    return rows
