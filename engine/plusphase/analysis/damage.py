"""The damage curve: a statistic against the share of a layer or a projection that is lesioned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Doubles
from plusphase.display import Columns, Tabular
from plusphase.simulation.lesions import part_named
from plusphase.simulation.simulation import Simulation

SHARES = tuple(tenth / 10 for tenth in range(11))


@dataclass(frozen=True, eq=False, repr=False)
class Damage(Tabular):
    part: str
    statistic: str
    environment: str
    shares: Doubles
    values: Doubles
    """[draw, share]. Within a draw, a larger lesion includes the smaller ones."""

    def __repr__(self) -> str:
        return f"<Damage to {self.part}: {self.statistic} in {self.environment}>"

    @property
    def table(self) -> Columns:
        draws, places = np.indices(self.values.shape).reshape(2, -1)
        return {"draw": draws, "share": self.shares[places], self.statistic: self.values.ravel()}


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
    part = part_named(sim.layout, part)
    intact, twin = sim.test(environment, statistic=statistic), sim.fork()
    [statistic] = intact.totals
    values = np.empty((len(draws), len(shares)))
    for row, draw in enumerate(draws):
        for column, share in enumerate(shares):
            twin.restore().lesion(part, share, draw)
            values[row, column] = twin.test(intact.events, statistic=statistic).totals[statistic]
    return Damage(part, statistic, intact.environment, np.array(shares, np.float64), values)
