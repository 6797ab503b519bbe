"""What a sweep has found so far: a tidy table, and means with their intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Doubles, Ints
from plusphase.errors import choose
from plusphase.simulation.log import Log
from plusphase.sweeps.grid import Grid

CONFIDENCE = 0.95
WHOLE_NUMBERS = {"epochs": np.int64, "met_criterion": np.bool_}


@dataclass(frozen=True, eq=False)
class Estimate:
    """One measure at each point, in arrays shaped like the grid. NaN where too few runs have it."""

    mean: Doubles
    low: Doubles
    high: Doubles
    """With `low`, the 95% interval: Student's t for a mean, and Wilson's for a share of runs."""
    count: Ints
    """The runs that have this measure. One that never passes has no `first_zero`."""


class Sweep:
    """A grid's results. Another thread may read them while they come in."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.values = np.full((len(grid), len(grid.measures)), np.nan)
        """[row, measure]"""
        self.done = np.zeros(len(grid), bool)
        self.finished = 0
        self.resumed = 0
        """How many of the finished runs were read from a file."""

    def __repr__(self) -> str:
        names = " by ".join(axis.name for axis in self.grid.axes)
        return f"<Sweep of {names}: {self.finished} of {len(self.grid)} runs>"

    def add(self, row: int, values: Doubles | list[float]) -> None:
        self.values[row] = values
        self.finished += not self.done[row]
        self.done[row] = True

    @property
    def complete(self) -> bool:
        return self.finished == len(self.grid)

    @property
    def table(self) -> Log:
        """A row for each finished run, in the grid's order, whatever order they ran in."""
        return self.rows(np.flatnonzero(self.done))

    def rows(self, rows: Ints) -> Log:
        grid = self.grid
        points, runs = np.divmod(rows, len(grid.seeds))
        columns = self._settings(points) | {"seed": runs + grid.seeds.start}
        for name, values in zip(grid.measures, self.values[rows].T, strict=True):
            whole = WHOLE_NUMBERS.get(name)
            columns[name] = values if whole is None else np.nan_to_num(values).astype(whole)
        return Log(columns, grid.provenance)

    def _settings(self, points: Ints) -> dict[str, NDArray[Any]]:
        places = np.unravel_index(points, self.grid.shape)
        return {
            axis.name: np.array(axis.values, None if axis.numeric else object)[place]
            for axis, place in zip(self.grid.axes, places, strict=True)
        }

    def measure(self, name: str | None = None) -> str:
        """The measure that a name stands for.

        By default: the epochs that a stop rule took, else the last test, else the first statistic.
        """
        if name:
            return choose("measure", name, self.grid.measures)
        spec = self.grid.project.spec
        if spec.training.criterion and spec.training.stop_after:
            return "epochs"
        tests = [name for name, each in spec.statistics.items() if each.environment]
        return [*tests[::-1], *spec.statistics, "epochs"][0]

    def column(self, measure: str) -> Doubles:
        """A copy of one measure for every run of the grid, NaN where there is none yet."""
        return self.values[:, self.grid.measures.index(self.measure(measure))].copy()

    def estimate(self, measure: str | None = None) -> Estimate:
        from scipy.special import ndtri, stdtrit

        name, level = self.measure(measure), (1 + CONFIDENCE) / 2
        values = self.column(name).reshape(*self.grid.shape, -1)
        known = np.isfinite(values)
        count = known.sum(axis=-1)
        with np.errstate(all="ignore"):
            mean = values.sum(axis=-1, where=known) / count
            if name == "met_criterion":
                pull = ndtri(level) ** 2 / count
                centre = (mean + pull / 2) / (1 + pull)
                half = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
                half = np.where(mean == 0, centre, half)  # rounding would leave 1e-17
            else:
                squares = ((values - mean[..., None]) ** 2).sum(axis=-1, where=known)
                centre = mean
                half = stdtrit(count - 1, level) * np.sqrt(squares / (count - 1) / count)
        return Estimate(mean, centre - half, centre + half, count)

    def summary(self, measure: str | None = None) -> Log:
        """`estimate` as a table, with a row for each point."""
        found = self.estimate(measure)
        columns = self._settings(np.arange(found.mean.size))
        for name in ("mean", "low", "high", "count"):
            columns[f"{self.measure(measure)}_{name}"] = getattr(found, name).ravel()
        return Log(columns, self.grid.provenance)
