"""An experiment's design: the sweep that it runs, its table's columns and its figure's factors."""

import math
from dataclasses import dataclass, replace
from typing import Any

from plusphase.errors import PlusphaseError, choose
from plusphase.project.experiments import Experiment
from plusphase.project.nested import leaves
from plusphase.project.project import Project
from plusphase.runs.run import Run
from plusphase.runs.sweeps.grid import OF_EVERY_RUN, OTHER_COLUMNS, Grid
from plusphase.simulation import weight_files

Row = dict[str, Any]


@dataclass(frozen=True)
class Columns:
    """What is kept of a run. It is sent to a cluster's workers."""

    statistics: tuple[str, ...]
    labels: dict[str, str]
    """Each label's column: its own name, unless another column has that."""
    each_epoch: bool

    def rows_of(self, run: Run) -> list[Row]:
        """A row for each stage's end or each epoch, and for each group of events in it.

        A statistic stands either in its groups' rows or in the row without labels, never in both.
        """
        log = {
            name: run.epoch_log[name].tolist() for name in self.statistics if name in run.epoch_log
        }
        groups: dict[int, list[tuple[str, dict[str, str], float]]] = {}
        for epoch, *group in run.groups:
            if group[0] in log:
                groups.setdefault(epoch, []).append(tuple(group))  # type: ignore[arg-type]
        rows, ends = [], [*(each["start"] for each in run.stages[1:]), run.epochs]
        for stage, end in zip(run.stages, ends, strict=True):
            first = stage["start"] + 1
            for epoch in range(first if self.each_epoch else max(first, end), end + 1):
                apart = {name for name, _, _ in groups.get(epoch, ())}
                totals = {n: v[epoch - 1] for n, v in log.items() if n not in apart}
                totals = {name: value for name, value in totals.items() if not math.isnan(value)}
                timed = stage["met"] is not None and epoch == end
                found: dict[tuple[tuple[str, str], ...], Row] = {}
                if totals or (timed and not apart):
                    found[()] = totals
                for name, labels, value in groups.get(epoch, ()):
                    key = tuple(sorted((self.labels[label], v) for label, v in labels.items()))
                    found.setdefault(key, dict(key))[name] = value
                own = {"epochs": epoch - stage["start"], "met_criterion": stage["met"]}
                rows += [{"stage": stage["name"], **own, **each} for each in found.values()]
        last = {"stage": run.stages[-1]["name"], "epochs": run.epochs - run.stages[-1]["start"]}
        return [row | {"diverged": run.diverged} for row in rows or [last]]


@dataclass(frozen=True, eq=False)
class Design:
    """Everything about an experiment is checked here, before anything is run."""

    name: str
    table: Experiment
    grid: Grid
    columns: Columns
    stages: tuple[str, ...]
    measures: tuple[str, ...]
    """What the figure shows."""
    across: str | None
    panels: str | None
    where: dict[str, list[Any]]

    @classmethod
    def of(
        cls, project: Project, name: str | None = None, runs: int | None = None, seed: int = 0
    ) -> "Design":
        with project.blamed():
            if not (known := project.spec.experiments):
                raise PlusphaseError("it has no experiments. Add an [experiments.NAME] table.")
            name = choose("experiment", name or next(iter(known)), known)
        table = known[name]
        with project.blamed(f"experiments.{name}"):
            grid = _grid(
                _prepared(project, name), table, table.runs if runs is None else runs, seed
            )
            # Only a choice can bring other statistics or stages.
            specs = [grid.project.spec] + [
                grid.project.set({axis.path: value}).spec
                for axis in grid.axes
                if axis.path in project.choices
                for value in axis.values
            ]
            every = {n: each for spec in specs for n, each in spec.statistics.items()}
            statistics = tuple(dict.fromkeys(table.statistics or every))
            varied = [axis.name for axis in grid.axes]
            taken = {*varied, *statistics, *OF_EVERY_RUN, *OTHER_COLUMNS, "stage", "epoch"}
            taken = {each.casefold() for each in taken}
            labels = {
                label: f"label_{label}" if label.casefold() in taken else label
                for spec in specs
                for each in statistics
                if each in spec.statistics
                for label in spec.statistics[each].group_labels()
            }
            factors = [*varied, "stage", *labels.values()]
            across = table.across and choose("factor", table.across, [*factors, "epoch"])
            panels = table.panels and choose("factor", table.panels, factors)
            if panels and panels == across:
                raise PlusphaseError(f"{panels} cannot be both `across` and `panels`.")
            where = {
                choose("factor", key, factors): value if isinstance(value, list) else [value]
                for key, value in leaves(table.where)
            }
            usual = sorted(
                statistics, key=lambda n: (not every[n].group_labels(), not every[n].environment)
            )
            wanted = table.measures or table.statistics[:1] or usual[:1] or ["epochs"]
            measures = tuple(choose("measure", each, [*statistics, "epochs"]) for each in wanted)
        stages = tuple({stage: None for spec in specs for stage in spec.plan})
        columns = Columns(statistics, labels, across == "epoch")
        return cls(name, table, grid, columns, stages, measures, across, panels, where)


def _prepared(project: Project, name: str) -> Project:
    """The project in the experiment's stages, under its settings and those of its weights."""
    table, own = project.spec.experiments[name], dict(project.settings)
    changed = project
    if table.weights:
        shipped = project.spec.weights[table.weights]
        content = project.files[shipped.file]
        saved = weight_files.read_start(content, shipped.file)
        changed = weight_files.under_its_settings(project, saved, content, shipped.file, own)
    changed = changed.set(dict(leaves(table.set)))
    return replace(changed, settings={**changed.settings, **own, "training.experiment": name})


def _grid(project: Project, table: Experiment, runs: int | None, seed: int) -> Grid:
    """Within an experiment, `stages.NAME` means its own stage."""
    prefix = project.spec.plan_path.removesuffix("stages")
    names = {prefix * key.startswith("stages.") + key: key for key in table.varied}
    grid = Grid.of(project, {path: table.varied[key] for path, key in names.items()}, runs, seed)
    axes = [replace(axis, name=names.get(axis.name, axis.name)) for axis in grid.axes]
    axes = [replace(a, name=f"set_{a.name}") if a.name == "stage" else a for a in axes]
    return replace(grid, axes=tuple(axes))
