"""The resumable training loop: run, epoch, sequence, trial, phase and cycle."""

import copy
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np

from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import BY_CYCLE, BY_PHASE, BY_TRIAL, CYCLE, CYCLES_RUN, POSITION
from plusphase.network.random_streams import EVENTS, NOISE, noise_state, stream
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.divergence import (
    DivergenceWarning,
    bound_from,
    divergence_message,
    has_diverged,
)
from plusphase.simulation.evaluation import Bench
from plusphase.simulation.log import Log
from plusphase.simulation.outcome import Outcome, frame_of
from plusphase.simulation.progress import Describe, Progress, TrialRows, trial_log
from plusphase.simulation.provenance import Change, described, settings_text, start_of

Level = Literal["cycle", "phase", "trial", "sequence", "epoch", "run"]
LEVELS: tuple[Level, ...] = get_args(Level)
WHOLE_EPOCH = 2**62


class Loop:
    """Every stride calls the same compiled steps, so a seed gives the same bits at any pace."""

    warns = True
    """Whether to warn of a divergence or a cut log. Not for callers that report it themselves."""
    trials_kept: float = 1_000_000
    """About how many of the latest trials the trial log holds; `math.inf` keeps all."""

    def __init__(self, bench: Bench) -> None:
        self.progress = Progress(bound=bound_from(bench.weights), record=(start_of(bench.project),))
        self._order_rng = stream(bench.seed, EVENTS)
        self._pass: Outcome | None = None
        """The epoch under way or, between epochs, the one before."""
        self._in_epoch = False
        self._seconds_per_trial = 1.0
        self._use(bench)
        self.network.core.noise[0] = noise_state(bench.seed, NOISE)

    def _use(self, bench: Bench) -> None:
        self.bench = bench
        self.project: Project = bench.project
        self.network: Network[Any] = bench.network
        self.weights: Weights = bench.weights
        self.seed: int = bench.seed
        spec = self.project.spec
        self._training = spec.training
        self._source = bench.source(spec.training_environment)
        self._shuffle = spec.environments[spec.training_environment].order == "shuffled"
        self._periodic = {n: each.every for n, each in spec.statistics.items() if each.environment}
        self.progress.track(list(spec.statistics))

    def _move_to(self, bench: Bench) -> None:
        """Go on from the same moment with another bench of the same structure."""
        bench.network.carry_on_from(self.network)
        self._use(bench)

    def fork(self) -> Self:
        """An independent copy, which goes on exactly as this one would."""
        twin = copy.copy(self)
        twin.progress = self.progress.copy()
        twin._order_rng = copy.deepcopy(self._order_rng)
        twin._pass = self._pass and self._pass.copy()
        twin._move_to(self.bench.with_weights(self.weights.copy()))
        return twin

    def rewind(self) -> Self:
        """Begin a new run, with empty logs, from the present weights and lesions."""
        earlier = self.progress
        start = earlier.record[-1].copy()
        start.update({"epoch": 0, "trial": 0, "kind": "start", "subject": "", "words": ""})
        changes = self.provenance["changes"]
        if self.trials or changes:
            start["words"] = f"took the network of an earlier run at its epoch {self.epoch}"
            start["words"] += f" [{changes}]" if changes else ""
        self.progress = Progress(bound=earlier.bound, record=(start,))
        self._pass, self._in_epoch = None, False
        self._use(self.bench)
        return self

    def _note(self, kind: str, words: str, subject: str = "", weights: str | None = None) -> None:
        """Enter a change from outside in the run's record."""
        *earlier, last = self.progress.record
        change = Change(
            epoch=self.epoch,
            trial=self.trials,
            kind=kind,
            subject=subject,
            words=words,
            settings=settings_text(self.project),
            weights=last["weights"] if weights is None else weights,
        )
        if not words and all(change[key] == last[key] for key in ("settings", "weights")):
            return
        # A drag sets one weight many times over.
        again = kind == "edit" and (last["subject"], last["trial"]) == (subject, self.trials)
        self.progress.record = (*earlier, change) if again else (*earlier, last, change)

    def _leave_epoch(self) -> None:
        if self._pass is not None and self._in_epoch:
            self.progress.trials += self._pass.finished
            self.progress.cycles += self._pass.trials.cursor.item(CYCLES_RUN)
        self._in_epoch = False

    @property
    def epoch(self) -> int:
        """Epochs completed."""
        return self.progress.epoch

    @property
    def trials(self) -> int:
        """Training trials completed in this run."""
        return self.progress.trials + self._under_way(POSITION)

    @property
    def cycles(self) -> int:
        return self.progress.cycles + self._under_way(CYCLES_RUN)

    def _under_way(self, counter: int) -> int:
        return int(self._pass.trials.cursor[counter]) if self._pass and self._in_epoch else 0

    @property
    def phase_is_over(self) -> bool:
        return self._under_way(CYCLE) == 0

    @property
    def met_criterion(self) -> bool:
        return self.progress.streak >= max(self._training.stop_after, 1)

    @property
    def divergence(self) -> str:
        """If the weights grew without bound: a message that says so, and what to lower."""
        return self.progress.divergence

    @property
    def diverged(self) -> bool:
        return bool(self.progress.divergence)

    @property
    def done(self) -> bool:
        """Whether the run has met its stop rule, used up its epochs or diverged."""
        training, progress = self._training, self.progress
        return (
            progress.epoch >= training.epochs
            or 0 < training.stop_after <= progress.streak
            or progress.divergence != ""
        )

    def step(self, level: Level = "trial") -> Self:
        """Run to the end of the present cycle, phase, trial, sequence, epoch or run."""
        chosen = choose("step level", level, LEVELS)
        if chosen == "run":
            return self.run()
        if not self.done:
            stride = {"cycle": BY_CYCLE, "phase": BY_PHASE}.get(chosen, BY_TRIAL)
            count = self.rest_of_sequence() if chosen == "sequence" else 1
            self._advance(WHOLE_EPOCH if chosen == "epoch" else count, stride)
        return self

    def run(self) -> Self:
        """Train until the run is done."""
        while not self.done:
            self.run_for(0.1)  # Ctrl+C is only heard between compiled calls
        return self

    def run_trials(self, count: int) -> Self:
        """Train for this many trials, or until the run is done."""
        while count > 0 and not self.done:
            count -= self._advance(count, BY_TRIAL)
        return self

    def run_for(self, seconds: float) -> Self:
        """Train for about this long, in whole trials, and for at least one."""
        progress = self.progress
        until = progress.seconds + seconds
        while not self.done:
            before = progress.seconds
            trials = self._advance(int(seconds / self._seconds_per_trial) + 1, BY_TRIAL)
            self._seconds_per_trial = max((progress.seconds - before) / trials, 1e-8)
            if progress.seconds >= until:
                break
        return self

    def _advance(self, count: int, stride: int) -> int:
        """Run up to `count` trials of the present epoch, and say how many ended."""
        started = time.perf_counter()
        outcome = self._present_pass()
        first, length = outcome.finished, len(outcome.order)
        self.network.advance(outcome.trials, min(first + count, length), stride)
        if (finished := outcome.finished) == length:
            self._end_epoch(outcome)
        self.progress.seconds += time.perf_counter() - started
        return finished - first

    def _present_pass(self) -> Outcome:
        if self._pass is None or not self._in_epoch:
            epoch = self.progress.epoch + 1
            events = self._source(epoch, self._order_rng)
            order = events.shuffled(self._order_rng) if self._shuffle else np.arange(len(events))
            self._pass = Outcome(self.network, events, order, self.bench.training_width, True)
            self._in_epoch = True
            self.network.begin_epoch(epoch)
        return self._pass

    def rest_of_sequence(self) -> int:
        """How many trials the present sequence has left; WHOLE_EPOCH if it is the last."""
        outcome = self._present_pass()
        later = np.flatnonzero(outcome.events.starts[outcome.order[outcome.finished + 1 :]])
        return int(later[0]) + 1 if len(later) else WHOLE_EPOCH

    def _end_epoch(self, outcome: Outcome) -> None:
        bench, progress = self.bench, self.progress
        epoch = progress.epoch + 1
        values = {name: bench.score(outcome, name) for name in bench.on_training}
        for name, every in self._periodic.items():
            if epoch % every == 0:
                values[name] = bench.measure(name, epoch)
        rows = TrialRows(epoch, outcome.events.names, outcome.order, outcome.stats, progress.trials)
        self._leave_epoch()
        if has_diverged(self.network, progress.bound, outcome.trials.patterns):
            progress.divergence = divergence_message(self.project, epoch)
        progress.add_epoch(rows, values, self._training)
        progress.keep_trials(self.trials_kept)
        if self._periodic and self.done:
            # The run's final values are its final weights', whatever the interval.
            for name in self._periodic.keys() - values.keys():
                progress.columns[name][-1] = progress.latest[name] = bench.measure(name, epoch)
        if progress.divergence and self.warns:
            message = f"{self.project.name}, seed {self.seed}: {progress.divergence}"
            warnings.warn(message, DivergenceWarning, stacklevel=1)

    def frame(self) -> Frame:
        """The units' values and the counters, now."""
        return frame_of(self.network, self._pass, self.epoch + self._in_epoch)

    @property
    def provenance(self) -> dict[str, object]:
        """What it takes to make this run again."""
        return described(self.project.name, self.seed, self.progress.record)

    @property
    def _describe(self) -> Describe:
        return partial(described, self.project.name, self.seed)

    @property
    def epoch_log(self) -> Log:
        """Every statistic for every epoch."""
        return self.progress.epoch_log(self._describe)

    @property
    def trial_log(self) -> Log:
        """The training's statistics for each trial."""
        if (recent := self.progress.recent) and recent[0].epoch > 1 and self.warns:
            warnings.warn(
                f"The trial log starts at epoch {recent[0].epoch:,}. To keep every trial, set "
                "`trials_kept = math.inf` before training.",
                stacklevel=2,
            )
        return self.trial_log_maker()()

    def trial_log_maker(self) -> Callable[[], Log]:
        """Makes the trial log of this moment, later and on any thread. It is quicker to get."""
        parts = list(self.progress.recent)
        if self._pass is not None and (count := self._under_way(POSITION)):
            outcome, scorers = self._pass, self.bench.scorers
            stats = {name: scorers[name](outcome)[:count] for name in self.bench.on_training}
            names, order = outcome.events.names, outcome.order[:count]
            parts.append(TrialRows(self.epoch + 1, names, order, stats, self.progress.trials))
        statistics, record = self.bench.on_training, self.progress.record
        return partial(trial_log, parts, statistics, record, self._describe)


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise PlusphaseError(f"a seed is a whole number from 0 up, not {seed}.")
