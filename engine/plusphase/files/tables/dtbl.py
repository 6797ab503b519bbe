"""emergent's DataTable, in a project or saved alone as a `.dtbl` file."""

from math import prod

from plusphase.errors import PlusphaseError
from plusphase.files.ta_dump import Dump, Node
from plusphase.files.tables.emergent_headers import sheet_order, sheet_size
from plusphase.files.tables.numerals import BETWEEN
from plusphase.files.tables.table import Table, check_size


def read_dtbl(content: bytes, name: str) -> Table:
    try:
        top = Dump(content).top
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None
    if top.type != "DataTable":
        raise PlusphaseError(f"{name}: this holds a {top.type:.40}, not a table.")
    return data_table(top, name)


def data_table(node: Node, name: str) -> Table:
    columns: dict[str, str] = {}
    shapes = {}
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
            shapes[column.name] = sheet_size(cell)
        for unit, place in enumerate(sheet_order(cell).tolist()):
            title = f"{column.name}[{unit}]" if cell else column.name
            columns[title] = BETWEEN.join([values[row * width + place] for row in rows])
    return Table(name, columns, range(1, len(rows or []) + 1), shapes, decimal_mark=".")
