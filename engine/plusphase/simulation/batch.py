"""Many runs of one project, and their summary."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.formats.weight_set import WeightSet
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.loop import check_seed, provenance
from plusphase.simulation.pool import finished_runs
from plusphase.simulation.run import Run

__all__ = ["Batch", "Run", "batch", "run_each", "seeds_of"]


@dataclass(frozen=True, eq=False)
class Batch:
    project: Project
    runs: Sequence[Run]

    def _provenance(self) -> dict[str, object]:
        # Each row has its own seed.
        return {k: v for k, v in provenance(self.project, 0).items() if k != "seed"}

    @property
    def run_log(self) -> Log:
        """A row for each run."""
        columns = {
            "run": list(range(1, len(self.runs) + 1)),
            "seed": [run.seed for run in self.runs],
            "epochs": [run.epochs for run in self.runs],
            "first_zero": np.array([run.first_zero for run in self.runs], float),
            "met_criterion": [run.met_criterion for run in self.runs],
        }
        for name in self.project.spec.statistics:
            columns[name] = [run.final.get(name, np.nan) for run in self.runs]
        return Log(columns, self._provenance())  # type: ignore[arg-type]

    @property
    def epoch_log(self) -> Log:
        """Every run's epochs, one run after the other."""
        logs = [
            Log(
                {
                    "run": np.full(run.epochs, i),
                    "seed": np.full(run.epochs, run.seed),
                    **run.epoch_log,
                }
            )
            for i, run in enumerate(self.runs, 1)
        ]
        return Log.joined(logs, self._provenance())

    @property
    def summary(self) -> dict[str, dict[str, float]]:
        """The mean, sample sd, min and max of each statistic, over the runs that have it."""
        log, summary = self.run_log, {}
        for name in (*self.project.spec.statistics, "epochs", "first_zero"):
            values = log[name].astype(float)
            if len(values := values[np.isfinite(values)]):
                summary[name] = {
                    "mean": float(values.mean()),
                    "sd": float(values.std(ddof=1)) if len(values) > 1 else 0.0,
                    "min": float(values.min()),
                    "max": float(values.max()),
                }
        return summary


def run_each(
    work: Iterable[tuple[Project, int]],
    jobs: int | None = None,
    weights: WeightSet | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Run]:
    """Train each (project, seed), on all cores by default, and yield the runs in that order.

    `work` is read only as far as the cores need. Setting `cancel` or dropping the iterator
    stops the runs within milliseconds.
    """
    numbered = ((place, project, seed) for place, (project, seed) in enumerate(work))
    early, due = dict[int, Run](), 0
    with closing(finished_runs(numbered, jobs, weights, cancel)) as finished:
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
    project: Project, runs: int | None = None, seed: int = 0, jobs: int | None = None
) -> Batch:
    """Run the project with seeds `seed`, `seed + 1`, and so on."""
    work = ((project, each) for each in seeds_of(project, runs, seed))
    return Batch(project, list(run_each(work, jobs)))
