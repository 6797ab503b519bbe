"""The training loop, which can stop after any cycle and go on from there."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np

from plusphase.network.kernel_steps import BY_TRIAL, CYCLES_RUN, POSITION
from plusphase.network.random_streams import EVENTS, NOISE, noise_state, stream
from plusphase.network.weights import Weights
from plusphase.project.experiments import Lesion
from plusphase.project.project import Project
from plusphase.simulation.divergence import bound_from, has_diverged, remedy, within
from plusphase.simulation.evaluation import recording_for
from plusphase.simulation.lesions import Damage, in_force
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.progress import Progress, TrialRows
from plusphase.simulation.provenance import start_of
from plusphase.simulation.stage import Stage

WHOLE_EPOCH = 2**62


class Trainer:
    """Every size of step goes through `advance`, so a seed gives the same bits at any pace."""

    def __init__(self, project: Project, stages: tuple[Stage, ...]) -> None:
        """The settings' lesions are not made until `set_lesions` or a change of stage."""
        self.project, self.stages, self.stage = project, stages, stages[0]
        network, seed = self.stage.network, self.stage.evaluator.seed
        network.core.noise[0] = noise_state(seed, NOISE)
        self.rng = stream(seed, EVENTS)
        self._seconds_per_trial = 1.0
        self.seconds_in_trials = 0.0
        """A clock that stands still while epochs are made, scored and tested."""
        self.lesions: dict[str, Lesion] = {}
        """Those of the settings that the network now has. `damage` can undo them."""
        self.damage: Damage | None = None
        self._begin(Progress(bound=bound_from(network.weights), record=(start_of(project),)))

    def __repr__(self) -> str:
        return f"<Trainer of {self.project.name}, after {self.progress.trials:,} trials>"

    def _begin(self, progress: Progress) -> None:
        self.progress = progress
        self.outcome: Outcome | None = None
        """The epoch under way or, between epochs, the one before."""
        self.in_epoch = False
        progress.begin_stage(self.stage.name, self.stage.training)
        self._track()

    def restart(self, progress: Progress) -> None:
        self._enter(self.stages[0])
        self._begin(progress)
        self.set_lesions()

    def _track(self) -> None:
        self.progress.track(list({n: None for s in self.stages for n in s.evaluator.scores}))

    def _enter(self, stage: Stage, weights: Weights | None = None) -> None:
        """Go on from this very cycle in another stage, whose network has the same structure."""
        stage = stage.with_weights(weights or self.stage.network.weights)
        stage.network.carry_on_from(self.stage.network)
        self.stages = tuple(stage if each.name == stage.name else each for each in self.stages)
        self.stage = stage

    def follow(self, project: Project, stages: tuple[Stage, ...]) -> None:
        """Go on in the stage of the same name among these, or else in the first not yet begun."""
        progress = self.progress
        begun = [each["name"] for each in progress.stages] if self.present_epoch else []
        same = [each for each in stages if [each.name] == begun[-1:]]
        stage = [*same, *(each for each in stages if each.name not in begun), stages[-1]][0]
        if stage.task != self.stage.task:
            self.leave_epoch()
            progress.streak = 0
        self.project, self.stages = project, stages
        self._enter(stage)
        if not same and (stage.name or progress.stages):
            progress.begin_stage(stage.name, stage.training)
        self._track()

    def resume(self, progress: Progress) -> None:
        """Take another run's counters and logs, and go to the stage that it had reached."""
        self.progress = progress
        reached = [each["name"] for each in progress.stages[-1:]]
        self._enter(next((each for each in self.stages if [each.name] == reached), self.stage))

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin.progress, twin.rng = self.progress.copy(), copy.deepcopy(self.rng)
        twin.outcome = self.outcome and self.outcome.copy(twin.rng)
        twin._enter(self.stage, self.stage.network.weights.copy())
        return twin

    def set_lesions(self, on: bool = True) -> bool:
        """Give the network the lesions of the stage's settings, or none. True if that is news."""
        network, wanted = (
            self.stage.network,
            in_force(self.stage.project.spec.lesions if on else {}),
        )
        if wanted == self.lesions:
            return False
        if self.damage and self.damage.undo(network, network.weights):
            network.weights_changed()
        self.lesions = wanted
        self.damage = Damage.done(wanted, network, self.stage.evaluator.seed) if wanted else None
        return True

    @contextmanager
    def lesions_lifted(self) -> Iterator[None]:
        """For a change by hand, which is to outlast the settings' lesions."""
        self.set_lesions(on=False)
        try:
            yield
        finally:
            self.set_lesions()

    def own_weights(self) -> Weights:
        """The weights without the lesions of the settings, for reading."""
        weights = self.stage.network.weights
        if self.damage:
            self.damage.undo(self.stage.network, weights := weights.copy())
        return weights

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
        over = self.stage is self.stages[-1] and self.stage.is_over(self.progress)
        return over or self.progress.divergence != ""

    @property
    def present_epoch(self) -> int:
        """The number of the epoch under way or, between epochs, of the one before."""
        return self.progress.epoch + self.in_epoch

    def under_way(self, counter: int) -> int:
        """One of the cursor's counters in the epoch under way; 0 between epochs."""
        return int(self.outcome.trials.cursor[counter]) if self.outcome and self.in_epoch else 0

    def trial_rows(self) -> Callable[[], list[TrialRows]]:
        """What gives the trial log's epochs as of now, with as much as has run of the present one.

        Scoring that one can take as long as training it, so it is left to whoever reads the log.
        """
        parts, scores = list(self.progress.recent), self.stage.scores
        if self.outcome is None or not (count := self.under_way(POSITION)):
            return lambda: parts
        epoch, before = self.present_epoch, self.progress.trials
        outcome = self.outcome.copy(self.rng)

        def rows() -> list[TrialRows]:
            stats = {each.name: each.by_trial(outcome)[:count] for each in scores}
            names, order = outcome.events.names, outcome.order[:count]
            return [*parts, TrialRows(epoch, names, order, stats, before)]

        return rows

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
        if (training := self.stage.training).lrate_schedule:
            self.stage.network.scale_rates(training.lrate_factor(self.progress.epoch))
        first, length = outcome.trials.cursor.item(POSITION), len(outcome.order)
        entered = time.perf_counter()
        finished = outcome.advance(self.stage.network, min(first + count, length), stride)
        self.seconds_in_trials += time.perf_counter() - entered
        if finished == length:
            self._end_epoch(outcome)
            self.progress.keep_trials(trials_kept)
        self.progress.seconds += time.perf_counter() - started
        return finished - first

    def _begun_epoch(self) -> Outcome:
        if self.outcome is None or not self.in_epoch:
            # A stage gives way only now, so that its end can be seen and tested.
            if self.stage is not self.stages[-1] and self.stage.is_over(self.progress):
                self._enter(self.stages[self.stages.index(self.stage) + 1])
                self.progress.begin_stage(self.stage.name, self.stage.training)
                self.set_lesions()
            self.outcome = self.stage.begin_epoch(self.progress, self.rng)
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
        if stage.tests and (progress.divergence or stage.is_over(progress)):
            # A stage's final values are its final weights', whatever the interval.
            for name in [each for each in stage.tests if each not in values]:
                value = stage.tested(name, outcome, epoch)
                progress.columns[name][-1] = progress.latest[name] = value
        for name, groups in outcome.groups.items() if stage.name else ():
            labels = stage.evaluator.scores[name].statistic.group_labels()
            for key, total in groups.items():
                progress.groups.append((epoch, name, dict(zip(labels, key, strict=True)), total))

    def leave_epoch(self) -> None:
        if self.outcome is not None and self.in_epoch:
            self.progress.trials += self.outcome.trials.cursor.item(POSITION)
            self.progress.cycles += self.outcome.trials.cursor.item(CYCLES_RUN)
        self.in_epoch = False
