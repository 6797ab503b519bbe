"""The trace: any variable of any unit or layer, by cycle, trial or epoch.

By cycle it follows the trial on show. Past trials and epochs are replayed.
"""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtWidgets import QMenu, QToolButton

from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.network.frame import Frame
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.scales import extent
from plusphase_app.painting.strokes import DASHED
from plusphase_app.painting.text import brief_number
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Milestones, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.tasks import Task
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.graph.milestones import changes
from plusphase_app.views.graph.smoothing import is_noisy, named_curve, smoothing_note
from plusphase_app.views.graph.variables import Curve, Replay, Sample, sampled
from plusphase_app.widgets.labels import menu_text

LEVELS = ("cycle", "trial", "epoch")
REPORT_SECONDS = 0.2
Samples = dict[int, Sample | None]


class TraceOptions(Params):
    curves: list[Curve] = param(
        [],
        "Tables with a `variable`, and any of `layer`, `unit`, `total`, `name`, `color`, "
        "`panel`, `axis` and `level`. By default, the chosen unit's variables, or each "
        "layer's mean activity.",
    )
    by: Literal["cycle", "trial", "epoch"] = param("cycle", "What runs along the x axis at first.")
    title: str = param("", "The words above the plot; by default, what the curves share.")
    stacked: bool = param(False, "Keep the plots above each other, however wide the pane.")
    smooth: bool = param(True, "Draw a noisy curve by trial or epoch as a moving mean.")
    environment: str | None = param(
        None,
        "Whose event is tested while no trial is on show; by default, the training's.",
        refers="environments",
    )


class TraceView(CanvasView[PlotCanvas]):
    Options = TraceOptions
    options: TraceOptions
    result: list[Frame] | None
    offers = (
        Offer("plot", "Plot a variable", on_toolbar=False),
        Offer("plot_selection", "Plot the chosen unit or layer", on_toolbar=False),
        Offer("plot_by", "Plot by cycle, trial or epoch", on_toolbar=False),
    )

    def __init__(self, session: Session, options: TraceOptions) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        self.canvas.clicked.connect(self._go_to)
        self.chosen = list(options.curves)
        self.level = self.bar.chooser("What runs along the x axis", self.refresh_wanted.emit)
        self.level.offer(LEVELS, options.by, {each: f"by {each}" for each in LEVELS})
        self.add_button = self.bar.button("playlist-plus", "Choose what to plot", lambda: None)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add_button.setMenu(self.menu)
        self.add_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.reset_button = self.bar.button("eraser", "Go back to the first curves", self.plot)
        self.bar.row.addStretch()
        self._curves: list[Curve] = []
        self._x, self._values = np.zeros(0), np.zeros((0, 0))
        self._frames: Sequence[Frame] = ()
        self._rows: list[list[float]] = []
        self._samples: Samples = {}
        self._about: object = None
        self._event = ""
        self._rest_until = 0.0
        self._replaying = False
        self._wanted_cycle: int | None = None

    def plot(self, words: str = "") -> None:
        """Add a curve, such as "Hidden act" or "Hidden 3 net". Without words, take those away."""
        if not words.strip():
            self.chosen = list(self.options.curves)
            self.refresh_wanted.emit()
            return
        source, _, variable = words.strip().rpartition(" ")
        layers, unit = self.session.snapshot.layout.layers, None
        if source and spelled(source, layers) is None and " " in source:
            source, _, unit = source.rpartition(" ")
        self._add(choose("layer", source, layers) if source else None, unit, variable)

    def plot_selection(self, variable: str = "act") -> None:
        if (chosen := self.session.selection) is None:
            raise PlusphaseError("Click a unit or a layer first.")
        self._add(*chosen, spelled(variable, self.session.snapshot.frame.variables) or "act")

    def plot_by(self, level: str = "cycle") -> None:
        self.level.select(choose("level", level, LEVELS))
        self.refresh_wanted.emit()

    def _add(self, layer: str | None, unit: int | str | None, variable: str) -> None:
        frame = self.session.snapshot.frame
        variable = choose("variable", variable, frame.variables)
        number = Curve(layer=layer, unit=unit).unit_in(frame)
        self._switch(Curve(layer=layer, unit=number, variable=variable), True)

    def _same(self, curve: Curve) -> list[Curve]:
        frame = self.session.snapshot.frame
        return [
            each
            for each in self.chosen
            if (each.layer, each.variable) == (curve.layer, curve.variable)
            if each.fits(frame) and each.unit_in(frame) == curve.unit
        ]

    def _switch(self, curve: Curve, on: bool) -> None:
        same = self._same(curve)
        if on and not same:
            self.chosen = [*self.chosen, curve]
        elif not on:
            self.chosen = [each for each in self.chosen if each not in same]
        self.refresh_wanted.emit()

    def _fill_menu(self) -> None:
        frame, chosen = self.session.snapshot.frame, self.session.selection
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        sources = [Curve(layer=name) for name in (*frame.layout.layers, None)]
        if chosen and chosen.unit is not None:
            sources.insert(0, Curve(layer=chosen.layer, unit=chosen.unit))
        else:
            self.menu.addAction("For one unit, click it in the network").setEnabled(False)
        for source in sources:
            words = "Mean of " * (source.unit is None) + source.source(frame)
            variables = self.menu.addMenu(menu_text(words))
            for name, variable in frame.variables.items():
                curve = Curve(layer=source.layer, unit=source.unit, variable=name)
                action = variables.addAction(menu_text(f"{name}: {variable.help}"))
                action.setCheckable(True)
                action.setChecked(bool(self._same(curve)))
                action.toggled.connect(partial(self._switch, curve))

    def _curves_for(self, frame: Frame) -> list[Curve]:
        """Those that the algorithm in force has."""
        if fitting := [each for each in self.chosen if each.fits(frame)]:
            return fitting
        for each in self.chosen:
            if each in self.options.curves:
                each.reader(frame)  # which says what is wrong with it
        if (chosen := self.session.selection) is None or chosen.unit is None:
            return [Curve(layer=name) for name in frame.layout.layers]
        still = *frame.side_by_side, "targ", "bias"
        names = [name for name in frame.variables if name == "act" or name not in still]
        return [Curve(layer=chosen.layer, unit=chosen.unit, variable=name) for name in names[:4]]

    def refresh(self, snapshot: Snapshot) -> None:
        by, curves = self.level.chosen, self._curves_for(snapshot.frame)
        self.reset_button.setEnabled(self.chosen != self.options.curves)
        if (about := (by, curves, snapshot.run_id, snapshot.record)) != self._about:
            self.session.tasks.drop(self.canvas)
            self._about, self._curves, self._replaying = about, curves, False
            self._frames, self._samples, self._rest_until = (), {}, 0
        x, note, marks = (self._by_cycle if by == "cycle" else self._replayed)(snapshot)
        self.canvas.set_plots(*self._plots(snapshot.frame, x, note, marks))

    def _by_cycle(self, snapshot: Snapshot) -> tuple[Axis, str, list[Mark]]:
        playback, frames, at = self.session.playback, snapshot.cycles, len(snapshot.cycles)
        if self._wanted_cycle is not None and snapshot.showing == "test":
            wanted, self._wanted_cycle = self._wanted_cycle, None
            playback.scrub_cycle(wanted)
        if self.session.trial_is_watched:
            trial = (m.cycles for m in reversed(playback.moments) if m.cycles[0] is frames[0])
            whole = next(trial, frames)
            frames = frames if playback.playing else whole
        else:
            self._event = self._event if snapshot.running else snapshot.frame.event
            about = snapshot.weights_version, self._event
            self.session.ask(self, self._test, about=about)
            fits = self.result and self.result[0].layout == snapshot.layout
            fits = (
                fits and self.result and self.result[0].units.keys() == snapshot.frame.units.keys()
            )
            frames = whole = tuple(self.result or ()) if fits else ()
            at = len(frames)
        self._read(frames)
        marks: list[Mark] = [Rule(at, math.nan)] * (at < len(frames))
        starts = [n for n, f in enumerate(frames) if not n or f.phase != frames[n - 1].phase]
        if 1 < len(starts) < len(frames):
            texts = [frames[n].phase for n in starts]
            marks.append(Milestones(starts, (), texts=texts))
        note = ""
        if frames:
            note = f"{'training on' if frames[0].training else 'test of'} {frames[0].event}"
        # A trial under way will be about as long as the last test, so the axis can hold still.
        coming = len(self.result or ()) * snapshot.running
        return Axis("cycle", 0, max(len(whole), coming, 2), whole=True), note, marks

    def _test(self, sim: Simulation) -> list[Frame]:
        """Of the last event that was on show, or else of the first."""
        events, name = sim.events(self.options.environment), self._event
        return sim.trace(events, list(events.names).index(name) if name in events.names else 0)

    def _read(self, frames: Sequence[Frame]) -> None:
        """Only the frames that are new since last time."""
        known = min(len(frames), len(self._frames))
        known *= bool(known) and frames[known - 1] is self._frames[known - 1]
        readers = [each.reader(frames[0]) for each in self._curves] if frames else []
        self._rows[known:] = [[read(frame) for read in readers] for frame in frames[known:]]
        self._frames, self._x = frames, np.arange(1.0, len(frames) + 1)
        self._values = np.array(self._rows).reshape(len(frames), len(self._curves))

    def _replayed(self, snapshot: Snapshot) -> tuple[Axis, str, list[Mark]]:
        by, present = self.level.chosen, self.session.present
        count = present.snapshot.epoch if by == "epoch" else present.snapshot.trials
        numbers, history, curves = sampled(by, count), present.history, self._curves
        missing = [each for each in numbers if each not in self._samples]
        resting = snapshot.running and time.perf_counter() < self._rest_until

        def work(task: Task) -> tuple[Samples, float]:
            found: Samples = {}
            began = told = time.perf_counter()
            for number, sample in Replay(history, curves).samples(by, missing):
                found[number] = sample
                if task.cancel.is_set():
                    break
                if time.perf_counter() - told > REPORT_SECONDS and by == "epoch":
                    told = time.perf_counter()
                    task.report(dict(found))
            return found, time.perf_counter() - began

        def arrived(found: Samples) -> None:
            known = self._samples | found
            self._samples = {each: known[each] for each in numbers if each in known}
            self.refresh_wanted.emit()

        def done(result: tuple[Samples, float]) -> None:
            # Replaying takes time from training, and from the window.
            self._replaying, self._rest_until = False, time.perf_counter() + 3 * result[1]
            arrived(result[0])

        if missing and history.checkpoints and not (self._replaying or resting):
            self._replaying = True
            self.session.tasks.start(self.canvas, work, done, progress=arrived)
        found = {number: sample.values for number, sample in self._samples.items() if sample}
        self._x = np.array(list(found), float)
        self._values = np.array(list(found.values())).reshape(len(found), len(curves))
        at = snapshot.epoch if by == "epoch" else snapshot.trials
        marks: list[Mark] = [Rule(at, math.nan)] * (at < count)
        marks += changes(snapshot.project, snapshot.record, by)
        note = "the mean of each epoch's trials" if by == "epoch" else "each trial"
        if numbers.step > 1:
            note = f"the mean of the trials of one epoch in {numbers.step:,}"
        first = min(found, default=1) - 1
        return Axis(by, first, max(*found, first + 2, 2), whole=True), note, marks

    def _words(self, frame: Frame, curve: Curve) -> str:
        """A variable's help, as far as its first clause."""
        told = frame.variables[choose("variable", curve.variable, frame.variables)].help
        return "Activity" if curve.variable == "act" else re.split(r"[:;,.](?: |$)", told)[0]

    def _names(self, frame: Frame, curves: Sequence[Curve]) -> tuple[str, list[str]]:
        """What the curves share, for a title, and what tells each from the others."""
        whose = [each.source(frame) for each in curves]
        what = [f"{c.total} {c.variable}" if c.unit is None else c.variable for c in curves]
        if len(set(whose)) == 1:
            title, names = f"Variables of {whose[0]}", what
            if len(curves) == 1:
                title = f"{whose[0]}: {self._words(frame, curves[0])}"
        elif len(set(what)) == 1:
            words = what[0].replace("act", "activity") if curves[0].variable == "act" else what[0]
            title, names = words[0].upper() + words[1:] if " " in words else words, whose
        else:
            title = ", ".join(dict.fromkeys(self._words(frame, each) for each in curves))
            names = [f"{a} {b}" for a, b in zip(whose, what, strict=True)]
        return title, [each.name or name for each, name in zip(curves, names, strict=True)]

    def _plots(self, frame: Frame, x: Axis, note: str, marks: list[Mark]) -> list[Plot]:
        plots, hint = list[Plot](), ""
        if not len(self._x):
            hint = "Replaying the run…" if self._replaying else "Press Step or Run."
            if not self.session.present.history.checkpoints:
                hint = "This network is too large to replay. Plot it by cycle."
            hint = self.hint if x.label == "cycle" else hint
        for panel in dict.fromkeys(each.panel for each in self._curves):
            places = [n for n, each in enumerate(self._curves) if each.panel == panel]
            title, names = self._names(frame, [self._curves[n] for n in places])
            lines: list[Mark] = []
            for n, name in zip(places, names, strict=True):
                look = self.theme.series(n, self._curves[n].color)
                x_known, y = Mark(self._x, self._values[:, n]).finite()
                noisy = self.options.smooth and x.label != "cycle" and is_noisy(y)
                style = {"color": look.color, "marker": look.marker * (len(places) > 1)}
                lines += named_curve(x_known, y, noisy, name=name, **style)
            if self.chosen == self.options.curves and not plots:
                title = self.options.title or title
            told = ", ".join(filter(None, [note * (not plots), smoothing_note(lines)]))
            lines.sort(key=lambda mark: mark.strength)
            up = Axis(from_zero=True, quantities=tuple(names))
            if held := [value for n in places for value in self._curves[n].axis]:
                least, most = extent([self._values[:, places]] if len(self._x) else [])
                low, high = min(0, *held), max(held)
                up = replace(
                    up, low=low if least >= low else None, high=high if most <= high else None
                )
            levels = [self._level(self._curves[n]) for n in places if self._curves[n].level]
            plots.append(Plot(x, up, levels + lines + marks, panel or title, hint=hint, note=told))
        return [replace(plot, stacked=self.options.stacked) for plot in plots]

    def _level(self, curve: Curve) -> Mark:
        path = curve.level
        value, across = self.session.project[path], self._x[[0, -1] * bool(len(self._x))]
        if not isinstance(value, int | float):
            raise PlusphaseError(f"level: {path} is not a number.")
        name, up = f"{curve.variable} {path.rpartition('.')[2]}", np.full(len(across), value)
        ink = self.theme.muted
        return Line(
            across, up, color=ink, dash=DASHED, width=0.5, name=name, end=brief_number(value)
        )

    def _go_to(self, x: float, _y: float) -> None:
        if not len(self._x):
            return
        place, playback = int(np.abs(self._x - x).argmin()), self.session.playback
        number = int(self._x[place])
        if self.level.chosen == "epoch":
            playback.scrub_epoch(number)
        elif self.level.chosen == "trial" and (sample := self._samples[number]):
            playback.scrub_trial(number, sample.cycles)
        elif (frame := self._frames[place]) in (shown := [m.frame for m in playback.moments]):
            playback.scrub_cycle(shown.index(frame))
        else:
            self._wanted_cycle = place
            self.session.show(self._test, animate=False)

    def table(self) -> Log | None:
        frame = self.session.snapshot.frame
        names = [
            f"{each.source(frame)} {f'{each.total} ' * (each.unit is None)}{each.variable}"
            for each in self._curves
        ]
        columns = dict(zip(names, self._values.T, strict=True))
        return Log({self.level.chosen: self._x.astype(int), **columns}) if len(self._x) else None
