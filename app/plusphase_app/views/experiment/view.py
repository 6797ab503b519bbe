"""Experiment: one of the project's experiments, drawn as its runs come in."""

from typing import NamedTuple

from PySide6.QtGui import QResizeEvent

from plusphase.errors import choose
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.runs.experiments.design import Design
from plusphase.runs.experiments.results import ExperimentResults
from plusphase.runs.experiments.running import fill
from plusphase.simulation.log import Log
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.plot import Plot
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.tasks import Task
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.experiment.figure import ExperimentCanvas, ExperimentFigure
from plusphase_app.views.many_runs import ManyRunsView
from plusphase_app.widgets.button_bar import Bar, Caption

HELP = "Run the experiment under the present settings, with new networks"
STALE = "Made before the last change"
NARROW = 28
"""The least width for all of the bar in one row, in font sizes."""
OWN = ""
"""Among the measures to plot: those that the experiment names."""


class ExperimentOptions(Params):
    experiment: str | None = param(
        None, "The one to show at first; by default, the first.", refers="experiments"
    )


class Request(NamedTuple):
    """The same request again goes on from where it was stopped."""

    project: Project
    name: str
    runs: int
    seed: int


class ExperimentView(ManyRunsView[ExperimentCanvas]):
    Options = ExperimentOptions
    options: ExperimentOptions
    offers = (Offer("experiment", "Experiment", "flask-outline", HELP),)

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(ExperimentCanvas())
        self._made: dict[str, tuple[Request, ExperimentResults]] = {}
        """Each experiment's latest results."""
        self._usual_runs: tuple[str, int] | None = None
        self._drawn: object = None
        self.names = self.bar.chooser("The experiment", self.refresh_wanted.emit)
        self.add_run_controls("Run", HELP, "condition", self.experiment)
        self.about = self.bar.add(Bar(), 1)
        """In a narrow pane it goes below the buttons."""
        self.about.row.setContentsMargins(0, 0, 0, 0)
        self.bar.row.addStretch()
        self.measures = self.about.chooser("What to plot", self.refresh_wanted.emit)
        self.status = self.about.add(Caption(), 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_bar()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self._arrange_bar()

    def _arrange_bar(self) -> None:
        least = NARROW + len(STALE) / 2 * (self.status.text() == STALE)
        below = self.width() < least * self.theme.font_px
        if below == (self.column.indexOf(self.about) >= 0):
            return
        if below:
            self.about.row.setContentsMargins(self.bar.row.contentsMargins())
            self.column.insertWidget(1, self.about)
        else:
            self.about.row.setContentsMargins(0, 0, 0, 0)
            self.bar.row.insertWidget(3, self.about, 1)

    @property
    def shown(self) -> ExperimentResults | None:
        return made[1] if (made := self._made.get(self.names.chosen)) else None

    def _list(self, project: Project) -> str:
        """Offer the project's experiments and the chosen one's number of runs. Give its name."""
        spec = project.spec
        if name := self.names.offer(spec.experiments, self.options.experiment):
            usual = name, spec.experiments[name].runs or spec.training.runs
            if usual != self._usual_runs:
                self._usual_runs = usual
                self.runs.setValue(usual[1])
        return name

    def refresh(self, snapshot: Snapshot) -> None:
        name, found = self._list(snapshot.project), self.shown
        self.button.setText("Stop" if self.busy else "Run")
        self.button.setEnabled(bool(name))
        self.measures.setVisible(found is not None)
        if found is None or not found.finished:
            self.status.setText("Running…" * self.busy)
            self.about.setVisible(self.busy)
            self._show_hint(snapshot.project, name)
            return
        design, total = found.design, len(found.grid)
        every = [*design.columns.statistics, *["epochs"] * found.grid.project.spec.stops_early]
        options = [OWN, *(each for each in every if (each,) != design.measures)]
        own = (
            ", ".join(design.measures)
            if len(design.measures) < 3
            else f"{len(design.measures)} measures"
        )
        measure = self.measures.offer(options, OWN, {OWN: own})
        self.measures.setVisible(len(options) > 1)
        status = f"{found.finished:,} of {total:,} runs" * (not found.complete)
        if self._made[name][0].project != snapshot.project:
            status = STALE
        self.status.setText(status)
        self.about.setVisible(len(options) > 1 or bool(status))
        self._arrange_bar()
        if (wanted := (found, found.finished, measure, self.theme)) != self._drawn:
            self._drawn = wanted
            self.canvas.show_figure(ExperimentFigure(found, [measure] * bool(measure)), self.theme)

    def _show_hint(self, project: Project, name: str) -> None:
        title, hint = "", "This project has no experiments. Add one in Build."
        if name:
            title = project.spec.experiments[name].help or name
            hint = "Waiting for the first run…" if self.busy else "Press Run, in this pane."
        self.canvas.figure = self._drawn = None
        blank = Axis(visible=False)
        self.canvas.set_plots(Plot(blank, blank, title=title, hint=hint, grid=False))

    def experiment(self, name: str = "") -> None:
        """Run this experiment, or the chosen one."""
        snapshot = self.session.snapshot
        self._list(project := snapshot.project)
        if name:
            self.names.select(choose("experiment", name, project.spec.experiments))
        request = Request(project, self._list(project), self.runs.value(), snapshot.seed)
        asked, earlier = self._made.get(request.name, (None, None))
        if asked != request:
            earlier = None
            self._made.pop(request.name, None)
        jobs = 1 if self.session.present.is_large else None

        def work(task: Task) -> ExperimentResults:
            import scipy.special  # noqa: F401  (here, where the window does not wait for it)

            found = earlier or ExperimentResults(Design.of(*request))
            fill(found, jobs=jobs, progress=task.report, cancel=task.cancel)
            return found

        def progressed(found: ExperimentResults) -> None:
            self._made[request.name] = request, found
            self.refresh_wanted.emit()

        self._task = self.session.tasks.start(
            self, work, lambda f: self._ended(f.divergence), failed=self._ended, progress=progressed
        )
        self.refresh_wanted.emit()

    def _ended(self, failure: str) -> None:
        self._task = None
        self.refresh_wanted.emit()
        if failure:
            self.session.notify(failure, failure=True)

    def provenance(self) -> dict[str, object]:
        return super().provenance() if self.shown is None else self.shown.provenance

    def table(self) -> Log | None:
        return None if self.shown is None else self.shown.table
