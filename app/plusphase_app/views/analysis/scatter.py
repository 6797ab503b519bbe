"""Events on their first two principal components."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase.arrays import Doubles
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.views.analysis.group_labels import DrawPlot, EventsAt, GroupColors
from plusphase_app.views.analysis.point_labels import PointLabels

MOST_NAMES = 60
ALWAYS_NAMED = 12
COMPACT = 0.5
"""A group's spread, as a share of all events'."""
MANY_EVENTS = 300


def draw_scatter(
    draw_plot: DrawPlot, rect: QRectF, analysis: LayerAnalysis, palette: GroupColors
) -> EventsAt | None:
    scores, codes, theme = analysis.components.scores, palette.groups.codes, palette.theme
    size = 0.85 if len(codes) <= MANY_EVENTS else 0.6
    marks: list[Mark] = []
    if palette.ungrouped:
        marks.append(Points(*scores.T, color=theme.accent, size=size))
    else:
        for group in sorted(range(len(palette.colors)), key=lambda g: g == palette.highlighted):
            color, marker = palette.colors[group], theme.series(group).marker
            marks.append(Points(*scores[codes == group].T, color=color, marker=marker, size=size))
    x, y = (
        Axis(f"PC{n} ({share:.0%})") for n, share in enumerate(analysis.components.explained, 1)
    )
    if (paper := draw_plot(rect, Plot(x, y, [*marks, _group_labels(scores, palette)]))) is None:
        return None

    def events_at(point: QPointF) -> list[int]:
        event = nearest_point(Mark(*scores.T), paper, point)
        return [event] if event is not None and rect.contains(point) else []

    return events_at


def _group_labels(scores: Doubles, palette: GroupColors) -> PointLabels:
    """Each group's name at its most central event, larger groups first.

    Among many groups, one that is strewn over the plot has no place that its name would mark.
    """
    codes, names = palette.groups.codes, palette.groups.names
    groups = np.argsort(-np.bincount(codes), kind="stable")[:MOST_NAMES].tolist()
    if palette.highlighted is not None:
        groups = [palette.highlighted]
    if many := len(groups) > ALWAYS_NAMED:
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
