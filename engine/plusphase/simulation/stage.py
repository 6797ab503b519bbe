"""A stage of a run: a network that trains on one environment under one set of settings.

The `Trainer` asks its stage for each epoch's trials, for that epoch's statistics and
whether to stop. A change of settings enters a new stage around the same weights.
"""

from typing import Self

import numpy as np

from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.evaluation import Evaluator, build_network, recording_for
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.progress import Progress


def layout_of(project: Project) -> Layout:
    with project.blamed():
        return Layout(*project.spec.rule.wiring(project.spec))


class Stage:
    """It keeps no count of its own: how far the run has come is all in `Progress`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.network, self.project = evaluator, evaluator.network, evaluator.project
        spec, scores = self.project.spec, evaluator.scores.values()
        self.training = spec.training
        self.source = evaluator.source(spec.training_environment)
        order = spec.environments[spec.training_environment].order
        self._sequential = order == "sequential"
        # A context remembers the event before, so only whole sequences may be shuffled.
        self._remembers = order == "auto" and bool(self.network.layout.named("context"))
        self.scores = [each for each in scores if each.statistic.environment is None]
        """The statistics of the training trials."""
        self.tests = {s.name: s.statistic.every for s in scores if s.statistic.environment}
        """The statistics that have a test of their own, and the epochs between tests."""
        self.recording = recording_for(self.scores)

    @classmethod
    def of(cls, project: Project, weights: Weights, seed: int) -> Self:
        return cls(Evaluator(project, build_network(project, weights), seed))

    def with_weights(self, weights: Weights) -> Self:
        return type(self)(self.evaluator.for_network(build_network(self.project, weights)))

    @property
    def task(self) -> tuple[object, ...]:
        """What is learned and how it is judged. An epoch is cut short when this changes."""
        spec, rule = self.project.spec, (self.training.criterion, self.training.at_most)
        environment = spec.environments[spec.training_environment]
        return environment, spec.statistics, rule, self.project.files

    def is_over(self, progress: Progress) -> bool:
        training = self.training
        return progress.epoch >= training.epochs or 0 < training.stop_after <= progress.streak

    def begin_epoch(self, epoch: int, rng: np.random.Generator) -> Outcome:
        """The epoch's trials, none of which has run yet."""
        events = self.source(epoch, rng)
        in_order = self._sequential or events.respond or (self._remembers and not events.starts[0])
        order = np.arange(len(events)) if in_order else events.shuffled(rng)
        outcome = Outcome(self.network, events, order, self.recording, True, rng)
        self.network.begin_epoch(epoch)
        return outcome

    def score_epoch(self, outcome: Outcome, epoch: int) -> dict[str, float]:
        """The statistics of a finished epoch, with those of the tests that are due."""
        values = {}
        for each in self.scores:
            values[each.name] = each.add_to(outcome)
        for name, every in self.tests.items():
            if epoch % every == 0:
                values[name] = self.tested(name, epoch)
        return values

    def tested(self, statistic: str, epoch: int) -> float:
        return self.evaluator.test(None, epoch, statistic).totals[statistic]
