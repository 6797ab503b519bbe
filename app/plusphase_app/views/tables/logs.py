"""The logs as tables: by cycle, trial, epoch and run, the last test, and a batch's runs."""

from collections.abc import Callable

import numpy as np

from plusphase.project.params import Params
from plusphase.runs.batch import Batch, Run
from plusphase.simulation.log import Log, cycle_log
from plusphase_app.painting.text import number
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import BatchResults, Snapshot
from plusphase_app.views.tables.columns import Column, SummaryColumn, columns_of
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption

HINTS = {
    "cycle": "Press Step to see a trial's cycles.",
    "trial": "Press Step or Run to train.",
    "epoch": "No epoch has ended yet. Press Run.",
    "run": "No run has ended yet. Press Run or Batch Run.",
    "test": "Press Test.",
}
HOW_MADE = ("settings", "weights", "changes")
TITLES = {"batch": "Batch Run", "compare": "Compare", "what_if": "What if"}
OF_CRITERION = ("first_zero", "met_criterion")


def joined_log(results: BatchResults, log_of: Callable[[Batch], Log]) -> Log:
    """Where a setting was varied, the first column has its value. Some run must have arrived."""
    batches = [batch for batch in results.batches.values() if batch.runs]
    logs = [log_of(batch) for batch in batches]
    if not results.parameter:
        return logs[0]
    names = list(dict.fromkeys(name for log in logs for name in log))
    title = f"{results.parameter} (setting)" if results.parameter in names else results.parameter
    parts = [
        log.with_columns(
            {title: np.full(log.rows, str(batch.project[results.parameter]), object)}
            | {name: log.get(name, np.full(log.rows, np.nan)) for name in names}
        )
        for batch, log in zip(batches, logs, strict=True)
    ]
    return Log.joined(parts, {**logs[0].provenance, "varied": results.parameter})


class LogView(TableView):
    result: Run | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build()
        self.chooser = self.bar.chooser("The log to show", self.redraw)
        self.chooser.offer(HINTS, "epoch")
        self.caption = self.bar.add(Caption(), 1)
        self._log = Log({})

    def refresh(self, snapshot: Snapshot) -> None:
        level = self.chooser.chosen
        if level == "run" and snapshot.done and snapshot.showing == "present":
            self.session.ask(self, Run.of, about=(snapshot.run_id, snapshot.epoch))
        sources = {
            "cycle": (snapshot.moment,),
            "trial": (snapshot.read_trial_log,),
            "epoch": (snapshot.epoch_log,),
            "run": (snapshot.batch_results, snapshot.earlier, snapshot.done, self.result),
            "test": (snapshot.tested,),
        }
        if not self.is_new(*sources[level]):
            return
        self._log = log = self._read(snapshot, level)
        scroll = self.grid.verticalScrollBar()
        follows = level != "test" and scroll.value() == scroll.maximum()
        self.grid.hint = HINTS[level]
        shown = log
        if level == "run":  # how they were made can differ from one run to the next
            made = log.row_provenance
            shown = Log({**log} | {key: made[key] for key in HOW_MADE if any(made[key])})
        self.grid.show_columns(columns_of(shown))
        count = f"{log.rows:,} row{'s' * (log.rows != 1)}"
        cut = level == "trial" and log.rows and log["epoch"][0] > 1
        self.caption.setText(f"The last {count} of {snapshot.trials:,}" if cut else count)
        if follows:
            self.grid.scrollToBottom()

    def _read(self, snapshot: Snapshot, level: str) -> Log:
        if level == "cycle":
            frames = [frame for frame in snapshot.cycles if frame.cycle]
            return cycle_log(frames, statistics=snapshot.project.spec.statistics)
        if level == "test":
            return snapshot.tested.outcome.log() if snapshot.tested else Log({})
        if level != "run":
            return snapshot.trial_log if level == "trial" else snapshot.epoch_log
        if snapshot.batch_results and snapshot.batch_results.arrived:
            return joined_log(snapshot.batch_results, lambda batch: batch.run_log)
        runs = [each.run for each in snapshot.earlier]
        if snapshot.done and (run := self.result) and run.seed == snapshot.seed:
            runs.append(run)
        return Batch(snapshot.project, runs).run_log

    def provenance(self) -> dict[str, object]:
        snapshot, level = self.session.snapshot, self.chooser.chosen
        if level == "run" and snapshot.batch_results and snapshot.batch_results.arrived:
            return snapshot.batch_results.provenance
        if level == "test" and snapshot.tested:
            return dict(snapshot.tested.outcome.provenance)
        return super().provenance()

    def table(self) -> Log:
        return self._log


class RunsView(TableView):
    """The runs of the latest Batch Run, Compare or What if, under their summary."""

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build()
        self.caption = self.bar.add(Caption(), 1)
        self.grid.hint = "Press Batch Run to train several networks and compare them."

    def refresh(self, snapshot: Snapshot) -> None:
        if not self.is_new(results := snapshot.last_batch_results):
            return
        self.bar.setVisible(results is not None)
        if results is not None:
            self.caption.setText(f"{TITLES[results.kind]}: {_extent(results)}")
        self.grid.show_columns(_columns(results) if results and results.arrived else [])

    def provenance(self) -> dict[str, object]:
        results = self.session.snapshot.last_batch_results
        return results.provenance if results and results.arrived else super().provenance()

    def table(self) -> Log | None:
        results = self.session.snapshot.last_batch_results
        if results and results.arrived:
            return joined_log(results, lambda batch: batch.run_log)
        return None


def _extent(results: BatchResults) -> str:
    if results.arrived < results.planned:
        return f"{results.arrived} of {results.planned} runs{', stopped' * results.finished}"
    runs = results.planned // len(results.batches)
    return f"{runs} run{'s' * (runs > 1)}{' each' * (len(results.batches) > 1)}"


def _columns(results: BatchResults) -> list[Column]:
    runs = columns_of(joined_log(results, lambda batch: batch.run_log))
    varied = runs[0].title if results.parameter else ""
    summaries = [
        _summary(batch, varied, results) for batch in results.batches.values() if batch.runs
    ]
    heads = [row for rows in zip(*summaries, strict=True) for row in rows]
    trainings = [batch.project.spec.training for batch in results.batches.values()]
    if not any(training.criterion for training in trainings):
        runs = [column for column in runs if column.title not in OF_CRITERION]
    if not any(batch.diverged for batch in results.batches.values()):
        runs = [column for column in runs if column.title != "diverged"]
    # The results come first, as a narrow pane shows only a few columns.
    stopping = -1 if any(training.stop_after for training in trainings) else 1
    ranks = dict.fromkeys((varied, "run", "diverged"), -3)
    ranks |= {"met_criterion": 2 * stopping, "epochs": stopping, "seed": 3, "first_zero": 3}
    runs.sort(key=lambda column: ranks.get(column.title, 0))
    columns: list[Column] = []
    for column in runs:
        texts = [row.get(column.title, "") for row in heads]
        texts += [column.text(row) for row in range(len(column.values))]
        columns.append(SummaryColumn(column.title, np.array(texts, object), len(heads)))
    return columns


def _summary(batch: Batch, varied: str, results: BatchResults) -> list[dict[str, str]]:
    """A row of means and a row of ranges. A mean that leaves runs out says how many it covers."""
    label, runs = {varied: str(batch.project[results.parameter])} if varied else {}, len(batch.runs)
    means, ranges = label | {"run": "mean ± sd"}, label | {"run": "range"}
    means["met_criterion"] = f"{sum(run.met_criterion for run in batch.runs)} of {runs}"
    means["diverged"] = f"{batch.diverged} of {runs}"
    for name, each in batch.summary.items():
        means[name] = number(each["mean"])
        if each["count"] > 1:
            means[name] += f" ± {number(each['sd'], 2)}"
            ranges[name] = f"{number(each['min'])} to {number(each['max'])}"
        if each["count"] < results.planned // len(results.batches):
            means[name] += f" ({each['count']} of {runs})"
    return [means, ranges]
