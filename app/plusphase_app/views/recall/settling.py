"""A layer settling: its cue, its state and its target, above the trace of its energy.

It needs an input layer, and a hidden or target layer.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Floats, Ints
from plusphase.environments.events import Events
from plusphase.errors import choose
from plusphase.network.frame import Frame
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.strokes import draw_box, draw_markers
from plusphase_app.painting.text import CENTER, draw_text, line_height, number
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.cluster.scatter import PointLabels
from plusphase_app.views.options import ShownEvents, one_of
from plusphase_app.views.recall.cued import NEXT_CUE, RECALL, Cue, CuedView

SMALLEST_MARKED_CELL = 6
FILLED = 0.88
"""The share of its column that a pattern takes."""
TRACES_KEPT = 3
LEAST_CYCLES = 15


@dataclass(frozen=True, eq=False)
class Pattern:
    title: str
    size: tuple[int, int]
    values: Floats
    target: Floats | None = None

    @property
    def wrong(self) -> Ints:
        """The units on the other side of 0.5 from their targets."""
        target = self.values if self.target is None else self.target
        return np.flatnonzero((self.values - 0.5) * (target - 0.5) < 0)

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        blank = np.count_nonzero(self.values == 0.5)
        if blank and not len(self.wrong):
            return f"{blank} blank"
        return f"{len(self.wrong)} wrong"


class SettlingCanvas(PlotCanvas):
    """The first pattern is the cue. Wrong units are crossed."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns: Sequence[Pattern] = ()
        self.grids: list[Grid] = []

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        line, self.grids = line_height(painter), []
        width = (rect.width() - line / 2) / max(len(self.patterns), 1)
        tallest = max((pattern.size[1] / pattern.size[0] for pattern in self.patterns), default=0)
        height = max(min(FILLED * width * tallest, 0.55 * rect.height() - 2.3 * line), line)
        for place, pattern in enumerate(self.patterns):
            area = QRectF(line / 4 + place * width, 1.2 * line, width, height)
            area.translate(rect.topLeft())
            gap = (1 - FILLED) * width / 2
            self.grids.append(grid := Grid.fitted(area.adjusted(gap, 0, -gap, 0), *pattern.size))
            self._draw_pattern(painter, pattern, grid, area)
        super().draw(painter, rect.adjusted(0, (height + 2.3 * line) * bool(self.patterns), 0, 0))

    def _draw_pattern(self, painter: QPainter, pattern: Pattern, grid: Grid, area: QRectF) -> None:
        theme, line, wrong = self.theme, line_height(painter), pattern.wrong
        draw_grid(painter, grid, ColorScale().pixels(pattern.values, theme), theme.surface)
        draw_box(painter, grid.rect, None, theme.border)
        if grid.cell_width >= SMALLEST_MARKED_CELL:
            on = pattern.values[wrong] > 0.5
            for units, color in ((wrong[on], theme.surface), (wrong[~on], theme.accent)):
                row, column = np.divmod(units, grid.columns)
                x = grid.rect.left() + (column + 0.5) * grid.cell_width
                y = grid.rect.bottom() - (row + 0.5) * grid.cell_height
                draw_markers(painter, x, y, color, grid.cell_width / 3.5, "x")
        above = QRectF(area.left(), grid.rect.top() - 1.1 * line, area.width(), line)
        below = QRectF(area.left(), grid.rect.bottom() + 0.1 * line, area.width(), line)
        draw_text(
            painter, below, pattern.verdict, theme.accent if len(wrong) else theme.muted, CENTER
        )
        painter.setFont(theme.font(bold=True))
        draw_text(painter, above, pattern.title, theme.text, CENTER)
        painter.setFont(theme.font())

    def cue_unit_at(self, point: QPointF) -> int | None:
        drawn = self.patterns and self.grids and self.patterns[0].size == _size(self.grids[0])
        return self.grids[0].index_at(point) if drawn else None

    def note_at(self, point: QPointF) -> Sequence[str]:
        for pattern, grid in zip(self.patterns, self.grids, strict=False):
            if pattern.size == _size(grid) and (unit := grid.index_at(point)) is not None:
                act = number(float(pattern.values[unit]))
                lines = [f"{pattern.title}, unit {unit}", f"act {act}"]
                return [*lines, "Click or drag to paint"] if pattern is self.patterns[0] else lines
        return super().note_at(point)


def _size(grid: Grid) -> tuple[int, int]:
    return grid.columns, grid.rows


class SettlingOptions(ShownEvents):
    layer: str | None = param(
        None, "The layer that settles; by default, a target.", refers="layers"
    )
    variable: str | None = param(
        None, "The unit variable whose sum is traced; by default energy, if there is one, or act."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class PaintedCue(Cue):
    """An event with one layer's pattern as the user has painted it."""

    layer: str
    pattern: Floats

    def trace(self, sim: Simulation) -> list[Frame]:
        events = sim.events(self.environment)
        index = self.number % len(events)
        patterns = {layer: events.pattern(layer)[index] for layer in events.given}
        name = f"{events.names[index]}, painted"
        return sim.trace(Events.of(sim.layout, [name], patterns | {self.layer: self.pattern}), 0)


class SettlingView(CuedView[SettlingCanvas]):
    Options = SettlingOptions
    options: SettlingOptions
    offers = RECALL._replace(on_toolbar=False), NEXT_CUE

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(SettlingCanvas(), partial(self._paint, starts=True), self._paint)
        self.add_cue_buttons()
        self.frames: Sequence[Frame] = ()
        self._earlier: deque[tuple[str, list[float]]] = deque(maxlen=TRACES_KEPT + 1)
        self._stroke: Floats | None = None
        self._stroke_value = 0.0
        self._run = -1
        self._environments: object = None

    def _paint(self, point: QPointF, starts: bool = False) -> None:
        """A stroke flips the first unit that it meets, and gives the others the same value."""
        unit = self.canvas.cue_unit_at(point)
        if starts:
            self._stroke = None if unit is None else self.canvas.patterns[0].values.copy()
        if unit is None or self._stroke is None:
            return
        if starts:
            self._stroke_value = float(self._stroke[unit] < 0.5)
        if self._stroke[unit] != self._stroke_value:
            self._stroke[unit] = self._stroke_value
            cue, pattern = self.chosen, self._stroke.copy()
            self.chosen = PaintedCue(
                cue.environment, cue.number, layer=self._input, pattern=pattern
            )
            self.session.show(self.chosen.trace, animate=False)

    def _find_layers(self, snapshot: Snapshot) -> None:
        layout, variables = snapshot.layout, snapshot.frame.variables
        free, inputs = layout.named("target") + layout.named("hidden"), layout.named("input")
        self._layer = one_of("hidden or target layer", self.options.layer, free)
        joined = [name for name in inputs if layout.between(name, self._layer)]
        self._input = one_of("input layer", None, joined or inputs)
        wanted = self.options.variable or ("energy" if "energy" in variables else "act")
        self._variable = choose("variable", wanted, variables)

    def _watched_frames(self, snapshot: Snapshot) -> Sequence[Frame]:
        """The first phase of the trial on show, if it goes by slowly enough to be watched."""
        first = snapshot.cycles[0]
        if first.cycle != 1 or first.trial_is_over or not self.session.trial_is_watched:
            return ()
        return [frame for frame in snapshot.cycles if frame.phase == first.phase]

    def refresh(self, snapshot: Snapshot) -> None:
        self._find_layers(snapshot)
        if snapshot.run_id != self._run:
            self._run, self.chosen = snapshot.run_id, Cue(self.chosen.environment)
            self._earlier.clear()
        if (environments := snapshot.project.spec.environments) != self._environments:
            self._environments = environments
            self.chosen = Cue(self.chosen.environment, self.chosen.number)
        self.frames = frames = self._watched_frames(snapshot) or self.tested(snapshot)
        self.canvas.patterns = self._patterns(frames[-1]) if frames else ()
        self.canvas.set_plots(self._plot(keep=snapshot.showing == "test"))
        kind = "Training on" if frames and frames[0].training else "Testing"
        self.caption.setText(f"{kind} {frames[0].event}" if frames else "")

    def _patterns(self, frame: Frame) -> list[Pattern]:
        layers, target = frame.layout.layers, None
        if layers[self._layer].role == "target" and frame.values(self._layer, "targ").any():
            target = frame.values(self._layer, "targ")
        # Only a cue that is copied onto the layer is a version of the target, which can be wrong.
        joining = frame.layout.joining(self._input, self._layer)
        is_copied = any(frame.layout.projections[n].pattern == "one_to_one" for n in joining)
        cue, size = frame.values(self._input), layers[self._layer].size
        patterns = [
            Pattern("Cue", layers[self._input].size, cue, target if is_copied else None),
            Pattern(f"Cycle {frame.cycle}", size, frame.values(self._layer), target),
        ]
        return patterns if target is None else [*patterns, Pattern("Target", size, target)]

    def _sums(self) -> list[float]:
        return [float(frame.values(self._layer, self._variable).sum()) for frame in self.frames]

    def _plot(self, keep: bool) -> Plot:
        up = Axis(self._variable if self._variable == "energy" else f"summed {self._variable}")
        if not self.frames:
            return Plot(Axis("cycle", whole=True), up, hint=self.hint)
        sums, cue = self._sums(), self.canvas.patterns[0]
        # A cue that settles again goes the same way, and replaces its old trace.
        others = [(n, old) for n, old in self._earlier if old[: len(sums)] != sums[: len(old)]]
        name = ", ".join(filter(None, (self.frames[0].event, cue.verdict)))
        traces = [*others[-TRACES_KEPT:], (name, sums)]
        if keep:
            self._earlier = deque(traces, TRACES_KEPT + 1)
        muted = self.theme.muted
        marks: list[Mark] = [
            Line(np.arange(len(old)) + 1, old, color=muted, strength=0.4, width=0.7)
            for _, old in traces[:-1]
        ]
        color = self.theme.series(0).color
        marks.append(Line(np.arange(len(sums)) + 1, sums, color=color))
        marks.append(Points([len(sums)], sums[-1:], color=color, size=1.15))
        if others:  # named where they start, since most end in the same valley
            names, starts = zip(*((n, each[0]) for n, each in reversed(traces)), strict=True)
            colors = [color, *[muted] * TRACES_KEPT]
            marks.append(PointLabels([1] * len(starts), starts, texts=names, colors=colors))
        longest = max(len(each) for _, each in traces)
        across = Axis("cycle", 0, LEAST_CYCLES if longest <= LEAST_CYCLES else None, whole=True)
        return Plot(across, up, marks)

    def table(self) -> Log | None:
        sums = self._sums()
        return Log({"cycle": np.arange(len(sums)) + 1, self._variable: sums}) if sums else None
