"""Many runs of one project, and their summary."""

import math
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from plusphase.arrays import Doubles
from plusphase.display import Picture, Tabular, html_picture, html_table, page, picture_of
from plusphase.errors import PlusphaseError
from plusphase.files.weights.weight_set import WeightSet
from plusphase.formats.project_file import open_project
from plusphase.project.project import Project
from plusphase.runs.executor import finished_runs
from plusphase.runs.run import Run
from plusphase.simulation.divergence import DivergenceWarning, diverged_runs_message, remedy
from plusphase.simulation.log import Log
from plusphase.simulation.provenance import provenance
from plusphase.simulation.simulation import check_seed

__all__ = ["Batch", "Run", "batch", "run_each", "seeds_of"]


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Tabular):
    """Finished runs of one project, each from its own seed."""

    project: Project
    runs: Sequence[Run]

    def __repr__(self) -> str:
        return f"<Batch of {self.project.name}: {self.coverage}>"

    def _repr_html_(self) -> str:
        summary = self.summary
        columns: dict[str, list[Any]] = {"statistic": list(summary)}
        for key in next(iter(summary.values()), ()):
            columns[key] = [each[key] for each in summary.values()]
        return page(repr(self).strip("<>"), html_table(columns), html_picture(self))

    def picture(
        self, view: str | None = None, size: tuple[int, int] | None = None, **options: Any
    ) -> Picture:
        """The learning curves, or a view as it is after Batch Run, such as "runs"."""
        return picture_of(self, view, size, options)

    @property
    def table(self) -> Log:
        return self.run_log

    @property
    def provenance(self) -> dict[str, object]:
        """How the runs were made. The seed is left out, as each row has its own."""
        made = self.runs[-1].epoch_log.provenance if self.runs else provenance(self.project)
        return {key: value for key, value in made.items() if key != "seed"}

    @property
    def diverged(self) -> int:
        """How many of the runs diverged."""
        return sum(run.diverged for run in self.runs)

    @property
    def divergence(self) -> str:
        """A message about the runs that diverged and what to lower, or "" if none did."""
        if len(self.runs) == 1 or not self.diverged:
            return "".join(run.divergence for run in self.runs)
        return diverged_runs_message(self.diverged, len(self.runs), remedy(self.project))

    @property
    def unlearned(self) -> int:
        """How many used up their epochs without meeting a stop rule."""
        short = [not (run.met_criterion or run.diverged) for run in self.runs]
        return sum(short) if self.project.spec.stops_early else 0

    @property
    def coverage(self) -> str:
        """The count of runs and of failures, such as "10 runs (2 diverged)"."""
        runs = f"{len(self.runs):,} run{'s' * (len(self.runs) != 1)}"
        return f"{runs} ({failures})" if (failures := failures_of(self)) else runs

    @property
    def run_log(self) -> Log:
        """A row for each run."""
        columns = {
            "run": list(range(1, len(self.runs) + 1)),
            "seed": [run.seed for run in self.runs],
            "epochs": [run.epochs for run in self.runs],
            "first_zero": np.array([run.first_zero for run in self.runs], float),
            "met_criterion": [run.met_criterion for run in self.runs],
            "diverged": [run.diverged for run in self.runs],
        }
        for name in self.project.spec.statistics:
            columns[name] = [run.final.get(name, np.nan) for run in self.runs]
        origins = [(row, run.epoch_log.provenance) for row, run in enumerate(self.runs)]
        return Log(columns, self.provenance, origins)  # type: ignore[arg-type]

    @property
    def epoch_log(self) -> Log:
        """Every run's epochs, one run after the other."""
        logs = [
            run.epoch_log.with_columns(
                {
                    "run": np.full(run.epochs, i),
                    "seed": np.full(run.epochs, run.seed),
                    **run.epoch_log,
                }
            )
            for i, run in enumerate(self.runs, 1)
        ]
        return Log.joined(logs, self.provenance)

    @property
    def summary(self) -> dict[str, dict[str, float]]:
        """Each statistic's mean, sample sd, min and max over `count` runs; `failed` are left out.

        A run that diverged is in no mean. `first_zero` covers the runs that passed an epoch, and
        under a stop rule `epochs` covers those that met it. What too few runs have is NaN.
        """
        log, summary, spec = self.run_log, {}, self.project.spec
        for name in (*self.project.spec.statistics, "epochs", "first_zero"):
            values = log[name].astype(float)
            covered = np.isfinite(values) & ~log["diverged"].astype(bool)
            if name == "epochs" and spec.stops_early:
                covered &= log["met_criterion"].astype(bool)
            expected = spec.has_criterion if name == "first_zero" else self.diverged
            if self.runs and (expected or not np.isnan(values).all()):
                summary[name] = _summarised(values[covered], len(values))
        return summary


def failures_of(*batches: Batch) -> str:
    """Such as "2 diverged, 1 never learned"; empty if no run failed."""
    counts = {
        "diverged": sum(each.diverged for each in batches),
        "never learned": sum(each.unlearned for each in batches),
    }
    return ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)


def _summarised(values: Doubles, runs: int) -> dict[str, float]:
    count = len(values)
    return {
        "mean": float(values.mean()) if count else math.nan,
        "sd": float(values.std(ddof=1)) if count > 1 else math.nan,
        "min": float(values.min()) if count else math.nan,
        "max": float(values.max()) if count else math.nan,
        "count": count,
        "failed": runs - count,
    }


def run_each(
    work: Iterable[tuple[Project, int]],
    jobs: int | None = None,
    weights: WeightSet | None = None,
    cancel: threading.Event | None = None,
    count: float = math.inf,
) -> Iterator[Run]:
    """Train each (project, seed), on all cores by default, and yield the runs in that order.

    `work` is read only as far as the cores need. Setting `cancel` or dropping the iterator
    stops the runs within milliseconds. `count`, the number of runs, helps to share out the cores.
    """
    numbered = ((place, project, seed) for place, (project, seed) in enumerate(work))
    early, due = dict[int, Run](), 0
    with closing(finished_runs(numbered, jobs, weights, cancel, count)) as finished:
        for place, run in finished:
            early[place] = run
            while due in early:
                yield early.pop(due)
                due += 1


def seeds_of(project: Project, runs: int | None, seed: int) -> range:
    """Run i has `seed + i`. By default, there are as many runs as the project says."""
    count = project.spec.training.runs if runs is None else runs
    if count < 1:
        raise PlusphaseError(f"the number of runs should be at least 1, not {count}.")
    check_seed(seed)
    check_seed(seed + count - 1)
    return range(seed, seed + count)


def batch(
    project: Project | str | PathLike[str],
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Batch:
    """Run the project with seeds `seed`, `seed + 1`, and so on."""
    project = open_project(project)
    seeds = seeds_of(project, runs, seed)
    work = ((project, each) for each in seeds)
    made = Batch(project, list(run_each(work, jobs, count=len(seeds))))
    if made.diverged:
        warnings.warn(f"{project.name}: {made.divergence}", DivergenceWarning, stacklevel=2)
    return made
