"""The damage curve: a statistic against the share of a layer or a projection that is lesioned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plusphase.analysis.scoring import Exam
from plusphase.arrays import Doubles
from plusphase.errors import choose
from plusphase.simulation.simulation import Simulation

SHARES = tuple(tenth / 10 for tenth in range(11))


@dataclass(frozen=True, eq=False)
class Damage:
    part: str
    statistic: str
    environment: str
    shares: Doubles
    values: Doubles
    """[draw, share]. Within a draw, a larger lesion includes the smaller ones."""


def damage_curve(
    sim: Simulation,
    part: str,
    statistic: str,
    environment: str | None = None,
    draws: Sequence[int] = range(10),
    shares: Sequence[float] = SHARES,
) -> Damage:
    """Test a copy of the whole network under random lesions. `sim` itself is left alone.

    By default the test is on the statistic's own environment, or else on the training's.
    """
    part = choose("layer or projection", part, [*sim.layout.layers, *sim.layout.projections])
    exam, twin = Exam.of(sim, statistic, environment), sim.fork()
    values = np.empty((len(draws), len(shares)))
    for row, draw in enumerate(draws):
        for column, share in enumerate(shares):
            twin.restore().lesion(part, share, draw)
            values[row, column] = exam.given_to(twin).totals[exam.statistic]
    return Damage(part, exam.statistic, exam.environment, np.array(shares, np.float64), values)
