"""Running an experiment, and keeping its table in a file from which it can resume."""

import math
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path

from plusphase.errors import PlusphaseError
from plusphase.files.disk import check_writable, read_file, user_path, write_file
from plusphase.files.outputs import KEPT, check_unused, save_or_rescue
from plusphase.files.tables.reading import read_table
from plusphase.files.tables.table import Table
from plusphase.files.tables.writing import table_suffix, write_table
from plusphase.formats.project_file import open_project
from plusphase.project.project import Project
from plusphase.runs.experiments.design import Design, Row
from plusphase.runs.experiments.results import ExperimentResults
from plusphase.runs.sweeps.journal import TableNotWritten, runs_in
from plusphase.runs.sweeps.running import missing_runs
from plusphase.simulation.divergence import DivergenceWarning

WRITING_SHARE = 0.05
"""Of the time, at most, goes to rewriting the file while runs come in."""


def experiment(
    project: Project | str | PathLike[str],
    name: str | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[ExperimentResults], object] = lambda _: None,
    cancel: threading.Event | None = None,
) -> ExperimentResults:
    """Run one of a project's experiments: by default, the first. See `sweep` for the arguments.

    found = experiment("my_model.proj", "Damage", runs=20)
    found.table["cnt_err"], found.summary()["mean"]
    """
    opened = open_project(project)
    found = ExperimentResults(Design.of(opened, name, runs, seed))
    fill(found, out, jobs, scheduler, progress, cancel)
    if found.diverged:
        warnings.warn(f"{opened.name}: {found.divergence}", DivergenceWarning, stacklevel=2)
    return found


def fill(
    found: ExperimentResults,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[ExperimentResults], object] = lambda _: None,
    cancel: threading.Event | None = None,
) -> None:
    """Do the runs that an experiment still lacks."""
    file = None if out is None else TableFile(user_path(out), found)
    progress(found)
    results = missing_runs(found, found.design.columns.rows_of, jobs, scheduler, cancel)
    try:
        with closing(results):
            for task, rows in results:
                found.add(task.row, rows)
                if file:
                    file.write_if_due()
                progress(found)
    finally:
        if file:
            file.finish()


class TableFile:
    """An experiment's table on disk, replaced whole so that a crash leaves no part of a run."""

    def __init__(self, path: Path, found: ExperimentResults) -> None:
        table_suffix(path.name)
        self._path, self._found, self._due = path, found, 0.0
        self._others: list[Row] = []
        """The file's rows for values or seeds that are not asked for now. They stay."""
        self._known = b""
        self._read_again()
        found.resumed = found.finished
        check_unused(path)
        check_writable(path)

    def write_if_due(self) -> None:
        if (started := time.perf_counter()) >= self._due:
            with suppress(PlusphaseError):  # a spreadsheet may have it locked for now
                self._write(self._path)
            self._due = started + (time.perf_counter() - started) / WRITING_SHARE

    def finish(self) -> None:
        try:
            if self._found.finished:
                save_or_rescue(self._write, self._path)
        except PlusphaseError as error:
            raise TableNotWritten(str(error), self._found) from None

    def _write(self, path: Path) -> None:
        if path == self._path:
            self._read_again()
        table = self._found.table_with(self._others)
        write_file(path, content := write_table(table, path.name, table.row_provenance))
        self._known = content

    def _read_again(self) -> None:
        content = read_file(self._path) if self._path.exists() else b""
        if content != self._known and content.strip():
            self._resume(self._checked(content))
        self._known = content

    def _checked(self, content: bytes) -> Table:
        grid, kept = self._found.grid, self._found.design.columns
        wanted = [*(axis.name for axis in grid.axes), "seed", "stage", *kept.labels.values()]
        wanted += [*kept.statistics, *grid.provenance]
        with suppress(PlusphaseError):
            table = read_table(content, str(self._path))
            ours = {*wanted, "epochs", "met_criterion", "diverged"}
            if all(map(table.find, wanted)) and set(table.columns) <= set(map(table.find, ours)):
                return table
        raise PlusphaseError(f"{self._path}: this is not this experiment's table. {KEPT}")

    def _resume(self, table: Table) -> None:
        found, kept = self._found, self._found.design.columns
        keys, runs = runs_in(table, found.grid)
        rows: list[Row] = [{"epochs": 1, "diverged": False} for _ in runs]
        for name in ("stage", "version", *kept.labels.values()):
            for row, text in zip(rows, table.text(name), strict=True):
                row[name] = text or None
        kinds = dict.fromkeys(kept.statistics, float) | {"epochs": int}
        for name, kind in (kinds | {"met_criterion": bool, "diverged": bool}).items():
            values = table.numbers_or_nan(name).tolist() if table.find(name) else ()
            for row, value in zip(rows, values, strict=False):
                row.update({} if math.isnan(value) else {name: kind(value)})
        read: dict[int, list[Row]] = {}
        self._others = []
        for line, (run, row) in enumerate(zip(runs, rows, strict=True)):
            if run is None:
                self._others.append({name: each[line] for name, each in keys.items()} | row)
            elif not found.done[run]:
                read.setdefault(run, []).append(row)
        for run, own in read.items():
            found.add(run, own)
            found.versions[run] = own[0]["version"] or ""
