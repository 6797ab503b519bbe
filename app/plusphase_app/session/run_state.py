"""What the worker thread owns: the simulation, its history, and the training asked of it."""

import itertools
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from plusphase.analysis.past import replayable_start
from plusphase.errors import PlusphaseError
from plusphase.network.frame import Frame
from plusphase.project.project import Project
from plusphase.runs.batch import Run
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.history import History, bytes_of
from plusphase_app.session.recorder import Recorder, is_large, trial_log_reader
from plusphase_app.session.snapshot import EarlierRun, Moment, Snapshot
from plusphase_app.session.training import TrainingRequest

MOST_EARLIER_RUNS = 8
TRIALS_KEPT = 50_000
SAVED_HISTORY_BYTES = 4 * 2**20

_run_ids = itertools.count(1)


@dataclass(frozen=True)
class SavedRun:
    """A run with its history, kept for undo."""

    sim: Simulation
    history: History
    earlier: tuple[EarlierRun, ...]
    run_id: int

    @property
    def nbytes(self) -> int:
        return bytes_of(self.sim) + self.history.nbytes


UndoState = SavedRun | Project
"""What takes a command back: the whole simulation, or only the settings that it had."""


class Report(NamedTuple):
    """All that the window may know of the present."""

    snapshot: Snapshot
    moments: tuple[Moment, ...]
    history: History
    is_large: bool


class RunState:
    def __init__(self, project: Project, seed: int) -> None:
        self.pace = "watch"
        self.publish: Callable[[Report], None] = lambda _: None
        """Takes the reports that are made in the middle of `work`."""
        self.requests: deque[TrainingRequest] = deque()
        self._last: Report | None = None
        self._logged: tuple[object, ...] = ()
        self._restore(_fresh(Simulation(project, seed), ()))
        if (name := project.spec.opens_with) and not project.spec.starting_weights:
            # An edited copy may have outgrown them. It opens untrained, as its caption says.
            with suppress(PlusphaseError):
                self.load_weights(name)

    def _restore(self, saved: SavedRun) -> None:
        self.requests.clear()
        self.sim, self.history = saved.sim, saved.history
        self.earlier, self.run_id = saved.earlier, saved.run_id
        self.recorder = Recorder(self.sim)

    def _save(self) -> SavedRun:
        return SavedRun(
            self.sim, self.history.within(SAVED_HISTORY_BYTES), self.earlier, self.run_id
        )

    def take_over(self, other: "RunState") -> None:
        """Go on where another worker, which has ended, left off."""
        self._restore(SavedRun(other.sim, other.history, other.earlier, other.run_id))
        self.recorder = other.recorder

    def _changed(self) -> None:
        self.history = self.history.after_change(self.sim)
        self.recorder.changed()
        for request in self.requests:
            request.replan()

    def restart(self, seed: int) -> SavedRun:
        return self.begin(Simulation(self.sim.project, seed))

    def begin(self, sim: Simulation) -> SavedRun:
        """Start another run. The present one stays in the graph."""
        earlier = self.earlier
        if self.sim.epoch:
            ended = EarlierRun(self.sim.project, Run.of(self.sim))
            earlier = (*earlier, ended)[-MOST_EARLIER_RUNS:]
        return self._exchange(_fresh(sim, earlier))

    def adopt(self, sim: Simulation) -> SavedRun:
        """Go on with a run that began elsewhere. It has a past if its seed alone gives that."""
        before = self.begin(sim)
        if (start := replayable_start(sim)) is not None:
            self.history = History().after_change(start).after_change(sim)
        return before

    def load_weights(self, name: str | Path) -> SavedRun:
        """Start a run from a file, or from weights that the project ships, under their settings."""
        project, seed = self.sim.project, self.sim.seed
        if isinstance(name, str) and (shipped := project.spec.weights.get(name)):
            sim = Simulation(project.set(shipped.settings), seed)
            content = project.files[shipped.file]
            return self.begin(sim.read_weights(content, shipped.file, keep_settings=False))
        return self.begin(Simulation(project, seed).load_weights(name, keep_settings=False))

    def _exchange(self, saved: SavedRun) -> SavedRun:
        before = self._save()
        self._restore(saved)
        return before

    def apply(self, project: Project) -> UndoState | None:
        before = self.sim.project
        origin = attrgetter("path", "text", "digests")
        if project == before and origin(project) == origin(before):
            return None
        if before.rebuilds(project):
            return self.begin(Simulation(project, self.sim.seed))
        self.sim.apply(project)
        self._changed()
        return before

    def change(self, edit: Callable[[Simulation], object]) -> SavedRun:
        """Edit a copy, so that a failure halfway changes nothing."""
        before, edited = self._save(), self.sim.fork()
        edit(edited)
        self.sim = self.recorder.sim = edited
        if before.sim.project.rebuilds(edited.project):
            self._restore(_fresh(edited, self.earlier))
        else:
            self._changed()
        return before

    def swap(self, other: UndoState) -> UndoState:
        """Undo or redo. What is given up comes back, so that neither loses anything."""
        if isinstance(other, Project):
            return self.apply(other) or other
        return self._exchange(other)

    def train(self, level: str, is_step: bool) -> SavedRun | None:
        """Start training. If that takes another run, it can be undone."""
        before, sim = None, self.sim
        if sim.done:
            if not sim.project.spec.most_epochs:
                raise PlusphaseError("There is nothing to train: training.epochs is 0.")
            if self.report().snapshot.starts_afresh:
                before = self.begin(Simulation(sim.project, sim.seed + 1))
            elif sim.progress.stages:  # the same network goes through them again
                before = self.begin(sim.fork().rewind())
            else:
                sim.progress.extend()
                self._changed()
        if not is_step or (self.requests and not self.requests[0].is_step):
            self.requests.clear()
        self.requests.append(TrainingRequest(level, is_step, self._glimpse))
        return before

    def stop(self) -> None:
        self.requests.clear()

    def work(self) -> float:
        """Train a little. Returns how long to rest."""
        request = self.requests[0]
        rest = request.advance(self.recorder, self.pace)
        self.history = self.history.after_training(self.sim)
        if request.is_over(self.sim):
            self.requests.popleft()
            if self.sim.done:
                self.requests.clear()
            return 0
        return rest

    def _glimpse(self, frame: Frame) -> None:
        """The last report with a later frame. Logs cannot be read while an epoch is scored."""
        if last := self._last:
            moment = replace(last.snapshot.moment, frame=frame, cycles=(frame,))
            snapshot = replace(last.snapshot, moment=moment)
            self.publish(last._replace(snapshot=snapshot, moments=(moment,)))

    def fill_gap(self, wanted: Callable[[], bool]) -> None:
        """Replay the last few trials, whose cycles went by too fast to record."""
        sim, recorder = self.sim, self.recorder
        if not self.history.checkpoints:
            recorder.has_gap = False
        elif replayed := self.history.replay_to(sim.trials, sim.cycles, wanted):
            recorder.take_over(replayed)

    def report(self) -> Report:
        """The same object as last time, if nothing has happened since."""
        sim, last = self.sim, self._last and self._last.snapshot
        now = self.recorder.now, bool(self.requests)
        if self._last and last and (last.moment, last.running) == now:
            return self._last
        logged = sim.stage, sim.epoch, sim.trials
        snapshot = Snapshot(
            sim.project,
            sim.seed,
            self.recorder.now,
            last.epoch_log if last and logged[:2] == self._logged[:2] else sim.epoch_log,
            last.read_trial_log if last and logged == self._logged else trial_log_reader(sim),
            sim.epoch,
            sim.trials,
            sim.progress.seconds,
            self.run_id,
            bool(self.requests),
            sim.done,
            sim.met_criterion,
            self.earlier,
            sim.divergence,
            sim.progress.record,
        )
        self._logged = logged
        self._last = Report(snapshot, tuple(self.recorder.moments), self.history, is_large(sim))
        return self._last


def _fresh(sim: Simulation, earlier: tuple[EarlierRun, ...]) -> SavedRun:
    sim.warns = False  # the window names a divergence itself
    sim.trials_kept = TRIALS_KEPT
    return SavedRun(sim, History().after_change(sim), earlier, next(_run_ids))
