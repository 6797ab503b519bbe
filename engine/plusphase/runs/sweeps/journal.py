"""A sweep's table on disk: a row is added as each run ends, and read again to resume."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from plusphase.arrays import Doubles, Ints
from plusphase.errors import PlusphaseError
from plusphase.files.disk import check_writable, read_file, user_path, write_file
from plusphase.files.outputs import KEPT, check_unused, save_or_rescue
from plusphase.files.tables.numerals import read_number
from plusphase.files.tables.reading import read_table
from plusphase.files.tables.table import Table
from plusphase.files.tables.writing import table_suffix, write_table
from plusphase.runs.sweeps.grid import FIRST_VERSION, Grid
from plusphase.runs.sweeps.results import Results, Sweep
from plusphase.simulation.divergence import BOUND

BOM = codecs.BOM_UTF8
LATER_COLUMNS = ("diverged", "weights", "version")
"""The tables of the first version lack these."""


class TableNotWritten(PlusphaseError):
    """The runs are done, but their file could not take them all. `sweep` has them."""

    def __init__(self, message: str, sweep: Results) -> None:
        super().__init__(message)
        self.sweep = sweep


class Journal:
    """A sweep's output file. Opening it loads the finished runs, or refuses an unrelated file."""

    def __init__(self, path: Path, sweep: Sweep) -> None:
        table_suffix(path.name)
        self._path, self._sweep = path, sweep
        self._others: dict[str, list[Any]] = {}
        """This sweep's rows for values or seeds that are not asked for now. They stay."""
        self.unwritten: list[int] = []
        """Rows that the file could not take when their runs ended."""
        self._read_again()
        sweep.resumed = sweep.finished
        check_unused(path)
        check_writable(path)
        self._write(path)

    def append(self, row: int) -> None:
        """Add a run's row. If the file is locked, as by a spreadsheet, the row waits for later."""
        self.unwritten.append(row)
        header = self._text(np.array([row])).removeprefix(BOM).partition(b"\n")[0] + b"\n"
        with suppress(OSError), self._path.open("r+b", buffering=0) as file:
            if not file.read(len(BOM + header)).removeprefix(BOM).startswith(header):
                return  # something else has taken its place
            lines = self._text(np.array(self.unwritten)).partition(b"\n")[2]
            with self._path.open("ab", buffering=0) as end:
                size = end.tell()
                if end.write(lines) == len(lines):
                    self.unwritten.clear()
                else:  # the disk is full
                    file.truncate(size)

    def rewrite(self) -> None:
        """Write the file afresh, in the grid's order, with any rows added to it from outside."""

        def save(path: Path) -> None:
            if path == self._path:
                self._read_again()
            self._write(path)

        try:
            save_or_rescue(save, self._path)
        except PlusphaseError as error:
            raise TableNotWritten(str(error), self._sweep) from None
        self.unwritten.clear()

    def _read_again(self) -> None:
        path = user_path(self._path)
        content = self._without_torn_row(read_file(path)) if path.exists() else b""
        if content.strip() and content.splitlines() not in ([each] for each in self._headers()):
            self._resume(content)

    def _write(self, path: Path) -> None:
        table = self._sweep.table
        columns: dict[str, Any] = dict(table)
        made = table.row_provenance
        if self._others:
            columns = {name: table[name].tolist() + self._others[name] for name in table}
            count = len(self._others["seed"])
            for name, last in table.provenance.items():
                others = self._others.get(name, [last] * count)
                made[name] = np.array([*made[name], *others], object)
        write_file(path, write_table(columns, path.name, made))

    def _text(self, rows: Ints) -> bytes:
        table = self._sweep.rows(rows)
        return write_table(table, self._path.name, table.row_provenance)

    def _headers(self) -> list[bytes]:
        """This sweep's header, now and as the first version wrote it."""
        table = self._sweep.rows(np.arange(1))
        parts: tuple[dict[str, Any], ...] = dict(table), table.provenance
        first = ({k: v for k, v in part.items() if k not in LATER_COLUMNS} for part in parts)
        return [
            write_table(columns, self._path.name, made).partition(b"\n")[0]
            for columns, made in (parts, first)
        ]

    def _without_torn_row(self, content: bytes) -> bytes:
        """The content without the incomplete last row that a crash or power cut may leave."""
        grid, last = self._sweep.grid, content.rpartition(b"\n")[2]
        firsts = np.arange(0, len(grid), len(grid) // grid.shape[0])
        rows = self._text(firsts).splitlines()[1:]
        ours = content.startswith(tuple(header + b"\n" for header in self._headers()))
        start = re.split(rb"[,\t]", last)[0]
        torn = str(grid.provenance["sweep"]).encode() not in last
        if torn and ours and any(r.startswith(start) for r in rows):
            return content.removesuffix(last)
        return content

    def _resume(self, content: bytes) -> None:
        grid = self._sweep.grid
        table = self._read(content)
        columns, rows = runs_in(table, grid)
        table.numbers("epochs"), table.numbers("met_criterion")  # every run has these
        values = np.column_stack([_measure(table, name, grid) for name in grid.measures])
        made = {"version": [FIRST_VERSION] * len(table)}
        made |= {name: table.text(name) for name in ("weights", "version") if table.find(name)}
        for line, row in enumerate(rows):
            if row is not None and not self._sweep.done[row]:
                self._sweep.add(row, values[line])
                self._sweep.versions[row] = made["version"][line]
        others = [line for line, row in enumerate(rows) if row is None]
        if others:
            columns |= dict(zip(grid.measures, values.T.tolist(), strict=True)) | made
            self._others = {name: [each[i] for i in others] for name, each in columns.items()}

    def _read(self, content: bytes) -> Table:
        """The file's rows, if it has exactly this sweep's columns."""
        try:
            table = read_table(content, str(self._path))
        except PlusphaseError:
            raise PlusphaseError(f"{self._path}: this is not a sweep's table. {KEPT}") from None
        wanted = [*self._sweep.table, *self._sweep.grid.provenance]
        if not any(map(table.find, LATER_COLUMNS)):
            wanted = [name for name in wanted if name not in LATER_COLUMNS]
        if len(table.columns) != len(wanted) or not all(map(table.find, wanted)):
            raise PlusphaseError(
                f"{self._path}: its columns are not this sweep's ({', '.join(wanted)}). {KEPT}"
            )
        return table


def runs_in(table: Table, grid: Grid) -> tuple[dict[str, list[Any]], list[int | None]]:
    """A file's columns of settings and seeds, and each line's run in the grid, if it is in it."""
    if any(mark != grid.provenance["sweep"] for mark in table.text("sweep")):
        raise PlusphaseError(
            f"{table.name}: it holds runs made under other settings, or with another version "
            f"of the project. {KEPT}"
        )
    columns = {axis.name: _cells(table, axis.name) for axis in grid.axes} | {"seed": _seeds(table)}
    places = [{cell_key(value): i for i, value in enumerate(axis.values)} for axis in grid.axes]
    runs: list[int | None] = []
    for *point, seed in zip(*columns.values(), strict=True):
        row = 0
        for known, cell in zip(places, point, strict=True):
            if row >= 0:
                row = row * len(known) + known[key] if (key := cell_key(cell)) in known else -1
        asked = row >= 0 and seed in grid.seeds
        runs.append(row * len(grid.seeds) + seed - grid.seeds.start if asked else None)
    return columns, runs


def _measure(table: Table, name: str, grid: Grid) -> Doubles:
    if name != "diverged" or table.find(name):
        return table.numbers_or_nan(name)
    # The first version let a run go on, until its statistics were enormous or no numbers at all.
    diverged = np.zeros(len(table), bool)
    for statistic in grid.statistics:
        diverged |= ~(np.abs(table.numbers_or_nan(statistic)) < BOUND**2)
    return np.asarray(diverged & (table.numbers("epochs") > 0), float)


def _cells(table: Table, column: str) -> list[Any]:
    pairs = zip(table.numbers_or_nan(column).tolist(), table.text(column), strict=True)
    return [text if np.isnan(number) else number for number, text in pairs]


def _seeds(table: Table) -> list[int]:
    """From their digits, since a seed can be too long for a float."""
    for line, cell in enumerate(cells := table.text("seed")):
        if not cell.isdecimal() or len(cell) > 19:
            raise table.mistake(line, "seed", f"'{cell:.40}' is not a seed.")
    return list(map(int, cells))


def cell_key(value: int | float | str) -> float | str:
    """A value in a form that survives a spreadsheet, which writes TRUE for true."""
    if not isinstance(value, str):
        return value
    if not np.isnan(number := read_number(value, ".", strict=False)):
        return number
    return value.casefold() if value.casefold() in ("true", "false") else value
