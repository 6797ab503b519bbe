"""How the cells of a table's column become the activity of units."""

from collections.abc import Callable, Mapping
from itertools import compress
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, model_validator

from plusphase.arrays import Flags, Floats
from plusphase.elementary import exp
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.files.tables.numerals import is_number, read_number
from plusphase.files.tables.table import NO_WORD, Table, plain_spelling
from plusphase.project.params import KeyedError, Params, param


class Encoding(Params):
    """One column, or a run of like columns, and the units that stand for it."""

    column: str = param(..., "The column or matrix column.")
    through: str | None = param(None, "The last of a run of columns that starts at `column`.")
    range: tuple[float, float] | None = param(None, "The values that become 0 and 1.")
    units: int = param(1, "Spread each number over this many units, as Leabra needs.", 1, 1000)
    categories: list[str] = param([], "A unit for each of these values, in this order.")
    fill: float | None = param(
        None, "What fills a gap among numbers; by default, the training rows' median."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.range is not None and self.range[0] == self.range[1]:
            raise KeyedError("range", "its two ends should differ.")
        if self.categories and (self.range is not None or self.units > 1):
            raise KeyedError("categories", "these go with neither range nor units.")
        return self

    def columns(self, table: Table) -> list[str]:
        if self.through is not None:
            names = table.columns
            first, last = (names.index(table.column(end)) for end in (self.column, self.through))
            if last < first:
                raise PlusphaseError(f"{table.name}: {self.through} stands before {self.column}.")
            return names[first : last + 1]
        if not table.find(self.column) and (matrix := spelled(self.column, table.matrices)):
            return table.matrices[matrix]
        return [table.column(self.column)]

    def width(self, table: Table) -> int:
        return len(self.columns(table)) * (len(self.categories) or self.units)

    def gaps(self, table: Table, column: str) -> Flags:
        if all(map(is_number, self.categories)):
            return table.gaps(column)
        marks = NO_WORD.difference(self.categories)
        return np.array([cell in marks for cell in table.text(column)])

    def encode(self, table: Table, column: str, fill: float | None = None) -> Floats:
        """One column's activity, [row, unit]. With no `fill`, a gap is a mistake."""
        if self.categories:
            gaps = () if fill is None else compress(table.text(column), self.gaps(table, column))
            blank = dict.fromkeys(gaps, np.zeros(len(self.categories), np.float32))
            return by_cell(table, column, self._category, blank)
        values = table.numbers(column, fill)[:, None]
        with np.errstate(over="ignore", invalid="ignore"):
            if self.range is not None:
                values = (values - self.range[0]) / (self.range[1] - self.range[0])
            if self.units > 1:
                # A bump of activity whose place is the value, so near values share units.
                distance = values.clip(0, 1) * (self.units - 1) - np.arange(self.units)
                values = exp(-0.5 * distance**2)
            return values.astype(np.float32)

    def category_or_none(self, cell: str) -> Floats:
        """A cell's pattern, with no unit on if it is none of the categories."""
        try:
            return np.array(self._category(cell), np.float32)
        except PlusphaseError:
            return np.zeros(len(self.categories), np.float32)

    def _category(self, cell: str) -> ArrayLike:
        # Classes that are numbered may be written 1, 1.0 or 1,0.
        number = f"{read_number(cell, '.,', strict=False):.15g}"
        if cell not in self.categories and number != "nan" and number in self.categories:
            cell = number
        if cell not in self.categories:
            alike = [e for e in self.categories if plain_spelling(e) == plain_spelling(cell)]
            cell = alike[0] if len(alike) == 1 else cell
        chosen = choose("category", cell, self.categories)
        return [category == chosen for category in self.categories]


def _listed(value: Any) -> Any:
    entries = value if isinstance(value, list) else [value]
    return [{"column": each} if isinstance(each, str) else each for each in entries]


Encodings = Annotated[list[Encoding], BeforeValidator(_listed)]


def by_cell(
    table: Table, column: str, read: Callable[[str], ArrayLike], known: Mapping[str, Floats] = {}
) -> Floats:
    """[row, unit] from a function of a cell, called once for each different cell."""
    cells = table.text(column)
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    patterns = []
    for cell in places:
        try:
            if not cell and cell not in known:
                raise PlusphaseError("the cell is empty.")
            patterns.append(known[cell] if cell in known else np.asarray(read(cell), np.float32))
        except PlusphaseError as error:
            raise table.mistake(cells.index(cell), column, str(error)) from None
    return np.array(patterns)[[places[cell] for cell in cells]]
