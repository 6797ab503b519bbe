"""The numbers behind a graph: a run's curve, and the mean and spread of several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from plusphase.arrays import Doubles
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase_app.painting.scales import extent
from plusphase_app.plotting.marks import Line

WIDEST_RATIO = 8
"""Statistics share a y axis while the highest peak is no more than this times the lowest."""
MOST_PANELS = 4
LONGEST_IN_FULL = 5000
STRETCHES = 2000
"""How many a longer run is cut into. Each is drawn as its least and its greatest value."""


class Spread(NamedTuple):
    epochs: Doubles
    mean: Doubles
    low: Doubles
    high: Doubles


def curve(log: Log, name: str) -> tuple[Doubles, Doubles]:
    """The epochs at which a statistic was measured, and its values."""
    if name not in log:
        return np.zeros(0), np.zeros(0)
    measured = np.isfinite(log[name])
    return log["epoch"][measured].astype(float), log[name][measured].astype(float)


def outline(log: Log, name: str, rows: slice = slice(None)) -> tuple[Doubles, Doubles]:
    """As `curve`, for some rows, but of very many only the extremes of each stretch."""
    if name not in log:
        return curve(log, name)
    x, y = log["epoch"][rows], log[name][rows]
    if len(y) > LONGEST_IN_FULL:
        # The first stretches are short, because a log axis magnifies them.
        early = np.geomspace(1, len(y), STRETCHES // 4) - 1
        starts = np.union1d(early.astype(int), np.linspace(0, len(y) - 1, STRETCHES).astype(int))
        x = x[starts].repeat(2)
        y = np.column_stack([end.reduceat(y, starts) for end in (np.fmin, np.fmax)]).ravel()
    measured = np.isfinite(y)
    return x[measured].astype(float), y[measured].astype(float)


@dataclass(frozen=True, eq=False, kw_only=True)
class RunLine(Line):
    """The outline of a statistic in one run, which gains detail as the user zooms in."""

    log: Log
    statistic: str

    @classmethod
    def of(cls, log: Log, statistic: str, **style: Any) -> "RunLine":
        return cls(*outline(log, statistic), log=log, statistic=statistic, **style)

    def within(self, low: float, high: float) -> Line:
        if self.log.rows <= LONGEST_IN_FULL or not len(known := np.asarray(self.x)):
            return self
        # From a measured point before the range to one after it, so that the line crosses it.
        around = (known.searchsorted((low, high)) + np.array([-3, 2])).clip(0, len(known) - 1)
        first, last = self.log["epoch"].searchsorted(known[around].astype(int))
        x, y = outline(self.log, self.statistic, slice(first, last + 1))
        return replace(self, x=x, y=y)


def spread(logs: Sequence[Log], name: str) -> Spread:
    """The mean, and one sd either way within the runs' range.

    A run that has stopped counts with its last value, or else the mean would rise as the quick
    learners drop out.
    """
    curves = [each for log in logs if len((each := curve(log, name))[0])]
    if not curves:
        return Spread(*np.zeros((4, 0)))
    epochs = np.unique(np.concatenate([x for x, _ in curves]))
    epochs = epochs[epochs >= max(x[0] for x, _ in curves)]
    values = np.array([np.interp(epochs, x, y) for x, y in curves])
    mean, sd = values.mean(0), values.std(0, ddof=int(len(curves) > 1))
    return Spread(
        epochs, mean, (mean - sd).clip(values.min(0)), (mean + sd).clip(None, values.max(0))
    )


def panels(project: Project, names: Sequence[str], logs: Sequence[Log]) -> list[list[str]]:
    """The statistics, grouped so that none is flattened by a much larger one."""
    alike: dict[tuple[object, ...], list[str]] = {}
    for name in names:
        told: Mapping[str, object] = vars(project.spec.statistics[name])
        keys = ("kind", "total", "environment", "layer", "measure")
        alike.setdefault(tuple(told.get(key) for key in keys), []).append(name)

    def peak(group: list[str]) -> float:
        least, most = extent([0, *(log[name] for log in logs for name in group if name in log)])
        return max(-least, most)

    grouped: list[list[str]] = []
    top = 0.0
    for height, group in sorted(((peak(each), each) for each in alike.values()), reverse=True):
        if not grouped or (0 < height < top / WIDEST_RATIO and len(grouped) < MOST_PANELS):
            grouped.append([])
            top = height
        grouped[-1] += group
    ordered = [sorted(group, key=names.index) for group in grouped]
    return sorted(ordered, key=lambda group: names.index(group[0]))
