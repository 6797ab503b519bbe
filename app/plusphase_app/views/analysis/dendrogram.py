"""A dendrogram, with its root at the left and its leaves down the right."""

import math
from collections import defaultdict
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from plusphase.analysis.clusters import MIXED, Dendrogram
from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase_app.painting.strokes import mixed
from plusphase_app.painting.text import draw_text, line_height, text_width
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark, Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.views.analysis.group_labels import (
    DrawPlot,
    EventsAt,
    GroupColors,
    draw_names,
    event_names,
    group_names,
    name_spacing,
    names_width,
)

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
        width = max(1, int(min(0.75 * theme.line_width, 0.6 * row_height)))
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
) -> EventsAt | None:
    """Leaves too close for names of their own are named by the stretches that share a label."""
    tree, names, room = (
        analysis.dendrogram,
        analysis.activity.names,
        leaves_with_room(painter, rect),
    )
    if singly := leaves_in_view <= room:
        width = names_width(painter, names, 0.72 * rect.width())
    else:
        width = names_width(painter, palette.groups.names, 0.66 * rect.width())
    line = line_height(painter)
    width = max(width, text_width(painter, AXIS_LABEL) + line)
    reach = 1.03 * float(tree.heights.max()) or 1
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
