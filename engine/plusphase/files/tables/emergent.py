"""emergent's tables, as text with a typed header or a saved DataTable, and PDP++'s events."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from plusphase.arrays import Ints
from plusphase.errors import PlusphaseError
from plusphase.files.ta_dump import Dump, Node
from plusphase.files.tables.numerals import BETWEEN
from plusphase.files.tables.table import Row, Table, check_size, rows_to_columns

TYPES = "$%#|@^&"
INDICES = r"\d:(\d{1,9}(?:,\d{1,9}){0,7})"
MATRIX_CELL = re.compile(rf"([^\[]+)\[{INDICES}\](?:<{INDICES}>)?")

Cell = tuple[str, list[int]]
"""A column of the file, and its indices within its matrix."""


def is_typed_header(cells: Sequence[str]) -> bool:
    """Later versions of Go emergent leave out `_H:` and `_D:`."""
    titles = list(filter(None, map(str.strip, cells)))
    return len(titles) > 1 and all(title[0] in TYPES and title[1:2].strip() for title in titles)


def sheet_size(dimensions: Sequence[int]) -> tuple[int, int]:
    """Units across and up, for dimensions given fastest first: x, y, then groups' x and y."""
    across = dimensions[0] * (dimensions[2] if len(dimensions) == 4 else 1)
    return across, prod(dimensions) // across


def sheet_order(dimensions: Sequence[int]) -> Ints:
    """For each unit of the sheet, its number in emergent, which counts group by group."""
    numbers = np.arange(prod(dimensions))
    if len(dimensions) == 4:
        return numbers.reshape(tuple(dimensions)[::-1]).transpose(0, 2, 1, 3).ravel()
    return numbers


def emergent_table(name: str, header: Sequence[str], rows: Iterable[Row]) -> Table:
    """A text table whose header gives each column's type and each matrix's shape."""
    titles = [title[1:] if title[:1] in TYPES else title for title in map(str.strip, header)]
    if not any(titles):
        raise PlusphaseError(f"{name}: the header names no columns.")
    matrices: dict[str, list[Cell]] = {}
    stated: dict[str, list[int]] = {}
    for title in titles:
        if match := MATRIX_CELL.fullmatch(title):
            matrices.setdefault(match[1], []).append((title, _integers(match[2])))
            if match[3]:
                stated[match[1]] = _integers(match[3])
    renamed: dict[str, str] = {}
    sizes = {}
    for matrix, cells in matrices.items():
        ordered, sizes[matrix] = _arranged(name, matrix, cells, stated.get(matrix, []))
        renamed |= {title: f"{matrix}[{unit}]" for unit, title in enumerate(ordered)}
    columns, numbers = rows_to_columns(name, [renamed.get(title, title) for title in titles], rows)
    return _shaped(name, columns, numbers, sizes)


def _shaped(
    name: str, columns: dict[str, str], rows: Sequence[int], dimensions: dict[str, list[int]]
) -> Table:
    shapes = {matrix: sheet_size(each) for matrix, each in dimensions.items()}
    pools = {matrix: each for matrix, each in dimensions.items() if len(each) == 4}
    return Table(name, columns, rows, shapes, decimal_mark=".", pools=pools)


def pool_by_pool(table: Table, matrix: str, dimensions: list[int]) -> Table:
    """The table with a matrix's pools arranged anew, if it has as many of the same size."""
    own = table.pools[matrix]
    if own == dimensions or (prod(own), prod(own[2:])) != (prod(dimensions), prod(dimensions[2:])):
        return table
    columns, sources = table.matrices[matrix], sheet_order(own).argsort()[sheet_order(dimensions)]
    cells = {new: table.cells[columns[old]] for new, old in zip(columns, sources, strict=True)}
    shapes, pools = {matrix: sheet_size(dimensions)}, {matrix: dimensions}
    return replace(
        table,
        cells=table.cells | cells,
        shapes=table.shapes | shapes,
        pools=table.pools | pools,
        _numbers={},
    )


def _integers(written: str) -> list[int]:
    return [int(each) for each in written.split(",")]


def _arranged(
    name: str, matrix: str, cells: list[Cell], dimensions: list[int]
) -> tuple[list[str], list[int]]:
    """A matrix's columns from the bottom left unit, and its dimensions, fastest first."""
    by_index = {tuple(index): title for title, index in cells}
    if (
        not dimensions
        or prod(dimensions) != len(cells)
        or set(np.ndindex(*dimensions)) != set(by_index)
    ):
        raise PlusphaseError(f"{name}: the columns of {matrix:.80} do not fill its stated shape.")
    long = [axis for axis, length in enumerate(dimensions) if length > 1]
    # C++ writes x first and runs it fastest; Go writes it last. A single row fits both.
    x_first = not long or (cells[1][1][long[0]] > 0 if len(long) > 1 else long[0] == 0)
    step = 1 if x_first else -1
    fastest_first = dimensions[::step]
    stored = [by_index[index[::-step]] for index in np.ndindex(*fastest_first[::-1])]
    return [stored[unit] for unit in sheet_order(fastest_first)], fastest_first


def read_dtbl(content: bytes, name: str) -> Table:
    try:
        top = Dump(content).top
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None
    if top.type == "Environment":
        return _environment_table(top, name)
    if top.type != "DataTable":
        raise PlusphaseError(f"{name}: this holds a {top.type:.40}, not a table.")
    return data_table(top, name)


def _environment_table(node: Node, name: str) -> Table:
    """PDP++'s events, with a matrix for each layer, and `group` if they come in groups."""
    kinds = list(node["event_specs"].leaves())
    specs = [spec for kind in kinds for spec in kind["patterns"].leaves()]
    layers = [spec.text("layer_name") or spec.name for spec in specs]
    flagged = any(spec.text("use_flags", "USE_NO_FLAGS") != "USE_NO_FLAGS" for spec in specs)
    if len(kinds) != 1 or kinds[0]["children"].items() or flagged or len(set(layers)) < len(layers):
        raise PlusphaseError(
            f"{name}: its events differ in layout or use flags, so they make no table. "
            "Open the project that they belong to."
        )
    events, groups = list(node["events"].leaves()), node["events.gp"].items()
    columns = {"Name": BETWEEN.join(event.name for event in events)}
    if groups:
        numbers = [str(n) for n, group in enumerate(groups, 1) for _ in group.leaves()]
        columns["group"] = BETWEEN.join(["0"] * len(node["events"].items()) + numbers)
    patterns = [[each["value"].cells() for each in event["patterns"].leaves()] for event in events]
    counts = [int(spec.number("n_vals")) for spec in specs]
    check_size(name, len(events), sum(counts))
    for event, own in zip(events, patterns, strict=True):
        if list(map(len, own)) != counts:
            raise PlusphaseError(f"{name}: event '{event.name:.80}' lacks some of its values.")
    shapes = {}
    for place, (layer, spec, count) in enumerate(zip(layers, specs, counts, strict=True)):
        across = int(spec.number("geom.x"))
        if count:
            shapes[layer] = (
                (across, count // across) if across > 0 == count % across else (count, 1)
            )
        for unit in range(count):
            columns[f"{layer}[{unit}]"] = BETWEEN.join(own[place][unit] for own in patterns)
    return Table(name, columns, range(1, len(events) + 1), shapes, decimal_mark=".")


def data_table(node: Node, name: str) -> Table:
    columns: dict[str, str] = {}
    sizes = {}
    seen = set()
    # From version 6 on, rows that were deleted or filtered out stay in the arrays.
    listed = node["row_indexes"].cells() if "row_indexes" in node.children else None
    rows: list[int] | None = None
    for column in node["data"].items():
        *cell, stored = column["ar"].dimensions() or [0]
        width = prod(cell)
        check_size(name, stored, len(columns) + width)
        values = column["ar"].cells()
        # Columns may be saved without their rows. Of two with one name, programs see the first.
        if not values or column.name.casefold() in seen:
            continue
        seen.add(column.name.casefold())
        if rows is None:
            indices = range(stored) if listed is None else listed
            rows = [int(i) if str(i).isdecimal() and len(str(i)) < 10 else stored for i in indices]
        check_size(name, len(rows), len(columns) + width)
        if len(values) != width * stored or max(rows, default=0) >= stored:
            raise PlusphaseError(f"{name}: column '{column.name:.80}' lacks some of its values.")
        if cell:
            sizes[column.name] = cell
        for unit, place in enumerate(sheet_order(cell).tolist()):
            title = f"{column.name}[{unit}]" if cell else column.name
            columns[title] = BETWEEN.join([values[row * width + place] for row in rows])
    return _shaped(name, columns, range(1, len(rows or []) + 1), sizes)
