"""The simulation and all that goes with it. Only the worker thread touches this."""

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.runs.batch import Run
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.history import History, bytes_of
from plusphase_app.session.pacing import Stint
from plusphase_app.session.recorder import Recorder, is_large, trial_log_reader
from plusphase_app.session.snapshot import EarlierRun, Moment, Snapshot

MOST_EARLIER_RUNS = 8
TRIALS_KEPT = 50_000
SHELVED_HISTORY_BYTES = 4 * 2**20

_run_ids = itertools.count(1)


@dataclass(frozen=True)
class Shelved:
    """A simulation put aside for undo."""

    sim: Simulation
    history: History
    earlier: tuple[EarlierRun, ...]
    run_id: int

    @property
    def nbytes(self) -> int:
        return bytes_of(self.sim) + self.history.nbytes


Memento = Shelved | Project
"""What takes a command back: the whole simulation, or only the settings that it had."""


class Report(NamedTuple):
    """All that the window may know of the present."""

    snapshot: Snapshot
    reel: tuple[Moment, ...]
    history: History
    is_large: bool


class RunState:
    def __init__(self, project: Project, seed: int) -> None:
        self.pace = "watch"
        self.stints: deque[Stint] = deque()
        self._last: Report | None = None
        self._logged: tuple[object, ...] = ()
        self._take(_fresh(Simulation(project, seed), ()))

    def _take(self, shelved: Shelved) -> None:
        self.stints.clear()
        self.sim, self.history = shelved.sim, shelved.history
        self.earlier, self.run_id = shelved.earlier, shelved.run_id
        self.recorder = Recorder(self.sim)

    def _shelve(self, sim: Simulation) -> Shelved:
        return Shelved(sim, self.history.within(SHELVED_HISTORY_BYTES), self.earlier, self.run_id)

    def _changed(self) -> None:
        self.history = self.history.after_change(self.sim)
        self.recorder.changed()
        for stint in self.stints:
            stint.replan()

    def restart(self, project: Project, seed: int) -> Shelved:
        return self.begin(Simulation(project, seed))

    def begin(self, sim: Simulation) -> Shelved:
        """Start another run. The present one stays in the graph."""
        earlier = self.earlier
        if self.sim.epoch:
            ended = EarlierRun(self.sim.project, Run.of(self.sim))
            earlier = (*earlier, ended)[-MOST_EARLIER_RUNS:]
        return self._exchange(_fresh(sim, earlier))

    def _exchange(self, shelved: Shelved) -> Shelved:
        before = self._shelve(self.sim)
        self._take(shelved)
        return before

    def apply(self, project: Project) -> Memento | None:
        before = self.sim.project
        origin = attrgetter("path", "text", "digests")
        if project == before and origin(project) == origin(before):
            return None
        if before.rebuilds(project):
            return self.restart(project, self.sim.seed)
        self.sim.apply(project)
        self._changed()
        return before

    def change(self, edit: Callable[[Simulation], object]) -> Shelved:
        """Edit a copy, so that a failure halfway changes nothing."""
        before, twin = self._shelve(self.sim), self.sim.fork()
        edit(twin)
        self.sim = self.recorder.sim = twin
        if before.sim.project.rebuilds(twin.project):
            self._take(_fresh(twin, self.earlier))
        else:
            self._changed()
        return before

    def swap(self, memento: Memento) -> Memento:
        """Undo or redo. What is given up comes back, so that neither loses anything."""
        if isinstance(memento, Project):
            return self.apply(memento) or memento
        return self._exchange(memento)

    def train(self, level: str, is_step: bool) -> Shelved | None:
        """Start training. After a finished run that is the next run, which can be undone."""
        before, sim = None, self.sim
        if sim.done:
            if not sim.project.spec.training.epochs:
                raise PlusphaseError("There is nothing to train: training.epochs is 0.")
            # Whoever lesions a trained network and presses Run wants to see it relearn.
            relearns = sim.progress.altered_at == sim.trials and not sim.diverged
            following = sim.fork().rewind() if relearns else Simulation(sim.project, sim.seed + 1)
            before = self.begin(following)
        if not is_step or (self.stints and not self.stints[0].is_step):
            self.stints.clear()
        self.stints.append(Stint(level, is_step))
        return before

    def work(self) -> float:
        """Train a little. Returns how long to rest."""
        stint = self.stints[0]
        rest = stint.advance(self.recorder, self.pace)
        self.history = self.history.after_training(self.sim)
        if stint.is_over(self.sim):
            self.stints.popleft()
            if self.sim.done:
                self.stints.clear()
            return 0
        return rest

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
        now = self.recorder.now, bool(self.stints)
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
            bool(self.stints),
            sim.done,
            sim.met_criterion,
            self.earlier,
            sim.divergence,
            sim.progress.record,
        )
        self._logged = logged
        self._last = Report(snapshot, tuple(self.recorder.reel), self.history, is_large(sim))
        return self._last


def _fresh(sim: Simulation, earlier: tuple[EarlierRun, ...]) -> Shelved:
    sim.warns = False  # the window names a divergence itself
    sim.trials_kept = TRIALS_KEPT
    return Shelved(sim, History().after_change(sim), earlier, next(_run_ids))
