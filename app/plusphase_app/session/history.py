"""The past of a run, in bounded memory.

A seed gives the same bits at any pace, so a few copies of the simulation are enough: any moment
between them is found by training a copy again.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from plusphase.network.weights import Weights
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.recorder import Recorder, trials_recorded

HISTORY_BYTES = 48 * 2**20
MOST_CHECKPOINTS = 64
TRIALS_AT_ONCE = 16
REPLAY_SECONDS = 0.05
MOST_POINTS = 2000
CHECKPOINT_SECONDS = 0.05
"""Of training between checkpoints, before any are thinned out."""
SECONDS_PER_BYTE = 1.5e-8
"""Larger networks are copied less often, which keeps copying to a few percent of the time."""


class Checkpoint(NamedTuple):
    sim: Simulation
    """Never advanced: replays fork it."""
    is_change: bool
    """The user changed something here, so no replay from further back may pass it."""


def bytes_of(sim: Simulation) -> int:
    """About what a fork takes."""
    logs = 8 * (sim.epoch * len(sim.progress.columns) + len(sim.progress.recent))
    state = sum(each.nbytes for each in sim.network.state.values())
    return sim.weights.nbytes + state + logs


class History(NamedTuple):
    """A value: each method that changes it gives a new one, so any thread may replay it."""

    checkpoints: tuple[Checkpoint, ...] = ()

    @property
    def nbytes(self) -> int:
        return sum(bytes_of(each.sim) for each in self.checkpoints)

    @property
    def first_epoch(self) -> int | None:
        """The earliest epoch whose end can be replayed."""
        if not self.checkpoints:
            return None
        first = self.checkpoints[0].sim
        return first.epoch + (first.trainer.present_epoch > first.epoch)

    def after_change(self, sim: Simulation) -> "History":
        return self._with(sim, is_change=True)

    def after_training(self, sim: Simulation) -> "History":
        last = self.checkpoints[-1].sim.progress.seconds if self.checkpoints else 0
        due = sim.progress.seconds - last >= max(
            CHECKPOINT_SECONDS, SECONDS_PER_BYTE * sim.weights.nbytes
        )
        return self._with(sim, is_change=False) if due else self

    def _with(self, sim: Simulation, is_change: bool) -> "History":
        if 2 * bytes_of(sim) > HISTORY_BYTES:
            return History()
        kept = (each for each in self.checkpoints if each.sim.cycles < sim.cycles)
        return History((*kept, Checkpoint(sim.fork(), is_change))).within(HISTORY_BYTES)

    def within(self, budget: int) -> "History":
        """Thinned where checkpoints are closest, sparing the first and the latest if it can."""
        kept = list(self.checkpoints)
        most = min(budget // bytes_of(kept[-1].sim), MOST_CHECKPOINTS) if kept else 0
        while len(kept) > most:
            spare = [i for i in range(1, len(kept) - 1) if not kept[i].is_change]
            gaps = {i: kept[i + 1].sim.cycles - kept[i - 1].sim.cycles for i in spare[:-1] or spare}
            del kept[min(gaps, key=gaps.__getitem__, default=0)]
        return History(tuple(kept))

    def _latest(self, fits: Callable[[Simulation], bool]) -> Simulation:
        found = (each.sim for each in reversed(self.checkpoints) if fits(each.sim))
        return next(found, self.checkpoints[0].sim).fork()

    def replay_to(self, trials: int, cycles: int, wanted: Callable[[], bool]) -> Recorder | None:
        """A recording of the last few trials before the moment that these counters name.

        None once it is no longer wanted.
        """
        start = max(trials - trials_recorded(self.checkpoints[0].sim), 0)
        sim = self._latest(lambda each: each.trials < start)
        while sim.trials < start and not sim.done:
            if not wanted():
                return None
            sim.run_trials(min(start - sim.trials, TRIALS_AT_ONCE))
        recorder = Recorder(sim)
        changes = {each.sim.cycles: each.sim for each in self.checkpoints if each.is_change}
        while True:
            if (changed := changes.get(recorder.sim.cycles)) is not None:
                recorder.sim = changed.fork()
                recorder.changed()
            if recorder.sim.cycles >= cycles or recorder.sim.done:
                return recorder
            recorder.cycle()

    def replay_epoch(self, epoch: int, wanted: Callable[[], bool]) -> Recorder | None:
        """A recording of the end of an epoch, or None once it is no longer wanted."""
        sim = self._latest(lambda each: each.epoch < epoch)
        while sim.epoch < epoch and not sim.done:
            if not wanted():
                return None
            sim.step("epoch")
        return self.replay_to(sim.trials, sim.cycles, wanted)


class WeightPath:
    """The path that some weights have taken, epoch by epoch, found by replaying the run.

    Each call goes on from where it stopped, so following a run costs no more than the run.
    """

    def __init__(self, read: Callable[[Weights], Sequence[float]]) -> None:
        self._read = read
        self._sim: Simulation | None = None
        self._passed: list[Simulation] = []
        self._points: list[tuple[int, Sequence[float]]] = []
        self._stride = 1

    def up_to(self, history: History, epoch: int) -> tuple[list[Sequence[float]], bool]:
        """The points so far, and whether they reach that epoch: it works only briefly at a time."""
        changes = [
            each.sim for i, each in enumerate(history.checkpoints) if each.is_change or not i
        ]
        if not changes:
            return [], True
        ahead = changes[len(self._passed) :]
        missed = self._sim is not None and ahead and ahead[0].epoch < self._sim.epoch
        if self._sim is None or missed or changes[: len(self._passed)] != self._passed:
            self._passed, self._points, self._stride, ahead = [], [], 1, changes
            self._jump(ahead.pop(0))
        deadline = time.perf_counter() + REPLAY_SECONDS
        while (sim := self._sim) and (timely := time.perf_counter() < deadline):
            if ahead and (ahead[0].epoch <= sim.epoch or sim.done):
                self._jump(ahead.pop(0))
            elif sim.epoch < epoch and not sim.done:
                if sim.step("epoch").epoch % self._stride == 0:
                    self._note(sim)
            else:
                break
        return [point for at, point in self._points if at <= epoch], timely

    def _jump(self, changed: Simulation) -> None:
        self._passed.append(changed)
        self._sim = changed.fork()
        self._note(self._sim)

    def _note(self, sim: Simulation) -> None:
        self._points.append((sim.epoch, self._read(sim.weights)))
        if len(self._points) > MOST_POINTS:
            self._points, self._stride = self._points[::2], 2 * self._stride
