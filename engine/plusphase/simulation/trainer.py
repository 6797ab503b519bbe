"""The training loop, which can stop after any cycle and go on from there."""

import copy
import time
from typing import Self

import numpy as np

from plusphase.network.kernel_steps import BY_TRIAL, CYCLES_RUN, POSITION
from plusphase.network.random_streams import EVENTS, NOISE, noise_state, stream
from plusphase.simulation.divergence import bound_from, has_diverged, remedy, within
from plusphase.simulation.evaluation import recording_for
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.progress import Progress, TrialRows
from plusphase.simulation.provenance import start_of
from plusphase.simulation.stage import Stage

WHOLE_EPOCH = 2**62


class Trainer:
    """Every size of step goes through `advance`, so a seed gives the same bits at any pace."""

    def __init__(self, stage: Stage) -> None:
        network, seed = stage.network, stage.evaluator.seed
        network.core.noise[0] = noise_state(seed, NOISE)
        self.stage = stage
        self.rng = stream(seed, EVENTS)
        self._seconds_per_trial = 1.0
        self.restart(Progress(bound=bound_from(network.weights), record=(start_of(stage.project),)))

    def restart(self, progress: Progress) -> None:
        self.progress = progress
        self.outcome: Outcome | None = None
        """The epoch under way or, between epochs, the one before."""
        self.in_epoch = False
        progress.track(list(self.stage.evaluator.scores))

    def enter(self, stage: Stage) -> None:
        """Go on from this very cycle in another stage, whose network has the same structure."""
        stage.network.carry_on_from(self.stage.network)
        self.stage = stage
        self.progress.track(list(stage.evaluator.scores))

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin.progress, twin.rng = self.progress.copy(), copy.deepcopy(self.rng)
        twin.outcome = self.outcome and self.outcome.copy(twin.rng)
        twin.enter(self.stage.with_weights(self.stage.network.weights.copy()))
        return twin

    def compile(self) -> None:
        """Call the kernels on no trials, so that no run's time includes their compiling."""
        network, evaluator = self.stage.network, self.stage.evaluator
        scores = list(evaluator.scores.values())
        recording = recording_for(scores, network.layout.width)
        empty = Outcome(network, evaluator.events(), np.arange(0), recording, False, self.rng)
        network.advance(empty.trials, 0, BY_TRIAL)
        for score in scores:
            score.by_trial(empty)
        within(network.weights.values, network.weights.bias, 0.0)

    @property
    def done(self) -> bool:
        return self.progress.divergence != "" or self.stage.is_over(self.progress)

    @property
    def present_epoch(self) -> int:
        """The number of the epoch under way or, between epochs, of the one before."""
        return self.progress.epoch + self.in_epoch

    def under_way(self, counter: int) -> int:
        """One of the cursor's counters in the epoch under way; 0 between epochs."""
        return int(self.outcome.trials.cursor[counter]) if self.outcome and self.in_epoch else 0

    def trial_rows(self) -> list[TrialRows]:
        """The trial log's epochs, with as much as has run of the present one."""
        parts, outcome, progress = list(self.progress.recent), self.outcome, self.progress
        if outcome is not None and (count := self.under_way(POSITION)):
            stats = {each.name: each.by_trial(outcome)[:count] for each in self.stage.scores}
            names, order = outcome.events.names, outcome.order[:count]
            parts.append(TrialRows(progress.epoch + 1, names, order, stats, progress.trials))
        return parts

    def run_for(self, seconds: float, trials_kept: float) -> None:
        """Train for about this long, in whole trials, and for at least one."""
        progress = self.progress
        until = progress.seconds + seconds
        while not self.done:
            before = progress.seconds
            trials = self.advance(int(seconds / self._seconds_per_trial) + 1, BY_TRIAL, trials_kept)
            self._seconds_per_trial = max((progress.seconds - before) / trials, 1e-8)
            if progress.seconds >= until:
                break

    def rest_of_sequence(self) -> int:
        """How many trials the present sequence has left; WHOLE_EPOCH if it is the last."""
        outcome = self._begun_epoch()
        later = np.flatnonzero(outcome.events.starts[outcome.order[outcome.finished + 1 :]])
        return int(later[0]) + 1 if len(later) else WHOLE_EPOCH

    def advance(self, count: int, stride: int, trials_kept: float) -> int:
        """Run up to `count` trials of the present epoch, and say how many ended."""
        started = time.perf_counter()
        outcome = self._begun_epoch()
        first, length = outcome.trials.cursor.item(POSITION), len(outcome.order)
        finished = outcome.advance(self.stage.network, min(first + count, length), stride)
        if finished == length:
            self._end_epoch(outcome)
            self.progress.keep_trials(trials_kept)
        self.progress.seconds += time.perf_counter() - started
        return finished - first

    def _begun_epoch(self) -> Outcome:
        if self.outcome is None or not self.in_epoch:
            self.outcome = self.stage.begin_epoch(self.progress.epoch + 1, self.rng)
            self.in_epoch = True
        return self.outcome

    def _end_epoch(self, outcome: Outcome) -> None:
        stage, progress = self.stage, self.progress
        epoch = progress.epoch + 1
        values = stage.score_epoch(outcome, epoch)
        rows = TrialRows(epoch, outcome.events.names, outcome.order, outcome.stats, progress.trials)
        self.leave_epoch()
        if has_diverged(stage.network, progress.bound, outcome.trials.patterns):
            progress.divergence = (
                f"The weights grew without bound, so the run stopped after epoch {epoch:,}. "
                f"{remedy(stage.project)}"
            )
        progress.add_epoch(rows, values, stage.training)
        if stage.tests and self.done:
            # The run's final values are its final weights', whatever the interval.
            for name in stage.tests.keys() - values.keys():
                progress.columns[name][-1] = progress.latest[name] = stage.tested(name, epoch)

    def leave_epoch(self) -> None:
        if self.outcome is not None and self.in_epoch:
            self.progress.trials += self.outcome.trials.cursor.item(POSITION)
            self.progress.cycles += self.outcome.trials.cursor.item(CYCLES_RUN)
        self.in_epoch = False
