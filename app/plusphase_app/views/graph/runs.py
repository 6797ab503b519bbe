"""The runs of the latest Batch Run, Compare or What if: as dots, or as a table."""

import json

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QToolButton

from plusphase.errors import choose
from plusphase.project.params import Params
from plusphase.project.project import Project
from plusphase.runs.batch import Batch
from plusphase.simulation.log import Log
from plusphase.simulation.provenance import differing, settings_text
from plusphase_app.painting.text import number
from plusphase_app.plotting.colors import option_series
from plusphase_app.session.description import OF_BATCHES
from plusphase_app.session.session import Session
from plusphase_app.session.setting_words import setting_words
from plusphase_app.session.snapshot import BatchResults, Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.graph.dots import DotCanvas, measures
from plusphase_app.views.graph.earlier import set_apart
from plusphase_app.views.tables.columns import Column, SummaryColumn, columns_of
from plusphase_app.views.tables.logs import joined_log
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption

TITLES = {"batch": "Batch Run", "compare": "Compare", "what_if": "What if"}
SPARE = ("first_zero", "seed", "epochs")
OF_CRITERION = ("first_zero", "met_criterion")


class RunsView(TableView):
    offers = (Offer("runs_as", "Show the runs as dots or as a table", on_toolbar=False),)

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build()
        self.dots = DotCanvas()
        if column := self.layout():
            column.addWidget(self.dots)
        self.measure = self.bar.chooser("What a dot stands for", self.redraw)
        self.caption = self.bar.add(Caption(), 1)
        self.table_button = self.bar.add(QToolButton())
        self.table_button.setText("Table")
        self.table_button.setCheckable(True)
        self.table_button.toggled.connect(lambda _: self.redraw())
        self.grid.hint = "Press Batch Run to train several networks and compare them."
        self.table_button.clicked.connect(self._table_clicked)
        self._width, self._filled = 0, False
        self._beside: list[Batch] = []
        """The earlier Batch Runs that have rows of dots."""

    def runs_as(self, word: str = "table") -> None:
        """Show the table, or dots: for the usual measure, or for the one that is named."""
        self.refresh(self.session.snapshot)
        chosen = choose("way to show runs", word, ["table", "dots", *self.measure.options])
        self.measure.select(chosen)
        self.table_button.setChecked(chosen == "table")
        self.redraw()

    def resizeEvent(self, event: object) -> None:
        if self.width() != self._width:
            self._width = self.width()
            self.redraw()

    def refresh(self, snapshot: Snapshot) -> None:
        results, is_old = snapshot.last_batch_results, snapshot.batch_results is None
        if not self.is_new(results, is_old):
            return
        self.bar.setVisible(results is not None)
        dotted, self._beside = False, []
        if results is not None:
            batches, settings = dict(results.batches), _shared_settings(results)
            first = next(iter(batches.values()))
            measure = self.measure.offer(measures(first.project))
            if dotted := bool(measure) and not self.table_button.isChecked():
                if earlier := [e for e in results.earlier if measure in measures(e.project)]:
                    batches, self._beside = self._named([*earlier, first]), earlier
                    shared = [_changed_words(each.project) for each in earlier]
                    settings = [each for each in settings if all(each in own for own in shared)]
                elif not results.parameter:  # the row is named by the first choice
                    made = first.project
                    label = [setting_words(made, name, made[name]) for name in made.choices][:1]
                    batches = {"".join(label) or "Runs": first}
                    settings = [each for each in settings if each not in label]
                colors = [self._color(each) for each in batches.values() if not results.parameter]
                self.dots.show_runs(batches, measure, ", ".join(settings), is_old, colors)
            kind = f"Earlier {TITLES[results.kind]}" if is_old else TITLES[results.kind]
            told = [f"{kind}: {_extent(results)}", *settings * (not dotted)]
            told += ["last row"] * bool(self._beside)
            told += ["not the run on show"] * is_old
            self.caption.setText(", ".join(told))
        self.measure.setVisible(dotted and len(self.measure.options) > 1)
        self.dots.setVisible(dotted)
        self.grid.setVisible(not dotted)
        tabled = results is not None and results.arrived and not dotted
        self.grid.show_columns(self._fitting(results) if results and tabled else [])

    def _color(self, batch: Batch) -> QColor:
        """That of its first choice's option, as in the graph."""
        project = batch.project
        if name := next(iter(project.choices), ""):
            return option_series(project.parameter(name).options, self.theme)[project[name]].color
        return self.theme.series(0).color

    def _named(self, batches: list[Batch]) -> dict[str, Batch]:
        projects = [each.project for each in batches]
        names = set_apart(projects, [json.loads(settings_text(p)) for p in projects], self.theme)
        labels = [", ".join(words) for words, _ in names]
        if len(set(labels)) < len(labels):  # as when two differ in their length alone
            labels = [", ".join(_changed_words(each)) or "defaults" for each in projects]
        return dict(zip(labels, batches, strict=True))

    def _fitting(self, results: BatchResults) -> list[Column]:
        """In a narrow pane, without the columns that matter least. The CSV has them all."""
        if column := self.layout():
            column.activate()
        columns = _columns(results)
        stopping = any(batch.project.spec.stops_early for batch in results.batches.values())
        for title in SPARE[: len(SPARE) - stopping]:
            if not self.grid.fits(columns):
                columns = [each for each in columns if each.title != title]
        return columns

    def _table_clicked(self, on: bool) -> None:
        """A table that its pane would cut fills the window, until the dots come back."""
        self.refresh(self.session.snapshot)
        cut = on and not self.grid.fits(self.grid.content.columns)
        is_filling = self.width() > 0.9 * self.window().width()
        if (cut and not is_filling) or (self._filled and is_filling and not on):
            self.host.show_view("runs")
            self.host.press("fill")
        self._filled = cut and not is_filling

    def picture_size(self) -> QSize:
        return self.grid.picture_size() if self.dots.isHidden() else self.dots.size()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        (self.grid if self.dots.isHidden() else self.dots).paint_picture(painter, rect)

    def provenance(self) -> dict[str, object]:
        results = self.session.snapshot.last_batch_results
        if not (results and results.arrived):
            return super().provenance()
        made = results.provenance
        firsts = ((each, each.provenance | {"seed": each.runs[0].seed}) for each in self._beside)
        told = [f"also {each.coverage}: from {differing(own, made)}" for each, own in firsts]
        return made | {"outcome": "; ".join([str(made["outcome"]), *told])}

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
    specs = [batch.project.spec for batch in results.batches.values()]
    if not any(spec.has_criterion for spec in specs):
        runs = [column for column in runs if column.title not in OF_CRITERION]
    if not any(batch.diverged for batch in results.batches.values()):
        runs = [column for column in runs if column.title != "diverged"]
    # The results come first, as a narrow pane shows only a few columns.
    stopping = -1 if any(spec.stops_early for spec in specs) else 1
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


def _shared_settings(results: BatchResults) -> list[str]:
    """The options chosen and the settings changed, but for what was varied."""
    project = next(iter(results.batches.values())).project
    varied = project.parameter(results.parameter).path if results.parameter else ""
    return _changed_words(project, varied)


def _changed_words(project: Project, varied: str = "") -> list[str]:
    return [
        setting_words(project, path, value)
        for path, value in json.loads(settings_text(project)).items()
        if path not in (varied, OF_BATCHES)
    ]
