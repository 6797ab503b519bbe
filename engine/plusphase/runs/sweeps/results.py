"""A sweep's results so far: a table of runs, and means with confidence intervals."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Doubles, Flags, Ints
from plusphase.display import Picture, Tabular, html_picture, html_table, page, picture_of
from plusphase.errors import PlusphaseError, choose
from plusphase.runs.sweeps.grid import Grid
from plusphase.simulation.divergence import diverged_runs_message, remedy
from plusphase.simulation.log import Log, Origin

CONFIDENCE = 0.95
WHOLE_NUMBERS = {"epochs": np.int64, "met_criterion": np.bool_, "diverged": np.bool_}
SHARES = ("met_criterion", "diverged")
"""Their means are shares of all the runs, failed or not."""


@dataclass(frozen=True, eq=False)
class Estimate(Tabular):
    """One measure at each point, in arrays shaped like the grid. NaN where too few runs have it."""

    mean: Doubles
    low: Doubles
    high: Doubles
    """With `low`, the 95% interval: Student's t for a mean, and Wilson's for a share of runs."""
    count: Ints
    """The runs that the mean covers."""
    failed: Ints
    """The finished runs that it leaves out: they diverged, or never got what it measures."""

    @property
    def table(self) -> Log:
        return Log({name: each.ravel() for name, each in vars(self).items()})


def mean_interval(values: Doubles, known: Flags) -> tuple[Doubles, Doubles]:
    """Along the last axis: the mean of the known values, and half of Student's interval."""
    from scipy.special import stdtrit

    count = known.sum(axis=-1)
    with np.errstate(all="ignore"):
        mean = values.sum(axis=-1, where=known) / count
        squares = ((values - mean[..., None]) ** 2).sum(axis=-1, where=known)
        error = np.sqrt(squares / (count - 1) / count)
        return mean, stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error


class Results(Tabular):
    """Which of a grid's runs are finished: what a sweep and an experiment share."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.done = np.zeros(len(grid), bool)
        self._diverged = np.zeros(len(grid), bool)
        self.finished = 0
        self.resumed = 0
        """How many of the finished runs were read from a file."""
        self.versions: dict[int, str] = {}
        """The version of plusphase that made each resumed run, by row."""

    def summary(self) -> Log:
        raise NotImplementedError

    def picture(self, measure: str | None = None, size: tuple[int, int] | None = None) -> Picture:
        """The means over the seeds, with their 95% intervals."""
        return picture_of(self, measure, size)

    def _repr_html_(self) -> str:
        return page(repr(self).strip("<>"), html_table(self.summary()), html_picture(self))

    def _finish(self, row: int, diverged: bool) -> None:
        self.finished += not self.done[row]
        self._diverged[row], self.done[row] = diverged, True

    @property
    def complete(self) -> bool:
        return self.finished == len(self.grid)

    @property
    def diverged(self) -> int:
        """How many of the finished runs diverged."""
        return int(self._diverged.sum())

    @property
    def divergence(self) -> str:
        """A message about the runs that diverged and what to lower, or "" if none did."""
        if not len(rows := np.flatnonzero(self._diverged)):
            return ""
        advice = remedy(self.grid.project_at(int(rows[0]) // len(self.grid.seeds)))
        return diverged_runs_message(len(rows), self.finished, advice)

    @property
    def provenance(self) -> dict[str, object]:
        """How the runs so far were made, for the record in a figure."""
        grid, versions = self.grid, set(self.versions.values())
        if self.finished > len(self.versions) or not versions:
            versions.add(str(grid.provenance["version"]))
        varied = (f"{axis.name} = {', '.join(map(str, axis.values))}" for axis in grid.axes)
        diverged = f" ({self.diverged:,} diverged)" * bool(self.diverged)
        return grid.provenance | {
            "version": " and ".join(sorted(versions)),
            "seed": grid.seeds[0],
            "runs": len(grid.seeds),
            "varied": "; ".join(shorten(each, 200, placeholder=" …") for each in varied),
            "outcome": f"{self.finished:,} of {len(grid):,} runs done{diverged}",
        }


class Sweep(Results):
    """A grid's results. Another thread may read them while they come in."""

    def __init__(self, grid: Grid) -> None:
        if not grid.axes:
            raise PlusphaseError("a sweep needs a setting to vary.")
        super().__init__(grid)
        self.values = np.full((len(grid), len(grid.measures)), np.nan)
        """[row, measure]"""

    def __repr__(self) -> str:
        names = " by ".join(axis.name for axis in self.grid.axes)
        diverged = f", {self.diverged} diverged" * bool(self.diverged)
        return f"<Sweep of {names}: {self.finished} of {len(self.grid)} runs{diverged}>"

    def add(self, row: int, values: Doubles | list[float]) -> None:
        self.values[row] = values
        self._finish(row, values[self.grid.measures.index("diverged")] == 1)

    def _flags(self, measure: str) -> Flags:
        return np.asarray(self.values[:, self.grid.measures.index(measure)] == 1)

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
        if grid.regime and not self.versions:
            return Log(columns, grid.provenance)
        ours, origins = grid.provenance["version"], list[Origin]()
        for place, (row, point) in enumerate(zip(rows.tolist(), points.tolist(), strict=True)):
            made = {"weights": grid.regimes[point].weights, "version": self.versions.get(row, ours)}
            if not origins or made != origins[-1][1]:
                origins.append((place, made))
        return Log(columns, grid.provenance, origins)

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
        if spec.stops_early:
            return "epochs"
        tests = [name for name, each in spec.statistics.items() if each.environment]
        return [*tests[::-1], *spec.statistics, "epochs"][0]

    def column(self, measure: str) -> Doubles:
        """One measure for every run of the grid, NaN for a run that its mean does not cover.

        None that diverged is covered. Under a stop rule, `epochs` covers only those that met it.
        """
        grid, name = self.grid, self.measure(measure)
        values = self.values[:, grid.measures.index(name)].copy()
        if name not in SHARES:
            values[self._flags("diverged") | np.isinf(values)] = np.nan
        if name == "epochs":
            regimes = [grid.regime] if grid.regime else grid.regimes
            stops = np.array([each.has_criterion and each.stops_early for each in regimes])
            unmet = ~self._flags("met_criterion").reshape(-1, len(grid.seeds))
            values[(stops[:, None] & unmet).ravel()] = np.nan
        return values

    def estimate(self, measure: str | None = None) -> Estimate:
        from scipy.special import ndtri

        name, level = self.measure(measure), (1 + CONFIDENCE) / 2
        done = self.done.reshape(*self.grid.shape, -1).copy()  # first, as runs may be arriving
        values = self.column(name).reshape(done.shape)
        known = np.isfinite(values) & done
        count = known.sum(axis=-1)
        centre, half = mean, _ = mean_interval(values, known)
        with np.errstate(all="ignore"):
            if name in SHARES:
                pull = ndtri(level) ** 2 / count
                centre = (mean + pull / 2) / (1 + pull)
                half = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
                half = np.where(mean == 0, centre, half)  # rounding would leave 1e-17
        return Estimate(mean, centre - half, centre + half, count, done.sum(axis=-1) - count)

    def summary(self, measure: str | None = None) -> Log:
        """`estimate` as a table, with a row for each point."""
        found = self.estimate(measure)
        columns = self._settings(np.arange(found.mean.size))
        for name in ("mean", "low", "high", "count", "failed"):
            columns[f"{self.measure(measure)}_{name}"] = getattr(found, name).ravel()
        seeds = self.grid.seeds
        columns["diverged"] = self._flags("diverged").reshape(-1, len(seeds)).sum(axis=1)
        return Log(columns, self.grid.provenance | {"seeds": f"{seeds[0]} to {seeds[-1]}"})
