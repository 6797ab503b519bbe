"""Running a sweep, on this machine's cores or on a cluster."""

import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import groupby
from math import nan
from os import PathLike

from plusphase.files.disk import user_path
from plusphase.formats.project_file import open_project
from plusphase.project.project import Project
from plusphase.runs.executor import finished_runs
from plusphase.runs.run import Run
from plusphase.runs.sweeps.grid import Grid, Kept, Task, Vary, measured
from plusphase.runs.sweeps.journal import Journal
from plusphase.runs.sweeps.results import Results, Sweep
from plusphase.simulation.divergence import DivergenceWarning


def sweep(
    project: Project | str | PathLike[str],
    vary: Vary,
    runs: int | None = None,
    seed: int = 0,
    *,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Sweep], object] = lambda _: None,
    cancel: threading.Event | None = None,
) -> Sweep:
    """Run every combination of the values in `vary` with seeds `seed`, `seed + 1`, and so on.

        found = sweep("my_model.proj", {"lrate": [0.01, 0.1]}, runs=10, out="lrate.csv")
        found.table["epochs"], found.estimate("epochs").mean

    Each run goes into the file `out` as it ends, and those already there are not run again.
    `scheduler` is the address of a Dask cluster to run on. `progress` is called at the start and
    after each run. Once `cancel` is set, the runs finished so far are returned.
    """
    opened = open_project(project)
    found = fill(Sweep(Grid.of(opened, vary, runs, seed)), out, jobs, scheduler, progress, cancel)
    if found.diverged:
        warnings.warn(f"{opened.name}: {found.divergence}", DivergenceWarning, stacklevel=2)
    return found


def fill(
    found: Sweep,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Sweep], object] = lambda _: None,
    cancel: threading.Event | None = None,
) -> Sweep:
    """Do the runs that a sweep still lacks. The arguments are those of `sweep`."""
    grid = found.grid
    journal = None if out is None else Journal(user_path(out), found)
    progress(found)
    if found.complete:
        return found
    results = missing_runs(found, measured, jobs, scheduler, cancel)
    try:
        with closing(results):
            for task, values in results:
                found.add(task.row, [values.get(name, nan) for name in grid.measures])
                if journal:
                    journal.append(task.row)
                progress(found)
    except BaseException:
        if journal and journal.unwritten:
            journal.rewrite()
        raise
    if journal:
        journal.rewrite()
    return found


def missing_runs(
    found: Results,
    keep: Callable[[Run], Kept],
    jobs: int | None,
    scheduler: str | None,
    cancel: threading.Event | None,
) -> Generator[tuple[Task, Kept], None, None]:
    """Do the runs that are not done, and yield what `keep` takes from each as it ends."""
    project = found.grid.project
    tasks = (task for task in found.grid.tasks() if not found.done[task.row])

    def prepared() -> Iterator[tuple[Task, Project, int]]:
        for settings, same in groupby(tasks, lambda task: task.settings):
            changed = project.set(settings)
            yield from ((task, changed, task.seed) for task in same)

    if scheduler is None or found.complete:
        left = len(found.grid) - found.finished
        with closing(finished_runs(prepared(), jobs, cancel=cancel, count=left)) as finished:
            yield from ((task, keep(run)) for task, run in finished)
    else:
        from plusphase.runs.sweeps.dask import on_cluster

        yield from on_cluster(project, tasks, scheduler, (cancel or threading.Event()).is_set, keep)
