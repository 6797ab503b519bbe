"""A statistic of single trials: a curve over the current epoch, or a heat map of every epoch.

An epoch may be an episode, and its trials that episode's ticks.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox

from plusphase.arrays import Flags, Floats, Ints
from plusphase.errors import PlusphaseError, choose
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.text import CENTER, draw_text, fitting_font
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Line, Mark, Paper, Picture, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.run_state import TRIALS_KEPT
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.graph.figure import epoch_axis

MOST_STRIPS = 4
PALETTE = 8
"""How many of the series' colours a strip tries."""
STRIP = 0.08
"""A strip's height, as a share of the statistic's range."""
FIRST_FEW = 10
MOST_DOTTED = 40


class TicksOptions(Params):
    statistic: str | None = param(
        None, "A statistic of the training trials; by default, the first.", refers="statistics"
    )
    trial_label: str = param("trial", "What a trial is called on the axis. They count from 0.")
    epoch_label: str = param("epoch", "What an epoch is called.")
    above: list[str] = param(
        [], "More statistics of the training trials, each plotted above it.", refers="statistics"
    )
    heat_map: bool = param(False, "At first, show every epoch as a row of colours.")


@dataclass(frozen=True, eq=False)
class Trials:
    """The logged trials up to the moment on show. `tick` counts from 0 within each epoch."""

    statistic: str
    title: str
    epoch: Ints
    tick: Ints
    names: NDArray[Any]
    values: Floats

    @classmethod
    def of(cls, log: Log, snapshot: Snapshot, statistic: str | None) -> "Trials":
        frame = snapshot.frame
        logged = [name for name in snapshot.project.spec.statistics if name in log]
        if not logged:
            raise PlusphaseError("this view needs a statistic of the training trials.")
        name = choose("statistic of the training trials", statistic or logged[0], logged)
        count = log.rows
        if snapshot.showing == "past":
            ended = (log["epoch"] == frame.epoch) & (
                log["trial"] < frame.trial + frame.trial_is_over
            )
            count = int((ended | (log["epoch"] < frame.epoch)).sum())
        statistics = snapshot.project.spec.statistics
        return cls(
            name,
            statistics[name].model_copy(update={"total": "sum"}).heading(),  # of single trials
            log["epoch"][:count],
            log["trial"][:count] - 1,
            log["name"][:count],
            log[name][:count],
        )


class Strip(Band):
    """A level band, from each even `x` to the next, with its name on it where that fits."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        bottom, top = (paper.y.pixel(np.max(each)) for each in (self.y, self.top))
        ink, height = self.ink(paper.theme), bottom - top
        fitting = cache(partial(fitting_font, paper.theme.font(bold=True), self.name))
        painter.save()
        for left, right in paper.x.pixel(np.reshape(self.x, (-1, 2))).tolist():
            box = QRectF(left, top, right - left, height)
            painter.fillRect(box.intersected(paper.rect), ink)
            if font := fitting(round(box.width() - height / 4), height):
                painter.setFont(font)
                draw_text(painter, box, self.name, ink_on(ink), CENTER)
        painter.restore()


class TicksView(CanvasView[PlotCanvas]):
    Options = TicksOptions
    options: TicksOptions

    def __init__(self, session: Session, options: TicksOptions) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        self.heat_button = self.bar.add(QCheckBox("Heat map"))
        self.heat_button.setToolTip("Show every epoch, as a row of colours")
        self.heat_button.setChecked(options.heat_map)
        self.heat_button.toggled.connect(lambda _: self.refresh_wanted.emit())
        self.bar.row.addStretch()
        self._project: object = None
        self._length = 1
        self._log = Log({})
        self._run: object = None
        self._state: tuple[object, ...] = ()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self._state = ()

    def refresh(self, snapshot: Snapshot) -> None:
        if snapshot.project is not self._project:
            self._project = snapshot.project
            self.session.ask(self, lambda sim: len(sim.events()), self._use_length)
        options, as_heat_map = self.options, self.heat_button.isChecked()
        state = snapshot.read_trial_log, snapshot.trials, self._length, as_heat_map
        if state == self._state:
            return
        log = self._follow(snapshot)
        *above, trials = (Trials.of(log, snapshot, n) for n in (*options.above, options.statistic))
        length = max(self._length, int(trials.tick.max(initial=0)) + 1)
        x = Axis(options.trial_label, -0.5, length - 0.5, whole=True)
        plot_of = self._heat_map if as_heat_map else self._curve
        first, *others = (plot_of(each, snapshot, x, each is trials) for each in (*above, trials))
        if len(trials.epoch) and not as_heat_map:
            first = replace(
                first, note=f"{first.note} · {options.epoch_label} {trials.epoch[-1]:,}"
            )
        self.canvas.set_plots(first, *others)
        self._state = state

    def _follow(self, snapshot: Snapshot) -> Log:
        """The trial log. While training runs, only the new epochs are read, for speed."""
        old, run = self._log, (snapshot.run_id, snapshot.project)
        if snapshot.running and run == self._run and old.rows:
            epochs = old["epoch"]
            new = snapshot.read_trial_log(first_epoch=int(epochs[-1]))
            if new.rows and new["epoch"][0] == epochs[-1]:
                stop = int(epochs.searchsorted(epochs[-1]))
                oldest = epochs[min(max(stop + new.rows - TRIALS_KEPT, 0), stop)]
                kept = slice(epochs.searchsorted(oldest), stop)
                new = Log({name: np.concatenate([old[name][kept], new[name]]) for name in new})
        else:
            new = snapshot.trial_log
        self._log, self._run = new, run
        return new

    def _use_length(self, length: int) -> None:
        """Knowing an epoch's length keeps the axis still while the first one runs."""
        self._length = length
        self.refresh_wanted.emit()

    def _curve(self, trials: Trials, snapshot: Snapshot, x: Axis, lowest: bool) -> Plot:
        name = trials.statistic
        plot = Plot(x, title=trials.title, note=name, stacked=True)
        if not len(trials.values):
            return replace(plot, y=Axis("", 0, 1), hint="Press Step or Run." * lowest)
        now, before = (trials.epoch == trials.epoch[-1] - back for back in (0, 1))
        # A dip of a rounding error gets no room.
        high = ColorScale.around(max(trials.values.max(), 0), high=1).high
        dip = trials.values.min()
        low = ColorScale.around(dip).low if dip < -0.02 * high else 0
        height = STRIP * (high - low)
        strips = self._strips(trials, now, low, height, snapshot) if lowest else []
        color = self.theme.color(snapshot.project.spec.statistics[name].color)
        dotted = (x.high or 0) < MOST_DOTTED  # of more, only a stray few would get a dot
        marks = [
            Line(trials.tick[before], trials.values[before], color=color, strength=0.25),
            Line(trials.tick[now], trials.values[now], color=color, marker="o" * dotted),
            *strips,
        ]
        if low < 0:
            marks.insert(0, Rule(math.nan, 0))
        floor = low - height * (len({mark.name for mark in strips}) + 1)
        y = Axis("", floor, high, least_tick=low, quantities=(name,))
        return replace(plot, y=y, marks=marks)

    def _strips(
        self, trials: Trials, now: Flags, top: float, height: float, snapshot: Snapshot
    ) -> list[Mark]:
        """A strip for each word after the first in the events' names, as CS in "t=3 CS"."""
        words = [name.split()[1:] for name in trials.names[now].tolist()]
        # Those of the whole run, so that the legend and the axis hold still.
        known = sorted({word for name in set(trials.names.tolist()) for word in name.split()[1:]})
        # A stimulus has the colour of the statistic that is taken at it.
        colors = {
            word: s.color
            for s in snapshot.project.spec.statistics.values()
            for word in (*s.where, *getattr(s, "of", {}).values())
        }
        # Any other avoids the curves' colours, or the legend would seem to name a curve.
        shown = (trials.statistic, *self.options.above)
        own = (s.color for name, s in snapshot.project.spec.statistics.items() if name in shown)
        taken = list(map(self.theme.color, own))
        spare = (c for n in range(PALETTE) if (c := self.theme.series(n).color) not in taken)
        strips: list[Mark] = []
        for place, word in enumerate(known if len(known) <= MOST_STRIPS else ()):
            edges = np.flatnonzero(np.diff([0, *(word in each for each in words), 0])) - 0.5
            y = top - height * (place + 0.7)
            color = self.theme.color(colors[word]) if colors.get(word) else next(spare, None)
            strips.append(Strip(edges, y - 0.8 * height, y, color=color, name=word, strength=1))
        return strips

    def _heat_map(self, trials: Trials, snapshot: Snapshot, x: Axis, lowest: bool) -> Plot:
        """A picture in which a peak can be seen to move from epoch to epoch."""
        first, last = trials.epoch[[0, -1]].tolist() if len(trials.epoch) else (1, 1)
        length = int(trials.tick.max(initial=0)) + 1
        values = np.full((last - first + 1, length), np.nan, np.float32)
        values[trials.epoch - first, trials.tick] = trials.values
        picture = Picture(
            (-0.5, length - 0.5),
            (first - 0.5, last + 0.5),
            values,
            ColorScale.around(trials.values, high=1),
            label=trials.statistic,
        )
        top = max(epoch_axis([snapshot.project], [snapshot.epoch_log]).high or 0, last)
        if first > 1:  # the log has dropped the earliest, and the rest fill the plot
            top = last
        if last < FIRST_FEW and not snapshot.running:  # or stepped epochs would be hairlines
            top = min(top, FIRST_FEW)
        y = Axis(self.options.epoch_label, first - 0.5, top + 0.5, whole=True)
        told = f"{trials.statistic} · " + ("every" if first == 1 else "the latest")
        told += f" {y.label}{'s' * (first > 1)}"
        hint = "Press Run." * (lowest and not len(trials.epoch))
        return Plot(x, y, [picture], trials.title, hint=hint, note=told, stacked=True)

    def table(self) -> Log:
        options, snapshot = self.options, self.session.snapshot
        trials, *others = (
            Trials.of(snapshot.trial_log, snapshot, name)
            for name in (options.statistic, *options.above)
        )
        rows = (trials.epoch == trials.epoch.max(initial=0)) | self.heat_button.isChecked()
        return Log(
            {
                options.epoch_label: trials.epoch[rows],
                options.trial_label: trials.tick[rows],
                "name": trials.names[rows],
                **{each.statistic: each.values[rows] for each in (trials, *others)},
            }
        )
