"""What a plot holds under the pointer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from plusphase_app.painting.text import number
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Milestones, Paper, Picture, Points
from plusphase_app.plotting.plot import Drawn, Plot

REACH = 14
"""How near, in pixels, the pointer must come to a point."""


class Readout(NamedTuple):
    lines: Sequence[str] = ()
    spots: Sequence[QPointF] = ()
    """The points that the lines tell of."""


def nearest_point(mark: Mark, paper: Paper, point: QPointF) -> int | None:
    """The index of the mark's point that is under the pointer, if any is."""
    x, y = paper.x.pixel(np.asarray(mark.x, float)), paper.y.pixel(np.asarray(mark.y, float))
    distances = np.hypot(x - point.x(), y - point.y())
    return int(np.nanargmin(distances)) if (distances <= REACH).any() else None


def readout(drawn: Drawn, point: QPointF) -> Readout:
    for plot, paper in zip(drawn.plots, drawn.papers, strict=True):
        if paper.rect.adjusted(-6, -6, 6, 6).contains(point):
            found = _of_points(plot, paper, point) or _of_curves(drawn, paper.x.value(point.x()))
            if found and (changes := _of_milestones(plot, paper, point)):
                found = Readout([*found.lines, *changes], found.spots)
            return found or _of_picture(plot, paper, point) or Readout()
    return Readout()


def _told(axis: Axis, value: float, otherwise: str) -> str:
    label = axis.label or ", ".join(axis.quantities) or otherwise
    return f"{label} {axis.name_at(value) or number(value, 4)}"


def _of_points(plot: Plot, paper: Paper, point: QPointF) -> Readout | None:
    for mark in reversed(plot.marks):
        if isinstance(mark, Points) and (index := nearest_point(mark, paper, point)) is not None:
            x, y = float(np.asarray(mark.x)[index]), float(np.asarray(mark.y)[index])
            heading = mark.labels[index] if len(mark.labels) else mark.name
            lines = [heading, _told(plot.x, x, "x"), _told(plot.y, y, "y") * plot.y.visible]
            return Readout([line for line in lines if line], [paper.to_pixel(x, y)])
    return None


def _of_milestones(plot: Plot, paper: Paper, point: QPointF) -> list[str]:
    return [
        text
        for mark in plot.marks
        if isinstance(mark, Milestones)
        for x, text in zip(np.ravel(mark.x), mark.texts, strict=True)
        if text and abs(paper.x.pixel(x) - point.x()) <= REACH
    ]


def _of_curves(drawn: Drawn, wanted: float) -> Readout | None:
    """Each curve's value nearest the pointer's x, in all the plots."""
    names = Counter(name for plot in drawn.plots for name in {m.name for m in plot.marks} - {""})
    found: list[tuple[str, float, float, Paper]] = []
    for plot, paper in zip(drawn.plots, drawn.papers, strict=True):
        for mark in plot.marks:
            if isinstance(mark, Line) and mark.strength == 1 and not plot.square:
                x, y = (mark.exact or mark).finite()
                if len(x):
                    index = np.abs(x - wanted).argmin()
                    name = mark.name or plot.y.label or plot.title
                    if names[mark.name] > 1:
                        name = f"{name} {plot.y.label or ', '.join(plot.y.quantities)}"
                    found.append((name, x[index], y[index], paper))
    if not found:
        return None
    axis, at = drawn.plots[0].x, min((x for _, x, _, _ in found), key=lambda x: abs(x - wanted))
    lines = [
        f"{name}  {number(y, 4)}" + ("" if x == at else f"  (at {number(x, 4)})")
        for name, x, y, _ in found
    ]
    spots = [(paper.to_pixel(x, y), paper.rect.adjusted(-1, -1, 1, 1)) for _, x, y, paper in found]
    seen = [spot for spot, rect in spots if rect.contains(spot)]
    return Readout([_told(axis, at, "x"), *lines], seen)


def _of_picture(plot: Plot, paper: Paper, point: QPointF) -> Readout | None:
    for mark in plot.marks:
        if isinstance(mark, Picture) and (index := mark.grid(paper).index_at(point)) is not None:
            middle = mark.grid(paper).cell(index).center()
            x, y = (round(value, 9) for value in paper.to_data(middle))
            value = f"{mark.label or 'value'} {number(float(np.asarray(mark.values).flat[index]))}"
            return Readout([value, _told(plot.x, x, "x"), _told(plot.y, y, "y")])
    return None
