"""What the views of a statistic by trial and epoch share."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from plusphase.arrays import Floats, Ints
from plusphase.errors import PlusphaseError, choose
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.canvas_view import CanvasView


class EpisodeOptions(Params):
    statistic: str | None = param(
        None, "A statistic of the training trials; by default, the first.", refers="statistics"
    )
    trial_label: str = param("trial", "What a trial is called on the axis. They count from 0.")
    epoch_label: str = param("epoch", "What an epoch is called.")


@dataclass(frozen=True, eq=False)
class Trials:
    """The logged trials up to the moment on show. `tick` counts from 0 within each epoch."""

    statistic: str
    epoch: Ints
    tick: Ints
    names: NDArray[Any]
    values: Floats

    @classmethod
    def of(cls, snapshot: Snapshot, statistic: str | None) -> "Trials":
        log, frame = snapshot.trial_log, snapshot.frame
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
        return cls(
            name,
            log["epoch"][:count],
            log["trial"][:count] - 1,
            log["name"][:count],
            log[name][:count],
        )


class EpisodeView(CanvasView[PlotCanvas]):
    Options = EpisodeOptions
    options: EpisodeOptions

    def __init__(self, session: Session, options: EpisodeOptions) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        self._project: object = None
        self._length = 1
        self._state: tuple[object, ...] = ()

    def plot(self, trials: Trials, snapshot: Snapshot, x: Axis) -> Plot:
        raise NotImplementedError

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self._state = ()

    def refresh(self, snapshot: Snapshot) -> None:
        if snapshot.project is not self._project:
            self._project = snapshot.project
            self.session.ask(self, lambda sim: len(sim.events()), self._use_length)
        if (state := (snapshot.read_trial_log, snapshot.trials, self._length)) != self._state:
            trials = Trials.of(snapshot, self.options.statistic)
            length = max(self._length, int(trials.tick.max(initial=0)) + 1)
            x = Axis(self.options.trial_label, -0.5, length - 0.5, whole=True)
            self.canvas.set_plots(self.plot(trials, snapshot, x))
            self._state = state

    def _use_length(self, length: int) -> None:
        """Knowing an epoch's length keeps the axis still while the first one runs."""
        self._length = length
        self.refresh_wanted.emit()

    def logged(self, last_only: bool) -> Log:
        trials = Trials.of(self.session.snapshot, self.options.statistic)
        rows = trials.epoch >= trials.epoch.max(initial=0) * last_only
        return Log(
            {
                self.options.epoch_label: trials.epoch[rows],
                self.options.trial_label: trials.tick[rows],
                "name": trials.names[rows],
                trials.statistic: trials.values[rows],
            }
        )
