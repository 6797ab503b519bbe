"""A statistic at each step of a sequence, averaged over an environment's sequences."""

from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Doubles, Ints
from plusphase.simulation.simulation import Simulation


@dataclass(frozen=True, eq=False)
class Steps:
    statistic: str
    environment: str
    means: Doubles
    """By step; NaN where the statistic scores no event."""
    counts: Ints
    """How many events each mean is of."""


def mean_by_step(sim: Simulation, statistic: str, environment: str | None = None) -> Steps:
    """Test every event. Events that form no sequences count as one."""
    outcome = sim.test(environment, statistic=statistic)
    [(statistic, values)] = outcome.stats.items()
    place = np.arange(len(outcome.events))
    step = place - np.maximum.accumulate(place * outcome.events.starts)
    scored = outcome.events.labelled(sim.project.spec.statistics[statistic].where)
    counts = np.bincount(step[scored], minlength=step.max() + 1)
    sums = np.bincount(step[scored], values[scored], len(counts))
    return Steps(statistic, outcome.environment, sums / np.where(counts, counts, np.nan), counts)
