"""The runs of the latest Batch Run, Compare or What if, under their summary."""

import numpy as np

from plusphase.project.params import Params
from plusphase.runs.batch import Batch
from plusphase.simulation.log import Log
from plusphase_app.painting.text import number
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import BatchResults, Snapshot
from plusphase_app.views.tables.batch_logs import joined_log
from plusphase_app.views.tables.columns import Column, SummaryColumn, columns_of
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption

TITLES = {"batch": "Batch Run", "compare": "Compare", "what_if": "What if"}
OF_CRITERION = ("first_zero", "met_criterion")


class RunsView(TableView):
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
        return (
            joined_log(results, lambda batch: batch.run_log)
            if results and results.arrived
            else None
        )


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
    ranks = {
        varied: -3,
        "run": -3,
        "diverged": -3,
        "met_criterion": 2 * stopping,
        "epochs": stopping,
    }
    runs.sort(key=lambda column: (ranks | {"seed": 3, "first_zero": 3}).get(column.title, 0))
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
