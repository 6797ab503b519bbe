"""Text whose lines start with `_H:` and `_D:`, as PDP++, emergent and Go emergent write it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from plusphase.errors import PlusphaseError
from plusphase.files.tables.emergent import emergent_table
from plusphase.files.tables.numerals import BETWEEN
from plusphase.files.tables.table import Row, Table, check_size

MARK = re.compile(r"(.{0,200})_([HD]):", re.IGNORECASE)
"""PDP++ may put its process's name first."""
FIRST_HEADER = re.compile(r"\s*+[^\t\r\n,;]{0,200}?_H:([\t,; ])", re.IGNORECASE)
ESCAPE = re.compile(r'\\(["\\])')
VECTOR = re.compile(r"^([$|]?)<\d+>")
TAB = 8
MOST_HEADERS = 100_000

Header = tuple[str, tuple[str, ...]]
"""The process that wrote it, and its titles."""


def is_marked_header(cells: Sequence[str]) -> bool:
    return cells[0].strip().upper().endswith("_H:")


def as_csv(text: str, separator: str) -> str:
    """emergent escapes a quote with a backslash. It is known by quoting text that needs none."""
    plain = rf'{separator}"(?:[^"\\{separator}\r\n]|\\.)*+"(?![^{separator}\r\n])'
    if "\\" not in text or not re.search(plain, text):
        return text
    return ESCAPE.sub(lambda match: '""' if match[1] == '"' else "\\", text)


def marked_table(name: str, rows: Iterator[Row]) -> Table:
    """Each row goes under its own header. A log gets a new one whenever its columns change."""
    parts: list[tuple[str, Table]] = []
    columns: set[str] = set()
    first, count = next(rows), 0
    for (process, titles), own in groupby(_headed(name, chain([first], rows)), lambda e: e[0]):
        parts.append((process, _part(name, titles, (row for _, row in own))))
        columns |= parts[-1][1].cells.keys()
        check_size(name, count := count + len(parts[-1][1]), len(columns))
        if len(parts) > MOST_HEADERS:
            raise PlusphaseError(f"{name}: it is over the limit of {MOST_HEADERS:,} headers.")
    if len(parts) < 2:
        return parts[0][1] if parts else _part(name, first[1][1:], ())
    cells = {}
    shapes: dict[str, tuple[int, int]] = {}
    if len(dict(parts)) > 1:
        cells["process"] = BETWEEN.join(process for process, t in parts for _ in t.rows)
    for column in dict.fromkeys(column for _, table in parts for column in table.cells):
        cells[column] = BETWEEN.join(t.cells.get(column, BETWEEN * (len(t) - 1)) for _, t in parts)
    for _, table in parts:
        for matrix, shape in table.shapes.items():
            if shapes.setdefault(matrix, shape) != shape:
                raise PlusphaseError(f"{name}, row {table.rows[0]}: {matrix:.80} changes shape.")
    numbers = [number for _, table in parts for number in table.rows]
    pools = {matrix: each for _, table in parts for matrix, each in table.pools.items()}
    return Table(name, cells, numbers, shapes, decimal_mark=".", pools=pools)


def _headed(name: str, rows: Iterable[Row]) -> Iterator[tuple[Header, Row]]:
    headers: dict[str, Header] = {}
    latest: Header = "", ()
    for number, cells in rows:
        if not (mark := MARK.fullmatch(cells[0].strip())):
            raise PlusphaseError(f"{name}, row {number}: a row should start with _D:.")
        if mark[2] in "Hh":
            headers[mark[1]] = latest = mark[1], tuple(cells[1:])
        else:
            yield headers.get(mark[1], latest), (number, cells[1:])


def _part(name: str, header: Sequence[str], rows: Iterable[Row]) -> Table:
    """The rows under one header. PDP++ ends each line with a tab, and gives numbers no type."""
    titles = [title for title in map(str.strip, header) if title]
    if len(titles) == len(header):
        return emergent_table(name, titles, rows)
    if any(title[0] in "%#@^&" for title in titles):
        return emergent_table(name, header, rows)
    padded = [
        after == "" and place < len(header) - 2 if len(title) < TAB else title[0] != "|"
        for place, (title, after) in enumerate(zip(header, [*header[1:], "end"], strict=True))
        if title.strip()
    ]
    seen: Counter[str] = Counter()
    for place, title in enumerate(VECTOR.sub(r"\1", each) for each in titles):
        seen[title] += 1
        titles[place] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return emergent_table(name, titles, (_unpadded(name, row, padded) for row in rows))


def _unpadded(name: str, row: Row, padded: list[bool]) -> Row:
    """In a wide column, PDP++ follows a short cell with a second tab."""
    number, cells = row
    if len(filled := list(filter(str.strip, cells))) == len(padded):
        return number, filled
    found: list[str] = []
    at = 0
    for wide in padded:
        found += cells[at : at + 1]
        at += 1 + (wide and len("".join(found[-1:])) < TAB)
    if at >= len(cells) or list(filter(str.strip, found)) != filled:
        raise PlusphaseError(
            f"{name}, row {number}: it has {len(filled)} values for {len(padded)} columns."
        )
    return number, found
