"""Writing logs and other tables: CSV, TSV, or Go emergent's table."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.errors import PlusphaseError

SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".dat": "\t"}
FORMULA = re.compile(r"\s*'*[=+\-@]")

Column = Sequence[Any] | NDArray[Any]


def table_suffix(name: str) -> str:
    """Which format a file's name asks for. Call it early to refuse a name before a long run."""
    if (suffix := PurePath(name).suffix.casefold()) not in SEPARATORS:
        raise PlusphaseError(f"{name}: a table's name should end in {', '.join(SEPARATORS)}.")
    return suffix


def write_table(
    columns: Mapping[str, Column], name: str, provenance: Mapping[str, object] = {}
) -> bytes:
    """A table in the format that `name` ends in. An array of patterns becomes a matrix column.

    Each item of `provenance` becomes a last column: an array, or one value for every row.
    """
    suffix = table_suffix(name)
    emergent = suffix == ".dat"
    count = len(next(iter(columns.values()), ()))
    header, body = (["_H:"], [["_D:"] * count]) if emergent else ([], [])
    for title, column in columns.items():
        matrix = isinstance(column, np.ndarray) and column.ndim > 1
        up, across = (1, *np.shape(column)[1:])[-2:] if matrix else (1, 1)
        parts = np.reshape(column, (count, up * across)).T if matrix else [column]
        for unit, part in enumerate(parts):
            kind, cells = _cells(part)
            index = f"[{unit}]" if matrix else ""
            if matrix and emergent:
                index = f"[2:{unit // across},{unit % across}]" + f"<2:{up},{across}>" * (unit == 0)
            header.append(kind + title + index if emergent else _escape_formula(title + index))
            body.append(cells)
    for key, value in provenance.items():
        values = value.tolist() if isinstance(value, np.ndarray) else [value] * count
        kind, cells = _repeated_cells(values)
        title = f"provenance_{key}" if key in columns else key
        header.append(kind + title if emergent else _escape_formula(title))
        body.append(cells)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=SEPARATORS[suffix], lineterminator="\n")
    writer.writerow(header)
    writer.writerows(zip(*body, strict=True))
    written = text.getvalue()
    # Without the mark, Excel takes accents for another code page.
    return written.encode("utf-8" if emergent or written.isascii() else "utf-8-sig", "replace")


def _repeated_cells(values: list[Any]) -> tuple[str, list[str]]:
    """As `_cells`, for long stretches of one value, which may be a table or a list."""
    stretches = [(value, len(list(same))) for value, same in groupby(values)]
    plain = [
        value
        if isinstance(value, str | int | float | None)
        else json.dumps(value, ensure_ascii=False, default=str)
        for value, _ in stretches
    ]
    kind, cells = _cells(plain or [""])
    return kind, [cell for cell, (_, n) in zip(cells, stretches, strict=False) for _ in range(n)]


def _cells(column: Column) -> tuple[str, list[str]]:
    """A column's type as Go emergent marks it, and its cells."""
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "biuf":
        if not all(isinstance(cell, int | float | np.number | np.bool_ | None) for cell in column):
            return "$", ["" if cell is None else _escape_formula(str(cell)) for cell in column]
        whole = all(isinstance(cell, int | np.integer | np.bool_ | None) for cell in column)
        if whole and None in list(column):
            return "#", ["" if cell is None else str(int(cell)) for cell in column]
        column = np.array([np.nan if cell is None else cell for cell in column])
    if column.dtype.kind != "f":
        return "|", [str(int(cell)) for cell in column.tolist()]
    single = column.dtype == np.float32
    digits = map(str, column if single else column.tolist())
    cells = ["" if cell == "nan" else cell.removesuffix(".0") for cell in digits]
    return "%" if single else "#", cells


def _escape_formula(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads."""
    text = text.replace("\0", "").replace("\r", "\n").strip()
    return f"'{text}" if FORMULA.match(text) else text
