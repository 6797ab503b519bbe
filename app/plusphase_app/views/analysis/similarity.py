"""A similarity matrix, with its events' groups marked along two sides."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase.arrays import Ints
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import draw_pixels
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import line_height
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.plotting.marks import Paper, Picture
from plusphase_app.plotting.plot import Plot
from plusphase_app.views.analysis.group_labels import (
    DrawPlot,
    EventsAt,
    GroupColors,
    draw_names,
    group_names,
    name_spacing,
    names_width,
)

MOST_ROWS_DRAWN = 600


@dataclass(frozen=True, eq=False)
class SampledMatrix(Picture):
    """Row 0 is at the top. Of many rows and columns in view, an even sample is drawn."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        values = np.asarray(self.values)
        columns, rows = (_sample(ruler, len(values)) for ruler in (paper.x, paper.y))
        corners = paper.to_pixel(columns[0], rows[0]), paper.to_pixel(columns[-1] + 1, rows[-1] + 1)
        pixels = self.scale.pixels(values[np.ix_(rows[::-1], columns)], paper.theme)
        draw_pixels(painter, QRectF(*corners), pixels)


def _sample(ruler: Ruler, count: int) -> Ints:
    first, last = np.clip([math.floor(ruler.low), math.ceil(ruler.high) - 1], 0, count - 1)
    return np.linspace(first, last, min(last - first + 1, MOST_ROWS_DRAWN)).round().astype(int)


def draw_similarity(
    painter: QPainter,
    draw_plot: DrawPlot,
    rect: QRectF,
    analysis: LayerAnalysis,
    palette: GroupColors,
) -> EventsAt | None:
    """Rows and columns are the same events. Their names fan out over the whole height."""
    matrix, order, theme = analysis.similarity.matrix, analysis.similarity.order, palette.theme
    line, strip, count = line_height(painter), 0.65 * name_spacing(painter), len(order)
    width = names_width(painter, palette.groups.names, 0.45 * rect.width())
    height = rect.height() - 1.4 * line
    side = max(min(rect.width() - width, height - strip), 1)
    left = rect.left() + (rect.width() - width - side) / 2
    square = QRectF(left + width, rect.top() + (height - side + strip) / 2, side, side)
    scale = ColorScale(-1 if matrix.min() < -1e-3 else 0, 1)
    x, y = (Axis("", 0, count, visible=False, inverted=downwards) for downwards in (False, True))
    cells = SampledMatrix((0, count), (0, count), matrix, scale)
    if (paper := draw_plot(square, Plot(x, y, [cells], grid=False))) is None:
        return None
    square = paper.rect
    above = QRectF(square.left(), square.top() - strip, square.width(), strip)
    for each in palette.groups.stretches(order):
        block = QRectF(*(paper.to_pixel(place, place) for place in (each.start, each.stop)))
        patch = QRectF(block.left(), above.top(), block.width(), strip)
        painter.fillRect(patch & above, palette.colors[each.group])
        if each.group == palette.highlighted and block.intersects(square):
            draw_box(painter, block & square, None, theme.text, theme.line_width / 2)
    beside = QRectF(square.left() - width, rect.top(), width, height)
    named = group_names(palette, order, paper.y, int(min(height, 2 * side) / name_spacing(painter)))
    draw_names(painter, beside, paper.y, palette, order, named, leftwards=True)
    below = QRectF(rect.left(), rect.bottom() - line, rect.width(), line)
    draw_color_bar(painter, below, scale, theme, "similarity")

    def events_at(point: QPointF) -> list[int]:
        """The row's event and the column's, or over the names only the row's."""
        if not square.adjusted(-width, 0, 0, 0).contains(point):
            return []
        column, row = np.clip(paper.to_data(point), 0, count - 1).astype(int)
        return [int(order[row]), int(order[column])][: 2 if square.contains(point) else 1]

    return events_at
