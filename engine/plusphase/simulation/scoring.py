"""A project's statistics, checked against a network and ready to score its answers."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.project.project import Project
from plusphase.simulation.outcome import Outcome, Recording

# fsum is exactly rounded. The built-in sum rounds differently from Python 3.12 on.
TOTALS: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "mean": lambda values: math.fsum(values) / len(values),
    "percent": lambda values: 100 * math.fsum(values) / len(values),
    "max": max,
    "min": min,
}


class Score:
    """One statistic: what it needs of the events, what must be recorded for it, and its value."""

    def __init__(self, project: Project, name: str, network: Network[Any]) -> None:
        self.name = name
        self.statistic = statistic = project.spec.statistics[name]
        self._where, self._total = statistic.where, TOTALS[statistic.total]
        with project.blamed(f"statistics.{name}"):
            self.recording = Recording(
                network.layout.width_of(statistic.reads(network)),
                tuple(choose("variable", v, network.variables) for v in statistic.variables()),
            )
            self.needs = frozenset(statistic.needs(network))
            self.by_trial = statistic.scorer(network)
            if statistic.set and statistic.environment is None:
                raise PlusphaseError("`set` is for tests, so it needs an `environment`.")

    def add_to(self, outcome: Outcome) -> float:
        """Enter each trial's value and their total in the outcome, and return the total."""
        outcome.stats[self.name] = values = self.by_trial(outcome)
        if self._where:
            values = values[outcome.events.labelled(self._where)[outcome.order]]
        try:
            total = self._total(values.tolist()) if len(values) else math.nan
        except ValueError:  # infinities of both signs
            total = math.nan
        outcome.totals[self.name] = total
        return total


def recording_for(scores: Sequence[Score], width: int = 0) -> Recording:
    """What serves all these statistics, and keeps at least `width` units."""
    variables: set[str] = set()
    for each in scores:
        width = max(width, each.recording.width)
        variables.update(each.recording.variables)
    return Recording(width, tuple(sorted(variables)))
