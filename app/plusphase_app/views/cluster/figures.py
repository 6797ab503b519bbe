"""The three pictures of an analysis: dendrogram, similarity matrix and principal components."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from plusphase.analysis.clusters import MIXED, Dendrogram
from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase.arrays import Ints
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import draw_pixels
from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import draw_paragraph, draw_text, line_height, text_width
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.plotting.marks import Mark, Paper, Picture
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.views.cluster.group_labels import (
    DrawPlot,
    EventsAt,
    GroupColors,
    draw_names,
    event_names,
    group_names,
    name_spacing,
    names_width,
)
from plusphase_app.views.cluster.scatter import ALL_ALIKE, scatter

AXIS_LABEL = "distance"
"""It stands beside the axis, which is often too short to hold it."""
AXIS_LINES = 1.3
"""The height of the distance axis, in lines of text."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Branches(Mark):
    """`x` and `y` place the tree's nodes. A branch within one group has that group's colour."""

    linear_only = True

    tree: Dendrogram
    palette: GroupColors

    def draw(self, painter: QPainter, paper: Paper) -> None:
        tree, palette, theme = self.tree, self.palette, paper.theme
        x, y = (each.tolist() for each in self.pixels(paper))
        groups = tree.node_groups(palette.groups.codes).tolist()
        lines: defaultdict[int, list[QLineF]] = defaultdict(list)
        for node, (upper, lower) in enumerate(tree.children.tolist(), len(tree.order)):
            lines[groups[node]].append(QLineF(x[node], y[upper], x[node], y[lower]))
            for child in (upper, lower):
                lines[groups[child]].append(QLineF(x[node], y[child], x[child], y[child]))
        row_height = abs(paper.y.pixel(1) - paper.y.pixel(0))
        width = max(1, int(min(theme.line_width, 0.4 * row_height)))
        plain = mixed(theme.muted, theme.surface, 1 if palette.highlighted is None else 0.4)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for group in sorted(lines, key=lambda group: (group == palette.highlighted, group)):
            color = plain if group == MIXED or palette.ungrouped else palette.colors[group]
            painter.setPen(QPen(color, width))
            painter.drawLines(lines[group])
        painter.restore()


def leaves_with_room(painter: QPainter, rect: QRectF) -> int:
    """How many leaves of a dendrogram in this rectangle can each have a name."""
    return max(int((rect.height() - AXIS_LINES * line_height(painter)) / name_spacing(painter)), 1)


def draw_dendrogram(
    painter: QPainter,
    draw_plot: DrawPlot,
    rect: QRectF,
    analysis: LayerAnalysis,
    palette: GroupColors,
    leaves_in_view: float,
    height: float,
) -> EventsAt | None:
    """Leaves too close for names of their own are named by the stretches that share a label.

    The distance axis reaches `height`, so that trees side by side can share a scale.
    """
    tree, names = analysis.dendrogram, analysis.activity.names
    if not tree.heights.max():  # the leaves' order, which means nothing, might look sorted
        draw_paragraph(painter, rect, ALL_ALIKE, palette.theme.muted)
        return None
    room = leaves_with_room(painter, rect)
    if singly := leaves_in_view <= room:
        width = names_width(painter, names, 0.72 * rect.width())
    else:
        width = names_width(painter, palette.groups.names, 0.66 * rect.width())
    line = line_height(painter)
    width = max(width, text_width(painter, AXIS_LABEL) + line)
    reach = 1.03 * height or 1
    plot = Plot(
        Axis("", 0, reach, inverted=True, zooms=False),
        Axis("", 0, len(names), inverted=True, visible=False),
        [Branches(tree.heights, tree.places + 0.5, tree=tree, palette=palette)],
        grid=False,
    )
    if (paper := draw_plot(rect.adjusted(0, 0, -width, 0), plot)) is None:
        return None
    beside = QRectF(paper.rect.topRight(), QPointF(rect.right(), paper.rect.bottom()))
    below = QRectF(beside.left() + 0.6 * line, beside.bottom() + line / 6, beside.width(), line)
    draw_text(painter, below, AXIS_LABEL, palette.theme.muted)
    if singly:
        named = event_names(palette, tree.order, paper.y, names)
    else:
        named = group_names(palette, tree.order, paper.y, room)
    draw_names(painter, beside, paper.y, palette, tree.order, named)

    def events_at(point: QPointF) -> list[int]:
        place = math.floor(paper.y.value(point.y()))
        inside = (paper.rect | beside).contains(point) and 0 <= place < len(names)
        return [int(tree.order[place])] if inside else []

    return events_at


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


def draw_scatter(
    draw_plot: DrawPlot, rect: QRectF, analysis: LayerAnalysis, palette: GroupColors
) -> EventsAt | None:
    # Distances are what it is read for, so both axes have one scale.
    plot = scatter(analysis.components, palette)
    if (paper := draw_plot(rect, replace(plot, square=not plot.hint))) is None:
        return None

    def events_at(point: QPointF) -> list[int]:
        event = nearest_point(Mark(*analysis.components.scores.T), paper, point)
        return [event] if event is not None and rect.contains(point) else []

    return events_at
