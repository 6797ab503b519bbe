"""A network together with its project's environments and statistics."""

import copy
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from plusphase.arrays import Ints
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose, unknown
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import BY_CYCLE, BY_TRIAL
from plusphase.network.random_streams import TEST_EVENTS, TEST_NOISE, noise_state, stream
from plusphase.network.weights import Weights
from plusphase.project.plugins import Scorer
from plusphase.project.project import Project
from plusphase.simulation.outcome import Outcome, frame_of


def _sum(values: list[float]) -> float:
    """Exactly rounded. The built-in sum rounds differently from Python 3.12 on."""
    try:
        return math.fsum(values)
    except ValueError:  # infinities of both signs
        return math.nan


TOTALS: dict[str, Callable[[list[float]], float]] = {
    "sum": _sum,
    "mean": lambda values: _sum(values) / len(values),
    "percent": lambda values: 100 * _sum(values) / len(values),
    "max": max,
    "min": min,
}


class Bench:
    """Tests run on a twin of the network, which shares only its weights: they disturb nothing."""

    def __init__(self, project: Project, weights: Weights, seed: int) -> None:
        self.project, self.weights, self.seed = project, weights, seed
        spec = project.spec
        self._sources: dict[str, Source] = {}
        self._twins: dict[str, Network[Any]] = {}
        # Seeding a generator takes as long as a small test; winding one back does not.
        self._rng = stream(seed, TEST_EVENTS)
        self._rng_start = self._rng.bit_generator.state
        self._noise_start = noise_state(seed, TEST_NOISE)
        self.network = self._build(project)
        self.scorers: dict[str, Scorer] = {}
        self._needs: dict[str, frozenset[str]] = {}
        self._widths: dict[str, int] = {}
        """How much of each trial's answer a statistic reads."""
        for name, statistic in spec.statistics.items():
            with project.blamed(f"statistics.{name}"):
                self._widths[name] = weights.layout.width_of(statistic.reads(self.network))
                self._needs[name] = frozenset(statistic.needs(self.network))
                self.scorers[name] = statistic.scorer(self.network)
                if statistic.set and statistic.environment is None:
                    raise PlusphaseError("`set` is for tests, so it needs an `environment`.")
        self.on_training = [n for n, each in spec.statistics.items() if each.environment is None]
        self.training_width = max(map(self._widths.__getitem__, self.on_training), default=0)

    def with_weights(self, weights: Weights) -> "Bench":
        """The same environments and statistics, around a new network."""
        bench = copy.copy(self)
        bench.weights, bench._twins, bench._rng = weights, {}, stream(self.seed, TEST_EVENTS)
        bench.network = bench._build(self.project)
        return bench

    def _build(self, project: Project) -> Network[Any]:
        with project.blamed():
            return project.spec.rule.network_type()(project.spec, self.weights)

    def source(self, environment: str) -> Source:
        if environment not in self._sources:
            scene = Scene(self.project, self.weights.layout, self.seed)
            with self.project.blamed(f"environments.{environment}"):
                self._sources[environment] = self.project.spec.environments[environment].source(
                    scene
                )
        return self._sources[environment]

    def events(self, environment: str | None = None, epoch: int = 1) -> Events:
        """An environment's events for a test. Any chance in them is the same at each test."""
        spec = self.project.spec
        name = choose("environment", environment or spec.training_environment, spec.environments)
        self._rng.bit_generator.state = self._rng_start
        events = self.source(name)(max(epoch, 1), self._rng)
        self.require(events, self.weights.layout.named("input"), name)
        return events

    def require(self, events: Events, layers: Iterable[str], environment: str) -> None:
        for layer in layers:
            if layer not in events.given:
                with self.project.blamed(f"environments.{environment}"):
                    raise PlusphaseError(f"it has no patterns for the layer {layer}.")

    def check(self, epoch: int) -> None:
        """Find now the mistakes that would otherwise stop a run halfway."""
        spec = self.project.spec
        training = spec.training_environment
        samples = {training: self.events(training, epoch)}
        self.require(samples[training], self.weights.layout.named("target"), training)
        for name, statistic in spec.statistics.items():
            environment = statistic.environment or training
            if environment not in samples:
                samples[environment] = self.events(environment, epoch)
            self.require(samples[environment], self._needs[name], environment)
            with self.project.blamed(f"statistics.{name}.where"):
                for label in statistic.where.keys() - samples[environment].labels.keys():
                    raise PlusphaseError(unknown("label", label, samples[environment].labels))
            self._twin(name)

    def score(self, outcome: Outcome, name: str) -> float:
        outcome.stats[name] = values = self.scorers[name](outcome)
        statistic = self.project.spec.statistics[name]
        if statistic.where:
            values = values[outcome.events.labelled(statistic.where)[outcome.order]]
        value = TOTALS[statistic.total](values.tolist()) if len(values) else math.nan
        outcome.totals[name] = value
        return value

    def _twin(self, statistic: str = "") -> Network[Any]:
        """The network for tests, under a statistic's own settings if it has any."""
        settings = self.project.spec.statistics[statistic].set if statistic else {}
        key = statistic if settings else ""
        if key not in self._twins:
            with self.project.blamed(f"statistics.{statistic}.set" if settings else ""):
                changed = self.project.under(settings)
                self._twins[key] = self._build(changed)
        return self._twins[key]

    def _begin(
        self, events: Events, order: Ints, statistic: str = ""
    ) -> tuple[Network[Any], Outcome]:
        twin = self._twin(statistic)
        twin.core.noise[0] = self._noise_start
        width = self._widths.get(statistic, twin.layout.width)
        return twin, Outcome(twin, events, order, width, learn=False)

    def present(self, events: Events, statistic: str = "") -> Outcome:
        """Run the events without learning or scoring. For a statistic, keep what it reads."""
        twin, outcome = self._begin(events, np.arange(len(events)), statistic)
        twin.advance(outcome.trials, len(events), BY_TRIAL)
        return outcome

    def measure(self, statistic: str, epoch: int) -> float:
        """A statistic that has an environment of its own."""
        events = self.events(self.project.spec.statistics[statistic].environment, epoch)
        return self.score(self.present(events, statistic), statistic)

    def test(self, events: Events, environment: str | None = None) -> Outcome:
        """Score the training's statistics where the events allow, and the environment's own."""
        outcome = self.present(events)
        for name, statistic in self.project.spec.statistics.items():
            if statistic.environment in (None, environment) and self._needs[name] <= events.given:
                scored = self.present(events, name) if statistic.set else outcome
                outcome.totals[name] = self.score(scored, name)
                outcome.stats[name] = scored.stats[name]
        return outcome

    def trace(self, events: Events, index: int, epoch: int) -> list[Frame]:
        """One event's test, a frame for each cycle, after the events that lead up to it."""
        if not 0 <= index < len(events):
            raise PlusphaseError(f"there is no event {index} among these {len(events)}.")
        first = 0 if self.weights.layout.named("context") else index
        if len(starts := np.flatnonzero(events.starts[: index + 1])):
            first = int(starts[-1])
        twin, outcome = self._begin(events, np.arange(first, index + 1))
        twin.advance(outcome.trials, index - first, BY_TRIAL)
        frames = []
        while outcome.finished == index - first:
            twin.advance(outcome.trials, len(outcome.order), BY_CYCLE)
            frames.append(replace(frame_of(twin, outcome, epoch), trial=index + 1))
        return frames
