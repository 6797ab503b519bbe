"""Tables from what a Python program holds: a DataFrame, columns by name, or a list of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.errors import PlusphaseError
from plusphase.files.tables.numerals import BETWEEN
from plusphase.files.tables.table import Table, check_size
from plusphase.files.tables.writing import write_table

ROWS = "the rows"
"""What messages call such a table."""


def columns_of(rows: Any) -> dict[str, NDArray[Any]]:
    """Arrays of one length by name. One of more dimensions is a matrix column."""
    named: list[tuple[Any, Any]]
    if hasattr(rows, "columns") and hasattr(rows, "items"):  # a DataFrame
        named = [(name, _series(column)) for name, column in rows.items()]
        if (index := rows.index.name) is not None and index not in rows.columns:
            named.insert(0, (index, _series(rows.index)))
    elif isinstance(rows, np.ndarray) and rows.dtype.names:
        named = [(name, rows[name]) for name in rows.dtype.names]
    elif hasattr(rows, "items"):
        named = list(rows.items())
    elif isinstance(rows, Sequence) and rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        named = [(name, [row.get(name) for row in rows]) for name in names]
    else:
        raise PlusphaseError(
            "rows should be a DataFrame, a dictionary of columns or a list of dictionaries, "
            f"not {type(rows).__name__}. Give an array its name, as in {{'Input': array}}."
        )
    columns: dict[str, NDArray[Any]] = {}
    for name, values in named:
        title = f"column {name + 1}" if isinstance(name, int) else " ".join(str(name).split())
        if title in columns:
            raise PlusphaseError(f"{ROWS}: two columns are named '{title:.80}'.")
        columns[title] = _array(values, title)
    if len(lengths := {len(each): name for name, each in columns.items()}) > 1:
        found = ", ".join(f"{name:.40} has {count:,}" for count, name in lengths.items())
        raise PlusphaseError(f"{ROWS}: the columns differ in length: {found[:200]}.")
    if not (count := next(iter(lengths), 0)):
        raise PlusphaseError(f"{ROWS}: there are none.")
    check_size(ROWS, count, sum(each.size for each in columns.values()) // count)
    return columns


def _series(column: Any) -> Any:
    """A pandas column's values, with None for whatever pandas counts as missing among words."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if gap else each for each, gap in cells]


def _array(values: Any, name: str) -> NDArray[Any]:
    values = _series(values) if hasattr(values, "isna") and values.ndim == 1 else values
    try:
        array = np.atleast_1d(values)
    except ValueError:
        raise PlusphaseError(f"{ROWS}: the patterns of '{name:.80}' differ in size.") from None
    if array.dtype.kind in "biuf":
        return array.reshape(len(array), -1) if array.ndim > 3 else array
    if array.ndim > 1:
        raise PlusphaseError(f"{ROWS}: the patterns of '{name:.80}' should hold only numbers.")
    return array.astype(object)


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    """True and False are words in a column, as in a file, and 1 and 0 in a pattern."""
    if array.dtype.kind != "b":
        return array
    return array.astype(np.int64) if array.ndim > 1 else array.astype(str).astype(object)


def table_of(columns: Mapping[str, NDArray[Any]], name: str = ROWS) -> Table:
    """The table whose rows are counted from 1."""
    cells: dict[str, str] = {}
    numbers = {}
    count = len(next(iter(columns.values())))
    for title, array in columns.items():
        for unit, part in enumerate(_flat(array).reshape(count, -1).T):
            column = f"{title}[{unit}]" if array.ndim > 1 else title
            if part.dtype.kind == "O":
                words = ("" if each is None else str(each) for each in part.tolist())
                cells[column] = BETWEEN.join(each.replace(BETWEEN, "").strip() for each in words)
            else:
                cells[column] = BETWEEN.join(map(str, part.tolist()))
                numbers[column] = part.astype(np.float64)
    return Table(name, cells, range(1, count + 1), decimal_mark=".", _numbers=numbers)


def file_of(columns: Mapping[str, NDArray[Any]], stem: str) -> tuple[bytes, str]:
    """The content and name of a file for a project to keep. Only emergent's holds shapes."""
    name = stem + (".dat" if any(each.ndim > 2 for each in columns.values()) else ".tsv")
    return write_table({title: _flat(each) for title, each in columns.items()}, name), name
