"""Reading rows that a network has not seen: a table, pictures, or what a program holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.disk import read_file, user_path
from plusphase.files.pictures import COLOUR, GREY, is_picture, picture_sheets, pictures_in
from plusphase.files.tables.in_memory import columns_of, table_of
from plusphase.files.tables.numerals import BETWEEN
from plusphase.files.tables.reading import first_line, read_table
from plusphase.files.tables.table import Table
from plusphase.network.layout import Layout
from plusphase.project.structure import Role

PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9]\d{0,14}+)(?:[.,]\d++)?+(?:[eE][+-]?\d++)?+)?+\0)*+")
"""Any other column stays text, so that 007 or a long code comes back as it went in."""


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    own: dict[str, NDArray[Any]] | None = None
    """The columns to give back, unless they are the table's."""
    remarks: list[str] = field(default_factory=list)

    def columns(self, numeric: Sequence[str]) -> dict[str, NDArray[Any]]:
        """The rows as they were given. `numeric` columns are known to hold numbers."""
        if self.own is not None:
            return self.own
        known = set(map(self.table.find, numeric))
        return {name: _typed(self.table, name, name in known) for name in self.table.columns}


def _typed(table: Table, column: str, numeric: bool) -> NDArray[Any]:
    cells = table.cells[column]
    if numeric or (cells.strip(BETWEEN) and PLAIN_NUMBERS.fullmatch(cells + BETWEEN)):
        with suppress(PlusphaseError):  # 1,234 may be either
            values = table.numbers_or_nan(column)
            if not np.isinf(values).any():
                whole = (values == np.round(values)).all() and abs(values).max() < 1e15
                return values.astype(np.int64) if whole else values
    return np.array(table.text(column), object)


def read_new_rows(
    source: Any, layout: Layout, trained: TableRows | None, sheet: str | None = None
) -> NewRows:
    """`trained` is the table that the network learned from, if it had one."""
    if isinstance(source, str | PathLike):
        path = user_path(source)
        if path.is_dir() or is_picture(path):
            found = pictures_in(path) if path.is_dir() else {path.name: path}
            return _pictures(found, path.name, layout, trained)
        return _file(read_file(path), path.name, sheet, layout, trained)
    if isinstance(source, list | tuple) and source:
        if all(isinstance(each, str | PathLike) and is_picture(Path(each)) for each in source):
            return _pictures({str(e): user_path(e) for e in source}, "pictures", layout, trained)
        if not hasattr(source[0], "items"):
            source = columns_of({"rows": source})["rows"]
    if isinstance(source, np.ndarray) and not source.dtype.names:
        source = _named(source, layout, trained)
    table = table_of(columns := columns_of(source))
    own: dict[str, NDArray[Any]] = {}
    for name, each in columns.items():
        parts = each.reshape(len(each), -1).T
        own |= (
            {f"{name}[{i}]": part for i, part in enumerate(parts)}
            if each.ndim > 1
            else {name: each}
        )
    return NewRows(table, own)


def columns_read(layout: Layout, trained: TableRows | None, role: Role = "input") -> list[str]:
    """The columns of the training's table that these layers take."""
    if trained is None:
        return []
    columns: list[str] = []
    for layer in layout.named(role):
        columns += _of(trained, layer) or filter(None, [trained.whole_column(layer)])
    return columns


def _named(array: NDArray[Any], layout: Layout, trained: TableRows | None) -> dict[str, Any]:
    """A bare array has the input columns in the order of the training's table."""
    inputs = layout.named("input")
    if trained and all(map(trained.encodings, inputs)):
        used = set(columns_read(layout, trained))
        names = [name for name in trained.table.columns if name in used]
    else:
        names = [f"{n}[{unit}]" for n in inputs for unit in range(layout.layers[n].count)]
    rows = array.reshape(1 if array.ndim < 2 and len(names) > 1 else max(len(array), 1), -1)
    if rows.shape[1] != len(names):
        raise PlusphaseError(
            f"an array needs {len(names):,} columns ({', '.join(names)[:200]}), "
            f"not {rows.shape[1]:,}."
        )
    return dict(zip(names, rows.T, strict=True))


def _of(trained: TableRows, layer: str) -> list[str]:
    return [name for each in trained.encodings(layer) for name in each.columns(trained.table)]


def _pictures(
    found: dict[str, Path], name: str, layout: Layout, trained: TableRows | None
) -> NewRows:
    inputs = layout.named("input")
    encodings = trained.encodings(inputs[0]) if trained and len(inputs) == 1 else []
    if len(encodings) != 1 or (column := encodings[0].column) not in (GREY, COLOUR):
        raise PlusphaseError(f"{name}: this project was not made from pictures. Give it a table.")
    assert trained is not None
    size = trained.table.shapes.get(column) or layout.layers[inputs[0]].size
    own = {"name": np.array(list(found), object)}
    sheets = picture_sheets(list(found.values()), column, size)
    return NewRows(table_of(own | {column: sheets}, name), own)


def _file(
    content: bytes, name: str, sheet: str | None, layout: Layout, trained: TableRows | None
) -> NewRows:
    needed = columns_read(layout, trained) or list(layout.named("input"))
    headed = trained is None or trained.table.headed or _names_one(content, name, needed)
    # A lone column has no separator to find, so a decimal comma or a space would pass for one.
    alone = len(needed) == 1 and spelled(first_line(content, name).strip('" '), needed)
    unused = "\t" if trained and trained.codes else ";"
    table = read_table(content, name, sheet, headed, unused if alone else None)
    for other in table.sheets if sheet is None else ():
        if not all(map(table.find, needed)):
            with suppress(PlusphaseError):  # a sheet of notes need not be a table
                if all(map((found := read_table(content, name, other, headed)).find, needed)):
                    table = found
    if not len(table):
        raise PlusphaseError(f"{name}: there are no rows below the header.")
    remarks = [f"The totals below row {table.rows[-1]:,} are left out."] * bool(table.totals)
    if len(table.sheets) > 1 and sheet is None:
        remarks.append(f"The sheet {table.sheet} is used.")
    if trained and not headed:
        targets = columns_read(layout, trained, "target")
        others = [each for each in trained.table.columns if each not in targets]
        if len(table.columns) == len(others):
            table = replace(table, cells=dict(zip(others, table.cells.values(), strict=True)))
            table = replace(table, _numbers={})
        elif table.columns != trained.table.columns:
            raise PlusphaseError(
                f"{name}: without a header, it needs the {len(trained.table.columns):,} columns of "
                f"{trained.table.name} in their order, with or without the target."
            )
    return NewRows(table, None, remarks)


def _names_one(content: bytes, name: str, columns: list[str]) -> bool:
    return columns[0].casefold() in first_line(content, name).casefold()
