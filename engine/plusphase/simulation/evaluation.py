"""Testing a network: presenting events without learning, and scoring the answers."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from plusphase.arrays import Floats, Ints
from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.rules import source_of
from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import BY_CYCLE, BY_TRIAL, Watch
from plusphase.network.random_streams import TEST_EVENTS, TEST_NOISE, noise_state, stream
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.closest import Namer, Naming
from plusphase.simulation.outcome import Outcome, Recording, frame_of

SCALES: dict[str, Callable[[float, int], float]] = {
    "sum": lambda total, _: total,
    "mean": lambda total, count: total / count,
    "percent": lambda total, count: 100 * total / count,
}
"""The totals that come from the values' sum and their number."""
FEWEST_COUNTED = 200
ONLOOKER = ContextVar[Callable[[Network[Any], Outcome], None] | None]("onlooker", default=None)
"""A thread that sets it is called back every few milliseconds during its tests, to show them."""
ONLOOKER_SECONDS = 0.003


class Score:
    """One statistic: what it needs of the events, what must be recorded for it, and its value."""

    def __init__(self, project: Project, name: str, network: Network[Any], seed: int = 0) -> None:
        self.name = name
        self.statistic = statistic = project.spec.statistics[name]
        self._where, self._scale = statistic.where, SCALES.get(statistic.total)
        with project.blamed(f"statistics.{name}"):
            self.recording = Recording(
                network.layout.width_of(statistic.reads(network)),
                tuple(choose("variable", v, network.variables) for v in statistic.variables()),
                tuple(statistic.watches(network)),
            )
            self.needs = frozenset(statistic.needs(network))
            self.labels = statistic.group_labels()
            """What each part of a key in `Outcome.groups` stands for."""
            self._words: list[str] = []
            self.by_trial: Callable[[Outcome], Floats]
            if isinstance(statistic, Naming):
                source = source_of(Scene(project, network.layout, seed), statistic.among)
                known = source(1, stream(seed, TEST_EVENTS))
                self.by_trial = partial(_named, name, statistic.namer(known))
                self._words = statistic.words
            else:
                self.by_trial = statistic.scorer(network)
            if statistic.set and statistic.environment is None:
                raise PlusphaseError("`set` is for tests, so it needs an `environment`.")

    def add_to(self, outcome: Outcome) -> float:
        """Enter each trial's value and their total in the outcome, and return the total."""
        outcome.stats[self.name] = values = self.by_trial(outcome)
        if self._where:
            values = values[outcome.events.labelled(self._where)[outcome.order]]
        outcome.totals[self.name] = total = self._epoch_total(values)
        if self.labels and all(map(outcome.events.has_label, self.statistic.by)):
            outcome.groups[self.name] = self._grouped(outcome)
        return total

    def fits(self, events: Events) -> bool:
        """Whether these events have the patterns and labels that it needs."""
        return self.needs <= events.given and all(
            map(events.has_label, self.statistic.needed_labels())
        )

    def _epoch_total(self, values: Floats) -> float:
        """Many scores of 0 or 1 are counted, which gives fsum's result sooner."""
        if len(values) >= FEWEST_COUNTED and self._scale:
            ones = int(np.count_nonzero(values == 1))
            if ones + np.count_nonzero(values == 0) == len(values):
                return self._scale(float(ones), len(values))
        return self._totalled(values.tolist())

    def _totalled(self, values: list[float]) -> float:
        if not values:
            return math.nan
        if not self._scale:
            return max(values) if self.statistic.total == "max" else min(values)
        try:
            # fsum is exactly rounded. The built-in sum rounds differently from Python 3.12 on.
            return self._scale(math.fsum(values), len(values))
        except ValueError:  # infinities of both signs
            return math.nan

    def _grouped(self, outcome: Outcome) -> dict[tuple[str, ...], float]:
        """Groups come in the order of the events, whatever the order of the trials."""
        events, values = outcome.events, outcome.stats[self.name].tolist()
        columns, order = [events.label(each) for each in self.statistic.by], outcome.order.tolist()
        counted = events.labelled(self._where).tolist()
        groups: dict[tuple[str, ...], list[int]] = {}
        for trial in np.argsort(order, kind="stable").tolist():
            if counted[event := order[trial]]:
                groups.setdefault(tuple(str(each[event]) for each in columns), []).append(trial)
        if not self._words:
            return {key: self._totalled([values[t] for t in each]) for key, each in groups.items()}
        said = outcome.labels[self.name]
        return {
            (*key, word): self._totalled([float(said[t] == word) for t in each])
            for key, each in groups.items()
            for word in self._words
        }


def _named(name: str, namer: Namer, outcome: Outcome) -> Floats:
    values, outcome.labels[name] = namer(outcome)
    return values


def recording_for(scores: Sequence[Score], width: int = 0) -> Recording:
    """What serves all these statistics, and keeps at least `width` units."""
    variables: set[str] = set()
    watches: set[Watch] = set()
    for each in scores:
        watches.update(each.recording.watches)
        width = max(width, each.recording.width)
        variables.update(each.recording.variables)
    return Recording(width, tuple(sorted(variables)), tuple(sorted(watches)))


def build_network(project: Project, weights: Weights) -> Network[Any]:
    with project.blamed():
        network: Network[Any] = project.spec.rule.network_type()(project.spec, weights)
    return network


class Evaluator:
    """Tests a network on a copy that shares its weights, so that training is not disturbed."""

    def __init__(self, project: Project, network: Network[Any], seed: int) -> None:
        self.project, self.network, self.seed = project, network, seed
        self._inputs = network.layout.named("input")
        self._placeholders = [n for n, e in project.spec.environments.items() if e.placeholder]
        self._sources: dict[str, Source] = {}
        self._own_sources: dict[tuple[str, str], Source | None] = {}
        self._copies: dict[str, Network[Any]] = {}
        # Seeding a generator takes as long as a small test; winding one back does not.
        self._rng = stream(seed, TEST_EVENTS)
        self._rng_start = self._rng.bit_generator.state
        self._noise_start = noise_state(seed, TEST_NOISE)
        self._seconds_per_trial = 1.0
        self.scores = {
            name: Score(project, name, network, seed) for name in project.spec.statistics
        }

    def for_network(self, network: Network[Any]) -> Self:
        """The same environments and statistics, for another network of the same project."""
        other = copy.copy(self)
        other.network, other._copies, other._rng = network, {}, stream(self.seed, TEST_EVENTS)
        return other

    def source(self, environment: str) -> Source:
        """What makes an environment's epochs. It is built on first use."""
        if environment not in self._sources:
            scene = Scene(self.project, self.network.layout, self.seed)
            self._sources[environment] = source_of(scene, environment)
        return self._sources[environment]

    def events(self, environment: str | None = None, epoch: int = 1) -> Events:
        """An environment's events for a test. Any chance in them is the same at each test."""
        environment = self._environment(environment)
        self._rng.bit_generator.state = self._rng_start
        events = self.source(environment)(max(epoch, 1), self._rng)
        self.require(events, self._inputs, environment)
        return events

    def test(
        self, on: str | Events | None, epoch: int, statistic: str | None = None, score: bool = True
    ) -> Outcome:
        """Every test comes through here. `Simulation.test` describes the arguments."""
        only = None
        if statistic is not None:
            known = statistic in self.scores
            only = self.scores[statistic if known else choose("statistic", statistic, self.scores)]
        if isinstance(on, Events):
            events, environment = on, ""
        else:
            environment = self._environment(on or (only.statistic.environment if only else None))
            events = self.events(environment, epoch)
        self.refuse_blank(events)
        if only:
            self.require(events, only.needs, environment)
            own = self.events_under(only, environment, epoch) or events
            outcome = self._present(own, only.recording, only)
            only.add_to(outcome)
        else:
            scores = self._applicable(events, environment) if score else []
            outcome = self._present(events, recording_for(scores, self.network.layout.width))
            for each in scores:
                apart = each.statistic.set
                own = self.events_under(each, environment, epoch) or events
                scored = self._present(own, each.recording, each) if apart else outcome
                outcome.totals[each.name] = each.add_to(scored)
                if len(own) == len(events):
                    outcome.stats[each.name] = scored.stats[each.name]
                    outcome.labels |= scored.labels
                outcome.groups |= scored.groups
        outcome.environment = environment
        return outcome

    def events_under(self, score: Score, environment: str, epoch: int) -> Events | None:
        """The events under a statistic's own settings, if those reach any environment."""
        if not (score.statistic.set and environment):
            return None
        if (key := (score.name, environment)) not in self._own_sources:
            under = self.project.under(score.statistic.set)
            same = under.spec.environments == self.project.spec.environments
            scene = Scene(under, self.network.layout, self.seed)
            self._own_sources[key] = None if same else source_of(scene, environment)
        source = self._own_sources[key]
        return source(max(epoch, 1), stream(self.seed, TEST_EVENTS)) if source else None

    def repeatable_test(self, events: Events, statistic: str) -> Callable[[], float]:
        """A function that gives the statistic for the weights of the moment, reusing its arrays."""
        score, count = self.scores[statistic], len(events)
        if events.respond:  # each pass writes events of its own
            return lambda: self.test(events, 0, statistic).totals[statistic]
        self.require(events, score.needs, "")
        network, outcome = self._begin(events, np.arange(count), score.recording, score)

        def again() -> float:
            outcome.trials.cursor.fill(0)
            network.core.noise[0] = self._noise_start
            outcome.advance(network, count, BY_TRIAL)
            return score.add_to(outcome)

        return again

    def trace(self, events: Events, index: int, epoch: int) -> list[Frame]:
        """One event's test, a frame for each cycle, after the events that lead up to it."""
        if not 0 <= index < len(events):
            raise PlusphaseError(f"there is no event {index} among these {len(events)}.")
        self.refuse_blank(events)
        lead_in, keeps = self.network.lead_in, any(t.keeps_activity for t in events.treatments)
        remembers = self.network.layout.named("context") or events.respond or keeps
        first = 0 if remembers or lead_in is None else max(index - lead_in, 0)
        if not events.respond and len(starts := np.flatnonzero(events.starts[: index + 1])):
            first = int(starts[-1])
        network, outcome = self._begin(events, np.arange(first, index + 1), Recording(0))
        outcome.advance(network, index - first, BY_TRIAL)
        frames = []
        while outcome.finished == index - first:
            outcome.advance(network, len(outcome.order), BY_CYCLE)
            frames.append(replace(frame_of(network, outcome, epoch), trial=index + 1))
        return frames

    def check(self, epoch: int) -> None:
        """Find now the mistakes that would otherwise stop a run halfway."""
        training = self.project.spec.training_environment
        samples = {training: self.events(training, epoch)}
        self.require(samples[training], self.network.layout.named("target"), training)
        for name, score in self.scores.items():
            environment = score.statistic.environment or training
            if environment not in samples:
                samples[environment] = self.events(environment, epoch)
            self.require(samples[environment], score.needs, environment)
            with self.project.blamed(f"statistics.{name}.where"):
                for label in score.statistic.where:
                    samples[environment].label(label)
            with self.project.blamed(f"statistics.{name}"):
                for label in score.statistic.needed_labels():
                    samples[environment].label(label)
            with self.project.blamed(f"statistics.{name}.by"):
                for label in score.statistic.by:
                    self._check_label(label, samples[environment], score.statistic.environment)
            self._copy(score)
        for environment, events in samples.items():
            with self.project.blamed(f"environments.{environment}"):
                self.network.treatment_table(events.treatments)

    def _check_label(self, label: str, events: Events, environment: str | None) -> None:
        """A statistic without an environment of its own scores any, so any may have the label."""
        others = () if environment else self.project.spec.environments
        if not events.has_label(label) and not any(
            self.source(n)(1, stream(self.seed, TEST_EVENTS)).has_label(label) for n in others
        ):
            events.label(label)

    def require(self, events: Events, layers: Iterable[str], environment: str) -> None:
        """Refuse events that lack the patterns of one of these layers."""
        for layer in layers:
            if layer not in events.given:
                if not environment:
                    raise PlusphaseError(f"the events have no patterns for the layer {layer}.")
                with self.project.blamed(f"environments.{environment}"):
                    raise PlusphaseError(f"it has no patterns for the layer {layer}.")

    def refuse_blank(self, events: Events) -> None:
        """Any network gets a placeholder's blank event right, which would look like success."""
        for name in self._placeholders:
            if not (events.patterns.any() or self.events(name).patterns.any()):
                raise PlusphaseError(
                    "There are no patterns yet to train or test on. Draw some in Build, or name "
                    f"a table as environments.{name}.file."
                )

    def _environment(self, name: str | None) -> str:
        spec = self.project.spec
        name = name or spec.training_environment
        return name if name in self._sources else choose("environment", name, spec.environments)

    def _applicable(self, events: Events, environment: str) -> list[Score]:
        """The training's statistics where the events allow, and the environment's own."""
        return [
            each
            for each in self.scores.values()
            if each.statistic.environment in (None, environment) and each.fits(events)
        ]

    def _copy(self, score: Score | None) -> Network[Any]:
        """The network that takes tests, under a statistic's own settings if it has any."""
        settings = score.statistic.set if score else {}
        key = score.name if score and settings else ""
        if key not in self._copies:
            with self.project.blamed(f"statistics.{key}.set" if key else ""):
                self._copies[key] = build_network(
                    self.project.under(settings), self.network.weights
                )
        return self._copies[key]

    def _begin(
        self, events: Events, order: Ints, recording: Recording, score: Score | None = None
    ) -> tuple[Network[Any], Outcome]:
        network = self._copy(score)
        network.core.noise[0] = self._noise_start
        rng = stream(self.seed, TEST_EVENTS, 1) if events.respond else self._rng
        return network, Outcome(network, events, order, recording, False, rng)

    def _present(self, events: Events, recording: Recording, score: Score | None = None) -> Outcome:
        network, outcome = self._begin(events, np.arange(len(events)), recording, score)
        if (onlooker := ONLOOKER.get()) is None:
            outcome.advance(network, len(events), BY_TRIAL)
            return outcome
        while (first := outcome.finished) < len(events):
            started = time.perf_counter()
            stop = min(first + int(ONLOOKER_SECONDS / self._seconds_per_trial) + 1, len(events))
            outcome.advance(network, stop, BY_TRIAL)
            self._seconds_per_trial = max((time.perf_counter() - started) / (stop - first), 1e-8)
            onlooker(network, outcome)
        return outcome
