"""Events on their first two principal components, coloured and named by group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase.analysis.components import Components
from plusphase.arrays import Doubles
from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, text_width
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark, Paper, Points, marker_radius
from plusphase_app.plotting.plot import Plot
from plusphase_app.views.cluster.group_labels import GroupColors, name_spacing

ALL_ALIKE = "Every event has the same pattern."
MOST_NAMES = 60
ALWAYS_NAMED = 12
COMPACT = 0.5
"""A group's spread, as a share of all events'."""
MANY_EVENTS = 300
FLATTEST = 0.1
"""A second component that spans less than this share of the first is drawn as flat."""


def scatter(components: Components, palette: GroupColors, legend: bool = False) -> Plot:
    """A legend is given only to a few groups."""
    scores, groups, theme = components.scores, palette.groups, palette.theme
    size = 0.85 if len(scores) <= MANY_EVENTS else 0.6
    legend &= len(groups.names) <= ALWAYS_NAMED
    marks: list[Mark] = []
    if palette.ungrouped:
        names = [groups.names[code] for code in groups.codes]
        marks.append(Points(*scores.T, color=theme.accent, size=size, labels=names))
    else:
        for group in sorted(range(len(palette.colors)), key=lambda g: g == palette.highlighted):
            color, marker = palette.colors[group], theme.series(group).marker
            own, name = scores[groups.codes == group], groups.names[group] * legend
            marks.append(Points(*own.T, color=color, marker=marker, size=size, name=name))
    x, y = (Axis(f"PC{n} ({share:.0%})") for n, share in enumerate(components.explained, 1))
    wide, high = np.ptp(scores, axis=0)
    if not wide:
        return Plot(x, y, hint=ALL_ALIKE)
    if high < FLATTEST * wide:  # or next to nothing would be stretched over the whole plot
        y = replace(y, low=-2 * FLATTEST * wide, high=2 * FLATTEST * wide)
    return Plot(x, y, [*marks, _group_labels(scores, palette, legend)])


@dataclass(frozen=True, eq=False, kw_only=True)
class PointLabels(Mark):
    """Each text goes above, below or beside its point. One that has no room is left out."""

    linear_only = True  # principal components have both signs

    texts: Sequence[str]
    colors: Sequence[QColor]
    filled: bool = False
    """The colour fills a box behind the text, which then stands out from a dense cloud."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        theme, rect, taken = paper.theme, paper.rect, list[QRectF]()
        painter.save()
        painter.setFont(theme.font(bold=self.filled))
        height, veil = 1.15 * name_spacing(painter), theme.surface
        gap = height / 2 + 1.3 * marker_radius(theme)
        veil.setAlphaF(0.8)
        across, up = self.pixels(paper)
        if not self.filled:  # each point is an event's own, which no name may hide
            taken = [QRectF(x - 2, y - 2, 4, 4) for x, y in zip(across, up, strict=True)]
        for x, y, text, color in zip(across, up, self.texts, self.colors, strict=False):
            box = QRectF(0, 0, min(text_width(painter, text) + height / 2, rect.width()), height)
            side = gap + (box.width() - height) / 2
            shifts = (0, -gap), (0, gap), (side, 0), (-side, 0)
            for right, down in shifts if rect.contains(QPointF(x, y)) else ():
                box.moveCenter(QPointF(x + right, y + down))
                box.moveLeft(min(max(box.left(), rect.left()), rect.right() - box.width()))
                inside = abs(box.center().y() - rect.center().y()) < rect.height() / 2 - height / 4
                if inside and not any(map(box.intersects, taken)):
                    taken.append(box)
                    draw_box(painter, box, color if self.filled else veil, radius=3)
                    draw_text(painter, box, text, ink_on(color) if self.filled else color, CENTER)
                    break
        painter.restore()


def _group_labels(scores: Doubles, palette: GroupColors, legend: bool) -> PointLabels:
    """Each group's name at its most central event, larger groups first.

    One that is strewn over the plot has no place that its name would mark, so it goes without
    if there are many groups or a legend.
    """
    codes, names = palette.groups.codes, palette.groups.names
    groups = np.argsort(-np.bincount(codes), kind="stable")[:MOST_NAMES].tolist()
    if palette.highlighted is not None:
        groups = [palette.highlighted]
    if (many := len(groups) > ALWAYS_NAMED) or legend:
        widest = COMPACT**2 * scores.var(axis=0).sum()
        groups = [group for group in groups if scores[codes == group].var(axis=0).sum() <= widest]
    members = (scores[codes == group] for group in groups)
    centres = [own[np.hypot(*(own - np.median(own, axis=0)).T).argmin()] for own in members]
    return PointLabels(
        *np.reshape(centres, (-1, 2)).T,
        texts=[names[group] for group in groups],
        colors=[palette.text_color(group) for group in groups],
        filled=not (many or palette.ungrouped),
    )
