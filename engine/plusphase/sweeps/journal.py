"""A sweep's table on disk: a row is added as each run ends, and read again to resume."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from plusphase.arrays import Ints
from plusphase.errors import PlusphaseError
from plusphase.formats.files import read_file, write_file
from plusphase.formats.numerals import read_number
from plusphase.formats.table_writing import table_suffix
from plusphase.formats.tables import Table, read_table, write_table
from plusphase.sweeps.results import Sweep

KEPT = "It was left as it is: give another name, or remove it."


class Journal:
    """Opening one takes this sweep's rows from the file, and refuses any other file."""

    def __init__(self, path: Path, sweep: Sweep) -> None:
        table_suffix(path.name)
        self._path, self._sweep = path, sweep
        self._others: dict[str, list[Any]] = {}
        """This sweep's rows for values or seeds that are not asked for now. They stay."""
        content = self._mended(read_file(path)) if path.exists() else b""
        if content.strip() and content != self._text(np.arange(0)):
            self._resume(content)
        sweep.resumed = sweep.finished
        self.tidy()

    def append(self, row: int) -> None:
        line = self._text(np.array([row])).partition(b"\n")[2]
        try:
            with self._path.open("ab") as file:
                file.write(line)
        except OSError as error:
            raise PlusphaseError(f"{self._path}: cannot be written: {error.strerror}.") from None

    def tidy(self) -> None:
        """Write the file afresh, in the grid's order."""
        table = self._sweep.table
        columns: dict[str, Any] = dict(table)
        for name, others in self._others.items():
            columns[name] = table[name].tolist() + others
        write_file(self._path, write_table(columns, self._path.name, table.provenance))

    def _text(self, rows: Ints) -> bytes:
        table = self._sweep.rows(rows)
        return write_table(table, self._path.name, table.provenance)

    def _mended(self, content: bytes) -> bytes:
        """Without a half line left by a power cut, which starts like a row, but has no end."""
        grid, last = self._sweep.grid, content.rpartition(b"\n")[2]
        firsts = np.arange(0, len(grid), len(grid) // grid.shape[0])
        header, *rows = self._text(firsts).splitlines()
        start = re.split(rb"[,\t]", last)[0]
        torn = str(grid.provenance["sweep"]).encode() not in last
        if torn and content.startswith(header + b"\n") and any(r.startswith(start) for r in rows):
            return content.removesuffix(last)
        return content

    def _resume(self, content: bytes) -> None:
        grid = self._sweep.grid
        table = self._read(content)
        marks = table.text("sweep")
        if any(mark != grid.provenance["sweep"] for mark in marks):
            raise PlusphaseError(
                f"{self._path}: it holds runs made under other settings, or with another version "
                f"of the project or of plusphase. {KEPT}"
            )
        table.numbers("epochs"), table.numbers("met_criterion")  # every run has these
        columns = {axis.name: _cells(table, axis.name) for axis in grid.axes}
        columns["seed"] = _seeds(table)
        places = [{_key(value): i for i, value in enumerate(axis.values)} for axis in grid.axes]
        values = np.column_stack([table.numbers_or_nan(name) for name in grid.measures])
        others = []
        for line, (*point, seed) in enumerate(zip(*columns.values(), strict=True)):
            row = 0
            for known, cell in zip(places, point, strict=True):
                if row >= 0:
                    row = row * len(known) + known[key] if (key := _key(cell)) in known else -1
            if row >= 0 and seed in grid.seeds:
                self._sweep.add(row * len(grid.seeds) + seed - grid.seeds.start, values[line])
            else:
                others.append(line)
        if others:
            columns |= dict(zip(grid.measures, values.T.tolist(), strict=True))
            self._others = {name: [each[i] for i in others] for name, each in columns.items()}

    def _read(self, content: bytes) -> Table:
        """The file's rows, if it has exactly this sweep's columns."""
        try:
            table = read_table(content, str(self._path))
        except PlusphaseError:
            raise PlusphaseError(f"{self._path}: this is not a sweep's table. {KEPT}") from None
        wanted = [*self._sweep.table, *self._sweep.grid.provenance]
        if len(table.columns) != len(wanted) or not all(map(table.find, wanted)):
            raise PlusphaseError(
                f"{self._path}: its columns are not this sweep's ({', '.join(wanted)}). {KEPT}"
            )
        return table


def _cells(table: Table, column: str) -> list[Any]:
    pairs = zip(table.numbers_or_nan(column).tolist(), table.text(column), strict=True)
    return [text if np.isnan(number) else number for number, text in pairs]


def _seeds(table: Table) -> list[int]:
    """From their digits, since a seed can be too long for a float."""
    for line, cell in enumerate(cells := table.text("seed")):
        if not cell.isdecimal() or len(cell) > 19:
            raise table.mistake(line, "seed", f"'{cell:.40}' is not a seed.")
    return list(map(int, cells))


def _key(value: int | float | str) -> float | str:
    """A value in a form that survives a spreadsheet, which writes TRUE for true."""
    if not isinstance(value, str):
        return value
    if not np.isnan(number := read_number(value, ".", strict=False)):
        return number
    return value.casefold() if value.casefold() in ("true", "false") else value
