"""The path that some weights have taken, epoch by epoch, found by replaying the run."""

import time
from collections.abc import Callable, Sequence

from plusphase.network.weights import Weights
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.history import History

REPLAY_SECONDS = 0.05
MOST_POINTS = 2000


class WeightPath:
    """Each call goes on from where it stopped, so following a run costs no more than the run."""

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
