"""One statistic's test, named as a user would name it."""

from dataclasses import dataclass
from typing import Self

from plusphase.environments.events import Events
from plusphase.errors import choose
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation


@dataclass(frozen=True, eq=False)
class Exam:
    statistic: str
    environment: str
    events: Events

    @classmethod
    def of(cls, sim: Simulation, statistic: str, environment: str | None = None) -> Self:
        """By default it is on the statistic's own environment, or else on the training's."""
        spec = sim.project.spec
        statistic = choose("statistic", statistic, spec.statistics)
        wanted = environment or spec.statistics[statistic].environment or spec.training_environment
        environment = choose("environment", wanted, spec.environments)
        events = sim.events(environment)
        sim.bench.require(events, spec.statistics[statistic].needs(sim.network), environment)
        return cls(statistic, environment, events)

    def given_to(self, sim: Simulation) -> Outcome:
        """The answers, scored by this statistic alone."""
        outcome = sim.bench.present(self.events, self.statistic)
        sim.bench.score(outcome, self.statistic)
        return outcome
