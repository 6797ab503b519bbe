"""A block of cells as a spreadsheet puts it on the clipboard."""

import csv
import io
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from plusphase.errors import PlusphaseError
from plusphase.files.tables.numerals import BETWEEN, decimal_marks, is_number, read_number

MOST_LETTERS = 4_000_000
TRUTH = {"true": "1", "false": "0"}
LARGEST = 1e30


@dataclass(frozen=True)
class Pasted:
    """Rows of equal length, without the empty ones."""

    rows: list[list[str]]

    @classmethod
    def of(cls, text: str, widths: Collection[int] = ()) -> "Pasted":
        """`widths` are the numbers of columns that would fit, which settle what `1,0` means."""
        if len(text) > MOST_LETTERS:
            raise PlusphaseError("That is too much to paste. Use a file.")
        text = text.removeprefix("\ufeff").replace("\0", "")
        if (separator := _separator(text, widths)) == " ":
            text = "\n".join(map(str.strip, text.splitlines()))
        try:
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
            )
            rows = [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
        except csv.Error as error:
            raise PlusphaseError(f"The pasted text is no table: {error}.") from None
        if not rows:
            raise PlusphaseError("The clipboard holds no cells. Copy some in a spreadsheet first.")
        width = max(map(len, rows))
        if width * len(rows) > MOST_LETTERS:
            raise PlusphaseError("That is too much to paste. Use a file.")
        if len(rows) > 1 and len(rows[0]) == width - 1 and all(len(r) == width for r in rows[1:]):
            rows[0].insert(0, "")  # R has no cell above the row names
        rows = [row + [""] * (width - len(row)) for row in rows]
        used = [place for place, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
        # Left of words, an empty column is a margin. Elsewhere it may be a unit that is never on.
        worded = not all(is_numeric(row[used[0]]) for row in rows if row[used[0]])
        return cls([row[used[0] * worded :] for row in rows])

    @cached_property
    def _marks(self) -> str:
        return decimal_marks(BETWEEN.join({cell for row in self.rows for cell in row}))

    def number(self, row: int, column: int) -> float:
        """NaN for an empty cell."""
        cell = self.rows[row][column]
        if cell in ("", "0", "1"):
            return float(cell or math.nan)
        place = f"Pasted row {row + 1}, column {column + 1}"
        try:
            value = read_number(TRUTH.get(cell.casefold(), cell), self._marks)
        except PlusphaseError as error:
            raise PlusphaseError(f"{place}: {error}") from None
        if not abs(value) < LARGEST:
            raise PlusphaseError(f"{place}: '{cell:.40}' is not a number.")
        return value

    def holds_numbers(self, column: int, first: int) -> bool:
        """Whether most cells from this row down do, so that a typo is named and not taken."""
        cells = [row[column] for row in self.rows[first:] if row[column]]
        return not cells or 2 * sum(map(is_numeric, cells)) >= len(cells)

    def is_header(self, row: int) -> bool:
        """Whether it has words above numbers, or only lacks a name and counts upwards."""
        if row + 1 >= len(self.rows):
            return False
        cells = self.rows[row]
        above = [c for at, c in enumerate(cells) if c and self.holds_numbers(at, row + 1)]
        if above and 2 * sum(map(is_numeric, above)) < len(above):
            return True
        counts = [int(cell) for cell in cells[1:] if cell.isdecimal() and len(cell) < 9]
        steps = pairwise(counts)
        counting = counts[:1] in ([0], [1]) and all(b in (a + 1, counts[0]) for a, b in steps)
        names = [each[0] for each in self.rows[row + 1 :]]
        named = not set(names) <= {"0", "1"} or (names == ["0", "1"] and max(counts, default=0) > 1)
        return counting and not cells[0] and all(names) and named


def is_numeric(cell: str) -> bool:
    return cell in ("0", "1") or cell.casefold() in TRUTH or is_number(cell)


def _separator(text: str, widths: Collection[int]) -> str:
    if found := next((each for each in "\t;" if each in text), None):
        return found
    words = text.split()
    # One column, or spaced numbers, may have decimal commas.
    decimal = all(re.fullmatch(r"[^,]+|[+\-−]?\d+,\d+", word) for word in words)
    if 2 in widths and len(words) == sum(map(bool, map(str.strip, text.splitlines()))):
        # Where one column would fit too, only 0s and 1s, with a needless ",0", make it two.
        binary = all(re.fullmatch("[01],[01]", word) for word in words) and ",0" in text
        decimal &= (1 in widths and not binary) or "," not in text
    return " " if decimal else ","
