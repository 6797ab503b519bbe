"""An experiment's results so far: one tidy table, and means over seeds with their intervals."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from plusphase.errors import choose
from plusphase.runs.experiments.design import Design, Row
from plusphase.runs.sweeps.journal import cell_key
from plusphase.runs.sweeps.results import Results, mean_interval
from plusphase.simulation.log import Log


class Mean(NamedTuple):
    """One measure over the seeds, under one level of every factor."""

    levels: dict[str, Any]
    """By factor: the varied settings, `stage`, perhaps `epoch`, and the measure's labels."""
    measure: str
    mean: float
    low: float
    high: float
    """With `low`, Student's 95% interval."""
    runs: int
    """Those that it covers. None diverged, and for `epochs` each met the stage's stop rule."""


class ExperimentResults(Results):
    """Another thread may read them while they come in."""

    def __init__(self, design: Design) -> None:
        super().__init__(design.grid)
        self.design = design
        self.rows: dict[int, list[Row]] = {}
        """Each finished run's, by its number in the grid."""
        points = product(*(axis.values for axis in self.grid.axes))
        names = [axis.name for axis in self.grid.axes]
        self._points = [dict(zip(names, point, strict=True)) for point in points]

    def __repr__(self) -> str:
        return f"<Experiment {self.design.name}: {self.finished} of {len(self.grid)} runs>"

    def add(self, run: int, rows: list[Row]) -> None:
        self.rows[run] = rows
        self._finish(run, rows[0]["diverged"])

    def _runs(self) -> Iterator[tuple[int, int, list[Row]]]:
        """Each finished run's point, seed and rows, in the grid's order."""
        for run in np.flatnonzero(self.done).tolist():
            point, place = divmod(run, len(self.grid.seeds))
            yield point, self.grid.seeds[place], self.rows[run]

    @property
    def table(self) -> Log:
        """A row for each combination, seed, stage and group of events."""
        return self.table_with(())

    def table_with(self, others: Sequence[Row]) -> Log:
        """The table, followed by rows of other combinations or seeds."""
        rows = [
            self._points[point] | {"seed": seed} | row
            for point, seed, own in self._runs()
            for row in own
        ]
        rows += others
        kept, columns = self.design.columns, dict[str, Any]()
        for axis in self.grid.axes:
            values = [row[axis.name] for row in rows]
            columns[axis.name] = np.array(values, None if axis.numeric else object)
        columns["seed"] = np.array([row["seed"] for row in rows], np.int64)
        for name in ("stage", *kept.labels.values()):
            columns[name] = np.array([row.get(name) for row in rows], object)
        for name in kept.statistics:
            columns[name] = np.array([row.get(name, math.nan) for row in rows], float)
        # These three are left out where they would say nothing.
        if kept.each_epoch or any(row["epochs"] != 1 for row in rows):
            columns["epochs"] = np.array([row["epochs"] for row in rows], np.int64)
        for name, nothing in (("met_criterion", None), ("diverged", False)):
            if any(row.get(name, nothing) is not nothing for row in rows):
                columns[name] = np.array([row.get(name) for row in rows], object)
        made = self.grid.provenance
        origins = [
            (place, {"version": row.get("version", made["version"])})
            for place, row in enumerate(rows)
        ]
        return Log(columns, made, origins if self.versions or others else ())

    def means(self, measure: str) -> list[Mean]:
        """By epoch, a run that has left a stage early counts with its last value in that stage."""
        design = self.design
        measure = choose("measure", measure, [*design.columns.statistics, "epochs"])
        labels = list(design.columns.labels.values()) if measure != "epochs" else []
        by_epoch = design.columns.each_epoch and measure != "epochs"
        cells: dict[tuple[Any, ...], dict[int, dict[int, float]]] = {}
        for point, seed, rows in self._runs():
            for row in rows:
                if measure in row and not row["diverged"]:
                    key = point, row["stage"], *(row.get(label) for label in labels)
                    unmet = measure == "epochs" and row.get("met_criterion") is False
                    curve = cells.setdefault(key, {}).setdefault(seed, {})
                    curve[row["epochs"] * by_epoch] = math.nan if unmet else row[measure]
        found = []
        order = {name: place for place, name in enumerate(design.stages)}
        for key in sorted(cells, key=lambda key: (key[0], order.get(key[1], 0))):
            point, stage, *values = key
            levels = self._points[point] | {"stage": stage}
            levels |= {n: v for n, v in zip(labels, values, strict=True) if v is not None}
            curves = list(cells[key].values())
            epochs = sorted({epoch for curve in curves for epoch in curve})
            held = np.full((len(epochs), len(curves)), np.nan)
            for run, curve in enumerate(curves):
                latest = np.searchsorted(list(curve), epochs, "right")
                held[:, run] = np.array([math.nan, *curve.values()])[latest]
            known = np.isfinite(held)
            mean, half = mean_interval(held, known)
            parts = mean, mean - half, mean + half, known.sum(axis=1)
            for epoch, *numbers in zip(epochs, *(each.tolist() for each in parts), strict=True):
                found.append(
                    Mean(levels | ({"epoch": epoch} if by_epoch else {}), measure, *numbers)
                )
        return found

    def shown(self, measures: Sequence[str] = ()) -> list[Mean]:
        """The means that the figure shows: by default, those of the experiment's own measures."""
        where = {name: set(map(level_key, each)) for name, each in self.design.where.items()}
        return [
            each
            for measure in measures or self.design.measures
            for each in self.means(measure)
            if all(level_key(each.levels[n]) in v for n, v in where.items() if n in each.levels)
        ]

    def summary(self, *measures: str) -> Log:
        """`shown` as a table."""
        means = self.shown(measures)
        factors = {name: None for each in means for name in each.levels}
        columns: dict[str, Any] = {
            name: np.array([each.levels.get(name) for each in means], object) for name in factors
        }
        for name in Mean._fields[1:]:
            column = f"{name}_" if name in factors else name
            columns[column] = [getattr(each, name) for each in means]
        seeds = self.grid.seeds
        return Log(columns, self.grid.provenance | {"seeds": f"{seeds[0]} to {seeds[-1]}"})


def level_key(level: Any) -> float | str:
    """A factor's level, however it was typed."""
    key = cell_key(str(level))
    return key.casefold() if isinstance(key, str) else key
