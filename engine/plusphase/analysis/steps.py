"""A statistic at each step of a sequence, averaged over an environment's sequences."""

from dataclasses import dataclass

import numpy as np

from plusphase.analysis.scoring import Exam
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
    exam = Exam.of(sim, statistic, environment)
    place = np.arange(len(exam.events))
    step = place - np.maximum.accumulate(place * exam.events.starts)
    values = exam.given_to(sim).stats[exam.statistic]
    scored = exam.events.labelled(sim.project.spec.statistics[exam.statistic].where)
    counts = np.bincount(step[scored], minlength=step.max() + 1)
    sums = np.bincount(step[scored], values[scored], len(counts))
    return Steps(exam.statistic, exam.environment, sums / np.where(counts, counts, np.nan), counts)
