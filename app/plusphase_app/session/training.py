"""Training in slices of a few milliseconds, at the pace that the user chose."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.simulation.evaluation import ONLOOKER
from plusphase.simulation.outcome import Outcome, frame_of
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.priority import PIECE_SECONDS, give_way
from plusphase_app.session.recorder import Recorder, is_large

FRAME_SECONDS = 1 / 40
SLICE_SECONDS = 0.02
CYCLES_PER_SECOND = 25
TRIALS_PER_SECOND = 3
WATCH_SECONDS = 10
LOOK_AHEAD_SECONDS = 2.0
SHORT_EPOCH_SECONDS = 0.01
PYTHON_SHARE = 0.15
"""Training that spends more of its time between short epochs keeps the window waiting."""
MEMORY_SECONDS = 0.05
"""Over about this long, since a piece may be shorter than an epoch."""
GLIMPSE_SECONDS = 0.024
LONG_TRIAL_SECONDS = 0.025
"""Longer trials run cycle by cycle, so that they can be seen under way."""
STEPPED_TRIALS = 30
"""After this many, one runs whole again. Stepping is slower, so only a whole trial is timed."""


class FullSpeed:
    """Training as fast as it goes. A slice that runs over shows glimpses of what it is doing."""

    def __init__(self, show: Callable[[Frame], None]) -> None:
        self._show, self._due = show, 0.0
        self._mostly_python, self._trial_seconds = True, math.inf
        self._to_step = 0
        self._lately = np.zeros(3)
        """Seconds, those of them in trials, and epochs."""

    def train(self, recorder: Recorder, started: float) -> None:
        sim, self._due = recorder.sim, started + GLIMPSE_SECONDS

        def testing(network: Network[Any], test: Outcome) -> None:
            epoch = sim.trainer.present_epoch
            self._glimpse(lambda: frame_of(network, test, epoch, sim.stage.name))

        token = ONLOOKER.set(testing)
        try:
            recorder.skip(lambda: self._until(sim, started + SLICE_SECONDS))
        finally:
            ONLOOKER.reset(token)

    def _glimpse(self, frame: Callable[[], Frame]) -> None:
        if (now := time.perf_counter()) >= self._due:
            self._due = now + SLICE_SECONDS
            self._show(frame())

    def _until(self, sim: Simulation, deadline: float) -> None:
        while True:
            if self._to_step:
                self._to_step, trials = self._to_step - 1, sim.trials
                while sim.trials == trials and not sim.done:
                    self._glimpse(sim.step("cycle").frame)
            else:
                half = (deadline - time.perf_counter()) / 2  # `run_for` may take twice its time
                self._run_for(sim, max(PIECE_SECONDS, 0 if self._mostly_python else half))
            if sim.done or time.perf_counter() + self._trial_seconds / 2 >= deadline:
                return

    def _run_for(self, sim: Simulation, piece: float) -> None:
        """Training that is mostly Python gives way. Long kernels free the lock, and go on."""
        epoch, trials, started = sim.epoch, sim.trials, time.perf_counter()
        in_trials = sim.trainer.seconds_in_trials
        computed = time.thread_time()  # so that a busy machine does not make trials seem long
        outcome = sim.run_for(piece).trainer.outcome
        seconds, before = time.perf_counter() - started, self._trial_seconds
        computed = min(time.thread_time() - computed, seconds)
        self._trial_seconds = computed / max(sim.trials - trials, 1)
        # One slow piece may have held a test or the start of an epoch.
        if min(before, self._trial_seconds) > LONG_TRIAL_SECONDS:
            self._to_step = STEPPED_TRIALS
        self._lately *= math.exp(-seconds / MEMORY_SECONDS)
        self._lately += seconds, sim.trainer.seconds_in_trials - in_trials, sim.epoch - epoch
        whole, in_trials, epochs = self._lately.tolist()
        self._mostly_python = bool(outcome is not None and outcome.events.respond) or (
            whole < epochs * SHORT_EPOCH_SECONDS and in_trials < (1 - PYTHON_SHARE) * whole
        )
        if self._mostly_python:
            give_way()


class TrainingRequest:
    """One press of Run or Step: training until the end of a cycle, trial, epoch or the like."""

    def __init__(
        self, level: str, is_step: bool, show: Callable[[Frame], None] = lambda _: None
    ) -> None:
        self.level, self.is_step = level, is_step
        self._full_speed = FullSpeed(show)
        self._last_epoch = self._last_trial = math.inf
        self._begun = self._over = False
        self._ahead: Simulation | None = None
        self._seconds_ahead = 0.0
        self._owed = 1.0
        self._clock = time.perf_counter()

    def _begin(self, sim: Simulation) -> None:
        self._begun = True
        self._clock = time.perf_counter()
        if self.level != "run":
            self._last_epoch = sim.epoch + 1
        if self.level not in ("run", "epoch"):
            rest = sim.trainer.rest_of_sequence() if self.level == "sequence" else 1
            self._last_trial = sim.trials + rest

    def is_over(self, sim: Simulation) -> bool:
        reached = sim.epoch >= self._last_epoch or sim.trials >= self._last_trial
        return self._over or reached or sim.done

    def replan(self) -> None:
        """The simulation was changed, so the run may take another length."""
        self._ahead, self._seconds_ahead = None, 0.0

    def advance(self, recorder: Recorder, pace: str) -> float:
        """Do what is due, within a few milliseconds. Returns how long to rest."""
        sim, started = recorder.sim, time.perf_counter()
        if not self._begun:
            self._begin(sim)
        elapsed, self._clock = min(max(started - self._clock, 0), 0.1), started
        if self.is_step and (pace in ("watch", "full") or self.level in ("cycle", "run")):
            pace = "full"
        if pace == "watch" and is_large(sim):
            pace = "full"
        if pace == "full" or (self.level in ("phase", "trial") and pace == "trials"):
            self._at_full_speed(recorder, started)
            return 0
        by_cycle, rate = self._rate(sim, pace)
        self._owed += elapsed * rate
        due, self._owed = int(self._owed), self._owed % 1
        if by_cycle:
            for _ in range(due):
                if not self.is_over(sim):
                    self._cycle(recorder)
        elif due:
            self._trials(recorder, due, time.perf_counter() + FRAME_SECONDS)
        return max(started + FRAME_SECONDS - time.perf_counter(), 0)

    def _cycle(self, recorder: Recorder) -> None:
        recorder.cycle()
        if self.level == "phase":
            self._over = recorder.sim.phase_is_over
        else:
            self._over = self.level == "cycle"

    def _at_full_speed(self, recorder: Recorder, started: float) -> None:
        sim, deadline = recorder.sim, started + SLICE_SECONDS
        if self.level == "run":
            self._full_speed.train(recorder, started)
        elif self.level in ("epoch", "sequence"):
            while not self.is_over(sim) and time.perf_counter() < deadline:
                sim.step("trial")
            recorder.restart()
        else:
            while not self.is_over(sim) and time.perf_counter() < deadline:
                self._cycle(recorder)

    def _trials(self, recorder: Recorder, count: int, deadline: float) -> None:
        """Train this many trials if time allows, and record the last."""
        sim = recorder.sim
        last, stride = sim.trials + count - 1, 1
        while sim.trials < last and not self.is_over(sim) and time.perf_counter() < deadline:
            sim.run_trials(min(stride, last - sim.trials))
            stride += stride // 2 + 1
        if count > 1:
            recorder.restart()
        if sim.trials >= last and not self.is_over(sim):
            recorder.trial()

    def _rate(self, sim: Simulation, pace: str) -> tuple[bool, float]:
        """Whether to go by cycles or by trials, and how many a second."""
        if pace == "cycles":
            single = sim.trials and sim.cycles / sim.trials < 5
            return True, TRIALS_PER_SECOND if single else CYCLES_PER_SECOND
        if pace == "trials":
            return False, TRIALS_PER_SECOND
        # A stop rule can end a run at any epoch, so a copy runs ahead to find out which.
        self._ahead = ahead = self._ahead or sim.fork()
        if not ahead.done:
            if self._seconds_ahead > LOOK_AHEAD_SECONDS:
                per_epoch = ahead.trials / max(ahead.epoch, 1)
                return False, per_epoch * sim.project.spec.most_epochs / WATCH_SECONDS
            ahead.run_for(SLICE_SECONDS)
            self._seconds_ahead += SLICE_SECONDS
        if ahead.done and ahead.trials < TRIALS_PER_SECOND * WATCH_SECONDS:
            return True, max(ahead.cycles / WATCH_SECONDS, TRIALS_PER_SECOND)
        return False, max(ahead.trials / WATCH_SECONDS, TRIALS_PER_SECOND)
