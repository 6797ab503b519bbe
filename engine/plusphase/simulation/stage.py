"""A stage of a run: a network that trains or tests one environment under one set of settings.

The `Trainer` asks its stage for each epoch's trials, for that epoch's statistics and whether it
is over. A project that lists no stages has one, without a name.
"""

import copy
from functools import partial
from typing import Self

import numpy as np

from plusphase.arrays import Ints
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.random_streams import ROUNDS, TEST_EVENTS, stream
from plusphase.network.weights import Weights
from plusphase.project.experiments import StageTable
from plusphase.project.nested import leaves
from plusphase.project.project import Project
from plusphase.project.spec import Training
from plusphase.simulation.evaluation import Evaluator, Score, build_network, recording_for
from plusphase.simulation.outcome import Outcome, Recording
from plusphase.simulation.progress import Progress

OF_THE_RUN = ("training", "stages", "experiments")
"""The tables that a stage's `set` cannot reach."""


def layout_of(project: Project) -> Layout:
    with project.blamed():
        spec = project.spec
        return Layout(
            *spec.rule.wiring(spec), spec.rule.signals(spec), spec.rule.delayed_projections(spec)
        )


class Stage:
    """A stage keeps no count of its own: how far the run has come is all in `Progress`."""

    def __init__(
        self, evaluator: Evaluator, training: Training, name: str, table: StageTable
    ) -> None:
        self.evaluator, self.network = evaluator, evaluator.network
        self.project = evaluator.project
        """The run's project, under this stage's own settings."""
        self.training, self.name, self.table = training, name, table
        self.source = evaluator.source(table.environment)
        environment = self.project.spec.environments[table.environment]
        order, self._in_rounds = environment.order, environment.in_rounds
        if training.lrate_schedule and not self.network.learning_rates():
            with self.project.blamed("training.lrate_schedule"):
                raise PlusphaseError(f"{self.project.spec.algorithm} cannot follow a schedule.")
        self._sequential = order == "sequential"
        # A context remembers the event before, so only whole sequences may be shuffled.
        self._remembers = order == "auto" and self.network.rule.has_context(self.project.spec)
        taken = self._taken() if name else list(evaluator.scores.values())
        self.tests = {
            each.name: 1 if table.test else each.statistic.every
            for each in taken
            if (each.statistic.set if table.test else each.statistic.environment)
        }
        """The statistics that have a test of their own, and the epochs between tests."""
        self.scores = [each for each in taken if each.name not in self.tests]
        """The statistics of the stage's own trials."""
        self.recording = recording_for(self.scores)

    def __repr__(self) -> str:
        doing = "tests" if self.table.test else "trains"
        name = self.name or "of the whole run"
        return f"<Stage {name}, which {doing} on {self.table.environment}>"

    def _taken(self) -> list[Score]:
        """The statistics that apply here. One that was asked for and cannot is a mistake."""
        table, evaluator = self.table, self.evaluator
        events, taken = evaluator.events(table.environment), []
        if table.train or table.plus_phase:
            evaluator.require(events, self.network.layout.named("target"), table.environment)
        self.network.treatment_table(events.treatments)
        for name, each in evaluator.scores.items():
            home = each.statistic.environment
            asked = name in (table.statistics or ()) or name == table.until
            if asked and (table.test or not home):
                evaluator.require(events, each.needs, table.environment)
                for label in (n for n in each.statistic.needed_labels() if not events.has_label(n)):
                    raise PlusphaseError(
                        f"{name} needs the label {label}, which these events lack."
                    )
            fits = home in (None, table.test) and each.fits(events)
            usual = table.statistics is None or name == self.training.criterion
            if asked or (usual and (fits or (home and table.train))):
                taken.append(each)
        return taken

    def with_weights(self, weights: Weights) -> Self:
        if weights is self.network.weights:
            return self
        twin = copy.copy(self)
        twin.network = build_network(self.project, weights)
        twin.evaluator = self.evaluator.for_network(twin.network)
        return twin

    @property
    def task(self) -> tuple[object, ...]:
        """What is learned and how it is judged. An epoch is cut short when this changes."""
        spec, table, training = self.project.spec, self.table, self.training
        rule = training.criterion, training.at_most, training.at_least
        trials = self.name, table.test, table.plus_phase, table.statistics
        environment = spec.environments[table.environment]
        return environment, spec.statistics, rule, trials, self.project.training_files

    def is_over(self, progress: Progress) -> bool:
        training, epochs = self.training, progress.epoch - progress.stage_start
        return epochs >= training.epochs or 0 < training.stop_after <= progress.streak

    def begin_epoch(self, progress: Progress, rng: np.random.Generator) -> Outcome:
        """The next epoch's trials, none of which has run yet."""
        epoch = progress.epoch + 1
        if self.table.test:
            # The first pass gets the events of any other test, and none shifts training's order.
            again = [2, passes] if (passes := progress.epoch - progress.stage_start) else []
            events = self.source(epoch, stream(self.evaluator.seed, TEST_EVENTS, *again))
            return self.outcome(events, np.arange(len(events)), self.recording, rng)
        events = self.source(epoch, rng)
        self.evaluator.refuse_blank(events)
        self.network.begin_epoch(epoch)
        remembered = self._remembers and not events.starts[0]
        in_order = bool(self._sequential or events.respond or remembered)
        if self._in_rounds and events.draws:
            shuffler = None if in_order else partial(stream, self.evaluator.seed, ROUNDS)
            order = events.order_in_rounds(progress.epoch, shuffler)
        else:
            order = events.training_order(rng, in_order)
        return self.outcome(events, order, self.recording, rng)

    def outcome(
        self, events: Events, order: Ints, recording: Recording, rng: np.random.Generator
    ) -> Outcome:
        outcome = Outcome(self.network, events, order, recording, not self.table.test, rng)
        if self.table.plus_phase:
            outcome.trials = outcome.trials._replace(phases=len(self.network.phases))
        return outcome

    def score_epoch(self, outcome: Outcome, epoch: int) -> dict[str, float]:
        """The statistics of a finished epoch, with those of the tests that are due."""
        values = {}
        for each in self.scores:
            values[each.name] = each.add_to(outcome)
        for name, every in self.tests.items():
            if epoch % every == 0:
                values[name] = self.tested(name, outcome, epoch)
        return values

    def tested(self, statistic: str, outcome: Outcome, epoch: int) -> float:
        """Give a statistic its own test. Its values by label join those of the epoch."""
        evaluator, events = self.evaluator, None
        if self.table.test:
            own = evaluator.events_under(evaluator.scores[statistic], self.table.test, epoch)
            events = own or outcome.events
        test = evaluator.test(events, epoch, statistic)
        outcome.groups.update(test.groups)
        return test.totals[statistic]


def stages_of(project: Project, weights: Weights, seed: int, epoch: int = 1) -> tuple[Stage, ...]:
    """A run's stages around these weights. Mistakes are found now, and not halfway through."""
    spec, evaluators = project.spec, dict[int, Evaluator]()

    def evaluator(under: Project) -> Evaluator:
        if id(under) not in evaluators:
            evaluators[id(under)] = made = Evaluator(under, build_network(under, weights), seed)
            made.check(epoch)
            _check_tests_keep_lesions(under)
        return evaluators[id(under)]

    if not spec.plan:
        table = StageTable.model_construct(train=spec.training_environment)
        return (Stage(evaluator(project), spec.training, "", table),)
    stages = []
    for name, table in spec.plan.items():
        with project.blamed(f"{spec.plan_path}.{name}"):
            for key, _ in leaves(table.set):
                if project.parameter(key).path.partition(".")[0] in OF_THE_RUN:
                    raise PlusphaseError(f"a stage cannot set {key}. Use the stage's own keys.")
            under = evaluator(project.under(table.set))
            stages.append(Stage(under, spec.training_in(table), name, table))
    return tuple(each for each in stages if each.training.epochs) or (stages[0],)


def _check_tests_keep_lesions(project: Project) -> None:
    """A statistic's test shares the weights in training, so it cannot have lesions of its own."""
    for name, statistic in project.spec.statistics.items() if project.spec.lesions else ():
        if project.under(statistic.set).spec.lesions != project.spec.lesions:
            with project.blamed(f"statistics.{name}.set"):
                raise PlusphaseError("this cannot change a lesion. Set it in a test stage.")
