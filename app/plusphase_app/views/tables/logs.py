"""The logs as tables: by cycle, trial, epoch and run, the last test, and a batch's runs."""

from collections.abc import Callable

import numpy as np

from plusphase.project.params import Params
from plusphase.runs.batch import Batch, Run
from plusphase.simulation.log import Log, cycle_log
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import BatchResults, Snapshot
from plusphase_app.views.tables.columns import columns_of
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
