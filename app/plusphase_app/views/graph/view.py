"""The graph: statistics by epoch, for the run on show or for a batch."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError, choose
from plusphase.files.disk import read_file
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.provenance import differing
from plusphase_app.painting.scales import extent
from plusphase_app.plotting.marks import Line, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import BatchResults, Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.graph.earlier import labelled_runs
from plusphase_app.views.graph.figure import (
    CRUSHED,
    DIVERGED,
    FaintRun,
    batch_plots,
    comparison_plots,
    epoch_axis,
    most_faint_runs,
    run_plots,
)
from plusphase_app.views.graph.milestones import changes
from plusphase_app.views.tables.logs import joined_log
from plusphase_app.widgets.button_bar import Caption
from plusphase_app.widgets.file_dialogs import ask_to_open

COUNTERS = ("epoch", "run", "batch", "seed", "trial")
LONGEST_EARLIER = 4
"""How far the axis reaches for earlier runs, in lengths of the finished run on show."""
MAIN, MATCHING = "statistics", ""


def _plain(name: str) -> str:
    """cnt_err, CntErr and #cnt err are one name."""
    return re.sub(r"[\W_]", "", name).casefold()


@dataclass(frozen=True, eq=False)
class OldLog:
    """A saved log, ours or emergent's, laid over the graph."""

    name: str
    epochs: Doubles
    columns: dict[str, Doubles]

    @classmethod
    def read(cls, path: Path) -> "OldLog":
        from plusphase.files.tables.reading import read_log

        table = read_log(read_file(path), path.name)
        columns = {name: each for name, each in table.items() if _plain(name) not in COUNTERS}
        if not columns:
            raise PlusphaseError(f"{path.name}: it has counters, but no statistic to draw.")
        rows = np.arange(1.0, len(next(iter(columns.values()))) + 1)
        epochs = next((each for name, each in table.items() if _plain(name) == "epoch"), rows)
        return cls(path.name, epochs, columns)

    def matching(self, statistics: Sequence[str]) -> list[str]:
        wanted = set(map(_plain, statistics))
        return [name for name in self.columns if _plain(name) in wanted]

    def laid_over(self, plots: Sequence[Plot], columns: Sequence[str], theme: Theme) -> list[Plot]:
        """Each column goes on the plot of the statistic of that name, or else on the first."""
        result = list(plots)
        starts = np.flatnonzero(np.diff(self.epochs) < 0) + 1
        for count, column in enumerate(columns):
            shown = [map(_plain, plot.y.quantities) for plot in plots]
            place = next((i for i, names in enumerate(shown) if _plain(column) in names), 0)
            color = theme.color(("purple", "orange", "cyan", "grey")[count % 4])
            runs = zip(
                np.split(self.epochs, starts), np.split(self.columns[column], starts), strict=True
            )
            lines = [
                Line(x, y, color=color, name=f"{column} (old)", dash=(8, 3), width=0.75)
                for x, y in list(runs)[: most_faint_runs(len(columns))]
            ]
            result[place] = replace(result[place], marks=[*result[place].marks, *lines])
        x = result[0].x
        if (last := extent([self.epochs])[1]) > (x.high or 0):
            result[0] = replace(result[0], x=replace(x, high=last))
        return result


class GraphOptions(Params):
    statistics: list[str] = param(
        [], "The statistics to draw; by default, all.", refers="statistics"
    )


class GraphView(CanvasView[PlotCanvas]):
    Options = GraphOptions
    options: GraphOptions
    offers = (
        Offer("statistic", "Show a statistic", on_toolbar=False),
        Offer("forget_runs", "Clear the earlier runs away", on_toolbar=False),
    )

    def __init__(self, session: Session, options: GraphOptions) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        self.canvas.clicked.connect(self._go_to)
        self._old: OldLog | None = None
        self._labelled: tuple[object, list[FaintRun]] = None, []
        self._drawn: tuple[object, ...] = ()
        self.chooser = self.bar.chooser("The statistics to draw", self._redraw)
        self.caption = self.bar.add(Caption(optional=True), 1)
        self.old_column = self.bar.chooser("The old log's column to draw", self._redraw)
        self.earlier_button = self.bar.button(
            "history", "Show earlier runs faintly", self._redraw, checkable=True
        )
        self.earlier_button.setChecked(True)
        self.forget_button = self.bar.button(
            "eraser", "Clear the earlier runs away", self.forget_runs
        )
        self.old_button = self.bar.button(
            "file-chart-outline", "Lay a saved log over the graph", self._pick_log, checkable=True
        )

    def statistic(self, name: str = MAIN) -> None:
        """Draw only this statistic."""
        self.refresh(self.session.snapshot)
        self.chooser.select(choose("statistic", name, self.chooser.options))
        self._redraw()

    def forget_runs(self) -> None:
        """Take the earlier runs out of the graph. The log of runs keeps them."""
        self.session.forgotten_runs = self.session.snapshot.earlier
        self._redraw()

    def _earlier(self, snapshot: Snapshot) -> list[FaintRun]:
        return self._runs(snapshot)[:-1] * self.earlier_button.isChecked()

    def _runs(self, snapshot: Snapshot) -> list[FaintRun]:
        trained_on = snapshot.epoch_log.rows > snapshot.record[-1]["epoch"]
        state = snapshot.run_id, snapshot.record, trained_on, snapshot.done
        forgotten = self.session.forgotten_runs
        about = snapshot.earlier, forgotten, state, self.theme
        if about != self._labelled[0]:
            self._labelled = about, labelled_runs(snapshot, forgotten, self.theme)
        return self._labelled[1]

    def lay_over(self, path: Path) -> None:
        self.session.tasks.start(self, lambda _: OldLog.read(path), self._use_old)

    def _pick_log(self) -> None:
        had_one = self._old is not None
        self._use_old(None)
        if not had_one and (path := ask_to_open(self, "Lay a log over the graph", "Logs (*)")):
            self.lay_over(path)

    def _use_old(self, old: OldLog | None) -> None:
        self._old = old
        self.old_button.setChecked(old is not None)
        self._redraw()

    def _go_to(self, epoch: float, _y: float) -> None:
        if not (snapshot := self.session.snapshot).batch_results and snapshot.epoch_log.rows:
            self.session.playback.scrub_epoch(max(round(epoch), 0))

    def _redraw(self) -> None:
        self._drawn = ()
        self.refresh_wanted.emit()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self._drawn = ()

    def refresh(self, snapshot: Snapshot) -> None:
        project, log, results = snapshot.project, snapshot.epoch_log, snapshot.batch_results
        cursor = snapshot.epoch if snapshot.epoch < log.rows and not results else None
        begun = snapshot.running or snapshot.trials > 0
        # A long run is drawn again once it has grown by about a pixel.
        long = snapshot.running and log.rows > 1000
        length = round(1000 * math.log(log.rows)) if long else id(log)
        run = snapshot.run_id, snapshot.record, begun, snapshot.done
        state = project, length, snapshot.earlier, results, cursor, run
        if state == self._drawn[:-1]:
            return
        self._drawn = (*state, log)  # holding the log keeps its id its own
        known = list(project.spec.statistics)
        main = [name for name in self.options.statistics or known if name in known] or known
        chosen = self.chooser.offer([MAIN, *known] if len(known) > 1 else known)
        self.chooser.setVisible(len(known) > 1)
        names = [chosen] if chosen in known else main
        for button in (self.earlier_button, self.forget_button):
            button.setVisible(not results and len(self._runs(snapshot)) > 1)
        plots = (
            self._batch_plots(results, names) if results and names else self._run(snapshot, names)
        )
        if cursor is not None:
            plots = [replace(p, marks=[*p.marks, Rule(cursor, math.nan)]) for p in plots]
        self.old_column.setVisible(self._old is not None)
        if self._old is not None:
            matching = self._old.matching(names)
            columns = [MATCHING] * bool(matching) + list(self._old.columns)
            column = self.old_column.offer(columns, words={MATCHING: "same names"})
            plots = self._old.laid_over(
                plots, matching if column == MATCHING else [column], self.theme
            )
        x = plots[0].x
        last = x.high or 1
        if log.rows and not (results or self._old):
            lengths = [each.log.rows for each in self._earlier(snapshot) if each.learned]
            if snapshot.done and lengths:  # it may be stuck
                x = replace(x, log=log.rows > max(CRUSHED * float(np.median(lengths)), 50))
            # A long earlier run must not dwarf it.
            own = epoch_axis([project], [log]).high or 1
            last = min(last, max(LONGEST_EARLIER * (log.rows if snapshot.done else own), 10))
        self.canvas.set_plots(replace(plots[0], x=replace(x, high=last)), *plots[1:])

    def _run(self, snapshot: Snapshot, names: list[str]) -> list[Plot]:
        project, log = snapshot.project, snapshot.epoch_log
        earlier, present = self._earlier(snapshot), self._runs(snapshot)[-1]
        told = DIVERGED * bool(snapshot.divergence)
        named = present if earlier and log.rows else None
        plots = run_plots(project, [log], self.theme, names, earlier, named, told)
        changed = changes(project, snapshot.record)
        plots = [replace(plot, marks=[*plot.marks, *changed]) for plot in plots]
        self.caption.setText(f"seed {snapshot.seed}")
        if not names:
            return [replace(plots[0], hint="This project declares no statistics.")]
        if not (snapshot.epoch_log.rows or earlier or self._old):
            hint = (
                "A point appears after each epoch."
                if snapshot.running or snapshot.trials
                else "Press Run to train."
            )
            if snapshot.project.spec.algorithm == "none":
                hint = "Choose an algorithm in Build before you train."
            if weights := snapshot.record[-1]["weights"]:
                hint = f"The weights come from {weights}. Run trains them further."
            return [replace(plots[0], hint=hint), *plots[1:]]
        return plots

    def _batch_plots(self, results: BatchResults, names: list[str]) -> list[Plot]:
        waiting = results.arrived < results.planned
        self.caption.setText(f"{results.arrived} of {results.planned} runs" * waiting)
        if results.kind == "batch":
            (batch,) = results.batches.values()
            names = [name for name in names if name in batch.project.spec.statistics]
            return batch_plots(batch, self.theme, names)
        return comparison_plots(results.batches, self.theme, names)

    def provenance(self) -> dict[str, object]:
        snapshot = self.session.snapshot
        if snapshot.batch_results and snapshot.batch_results.arrived:
            return snapshot.batch_results.provenance
        made = snapshot.provenance
        told = [f"faint: {differing(run.log.provenance, made)}" for run in self._earlier(snapshot)]
        if self._old is not None:
            told.append(f"laid over: {self._old.name}")
        return made | {"outcome": "; ".join(map(str, filter(None, [made.get("outcome"), *told])))}

    def table(self) -> Log:
        snapshot = self.session.snapshot
        if snapshot.batch_results and snapshot.batch_results.arrived:
            return joined_log(snapshot.batch_results, lambda batch: batch.epoch_log)
        return snapshot.epoch_log
