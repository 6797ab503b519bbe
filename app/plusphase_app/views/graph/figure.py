"""Epoch logs as plots. Nothing here needs a session or a widget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from plusphase.arrays import Doubles
from plusphase.project.project import Project
from plusphase.runs.batch import Batch, failures_of
from plusphase.simulation.log import Log
from plusphase_app.painting.scales import extent
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.colors import option_series
from plusphase_app.plotting.marks import Band, Mark, Milestones
from plusphase_app.plotting.plot import Heading, Plot
from plusphase_app.theme import Series, Theme
from plusphase_app.views.graph.milestones import aligned, later_stages, stages
from plusphase_app.views.graph.smoothing import (
    FEWEST_SMOOTHED,
    LONGEST_IN_FULL,
    LongLine,
    is_noisy,
    named_curve,
    smoothed,
    smoothing_note,
)

WIDEST_RATIO = 8
"""Statistics share a y axis while the highest peak is no more than this times the lowest."""
MOST_PANELS = 4
MOST_FAINT_LINES = 40
MOST_BANDS = 3
MOST_CLEAR = 4
"""So few earlier curves are drawn heavily enough for the back row."""
MOST_NAMED = 6
"""So few earlier curves are each named. Of more, only those of a plot's first statistic are."""
EARLIER = "earlier"
DIVERGED = "diverged: the weights grew without bound"
LONGEST_FIXED_AXIS = 500
"""A run of up to this many epochs that cannot stop early gets its whole axis from the start."""
CRUSHED = 10
"""An axis this many times as long as the usual run that learns is made logarithmic."""


class Spread(NamedTuple):
    epochs: Doubles
    mean: Doubles
    low: Doubles
    high: Doubles


@dataclass(eq=False)
class FaintRun:
    """A run behind the one on show. It keeps its lines, as it is drawn again for every frame."""

    log: Log
    label: str = ""
    color: QColor | None = None
    learned: bool = False
    _lines: dict[str, LongLine] = field(default_factory=dict)

    @cached_property
    def stages(self) -> dict[int, str]:
        return later_stages(self.log)

    def line(self, statistic: str) -> LongLine:
        if statistic not in self._lines:
            x, y = curve(self.log, statistic)
            noisy = is_noisy(y)
            self._lines[statistic] = LongLine.of(*smoothed(x, y) if noisy else (x, y), smooth=noisy)
        return self._lines[statistic]


def curve(log: Log, name: str) -> tuple[Doubles, Doubles]:
    """The epochs at which a statistic was measured, and its values."""
    if name not in log:
        return np.zeros(0), np.zeros(0)
    x, y = log["epoch"], np.asarray(log[name], float)
    return (x, y) if (measured := np.isfinite(y)).all() else (x[measured], y[measured])


def spread(logs: Sequence[Log], name: str) -> Spread:
    """The mean, and one sd either way within the runs' range.

    A run that has stopped counts with its last value, or else the mean would rise as the quick
    learners drop out.
    """
    curves = [each for log in logs if len((each := curve(log, name))[0])]
    if not curves:
        return Spread(*np.zeros((4, 0)))
    epochs = max((x for x, _ in curves), key=lambda x: x[-1])
    if (count := len(epochs)) > LONGEST_IN_FULL:
        early, even = np.geomspace(1, count, 400), np.linspace(1, count, LONGEST_IN_FULL - 400)
        epochs = epochs[np.union1d(early.astype(int), even.astype(int)) - 1]
    epochs = np.union1d(epochs, [x[-1] for x, _ in curves])
    epochs = epochs[epochs >= max(x[0] for x, _ in curves)]
    values = np.array([np.interp(epochs, x, y) for x, y in curves])
    mean, sd = values.mean(0), values.std(0, ddof=int(len(curves) > 1))
    return Spread(
        epochs, mean, (mean - sd).clip(values.min(0)), (mean + sd).clip(None, values.max(0))
    )


def panels(
    project: Project, names: Sequence[str], logs: Sequence[Mapping[str, Any]]
) -> list[list[str]]:
    """The statistics, grouped so that none is flattened by a much larger one. Percentages apart."""
    alike: dict[tuple[object, ...], list[str]] = {}
    for name in names:
        told: Mapping[str, object] = vars(project.spec.statistics[name])
        keys = ("kind", "total", "environment", "layer", "measure")
        alike.setdefault(tuple(told.get(key) for key in keys), []).append(name)

    def peak(group: list[str]) -> float:
        columns = (log[name] for log in logs for name in group if name in log)
        least, most = extent([0, *(each[:: len(each) // 100_000 + 1] for each in columns)])
        return max(-least, most)

    if len(alike) < 2:
        return [list(names)] * len(alike)
    grouped: list[list[str]] = []
    top, in_percent = 0.0, False
    ranked = (("percent" in key, peak(each), each) for key, each in alike.items())
    for percent, height, group in sorted(ranked, reverse=True):
        apart = percent != in_percent or 0 < height < top / WIDEST_RATIO
        if not grouped or (apart and len(grouped) < MOST_PANELS):
            grouped.append([])
            top, in_percent = height, percent
        grouped[-1] += group
    ordered = [sorted(group, key=names.index) for group in grouped]
    return sorted(ordered, key=lambda group: names.index(group[0]))


def run_plots(
    project: Project,
    logs: Sequence[Log],
    theme: Theme,
    statistics: Sequence[str] = (),
    earlier: Sequence[FaintRun] = (),
    present: FaintRun | None = None,
    told: str = "",
) -> list[Plot]:
    """One run's statistics, or several runs' with their mean and spread. By default, all.

    A plot of one statistic takes its name and colour from `present`. `told` follows the title.
    """
    names, (logs, across) = list(statistics or project.spec.statistics), _in_step(logs)
    faint = [*earlier, *(map(FaintRun, logs) if len(logs) > 1 else ())]
    faint = faint[-most_faint_runs(len(names)) :]
    named = {run.label: run for run in faint if run.label}.values()
    behind = [{name: run.line(name).y for name in names} for run in faint]
    x = replace(epoch_axis([project], [*logs, *(run.log for run in earlier)]), label=across)
    plots = list[Plot]()
    for group in panels(project, names, [*logs, *behind]) or [[]]:
        marks, alone = stages(logs), len(group) == 1
        looks = {name: _look(project, name, group, theme) for name in group}
        few = bool(earlier) and len(faint) * len(group) <= MOST_CLEAR
        strength, width = (0.6, 0.75) if few else (0.45 if earlier else 0.25, 0.5)
        marks += _earlier_stages(earlier, marks)
        all_named = len(named) * len(group) <= MOST_NAMED
        # On the curve of `radius`, a run's name such as "radius = 1" would pass for its value.
        by_run = bool(alone and present and f", {group[0]} = " not in f", {present.label}")
        for name, look in looks.items():
            for run in faint:
                label = run.label if run in named and (all_named or name == group[0]) else ""
                # Next to a statistic's name, a bare setting would pass for the present run's.
                end = "" if by_run or label.endswith(EARLIER) else f"({EARLIER})"
                color = (alone and run.color) or look.color
                style: dict[str, Any] = {"strength": strength, "width": width}
                style |= {"name": label, "end": end} if label else {"name": name * (not alone)}
                marks.append(replace(run.line(name), color=color, **style))
            if alone and present:
                look = replace(look, color=present.color or look.color)
            marks += _summary(logs, name, (by_run and present and present.label) or name, look)
        y = Axis(from_zero=True, whole=_are_counts(logs, group), quantities=tuple(group))
        if not (faint or any(log.rows for log in logs)):
            shares = (project.spec.statistics[name].total == "percent" for name in group)
            y = replace(y, high=100 if any(shares) else None)
        words = ", ".join(filter(None, (present.label if present and not by_run else "", told)))
        plots.append(_titled(project, x, y, marks, words * (not plots), looks))
    return plots


def _earlier_stages(earlier: Sequence[FaintRun], shown: Sequence[Mark]) -> list[Mark]:
    """Where the last run's stages began, if elsewhere. It would seem to follow those `shown`."""
    if not (earlier and earlier[-1].stages):
        return []
    known = {row for mark in shown for row in np.ravel(mark.x).tolist()}
    run = earlier[-1]
    own = {row: f"{name} ({run.label})" for row, name in run.stages.items() if row not in known}
    return [Milestones(list(own), (), texts=list(own.values()))] if own else []


def batch_plots(batch: Batch, theme: Theme, statistics: Sequence[str] = ()) -> list[Plot]:
    """As `run_plots`, with words that say what the mean covers."""
    if len(batch.runs) == 1:
        told = DIVERGED if batch.diverged else "one run"
        return run_plots(batch.project, [batch.runs[0].epoch_log], theme, statistics, told=told)
    logs = _averaged(batch)
    count = f"{len(logs):,} of " * bool(batch.diverged) + f"{len(batch.runs):,} runs"
    told = ", ".join(filter(None, (f"mean ± sd of {count}", failures_of(batch))))
    plots = run_plots(batch.project, logs, theme, statistics, told=told * bool(logs))
    x = replace(plots[0].x, log=is_crushed([batch]))
    return [replace(plots[0], x=x, hint="" if logs else batch.divergence), *plots[1:]]


def comparison_plots(
    batches: Mapping[str, Batch], theme: Theme, statistics: Sequence[str]
) -> list[Plot]:
    """A plot for each statistic, with the mean of each labelled batch.

    A curve's name says so if its mean covers fewer runs than the others'.
    """
    most = max(len(batch.runs) for batch in batches.values())
    curves = {label: _averaged(batch) for label, batch in batches.items()}
    projects, looks = [batch.project for batch in batches.values()], batch_looks(batches, theme)
    every, across = _in_step([log for logs in curves.values() for log in logs])
    in_turn = iter(every)
    curves = {label: [next(in_turn) for _ in logs] for label, logs in curves.items()}
    x = replace(epoch_axis(projects, every), label=across, log=is_crushed(list(batches.values())))
    banded = len(batches) <= MOST_BANDS
    told = f"mean{' ± sd' * banded} of {most:,} runs each" if most > 1 else "one run each" * most
    if failures := failures_of(*batches.values()):
        told += f", {failures} (of {sum(len(batch.runs) for batch in batches.values()):,})"
    plots = list[Plot]()
    for name in statistics[:MOST_PANELS]:
        marks = stages(every)
        means = {label: spread(logs, name) for label, logs in curves.items()}
        noisy = any(is_noisy(each.mean) for each in means.values())
        for label, logs in curves.items():
            words = label + f" ({len(logs):,} of {most:,})" * (len(logs) < most)
            marks += _mean(means[label], words, looks[label], noisy, banded and len(logs) > 1)
        if project := next((each for each in projects if name in each.spec.statistics), None):
            y = Axis(from_zero=True, quantities=(name,))
            plots.append(_titled(project, x, y, marks, told * (not plots)))
    return plots or [Plot(x, hint="This project declares no statistics.")]


def batch_looks(batches: Mapping[str, Batch], theme: Theme) -> dict[str, Series]:
    """A choice's options have their own colours. Other labels take them in turn."""
    for name in (project := next(iter(batches.values())).project).choices:
        if set(batches) <= set(options := project.parameter(name).options):
            return option_series(options, theme)
    return {label: theme.series(place) for place, label in enumerate(batches)}


def is_crushed(batches: Sequence[Batch]) -> bool:
    """Whether long runs would leave those that learn only the left edge of a linear axis."""
    runs = [run for batch in batches for run in batch.runs]
    learned = [run.epochs for run in runs if run.met_criterion]
    longest = max((run.epochs for run in runs), default=0)
    return bool(learned) and longest > max(CRUSHED * float(np.median(learned)), 50)


def most_faint_runs(statistics: int) -> int:
    return max(MOST_FAINT_LINES // max(statistics, 1), 1)


def _are_counts(logs: Sequence[Log], names: Sequence[str]) -> bool:
    """Whether the first run's values are whole numbers, and not just a share's 0 and 1."""
    own = [np.asarray(log[name], float) for log in logs[:1] for name in names if name in log]
    return any((each > 1).any() for each in own) and all(
        (each == each.round()).all() for each in own
    )


def epoch_axis(projects: Sequence[Project], logs: Sequence[Log]) -> Axis:
    planned = max(project.spec.most_epochs for project in projects)
    reached = max((log.rows for log in logs), default=0)
    axis = Axis("epoch", 0, whole=True)
    if reached <= planned <= LONGEST_FIXED_AXIS and not any(p.spec.stops_early for p in projects):
        return replace(axis, high=max(planned, 1))
    return replace(axis, high=axis.ends(0, max(reached, min(planned, 10), 1))[1])


def _in_step(logs: Sequence[Log]) -> tuple[list[Log], str]:
    """The logs to average, and the words for their axis."""
    moved = aligned(logs)
    same = all(new is old for new, old in zip(moved, logs, strict=True))
    return moved, "epoch" if same else "epoch (each stage waits for its slowest run)"


def _averaged(batch: Batch) -> list[Log]:
    return [run.epoch_log for run in batch.runs if not run.diverged]


def _titled(
    project: Project,
    x: Axis,
    y: Axis,
    marks: list[Mark],
    told: str,
    looks: Mapping[str, Series] = {},
) -> Plot:
    """Under each statistic's title and name, with the strongest marks on top."""
    titles = {name: project.spec.statistics[name].heading() for name in y.quantities}
    told = ", ".join(filter(None, (told, smoothing_note(marks))))
    marks = sorted(marks, key=lambda mark: mark.strength)
    plot = Plot(x, y, marks, ", ".join(titles.values()), optional=True)
    if len(titles) > 1:
        headings = [Heading(title, name, looks[name].color) for name, title in titles.items()]
        return replace(plot, note=told, headings=headings)
    return replace(plot, note=" · ".join(filter(None, (*titles, told))))


def _look(project: Project, name: str, shown: Sequence[str], theme: Theme) -> Series:
    """A statistic keeps its colour whatever is shown. One that is alone needs no marker."""
    statistics = project.spec.statistics
    look = theme.series(list(statistics).index(name), statistics[name].color)
    return look if len(shown) > 1 else replace(look, marker="")


def _summary(logs: Sequence[Log], name: str, label: str, look: Series) -> list[Mark]:
    banded = len(logs) > 1
    if len(logs) == 1:
        x, y = curve(logs[0], name)
        each = Spread(x, y, y, y)
    else:
        each = spread(logs, name)
    return _mean(each, label, look, is_noisy(each.mean), banded)


def _mean(each: Spread, label: str, look: Series, noisy: bool, banded: bool) -> list[Mark]:
    x, y, low, high = each
    noisy = noisy and len(x) >= FEWEST_SMOOTHED
    marks = named_curve(x, y, noisy, color=look.color, marker=look.marker, name=label, width=1.2)
    if banded and noisy:
        (_, low), (x, high) = smoothed(x, low), smoothed(x, high)
    return [Band(x, low, high, color=look.color, name=label, strength=0.12)] * banded + marks
