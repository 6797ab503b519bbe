"""A sweep's grid: every combination of the varied settings' values, with every seed."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.runs.batch import Run, seeds_of
from plusphase.runs.sweeps.values import SEMICOLONS, split_values
from plusphase.simulation.provenance import provenance

MOST_VALUES = 1000
"""The most values that one setting may take in a sweep."""
MOST_RUNS = 1_000_000
OF_EVERY_RUN = ("epochs", "first_zero", "met_criterion", "diverged")
OTHER_COLUMNS = ("seed", "project", "settings", "weights", "version", "sweep")
FIRST_VERSION = "0.1.0"
"""Its tables have no `diverged`, `weights` or `version`, and its number is in every fingerprint."""

Kept = TypeVar("Kept")
"""What is kept of a run."""
Value = int | float | str
Vary = Mapping[str, Iterable[Any] | str]
"""Each setting's values: a list, or text such as "0, 0.05"."""


@dataclass(frozen=True)
class Axis:
    """One varied setting and its values."""

    name: str
    """As the user called it, or its path where that would clash with another column."""
    path: str
    values: tuple[Value, ...]

    @property
    def numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.values)


class Regime(NamedTuple):
    """The training settings that decide how a grid point's runs are summarised and labelled."""

    has_criterion: bool
    stops_early: bool
    weights: str

    @classmethod
    def of(cls, project: Project) -> "Regime":
        spec = project.spec
        return cls(spec.has_criterion, spec.stops_early, spec.starting_weights or "")


class Task(NamedTuple):
    """One run of a sweep: its row in the table, the varied settings' values and its seed."""

    row: int
    settings: dict[str, Value]
    seed: int


@dataclass(frozen=True, eq=False)
class Grid:
    """Runs are numbered as the table's rows: the seed changes fastest, then the last axis."""

    project: Project
    axes: tuple[Axis, ...]
    seeds: range
    measures: tuple[str, ...]
    """What is kept of each run: its length, and each statistic's final value."""
    statistics: frozenset[str]
    """The statistics that every run has."""
    regime: Regime | None
    """None if it differs between points."""

    @classmethod
    def of(cls, project: Project, vary: Vary, runs: int | None = None, seed: int = 0) -> "Grid":
        """Check each value against the project, before anything is run."""
        seeds = seeds_of(project, runs, seed)
        written = {name: _listed(name, values) for name, values in vary.items()}
        if (count := math.prod(map(len, written.values())) * len(seeds)) > MOST_RUNS:
            raise PlusphaseError(f"{count:,} runs are over the limit of {MOST_RUNS:,} in a sweep.")
        firsts = {name: values[0] for name, values in written.items()}
        first = project.set(firsts)
        paths = {name: first.parameter(name).path for name in written}
        values: dict[str, list[Value]] = {name: [] for name in written}
        measures, used = dict.fromkeys(OF_EVERY_RUN), set[str]()
        shared, regimes = frozenset(first.spec.statistics), set[Regime]()
        for name, path in paths.items():
            if list(paths.values()).count(path) > 1:
                raise PlusphaseError(f"{path} is varied twice.")
            for each in written[name]:
                probe = project.set(firsts | {name: each})
                _check_meaning(probe, paths)
                _check_kept(project, probe, f"{name}={each}")
                if (value := _plain(probe.settings[path])) in values[name]:
                    hint = f" {SEMICOLONS}" if isinstance(value, float) else ""
                    raise PlusphaseError(f"{name}: the value {value} is given twice.{hint}")
                values[name].append(value)
                measures |= dict.fromkeys(probe.spec.statistics)
                shared &= frozenset(probe.spec.statistics)
                regimes.add(Regime.of(probe))
                used.update(filter(probe.in_force, paths.values()))
        for path in set(paths.values()) - used:
            raise PlusphaseError(f"{path} has no effect under {first.spec.algorithm}.")
        taken = {column.casefold() for column in (*measures, *OTHER_COLUMNS)}
        axes = (
            Axis(path if name.casefold() in taken else name, path, tuple(values[name]))
            for name, path in paths.items()
        )
        regime = Regime.of(first) if len(regimes) <= 1 else None
        return cls(project, tuple(axes), seeds, tuple(measures), shared, regime)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.values) for axis in self.axes)

    def __len__(self) -> int:
        return math.prod(self.shape) * len(self.seeds)

    def project_at(self, point: int) -> Project:
        places = zip(self.axes, np.unravel_index(point, self.shape), strict=True)
        return self.project.set({axis.path: axis.values[place] for axis, place in places})

    @cached_property
    def regimes(self) -> list[Regime]:
        """The training settings at each point of the grid."""
        points = range(math.prod(self.shape))
        return [self.regime or Regime.of(self.project_at(point)) for point in points]

    def tasks(self) -> Iterator[Task]:
        paths, row = [axis.path for axis in self.axes], 0
        for point in product(*(axis.values for axis in self.axes)):
            settings = dict(zip(paths, point, strict=True))
            for seed in self.seeds:
                yield Task(row, settings, seed)
                row += 1

    @cached_property
    def provenance(self) -> dict[str, object]:
        """The table's last columns. `sweep` stands for all that a row's results depend on.

        Values, seeds and the version are not part of it, so that more runs can be added later.
        """
        project, paths = self.project, [axis.path for axis in self.axes]
        made = provenance(project, 0)
        fixed = {k: v for k, v in json.loads(str(made["settings"])).items() if k not in paths}
        used = project.files.keys() - project.lessons
        files = {name: hashlib.sha256(project.files[name]).hexdigest() for name in used}
        parts = FIRST_VERSION, project.data, *map(_sorted, (files, fixed)), paths
        digest = hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()
        return {
            "project": project.name,
            "settings": json.dumps(fixed, ensure_ascii=False),
            "weights": self.regime.weights if self.regime else "",
            "version": made["version"],
            "sweep": f"s{digest[:15]}",  # the letter keeps a spreadsheet from seeing a number
        }


def measured(run: Run) -> dict[str, float]:
    """The numbers that a sweep keeps of a run."""
    first_zero = math.nan if run.first_zero is None else run.first_zero
    own = run.epochs, first_zero, run.met_criterion, run.diverged
    return run.final | dict(zip(OF_EVERY_RUN, map(float, own), strict=True))


def _sorted(table: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return sorted(table.items())


def _listed(name: str, values: Iterable[Any] | str) -> list[Any]:
    if not isinstance(values, Iterable):
        raise PlusphaseError(f"{name}: give a list of values, not {values}.")
    try:
        each = split_values(values) if isinstance(values, str) else values
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None
    listed = list(islice(each, MOST_VALUES + 1))
    if not 1 <= len(listed) <= MOST_VALUES:
        raise PlusphaseError(f"{name}: give from 1 to {MOST_VALUES:,} values.")
    return [value.tolist() if isinstance(value, np.generic) else value for value in listed]


def _check_meaning(project: Project, paths: Mapping[str, str]) -> None:
    """Refuse a name, such as `lrate`, that means different parameters in different runs."""
    for name, path in paths.items():
        if (other := project.parameter(name).path) != path:
            raise PlusphaseError(
                f"{name} means {path} in some of these runs and {other} in others. Name one."
            )


def _check_kept(project: Project, probe: Project, written: str) -> None:
    """Refuse to vary a choice that would override one of the user's fixed settings."""
    for path in project.settings.keys() - probe.settings.keys():
        raise PlusphaseError(
            f"{path} is set to {project.settings[path]}, but {written} or a choice varied with it "
            "sets it too. Leave it unset, or vary it as well."
        )


def _plain(setting: Any) -> Value:
    """A setting as one cell of a table, which `Project.set` reads back."""
    if isinstance(setting, int | float | str) and not isinstance(setting, bool):
        return setting
    return json.dumps(setting, ensure_ascii=False)
