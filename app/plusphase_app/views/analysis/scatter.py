"""Drawing events on their first two principal components."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, text_width
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark, Paper, Points, marker_radius
from plusphase_app.plotting.plot import Plot, draw_plots
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.views.analysis.group_labels import EventsAt, GroupColors, name_spacing

MOST_NAMES = 60
ALWAYS_NAMED = 12
COMPACT = 0.5
"""A group's spread, as a share of all events'."""
MANY_EVENTS = 300


def draw_scatter(
    painter: QPainter, rect: QRectF, study: LayerAnalysis, palette: GroupColors
) -> EventsAt:
    scores, codes = study.components.scores, palette.groups.codes
    size = 0.85 if len(codes) <= MANY_EVENTS else 0.6
    if palette.ungrouped:
        marks = [Points(*scores.T, color=palette.theme.accent, size=size)]
    else:
        groups = sorted(range(len(palette.colors)), key=lambda group: group == palette.highlighted)
        marks = [
            Points(
                *scores[codes == g].T,
                color=palette.colors[g],
                marker=palette.theme.series(g).marker,
                size=size,
            )
            for g in groups
        ]
    x, y = (Axis(f"PC{n} ({share:.0%})") for n, share in enumerate(study.components.explained, 1))
    papers = draw_plots(painter, rect, [Plot(x, y, marks)], palette.theme).papers
    for paper in papers:
        _name_groups(painter, paper, study, palette)

    def events_at(point: QPointF) -> list[int]:
        found = (nearest_point(Mark(*scores.T), paper, point) for paper in papers)
        return [event for event in found if event is not None]

    return events_at


def _name_groups(
    painter: QPainter, paper: Paper, study: LayerAnalysis, palette: GroupColors
) -> None:
    """Each name beside its group's most central event, larger groups first, where there is room.

    Among many groups, one that is strewn over the plot has no place that its name would mark.
    """
    scores, codes, theme = study.components.scores, palette.groups.codes, palette.theme
    largest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_NAMES].tolist()
    many = palette.highlighted is None and len(largest) > ALWAYS_NAMED
    painter.setFont(theme.font() if many else theme.font(bold=True))
    high, taken = 1.15 * name_spacing(painter), list[QRectF]()
    clear = high / 2 + 1.3 * marker_radius(theme)
    for group in largest if palette.highlighted is None else [palette.highlighted]:
        own, text = scores[codes == group], palette.groups.names[group]
        if many and np.sqrt(own.var(axis=0).sum()) > COMPACT * np.sqrt(scores.var(axis=0).sum()):
            continue
        centre = paper.to_pixel(*own[np.hypot(*(own - np.median(own, axis=0)).T).argmin()])
        space = QRectF(0, 0, min(text_width(painter, text) + high / 2, paper.rect.width()), high)
        for shift in (-clear, clear):
            space.moveCenter(centre + QPointF(0, shift))
            space.moveLeft(max(space.left(), paper.rect.left()))
            space.moveRight(min(space.right(), paper.rect.right()))
            if paper.rect.contains(space.center()) and not any(map(space.intersects, taken)):
                taken.append(QRectF(space))
                if many or palette.ungrouped:
                    ink, backing = (
                        theme.text if palette.ungrouped else palette.colors[group],
                        theme.surface,
                    )
                    backing.setAlphaF(0.8)
                else:  # a badge, which stands out from a dense cloud of its own colour
                    ink, backing = ink_on(palette.colors[group]), palette.colors[group]
                draw_box(painter, space, backing, radius=3)
                draw_text(painter, space, text, ink, CENTER)
                break
