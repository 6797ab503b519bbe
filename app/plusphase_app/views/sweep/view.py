"""Sweep: one or two settings' values by seeds, drawn as the runs come in."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QTimer
from PySide6.QtWidgets import QFileDialog, QLineEdit, QProgressBar

from plusphase.errors import PlusphaseError, spelled
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.runs.sweeps.grid import Grid
from plusphase.runs.sweeps.results import Sweep
from plusphase.runs.sweeps.running import fill
from plusphase.simulation.log import Log
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.tasks import Task
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.many_runs import ManyRunsView
from plusphase_app.views.sweep.figure import MOST_AXES, SweepFigure
from plusphase_app.widgets.button_bar import Bar, Caption
from plusphase_app.widgets.labels import tip

HELP = "Train with each of these values, over the same seeds"
VALUES_HELP = "Values, with commas between them. With decimal commas, use semicolons."
HINT = "Choose a setting and its values, and press Sweep."
REDRAW_MILLISECONDS = 100


class SweepOptions(Params):
    vary: dict[str, list[Any]] = param({}, "One or two settings, each with its values.")
    runs: int | None = param(None, "Runs for each value; by default, a batch's.", 1, 100_000)
    measure: str | None = param(None, "A statistic, epochs, first_zero, met_criterion or diverged.")


class Request(NamedTuple):
    """What the form asks for. The same request again goes on from where it was stopped."""

    project: Project
    vary: dict[str, str]
    runs: int
    seed: int


class SweepCanvas(PlotCanvas):
    figure: SweepFigure | None = None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if self.figure and self.paper and self.paper.rect.contains(point):
            return self.figure.lines_at(*self.paper.to_data(point))
        return super().note_at(point)


class SettingRow(Bar):
    """A row of the form: which setting to vary, and over what values."""

    def __init__(self, entered: Callable[[], object]) -> None:
        super().__init__()
        self._project: Project | None = None
        self.names = self.chooser("The setting to vary", self._suggest)
        self.values = self.add(QLineEdit(), 1)
        self.values.setToolTip(tip(VALUES_HELP))
        self.values.setAccessibleName("Values")
        self.values.returnPressed.connect(entered)

    def offer(self, project: Project, wanted: str, values: str = "") -> None:
        """List the project's settings. `wanted` and `values` count only if none is chosen yet."""
        self._project, before = project, self.names.chosen
        names = dict.fromkeys([*variable_settings(project), *filter(None, [wanted])])
        if self.names.offer(names, wanted) != before:
            self._suggest()
            if values and self.names.chosen == wanted:
                self.values.setText(values)
        self.values.setCursorPosition(0)

    def _suggest(self) -> None:
        assert self._project is not None
        self.values.setText(suggested(self._project, self.names.chosen))
        self.values.setCursorPosition(0)


def variable_settings(project: Project) -> list[str]:
    """The main controls, the sizes that are free to change, the algorithm's own, the epochs."""
    shown, spec = {each.path for each in project.controls.values()}, project.spec
    own = [
        path.removeprefix(f"{spec.algorithm}.") if path.count(".") == 1 else path
        for path, each in project.parameters.items()
        if path.startswith(f"{spec.algorithm}.") and path not in shown
        if each.type in (int, float, bool) or each.options
    ]
    tied = {layer.copies for layer in spec.layers.values()}
    for each in spec.projections.values():
        if each.weights or each.pattern == "one_to_one":
            tied |= {each.sender, each.receiver}
    sizes = [
        f"layers.{name}.size"
        for name, layer in spec.layers.items()
        if layer.role == "hidden" and layer.blocks == (1, 1)
        if not (layer.units or layer.bias or name in tied)
    ]
    return [*project.controls, *sizes, *own, "training.epochs"]


def _allows(project: Project, setting: str, value: float) -> bool:
    try:
        project.set({setting: value})
    except PlusphaseError:
        return False
    return True


def suggested(project: Project, setting: str) -> str:
    """A first list of values: every option, or a few around the present one."""
    parameter = project.parameter(setting)
    if parameter.options or parameter.type is bool:
        return ", ".join(parameter.options or ("false", "true"))
    value = parameter.value
    if isinstance(value, tuple) and all(isinstance(side, int) for side in value):
        value = math.prod(value)
    if not isinstance(value, int | float):
        return ""
    values = [value * share for share in (0.25, 0.5, 1, 2, 4)]
    if not value:
        values = [0, 1, 2, 4] if parameter.type is int else [0, 0.01, 0.05, 0.2]
    rounded = {float(f"{v:.4g}") if parameter.type is float else round(v) for v in values}
    return ", ".join(f"{each:.12g}" for each in sorted(rounded) if _allows(project, setting, each))


class SweepView(ManyRunsView[SweepCanvas]):
    Options = SweepOptions
    options: SweepOptions
    offers = (Offer("sweep", "Sweep", "chart-bell-curve", HELP, on_toolbar=False),)

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        if len(self.options.vary) > MOST_AXES:
            raise PlusphaseError(f"vary: the window shows at most {MOST_AXES} settings at once.")
        self.build(SweepCanvas())
        self._request: Request | None = None
        self.out: Path | None = None
        self.begun: Sweep | None = None
        """That of the latest request, once its values are checked."""
        self.shown: Sweep | None = None
        """The latest sweep that began. A mistake in the form does not take it away."""
        self._project: Project | None = None
        self._timer = QTimer(self, singleShot=True, interval=REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._show_progress)
        self._build_form()

    def _build_form(self) -> None:
        self.rows = first, second = SettingRow(self._start), SettingRow(self._start)
        self.second_button = first.button("plus", "Vary a second setting", self._arrange, True)
        self.curves_button = second.button("chart-line", "Curves, not a map", self._draw, True)
        self.add_run_controls("Sweep", HELP, "value", self._start)
        self.runs.setValue(self.options.runs or self.session.project.spec.training.runs)
        self.measures = self.bar.chooser("What to plot", self._draw)
        self.status = self.bar.add(Caption(), 1)
        self.file_button = self.bar.button(
            "content-save-outline", "Sweep into a file, or resume the one in it", self._choose_file
        )
        self.progress = QProgressBar(textVisible=False)
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        for place, widget in ((0, first), (1, second), (3, self.progress)):
            self.column.insertWidget(place, widget)
        self.second_button.setChecked(len(self.options.vary) > 1)
        self.measures.hide()
        self._arrange()

    def _arrange(self) -> None:
        self.rows[1].setVisible(self.second_button.isChecked())
        self.button.setText("Stop" if self.busy else "Sweep")
        self.file_button.setEnabled(not self.busy)
        self.progress.setVisible(self.busy)

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        for row in self.rows:
            row.names.setMaximumWidth(9 * theme.font_px)
        self._draw()

    def refresh(self, snapshot: Snapshot) -> None:
        if (project := snapshot.project) is self._project:
            return
        self._project = project
        declared = [
            (name, ", ".join(map(_typed, each))) for name, each in self.options.vary.items()
        ]
        usual = [name for name in variable_settings(project) if name not in self.options.vary]
        usual.sort(key=lambda name: name in project.choices)
        wanted = [*declared, *((name, "") for name in 2 * usual)]
        for row, (name, values) in zip(self.rows, wanted, strict=False):
            row.offer(project, name, values)

    def _choose_file(self) -> None:
        # Nothing is ever overwritten: a file is resumed or refused.
        name, _ = QFileDialog.getSaveFileName(
            self,
            "Sweep into a file",
            f"{self.session.project.name}_sweep.csv",
            "Tables (*.csv *.tsv)",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        if name:
            self._start(Path(name if Path(name).suffix else f"{name}.csv"))

    def sweep(self) -> None:
        self._start(keep_file=False)

    def _start(self, out: Path | None = None, keep_file: bool = True) -> None:
        if self.busy:
            return
        snapshot = self.session.snapshot
        self.refresh(snapshot)
        rows = self.rows[: 1 + self.second_button.isChecked()]
        vary = {row.names.chosen: row.values.text() for row in rows}
        if len(vary) < len(rows):
            self.session.notify("Choose two different settings to vary.", failure=True)
            return
        request = Request(snapshot.project, vary, self.runs.value(), snapshot.seed)
        if request != self._request:
            self.begun = None
        elif keep_file:
            out = out or self.out
        self._request, self.out, earlier = request, out, self.begun
        jobs = 1 if self.session.present.is_large else None

        def work(task: Task) -> None:
            sweep = earlier or Sweep(Grid.of(*request))
            sweep.estimate()  # loads SciPy here, where the window does not wait for it
            fill(sweep, out=out, jobs=jobs, progress=task.report, cancel=task.cancel)

        self._task = self.session.tasks.start(
            self, work, lambda _: self._ended(), failed=self._ended, progress=self._progressed
        )
        self.progress.reset()
        self._arrange()
        self.refresh_wanted.emit()

    def _progressed(self, sweep: Sweep) -> None:
        self.begun = sweep
        if not self._timer.isActive():
            self._timer.start()

    def _ended(self, failure: str = "") -> None:
        self._timer.stop()
        self._task, sweep = None, self.begun
        if failure:
            self.out = None
        if sweep is not None and (sweep.finished or not failure):
            self._show_progress()
        self._arrange()
        self.refresh_wanted.emit()
        if message := failure or (sweep.divergence if sweep and sweep.diverged else ""):
            self.session.notify(message, failure=True)

    def _show_progress(self) -> None:
        assert self.begun is not None
        sweep = self.shown = self.begun
        total, finished = len(sweep.grid), sweep.finished
        self.progress.setRange(0, total)
        self.progress.setValue(finished)
        text = f"{total:,} runs" if finished == total else f"{finished:,} of {total:,}"
        text += f", {sweep.diverged:,} diverged" * bool(sweep.diverged)
        self.status.setText(text + (f" in {self.out.name}" if self.out else ""))
        wanted = spelled(self.options.measure or "", sweep.grid.measures)
        self.measures.offer(sweep.grid.measures, sweep.measure(wanted))
        self.measures.show()
        self._draw()

    def _draw(self) -> None:
        if self.shown is None:
            self.canvas.set_plots(Plot(Axis("setting"), Axis("result"), hint=HINT))
            return
        figure = SweepFigure(self.shown, self.measures.chosen, self.curves_button.isChecked())
        self.canvas.figure = figure
        self.canvas.set_plots(figure.plot(self.theme))

    def provenance(self) -> dict[str, object]:
        return super().provenance() if self.shown is None else self.shown.provenance

    def table(self) -> Log | None:
        return None if self.shown is None else self.shown.table


def _typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
