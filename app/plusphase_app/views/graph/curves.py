"""The numbers behind a graph: a run's curve, and the mean and spread of several."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from plusphase.arrays import Doubles
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase_app.painting.scales import extent

WIDEST_RATIO = 8
"""Statistics share a y axis while the highest peak is no more than this times the lowest."""
MOST_PANELS = 4
LONGEST_IN_FULL = 5000
STRETCHES = np.unique((1.004 ** np.arange(4700)).astype(np.int64)) - 1
"""The first row of each, up to the most epochs that a run can have."""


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


def outline(log: Log, name: str) -> tuple[Doubles, Doubles]:
    """As `curve`, but of a very long run only the extremes of each stretch of epochs.

    The stretches grow with the epoch, since zooming in shows the run's beginning.
    """
    if log.rows <= LONGEST_IN_FULL or name not in log:
        return curve(log, name)
    starts = np.append(STRETCHES[: STRETCHES.searchsorted(log.rows - 1)], log.rows - 1)
    y = np.column_stack([end.reduceat(log[name], starts) for end in (np.fmin, np.fmax)]).ravel()
    measured = np.isfinite(y)
    return log["epoch"][starts].repeat(2)[measured].astype(float), y[measured].astype(float)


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
