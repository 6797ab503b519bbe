"""Reading a table from CSV, TSV, xlsx or emergent's formats, told apart by content."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, compress, islice, pairwise

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded, unpacked
from plusphase.files.ta_dump import is_dump
from plusphase.files.tables.emergent import emergent_table, is_typed_header, read_dtbl
from plusphase.files.tables.emergent_text import (
    FIRST_HEADER,
    as_csv,
    is_marked_header,
    marked_table,
)
from plusphase.files.tables.numerals import BETWEEN, is_number
from plusphase.files.tables.table import (
    MOST_CELLS,
    MOST_COLUMNS,
    NO_WORD,
    Row,
    Table,
    check_size,
    rows_to_columns,
)
from plusphase.files.tables.workbooks import workbook_rows

TOTAL = re.compile(
    r"(?:grand )?totals?|sum|average|mean|suma|razem|ogółem|średnia|yhteensä|summa|keskiarvo",
    re.IGNORECASE,
)
NOT_A_NUMBER = {"", "nan", "-nan", "inf", "+inf", "-inf", "n/a", "1.#qnan", "-1.#ind", "1.#inf"}
WORKBOOK = b"PK\x03\x04"

SAMPLE_ROWS = 60
SEPARATORS = "\t;,| "
"""Those that are rarer within cells come first."""
DECLARED = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)


def read_table(
    content: bytes,
    name: str,
    sheet: str | None = None,
    header: bool = True,
    separator: str | None = None,
) -> Table:
    """`header` says whether a row names the columns. By default the separator is guessed."""
    content = unpacked(content, name)
    sheets: dict[str, int] = {}
    if content.startswith(WORKBOOK):
        (rows, sheet, sheets), mark = workbook_rows(content, name, sheet), "."
    elif sheet is not None:
        raise PlusphaseError(f"{name}: it is no workbook, so it has no sheet '{sheet:.80}'.")
    elif is_dump(content):
        return read_dtbl(content, name)
    else:
        rows, mark = _delimited_rows(content, name, separator)
    top = list(islice(rows, SAMPLE_ROWS))
    if not top:
        raise PlusphaseError(f"{name}: the table is empty.")
    for place, (_, cells) in enumerate(top):
        if is_marked_header(cells):
            return marked_table(name, chain(top[place:], rows))
        if is_typed_header(cells):
            below = (row for row in chain(top[place + 1 :], rows) if row[1] != cells)
            return emergent_table(name, cells, below)
    place, titles = _first_full_row(top)
    if header:
        if _mostly_numbers(titles):
            raise PlusphaseError(
                f"{name}, row {top[place][0]}: this row holds numbers, such as "
                f"{next(filter(is_number, titles))}, where the columns' names should be. "
                "Add a row of names above it."
            )
        # Files joined end to end repeat their header.
        rows = (row for row in chain(top[place + 1 :], rows) if row[1] != top[place][1])
    else:
        titles, rows = [""] * max(len(cells) for _, cells in top), chain(top[place:], rows)
    cells_by_column, numbers = rows_to_columns(name, titles, rows)
    return _without_totals(
        Table(name, cells_by_column, numbers, {}, mark, sheet, list(sheets), header)
    )


cached_table = lru_cache(maxsize=8)(read_table)
"""A new project, its environments and every run of a batch read the same table."""


def guess_table(
    content: bytes, name: str, sheet: str | None = None, header: bool | None = None
) -> Table:
    """Read a table, guessing whichever is None: the sheet (the largest), and if it has a header."""
    whole = unpacked(content, name)
    rows: Iterator[Row] = iter(())
    if whole.startswith(WORKBOOK):
        rows, first, sizes = workbook_rows(whole, name, sheet)
        if sheet is None and len(sizes) > 1:
            sheet = max(sizes, key=sizes.__getitem__)
            rows = rows if sheet == first else workbook_rows(whole, name, sheet)[0]
    elif header is None and not is_dump(whole):
        rows = _delimited_rows(whole, name)[0]
    if header is None:
        header = _has_header(list(islice(rows, SAMPLE_ROWS)))
    return cached_table(content, name, sheet, header)


def first_line(content: bytes, name: str) -> str:
    with suppress(PlusphaseError):  # a workbook is no text
        return "".join(decoded(content[:4096], name).strip().splitlines()[:1])
    return ""


def read_log(content: bytes, name: str) -> dict[str, Doubles]:
    """The numeric columns of a log, ours or emergent's. An empty cell is NaN."""
    table = read_table(content, name)
    columns = {}
    for column in table.columns:
        values = table.numbers_or_nan(column)
        gaps = np.flatnonzero(np.isnan(values))
        if len(gaps) == len(values):
            continue
        text = table.text(column) if len(gaps) else []
        words = [int(row) for row in gaps if text[row].casefold() not in NOT_A_NUMBER]
        if not words:
            columns[column] = values
        elif len(words) < len(values) - len(gaps) and "name" not in column.casefold():
            raise table.mistake(words[0], column, f"'{text[words[0]]:.40}' is not a number.")
    if not columns:
        raise PlusphaseError(f"{name}: it has no column of numbers.")
    return columns


def _first_full_row(top: list[Row]) -> tuple[int, list[str]]:
    """The index of the row where a header would be, and its cells as column names."""
    place = _header_place(top)
    return place, [" ".join(cell.split()) for cell in top[place][1]]


def _header_place(top: list[Row]) -> int:
    """Below any title and notes: the first row that is about as full as the usual one."""
    filled = [list(compress(range(len(cells)), map(str.strip, cells))) for _, cells in top]
    counts = Counter(len(places) for places in filled)
    usual = max(counts, key=lambda count: (count > 1, counts[count], count))
    for row, places in enumerate(filled):
        # pandas and R leave the cell above their row names empty.
        lacks_corner = len(places) == usual - 1 and places[0] == 1
        if len(places) >= usual or lacks_corner:
            return row
        below = top[row + 1][1]
        if len(places) > max(1, usual / 2) and any(is_number(cell.strip()) for cell in below):
            return row
    return 0


def _has_header(top: list[Row]) -> bool:
    """False if the first row is like the rest: numbers above numbers, and words that come again."""
    if not top or any(is_marked_header(cells) or is_typed_header(cells) for _, cells in top):
        return True
    start, first = _first_full_row(top)
    if _mostly_numbers(first):
        return False
    others = [cells for _, cells in top[start + 1 :] if [each.strip() for each in cells] != first]
    numbers = again = strange = 0
    for place, title in enumerate(first):
        cells = [row[place].strip() for row in others if place < len(row)]
        values = [cell for cell in cells if cell not in NO_WORD]
        if title in NO_WORD or not values:
            continue
        if 2 * sum(map(is_number, values)) > len(values):
            if not is_number(title):
                return True
            numbers += 1
        elif title in values:
            again += 1
        else:
            strange += 2 * len(set(values)) <= len(values)
    # Numbers alone prove nothing, as years or doses may name columns.
    return again <= strange or again + numbers <= 1


def _mostly_numbers(header: list[str]) -> bool:
    numbers = [cell for cell in header if is_number(cell)]
    counting = all(cell.isdecimal() for cell in numbers) and len(numbers) > 2
    if counting and all(int(left) < int(right) for left, right in pairwise(numbers)):
        return False
    return 2 * len(numbers) >= sum(map(bool, header))


def _without_totals(table: Table) -> Table:
    """Drop last rows that are labelled as totals or means, if their numbers bear that out."""
    end = len(table)
    if not any(TOTAL.fullmatch(c[c.rfind(BETWEEN) + 1 :].strip(":")) for c in table.cells.values()):
        return table
    tails = [cells.rsplit(BETWEEN, 3)[1:] for cells in table.cells.values()]
    for row in reversed(list(zip(*tails, strict=True))):
        if end <= 2 or not any(TOTAL.fullmatch(cell.strip(":")) for cell in row):
            break
        end -= 1
    for column in table.columns:
        values = table.numbers_or_nan(column)
        with np.errstate(all="ignore"):
            summaries = values[:end].sum(), values[:end].mean()
        if end < len(table) and np.isclose(values[end], summaries, rtol=0.01).any():
            cut = len(table) - end
            cells = {name: each.rsplit(BETWEEN, cut)[0] for name, each in table.cells.items()}
            return replace(table, cells=cells, rows=table.rows[:end], totals=cut, _numbers={})
    return table


def _delimited_rows(
    content: bytes, name: str, known: str | None = None
) -> tuple[Iterator[Row], str]:
    """The rows that are not empty, and the decimal mark that goes with their separator."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise PlusphaseError(f"{name}: an .xls or locked workbook. Save it as plain .xlsx or CSV.")
    text = unicodedata.normalize("NFC", decoded(content, name))
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, 0)
    if declared := DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    elif marked := FIRST_HEADER.match(text):
        separator, text = marked[1], as_csv(text, marked[1])
    else:
        separator = known or _separator(text[: 2**22])
    if text.count(separator) > MOST_CELLS:
        raise PlusphaseError(f"{name}: it is over the limit of {MOST_CELLS:,} cells.")
    return _parsed(text, separator, name), "," if separator == ";" and not known else ""


def _separator(start: str) -> str:
    lines = list(islice(filter(str.strip, io.StringIO(start, newline=None)), SAMPLE_ROWS))
    starts, splits = {}, {}
    for separator in SEPARATORS:
        widths: list[int] = []
        with suppress(csv.Error):
            widths.extend(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        counts = Counter(width for width in widths if width > 1)
        splits[separator] = counts.total()
        usual = max(counts, key=counts.__getitem__, default=0)
        pairs = list(pairwise(widths))
        if 2 * counts[usual] > len(widths) and (usual, usual) in pairs:
            starts[separator] = pairs.index((usual, usual))
    # Decimal commas also split every row alike, but not the header above them.
    if regular := [separator for separator in starts if separator != " "]:
        return min(regular, key=starts.__getitem__)
    likeliest = max(SEPARATORS[:-1], key=splits.__getitem__)
    return " " if starts and 2 * splits[likeliest] < len(lines) else likeliest


def _parsed(text: str, separator: str, name: str) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        # StringIO would hold four bytes for each letter.
        for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""):
            if len(line) > MOST_COLUMNS:
                check_size(name, 0, line.count(separator))
            yield line

    number, reader = 0, csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield number, cells
    except csv.Error as error:
        raise PlusphaseError(
            f"{name}, row {number + 1}: a quote is not closed where its cell ends, "
            f"or a cell is too long ({error})."
        ) from None
