"""One unit's variables over the cycles of a trial."""

import math
from collections.abc import Sequence

import numpy as np

from plusphase.network.frame import Frame
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Theme
from plusphase_app.views.network.guess import so_far
from plusphase_app.views.network.unit_values import unit_name


def cycle_plot(frames: Sequence[Frame], layer: str, unit: int, chosen: str, theme: Theme) -> Plot:
    """The first variable, the chosen one, and the others that move from cycle to cycle."""
    frames = [so_far(each) for each in frames] if chosen in frames[-1].side_by_side else frames
    last = frames[-1]
    place, x = last.layout.spans[layer].start + unit, np.arange(1, len(frames) + 1)
    marks: list[Mark] = [
        Rule(index + 0.5, math.nan, label=frame.phase)
        for index, frame in enumerate(frames)
        if frame.phase and (index == 0 or frame.phase != frames[index - 1].phase)
    ]
    lines = 0
    for index, name in enumerate(last.variables):
        y = np.array([frame.units[name][place] for frame in frames])
        moves = name not in last.side_by_side and len(np.unique(y)) > 2
        if index == 0 or name == chosen or moves:
            look = theme.series(lines)
            marks.append(Line(x, y, color=look.color, dash=look.dash, name=name))
            lines += 1
    up = Axis(unit_name(last.layout, layer, unit), from_zero=True)
    return Plot(Axis("cycle", 0, whole=True), up, marks, hint="" if last.cycle else "Press Step.")
