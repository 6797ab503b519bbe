"""Turning a simulation's progress into moments that can be shown."""

import copy
import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from plusphase.network.weights import Weights
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.snapshot import Moment

MOST_COPIED_BYTES = 8 * 2**20
"""Weights larger than this are shown in place."""
CHEAP_TO_COPY_BYTES = 2**20
RECORDING_BYTES = 16 * 2**20
RECORDED_TRIALS = 5
MOST_FRAMES = 2000

_versions = itertools.count(1)


def is_large(sim: Simulation) -> bool:
    return sim.weights.values.nbytes > MOST_COPIED_BYTES


def trials_recorded(sim: Simulation) -> int:
    """How many trials a recorder holds, each with its own copy of the weights."""
    return min(max(RECORDING_BYTES // max(sim.weights.values.nbytes, 1), 1), RECORDED_TRIALS)


def _frozen(sim: Simulation) -> Weights:
    weights = copy.copy(sim.weights) if is_large(sim) else sim.weights.copy(planes=False)
    weights.values, weights.bias = weights.values.view(), weights.bias.view()
    weights.values.flags.writeable = weights.bias.flags.writeable = False
    return weights


def trial_log_reader(sim: Simulation) -> Callable[..., Log]:
    """Naming 50,000 trials takes a while, so it is left to whoever reads them."""
    return cache(sim.trial_log_maker())


class Recorder:
    """Steps a simulation, and keeps the moments of its last few trials."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        frame = sim.frame()
        frame_bytes = sum(values.nbytes for values in frame.units.values())
        self._most_frames = min(max(RECORDING_BYTES // frame_bytes, 1), MOST_FRAMES)
        self.moments = deque([self._capture()], self._most_frames)
        self.has_gap = sim.cycles > 0
        """Whether trials went by unrecorded, which a replay could fill in."""

    @property
    def now(self) -> Moment:
        return self.moments[-1]

    def _capture(self, before: Weights | None = None) -> Moment:
        frame = self.sim.frame()
        return Moment(frame, (frame,), _frozen(self.sim), before, next(_versions))

    def changed(self) -> None:
        """The weights or settings were changed from outside."""
        captured = self._capture()
        self.moments[-1] = replace(captured, cycles=(*self.now.cycles[:-1], captured.frame))

    def skip(self, train: Callable[[], object]) -> None:
        """Train without recording, but for the weight change of one last trial."""
        sim = self.sim
        train()
        before = None
        if not sim.done and sim.weights.values.nbytes < CHEAP_TO_COPY_BYTES:
            before = _frozen(sim)
            sim.step("trial")
        self.restart(before)

    def restart(self, before: Weights | None = None) -> None:
        """The simulation has moved on unrecorded."""
        self.moments.clear()
        self.moments.append(self._capture(before))
        self.has_gap = True

    def cycle(self) -> None:
        last, sim = self.now, self.sim
        frame = sim.step("cycle").frame()
        begins = last.frame.trial_is_over or not last.frame.cycle
        cycles = (frame,) if begins else (*last.cycles, frame)[-self._most_frames :]
        if frame.trial_is_over:
            before = None if is_large(sim) else last.weights
            self.moments.append(Moment(frame, cycles, _frozen(sim), before, next(_versions)))
            self._trim()
        else:
            kept = last.weights, last.weights_before, last.weights_version
            self.moments.append(Moment(frame, cycles, *kept))

    def trial(self) -> None:
        self.cycle()
        while not self.now.frame.trial_is_over and not self.sim.done:
            self.cycle()

    def _trim(self) -> None:
        ends = [i for i, moment in enumerate(self.moments) if moment.frame.trial_is_over]
        if len(ends) > (most := trials_recorded(self.sim)):
            for _ in range(ends[-most - 1] + 1):
                self.moments.popleft()

    def take_over(self, replayed: "Recorder") -> None:
        """Take a replay's moments, which end at this very moment."""
        now, self.moments = self.now, replayed.moments
        self.moments[-1] = replace(
            self.now, weights=now.weights, weights_version=now.weights_version
        )
        self.has_gap = False
