"""Epoch logs as plots. Nothing here needs a session or a widget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from plusphase.arrays import Doubles
from plusphase.project.project import Project
from plusphase.runs.batch import Batch, failures_of
from plusphase.simulation.log import Log
from plusphase_app.painting.scales import extent
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Line, Mark
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Series, Theme

WIDEST_RATIO = 8
"""Statistics share a y axis while the highest peak is no more than this times the lowest."""
MOST_PANELS = 4
LONGEST_IN_FULL = 5000
STRETCHES = 2000
"""How many a longer run is cut into. Each is drawn as its least and its greatest value."""
MOST_FAINT_LINES = 90
DIVERGED = "Diverged: the weights grew without bound"
LONGEST_FIXED_AXIS = 500
"""A run of up to this many epochs that cannot stop early gets its whole axis from the start."""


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


def run_plots(
    project: Project,
    logs: Sequence[Log],
    theme: Theme,
    statistics: Sequence[str] = (),
    earlier: Sequence[Log] = (),
) -> list[Plot]:
    """One run's statistics, or several runs' with their mean and spread. By default, all."""
    names = list(statistics or project.spec.statistics)
    faint = [*earlier, *(logs if len(logs) > 1 else ())]
    faint = faint[-most_faint_runs(len(names)) :]
    strength = 0.32 if len(faint) <= 5 else 0.2
    plots = []
    for group in panels(project, names, [*logs, *earlier]) or [[]]:
        bands: list[Mark] = []
        back: list[Mark] = []
        front: list[Mark] = []
        for name in group:
            look = _look(project, name, names, theme)
            back += [
                RunLine.of(log, name, color=look.color, name=name, strength=strength, width=0.4)
                for log in faint
            ]
            band, line = _summary(logs, name, name, look)
            bands, front = bands + band, [*front, line]
        y = Axis(", ".join(group), from_zero=True, quantities=tuple(group))
        y = replace(y, brief="value" * (len(group) > 1))
        plots.append(Plot(epoch_axis([project], [*logs, *earlier]), y, bands + back + front))
    return plots


def titled(plots: Sequence[Plot], title: str, hint: str = "") -> list[Plot]:
    return [replace(plots[0], title=title, hint=hint), *plots[1:]]


def batch_plots(batch: Batch, theme: Theme, statistics: Sequence[str] = ()) -> list[Plot]:
    """As `run_plots`, under a title that says what the mean covers."""
    if len(batch.runs) == 1:
        plots = run_plots(batch.project, [batch.runs[0].epoch_log], theme, statistics)
        return titled(plots, DIVERGED if batch.diverged else "One run")
    logs = _averaged(batch)
    plots = run_plots(batch.project, logs, theme, statistics)
    if not logs:
        return titled(plots, "", batch.divergence)
    count = f"{len(logs):,} of " * bool(batch.diverged) + f"{len(batch.runs):,} runs"
    return titled(plots, ": ".join(filter(None, (f"Mean ± sd of {count}", failures_of(batch)))))


def _averaged(batch: Batch) -> list[Log]:
    return [run.epoch_log for run in batch.runs if not run.diverged]


def comparison_plots(
    batches: Mapping[str, Batch], theme: Theme, statistics: Sequence[str]
) -> list[Plot]:
    """A plot for each statistic, with the mean and spread of each labelled batch.

    The title counts the runs that failed, and the legend says where a mean covers fewer runs.
    """
    most = max(len(batch.runs) for batch in batches.values())
    curves = {}
    for label, batch in batches.items():
        logs = _averaged(batch)
        curves[label + f" ({len(logs):,} of {most:,})" * (len(logs) < most)] = logs
    projects = [batch.project for batch in batches.values()]
    x = epoch_axis(projects, [log for logs in curves.values() for log in logs])
    some = "up to " * any(len(logs) < most for logs in curves.values())
    title = f"Mean ± sd of {some}{most:,} runs each" if most > 1 else "One run each" * most
    if failures := failures_of(*batches.values()):
        title = f"Means of {some}{len(batches)}×{most:,} runs: {failures}"
    plots = []
    for name in statistics[:MOST_PANELS]:
        parts = [
            _summary(logs, name, label, theme.series(place))
            for place, (label, logs) in enumerate(curves.items())
        ]
        marks = [mark for band, _ in parts for mark in band] + [line for _, line in parts]
        plots.append(Plot(x, Axis(name, from_zero=True, quantities=(name,)), marks, title))
    return plots


def most_faint_runs(statistics: int) -> int:
    return max(MOST_FAINT_LINES // max(statistics, 1), 1)


def epoch_axis(projects: Sequence[Project], logs: Sequence[Log]) -> Axis:
    trainings = [project.spec.training for project in projects]
    planned = max(training.epochs for training in trainings)
    reached = max((log.rows for log in logs), default=0)
    axis = Axis("epoch", 0, whole=True)
    if reached <= planned <= LONGEST_FIXED_AXIS and not any(t.stop_after for t in trainings):
        return replace(axis, high=max(planned, 1))
    return replace(axis, high=axis.ends(0, max(reached, min(planned, 10), 1))[1])


def _look(project: Project, name: str, shown: Sequence[str], theme: Theme) -> Series:
    """A statistic keeps its colour whatever is shown; the first on show has the solid line."""
    statistics = project.spec.statistics
    color = theme.series(list(statistics).index(name), statistics[name].color).color
    return replace(theme.series(shown.index(name)), color=color)


def _summary(logs: Sequence[Log], name: str, label: str, look: Series) -> tuple[list[Mark], Mark]:
    marker = look.marker if look.dash else ""
    style: dict[str, Any] = {"color": look.color, "dash": look.dash, "marker": marker}
    if len(logs) == 1:
        return [], RunLine.of(logs[0], name, name=label, **style)
    x, y, low, high = spread(logs, name)
    band = Band(x, low, high, color=look.color, name=label, strength=0.14)
    return [band], Line(x, y, name=label, **style)
