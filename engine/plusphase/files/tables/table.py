"""A table in memory, whatever its file's format: named columns, read as text or as numbers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice

import numpy as np

from plusphase.arrays import Doubles, Flags
from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.files.tables.numerals import (
    BETWEEN,
    decimal_marks,
    read_number,
    read_numbers,
    units_of,
    without_thousands,
    without_units,
)

MOST_ROWS = 2_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 50_000_000
INDEXED = re.compile(r"(.*\S)\s*\[(\d{1,9})\]")
FORMULA_ESCAPE = re.compile(r"(?<![^\0])'(?='*[=+\-@])")
"""The apostrophe that keeps a spreadsheet from running a cell as a formula."""
NO_WORD = {
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?", "."),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
}
"""The marks of a gap in a column of words. `none`, `Na` and `-` may be real values there."""
NO_NUMBER = {each.casefold() for each in NO_WORD} | {
    *("none", "missing", "unknown", "n.a.", "-", "--", "–", "—", "..")
}

Row = tuple[int, Sequence[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are found in any letter case, and every error names its cell."""

    name: str
    cells: dict[str, str] = field(repr=False)
    """Each column's cells, joined. A matrix column is here as `Input[0]`, `Input[1]`..."""
    rows: Sequence[int] = field(repr=False)
    """Each row's number in the file."""
    shapes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Units across and up, for the matrix columns whose file says so."""
    decimal_mark: str = ""
    """The file format's usual one, used if no cell shows which it is."""
    sheet: str | None = None
    sheets: Sequence[str] = ()
    """A workbook's visible sheets that hold a table."""
    headed: bool = True
    """False if the file has no row of names, so that the columns are numbered."""
    totals: int = 0
    """How many last rows were skipped as totals."""
    pools: dict[str, list[int]] = field(default_factory=dict)
    """For each matrix that has pools: a pool's units across and up, then pools across and up."""
    _numbers: dict[str, Doubles] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    @cached_property
    def matrices(self) -> dict[str, list[str]]:
        """Each matrix column's own columns, from the bottom left unit."""
        found: dict[str, dict[int, str]] = {}
        names: dict[str, str] = {}
        for column in self.cells:
            if match := INDEXED.fullmatch(column):
                name = names.setdefault(match[1].casefold(), match[1])
                found.setdefault(name, {})[int(match[2])] = column
        return {name: [each[i] for i in sorted(each)] for name, each in found.items()}

    def find(self, name: str) -> str | None:
        """The column that a name stands for, if any."""
        return name if name in self.cells else self._folded.get(name.strip().casefold())

    def column(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise PlusphaseError(f"{self.name}: {unknown('column', name, self.cells)}")
        return found

    def text(self, name: str) -> list[str]:
        return self._joined(name).split(BETWEEN)[: len(self)]

    def units(self, name: str) -> list[str]:
        """The units, such as kg, after a column's numbers."""
        return units_of(self._joined(name))

    def _joined(self, name: str) -> str:
        cells = self.cells[self.column(name)]
        return FORMULA_ESCAPE.sub("", cells) if "'" in cells else cells

    def numbers(self, name: str, fill: float | None = None) -> Doubles:
        """A column in which every cell must be a finite number, or a gap if there is a `fill`."""
        values = self.numbers_or_nan(name)
        if fill is not None:
            values = np.where(self.gaps(name), fill, values)
        if len(wrong := np.flatnonzero(~np.isfinite(values))):
            cell = self.text(name)[wrong[0]]
            cause = f"'{cell:.40}' is not a number." if cell else "the cell is empty."
            raise self.mistake(int(wrong[0]), name, cause)
        return values

    def gaps(self, name: str) -> Flags:
        """Where a column of numbers is empty, or says that it has no value."""
        gaps = np.isnan(self.numbers_or_nan(name))
        if len(rows := np.flatnonzero(gaps)):
            cells = self.text(name)
            gaps[rows] = [cells[row].casefold() in NO_NUMBER for row in rows.tolist()]
        return gaps

    def numbers_or_nan(self, name: str) -> Doubles:
        """A column with NaN for each cell that is no number."""
        column = self.column(name)
        if column not in self._numbers:
            self._numbers[column] = self._read(column)
            self._numbers[column].flags.writeable = False
        return self._numbers[column]

    def matrix(self, name: str) -> Doubles:
        """A matrix column, [row, unit]."""
        if (found := spelled(name, self.matrices)) is None:
            raise PlusphaseError(f"{self.name}: {unknown('matrix column', name, self.matrices)}")
        return np.column_stack([self.numbers(column) for column in self.matrices[found]])

    def mistake(self, row: int, column: str, cause: str) -> PlusphaseError:
        place = f"row {self.rows[row]}, column '{self.column(column)}'"
        return PlusphaseError(f"{self.name}, {place}: {cause}")

    def _read(self, column: str) -> Doubles:
        cells = without_units(self._joined(column))
        marks = cache(lambda: decimal_marks(cells) or self._marks)
        if (values := read_numbers(cells, marks)) is not None:
            return values
        text = without_thousands(cells).split(BETWEEN)[: len(self)]
        read = {}
        for cell in dict.fromkeys(text):
            try:
                read[cell] = read_number(cell, marks())
            except PlusphaseError as error:
                raise self.mistake(text.index(cell), column, str(error)) from None
        return np.array([read[cell] for cell in text], np.float64)

    @cached_property
    def _marks(self) -> str:
        seen = set("".join(map(decimal_marks, self.cells.values())))
        return "".join(mark for mark in ".," if mark in seen) or self.decimal_mark

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {column.casefold(): column for column in reversed(self.cells)}


def plain_spelling(word: str) -> str:
    """A category without what people vary by accident: letter case, spaces and a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().removesuffix(".").split())


def check_size(name: str, rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise PlusphaseError(f"{name}: it is over the limit of {most:,} {what}.")


def rows_to_columns(
    name: str, header: Sequence[str], rows: Iterable[Row]
) -> tuple[dict[str, str], list[int]]:
    """Rows turned into the `cells` and `rows` of a Table."""
    width = len(header)
    rows = (row if len(row[1]) == width else (row[0], _padded(name, row, width)) for row in rows)
    check_size(name, 0, width)
    pieces: list[list[str]] = [[] for _ in header]
    numbers: list[int] = []
    while chunk := list(islice(rows, max(20, 100_000 // width))):
        numbers += [number for number, _ in chunk]
        check_size(name, len(numbers), width)
        even = [cells for _, cells in chunk]
        for piece, column in zip(pieces, zip(*even, strict=True), strict=True):
            piece.append(BETWEEN.join(map(str.strip, column)))
    cells: dict[str, str] = {}
    for place, (title, piece) in enumerate(zip(header, pieces, strict=True), 1):
        joined = BETWEEN.join(piece)
        if title or joined.strip(BETWEEN):
            title = FORMULA_ESCAPE.sub("", title) or f"column {place}"
            if title in cells:
                raise PlusphaseError(f"{name}: two columns are named '{title:.80}'.")
            cells[title] = joined
    return cells, numbers


def _padded(name: str, row: Row, width: int) -> list[str]:
    number, cells = row
    if "".join(cells[width:]).strip():
        raise PlusphaseError(
            f"{name}, row {number}: it has {len(cells)} cells, but the header has {width}. "
            "A cell that holds the separator, as a decimal comma may, needs quotes around it."
        )
    return [*cells[:width], *[""] * (width - len(cells))]
