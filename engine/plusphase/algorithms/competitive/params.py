"""The parameters of competitive learning and Kohonen's map. `network.py` has the equations."""

from functools import lru_cache
from typing import Literal

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.elementary import exp, log
from plusphase.project.params import param
from plusphase.project.plugins import Algorithm


@lru_cache(maxsize=8)
def _geometric_decay(share: float, steps: int) -> Doubles:
    """From 1 towards `share`, by the same factor at each step."""
    return exp(log(share) * (np.arange(steps) / steps))


class Competition(Algorithm):
    """What all rules share in which the unit nearest to the input wins and moves towards it."""

    network_path = "plusphase.algorithms.competitive.network:CompetitionNetwork"

    lrate: float = param(0.1, "The share of the way to the input that the winner moves.", 0, 1)
    lrate_end: float = param(0.05, "The share of lrate that is left when annealing ends.", 1e-4, 1)
    anneal_epochs: int = param(
        50, "Epochs over which the rates fall to their last values.", 1, 1_000_000
    )
    wt_mean: float = param(0.5, "The mean of the starting weights.", -10, 10, rebuilds=True)
    wt_spread: float = param(
        0.1, "Starting weights lie this far either side.", 0, 10, rebuilds=True
    )

    wt_min: float | None = param(None, "Learning keeps weights above this. Auto: no limit.")
    wt_max: float | None = param(None, "Learning keeps weights below this. Auto: no limit.")
    winner: Literal["nearest", "strongest"] = param(
        "nearest", "The unit whose weights lie nearest wins, or that with the largest x·w."
    )
    shares_input: bool = param(False, "Weights move towards the input divided by its sum.")

    def annealed(self, first: float, last: float, epoch: int) -> float:
        """A value that changes by the same factor each epoch, and then stays."""
        steps = max(self.anneal_epochs - 1, 1)
        if epoch > steps or first == last:
            return last
        return first * float(_geometric_decay(last / first, steps)[epoch - 1])

    def rates(self, epoch: int, side: int) -> dict[str, float]:
        """The kernel's constants in an epoch, counted from 1, given the sheet's longer side."""
        lrate = self.lrate * self.annealed(1, self.lrate_end, epoch)
        return {"lrate": lrate, "radius": 0, "leak": 0, "conscience": 0, "softness": 0} | {
            "by_product": self.winner == "strongest",
            "wt_min": -np.inf if self.wt_min is None else self.wt_min,
            "wt_max": np.inf if self.wt_max is None else self.wt_max,
            "shares_input": self.shares_input,
        }

    def pulls(self, size: tuple[int, int]) -> Floats:
        """A listed neighbourhood, by [up, across] from the winner, who is in the middle."""
        return np.zeros((0, 0), np.float32)


class Competitive(Competition):
    """Winner-take-all learning, with two remedies for units that never win."""

    leak: float = param(
        0.0, "The losers learn at this share of lrate; it fades as lrate does.", 0, 1
    )
    conscience: float = param(
        0.0, "How far winning often handicaps a unit; it fades as lrate does.", 0, 100
    )
    softness: float = param(
        0.0, "If not 0, all learn, in shares that go by a Gaussian of d with this variance.", 0, 1e6
    )

    def rates(self, epoch: int, side: int) -> dict[str, float]:
        fading = self.annealed(1, self.lrate_end, epoch)
        remedies = {"leak": self.leak * fading, "conscience": self.conscience * fading}
        return super().rates(epoch, side) | remedies | {"softness": self.softness}


class Kohonen(Competition):
    """Competitive learning in which the winner's neighbours on the sheet move with it."""

    radius: float | None = param(
        None,
        "The neighbourhood's first width σ, in units; 0 leaves the winner alone. Auto: half the "
        "map's longer side, and at least 5.",
        0,
        1000,
    )
    radius_end: float = param(
        0.6, "Its width when annealing ends, if that is less than radius.", 0.01, 1000
    )
    neighbours: list[tuple[int, int, float]] = param(
        [], "A fixed neighbourhood in place of that: [across, up, pull] from the winner."
    )
    wrap: bool = param(False, "Past one edge, the listed neighbours go on at the other.")

    def pulls(self, size: tuple[int, int]) -> Floats:
        if not self.neighbours:
            return super().pulls(size)
        across, up = (np.arange(1 - side, side) for side in size)
        table = np.zeros((len(up), len(across)), np.float32)
        for x, y, pull in self.neighbours:
            columns, rows = across - x, up - y
            if self.wrap:
                columns, rows = columns % size[0], rows % size[1]
            table[np.ix_(rows == 0, columns == 0)] = pull
        return table

    def rates(self, epoch: int, side: int) -> dict[str, float]:
        first = max(side / 2, 5) if self.radius is None else self.radius
        radius = self.annealed(first, min(first, self.radius_end), epoch)
        return super().rates(epoch, side) | {"radius": radius}
