"""Drawing a similarity matrix."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase_app.painting.colors import ColorScale, draw_color_bar
from plusphase_app.painting.grid import draw_pixels
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import line_height
from plusphase_app.plotting.axis import Ruler
from plusphase_app.views.analysis.group_labels import (
    EventsAt,
    GroupColors,
    draw_names,
    group_names,
    name_spacing,
    names_width,
)

MOST_ROWS_DRAWN = 600


def draw_matrix(
    painter: QPainter, rect: QRectF, study: LayerAnalysis, palette: GroupColors
) -> EventsAt:
    """Rows and columns are the same events. Their names fan out over the whole height."""
    matrix, order = study.similarity.matrix, study.similarity.order
    line, strip, count = line_height(painter), 0.65 * name_spacing(painter), len(order)
    width = names_width(painter, palette.groups.names, 0.45 * rect.width())
    height = rect.height() - 1.4 * line
    side = max(min(rect.width() - width, height - strip), 1)
    left = rect.left() + (rect.width() - width - side) / 2
    square = QRectF(left + width, rect.top() + (height - side + strip) / 2, side, side)
    scale = ColorScale(-1 if matrix.min() < -1e-3 else 0, 1)
    drawn = np.linspace(0, count - 1, min(count, MOST_ROWS_DRAWN)).round().astype(int)
    draw_pixels(painter, square, scale.pixels(matrix[np.ix_(drawn[::-1], drawn)], palette.theme))
    rows = Ruler(0, count, square.top(), square.bottom())
    columns = Ruler(0, count, square.left(), square.right())
    for each in palette.groups.stretches(order):
        start, stop = (QPointF(columns.pixel(n), rows.pixel(n)) for n in (each.start, each.stop))
        above = QRectF(start.x(), square.top() - strip, stop.x() - start.x(), strip)
        painter.fillRect(above, palette.colors[each.group])
        if each.group == palette.highlighted:
            draw_box(
                painter, QRectF(start, stop), None, palette.theme.text, palette.theme.line_width / 2
            )
    beside = QRectF(left, rect.top(), width, height)
    named = group_names(palette, order, int(min(height, 2 * side) / name_spacing(painter)))
    draw_names(painter, beside, rows, palette, order, named, leftwards=True)
    below = QRectF(rect.left(), rect.bottom() - line, rect.width(), line)
    draw_color_bar(painter, below, scale, palette.theme, "similarity")

    def events_at(point: QPointF) -> list[int]:
        row, column = rows.value(point.y()), columns.value(point.x())
        if not (0 <= row < count and rect.contains(point) and column < count):
            return []
        return [int(order[int(place)]) for place in (row, column) if place >= 0]

    return events_at
