"""Drawing a dendrogram, with its root at the left and its leaves down the right."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from plusphase.analysis.clusters import MIXED, Dendrogram
from plusphase.analysis.groups import Stretch
from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase_app.painting.strokes import mixed
from plusphase_app.painting.text import CENTER, draw_text, line_height, text_width
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.theme import Theme
from plusphase_app.views.analysis.group_labels import (
    EventsAt,
    GroupColors,
    draw_names,
    group_names,
    name_spacing,
    names_width,
)

SCALE = "distance"
LEAF_PITCHES = 1.15
"""The height of a row when zoomed to single events."""


def leaves_height(painter: QPainter, rect: QRectF) -> float:
    return rect.height() - 1.3 * line_height(painter)


def rows_when_zoomed(painter: QPainter, rect: QRectF) -> int:
    return max(int(leaves_height(painter, rect) / (LEAF_PITCHES * name_spacing(painter))), 1)


def draw_tree(
    painter: QPainter, rect: QRectF, study: LayerAnalysis, palette: GroupColors, first: int | None
) -> EventsAt:
    """All leaves or, zoomed in, as many from `first` on as have room for their names.

    Leaves too close for names of their own are named by the stretches that share a label.
    """
    tree, names = study.dendrogram, study.activity.names
    height, count = leaves_height(painter, rect), len(names)
    shown = count if first is None else min(rows_when_zoomed(painter, rect), count)
    first = min(first or 0, count - shown)
    rows = Ruler(first, first + shown, rect.top(), rect.top() + height)
    if shown <= (room := int(height / name_spacing(painter))):
        leaves = enumerate(tree.order[first : first + shown].tolist(), first)
        named = [(Stretch(int(palette.groups.codes[e]), at, at + 1), names[e]) for at, e in leaves]
        width = names_width(painter, names, 0.72 * rect.width())
    else:
        named = group_names(palette, tree.order, room)
        width = names_width(painter, palette.groups.names, 0.66 * rect.width())
    width = max(width, text_width(painter, SCALE) + 0.7 * line_height(painter))
    branches = QRectF(rect.left(), rect.top(), rect.width() - width, height)
    reach = 1.03 * float(tree.heights.max()) or 1
    across = Ruler(0, reach, branches.right(), branches.left())
    beside = QRectF(branches.topRight(), QPointF(rect.right(), branches.bottom()))
    _draw_scale(painter, branches, beside, across, palette.theme)
    painter.save()
    painter.setClipRect(branches, Qt.ClipOperation.IntersectClip)
    _draw_branches(painter, tree, across, rows, palette)
    painter.restore()
    draw_names(painter, beside, rows, palette, tree.order, named)

    def events_at(point: QPointF) -> list[int]:
        place = int(np.floor(rows.value(point.y())))
        inside = rect.contains(point) and first <= place < first + shown
        return [int(tree.order[place])] if inside else []

    return events_at


def _draw_branches(
    painter: QPainter, tree: Dendrogram, across: Ruler, rows: Ruler, palette: GroupColors
) -> None:
    """A branch whose events all share the label has that label's colour."""
    x, y = across.pixel(tree.heights).tolist(), rows.pixel(tree.places + 0.5).tolist()
    groups = tree.node_groups(palette.groups.codes).tolist()
    lines: defaultdict[int, list[QLineF]] = defaultdict(list)
    for node, (upper, lower) in enumerate(tree.children.tolist(), len(tree.order)):
        lines[groups[node]].append(QLineF(x[node], y[upper], x[node], y[lower]))
        for child in (upper, lower):
            lines[groups[child]].append(QLineF(x[node], y[child], x[child], y[child]))
    theme = palette.theme
    width = max(1, int(min(0.75 * theme.line_width, 0.6 * (rows.pixel(1) - rows.pixel(0)))))
    plain = mixed(theme.muted, theme.surface, 1 if palette.highlighted is None else 0.4)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for group in sorted(lines, key=lambda group: (group == palette.highlighted, group)):
        color = plain if group == MIXED or palette.ungrouped else palette.colors[group]
        painter.setPen(QPen(color, width))
        painter.drawLines(lines[group])


def _draw_scale(
    painter: QPainter, branches: QRectF, beside: QRectF, across: Ruler, theme: Theme
) -> None:
    line, y = line_height(painter), round(branches.bottom() + 3) + 0.5
    ticks = Axis().ticks(0, across.high, min(branches.width() / (2.6 * line), 6))
    painter.setPen(QPen(theme.muted, 1))
    painter.drawLine(QLineF(branches.left(), y, branches.right(), y))
    for value, text in ticks:
        x, width = across.pixel(value), text_width(painter, text)
        painter.drawLine(QLineF(x, y, x, y + 3))
        space = QRectF(max(x - width / 2, branches.left()), y + 3, width, line)
        draw_text(painter, space, text, theme.muted, CENTER)
    caption = QRectF(beside.left() + 0.6 * line, y + 3, beside.width(), line)
    draw_text(painter, caption, SCALE, theme.muted)
