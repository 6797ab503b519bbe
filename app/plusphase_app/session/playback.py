"""Which moment is on show: the present, the past, or a cycle of a test. Also the Test buttons."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from plusphase.errors import choose
from plusphase_app.session.snapshot import Moment, Snapshot, Tested
from plusphase_app.session.tasks import Result, Task, Tasks
from plusphase_app.session.worker import Failed, Worker

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.project.project import Project
    from plusphase.simulation.log import Log
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.recorder import Recorder

PACES = {
    "cycles": "Each cycle",
    "trials": "Each trial",
    "watch": "Ten seconds",
    "full": "Full speed",
}
"""Their labels by name, slowest first. "watch" makes a whole run last about ten seconds."""

STEP_LEVELS = ("cycle", "phase", "trial", "sequence", "epoch", "run")
TICK_MS = 30
PLAY_SECONDS = {"cycles": 4.0, "trials": 1.5, "watch": 1.0, "full": 0.0}
"""How long a test's cycles take to play, at each pace."""
SLOWEST_FRAME_SECONDS = 0.25

Trace = Callable[["Simulation"], Sequence["Frame"]]
"""Tests a copy of the simulation, and gives the frames to show."""


@dataclass(frozen=True)
class Past:
    """The end of an earlier epoch or trial, replayed."""

    sim: Simulation
    moments: tuple[Moment, ...]
    read_trial_log: Callable[[], Log]


class Playback(QObject):
    def __init__(
        self, worker: Worker, tasks: Tasks, moved: Callable[[], None], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._worker, self._tasks, self._moved = worker, tasks, moved
        self._trace: Trace | None = None
        self.past: Past | None = None
        self.test: tuple[Moment, ...] = ()
        self._position: float | None = None
        """None follows the last moment."""
        self._stride = 0.0
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)

    @property
    def _training(self) -> tuple[Moment, ...]:
        return self.past.moments if self.past else self._worker.present.moments

    @property
    def moments(self) -> tuple[Moment, ...]:
        """The moments that the cycle scrubber goes through."""
        return self.test or self._training

    @property
    def position(self) -> int:
        last = len(self.moments) - 1
        return last if self._position is None else min(int(self._position), last)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def testing(self) -> bool:
        """Whether the frames of a test are being made."""
        return "show" in self._tasks.keys

    @property
    def replaying(self) -> bool:
        """Whether an earlier epoch is being made."""
        return "past" in self._tasks.keys

    def with_copy(
        self,
        key: Hashable,
        compute: Callable[[Simulation], Result],
        done: Callable[[Result], object],
        failed: Failed | None,
        still_useful: Callable[[], bool],
    ) -> None:
        """Start a task on a copy of the simulation at the epoch on show."""
        past = self.past
        self._tasks.start(
            key,
            lambda task: compute(task.fetched),
            done,
            failed=failed,
            fetch=lambda state: (past or state).sim.fork(),
            still_useful=still_useful,
        )

    def show_present(self) -> None:
        self._trace = None
        self._tasks.drop("show")
        self._tasks.drop("past")
        self._go_to(None)

    def show_test(self, trace: Trace, seconds: float) -> None:
        self._worker.stop_if_training()
        self._trace = trace
        self._run_trace(seconds, None)

    def after_edit(self) -> None:
        """A test on show is made again; the past gives way to the present."""
        if self._trace is None or self.past:
            self.show_present()
        self._run_trace(0, lambda _: self.show_present())

    def _run_trace(self, seconds: float, failed: Failed | None) -> None:
        def play(frames: Sequence[Frame]) -> None:
            if frames and frames[0].layout == self._worker.present.snapshot.layout:
                self._play(frames, seconds)

        if self._trace is not None:
            # One that is overtaken is still shown, so that the picture follows a drag.
            self.with_copy("show", self._trace, play, failed, still_useful=lambda: True)

    def scrub_epoch(self, epoch: int) -> None:
        """Show the end of an earlier epoch, weights and all. The latest one is the present."""
        present = self._worker.present
        if epoch >= present.snapshot.epoch or (first := present.history.first_epoch) is None:
            self.show_present()
        else:
            self._replay(partial(present.history.replay_epoch, max(epoch, first)))

    def scrub_trial(self, trials: int, cycles: int) -> None:
        """Show the moment at which the run had made this many trials and cycles."""
        self._replay(partial(self._worker.present.history.replay_to, trials, cycles))

    def _replay(self, make: Callable[[Callable[[], bool]], Recorder | None]) -> None:
        self._trace = None

        def replay(task: Task) -> Past | None:
            from plusphase_app.session.recorder import trial_log_reader

            made = make(lambda: not task.dropped)
            if made is None:
                return None
            return Past(made.sim, tuple(made.moments), trial_log_reader(made.sim))

        self._worker.stop_if_training()
        self._tasks.drop("show")
        self._tasks.start("past", replay, self._go_to, still_useful=lambda: True)

    def scrub_cycle(self, position: int) -> None:
        """Show one of `moments`."""
        self._worker.stop_if_training()
        self._seek(position)

    def _seek(self, position: int | None) -> None:
        self._timer.stop()
        last = len(self.moments) - 1
        self._position = None if position is None or position >= last else max(position, 0)
        self._moved()

    def pause(self) -> None:
        self._timer.stop()

    def _go_to(self, past: Past | None) -> None:
        self.past, self.test = past, ()
        self._seek(None)

    def _play(self, frames: Sequence[Frame], seconds: float) -> None:
        base = self._training[-1]
        self.test = tuple(
            replace(base, frame=frame, cycles=tuple(frames[: i + 1]))
            for i, frame in enumerate(frames)
        )
        seconds = min(seconds, (len(frames) - 1) * SLOWEST_FRAME_SECONDS)
        self._seek(0 if seconds > 0 else None)
        if seconds > 0:
            self._stride = len(frames) * TICK_MS / 1000 / seconds
            self._timer.start()

    def _tick(self) -> None:
        self._position = (self._position or 0) + self._stride
        if self._position >= len(self.moments) - 1:
            self._seek(None)
        else:
            self._moved()

    def shown(self) -> Snapshot:
        snapshot = replace(self._worker.present.snapshot, moment=self.moments[self.position])
        if self.past:
            sim, log = self.past.sim, self.past.read_trial_log
            snapshot = replace(snapshot, epoch=sim.epoch, trials=sim.trials, read_trial_log=log)
        if self.test:
            return replace(snapshot, showing="test")
        if self.past or self._position is not None:
            undone = sum(each.frame.trial_is_over for each in self.moments[self.position + 1 :])
            return replace(snapshot, showing="past", trials=snapshot.trials - undone)
        return snapshot


class Tester(QObject):
    """The Test and Test Trial buttons: which environment they use, and the latest result."""

    environment_changed = Signal()
    finished = Signal(str)
    """There is a new `tested`, which this message sums up."""

    def __init__(self, worker: Worker, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._playback = worker, playback
        self._environment: str | None = None
        self._next_event = 0
        self.tested: Tested | None = None

    @property
    def environment(self) -> str:
        """The environment to test: at first, the training's."""
        return self._environment_of(self._worker.present.snapshot.project)

    def _environment_of(self, project: Project) -> str:
        spec, chosen = project.spec, self._environment
        return chosen if chosen and chosen in spec.environments else spec.training_environment

    def set_environment(self, name: str) -> None:
        known = self._worker.present.snapshot.project.spec.environments
        self._environment, self._next_event = choose("environment", name, known), 0
        self.environment_changed.emit()

    def start_over(self) -> None:
        """Another run has no result yet, and its tests begin at the first event."""
        self.tested, self._next_event = None, 0

    def test(self) -> None:
        """Stop training, and test every event of `environment`."""

        def work(sim: Simulation) -> tuple[str, Outcome, str]:
            outcome = sim.test(name := self._environment_of(sim.project))
            return name, outcome, _totals_in_words(outcome, name, sim.project)

        def done(result: tuple[str, Outcome, str]) -> None:
            (name, outcome, totals), shown = result, self._playback.shown()
            self.tested = Tested(name, outcome, shown.weights_version)
            diverged = " This network has diverged." * bool(shown.provenance.get("outcome"))
            message = f"Tested {len(outcome.order)} events of {name}.{diverged} {totals}"
            self.finished.emit(message.strip())

        self._worker.stop_if_training()
        self._playback.with_copy("test", work, done, None, still_useful=lambda: False)

    def next_trial(self) -> Trace:
        """The test of the next event of `environment`, cycle by cycle."""
        index, self._next_event = self._next_event, self._next_event + 1

        def trace(sim: Simulation) -> list[Frame]:
            events = sim.events(self._environment_of(sim.project))
            return sim.trace(events, index % len(events))

        return trace


def _totals_in_words(outcome: Outcome, environment: str, project: Project) -> str:
    """Only this environment's own statistics go by title: another's may speak of other events."""
    told = []
    for name, value in outcome.totals.items():
        statistic = project.spec.statistics[name]
        title = statistic.title if statistic.environment == environment else ""
        words = f"{title.removesuffix(' (%)')}:" if title else name
        told.append(f"{words} {value:.4g}{'%' * (statistic.total == 'percent')}")
    return ", ".join(told)
