"""Rows of cells from delimited text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, pairwise

from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded
from plusphase.files.tables.table import MOST_CELLS, MOST_COLUMNS, Row, check_size

SAMPLE_ROWS = 60
SEPARATORS = "\t;,| "
"""Those that are rarer within cells come first."""
DECLARED = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)


def delimited_rows(content: bytes, name: str) -> tuple[Iterator[Row], str]:
    """The rows that are not empty, and the decimal mark that goes with their separator."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise PlusphaseError(f"{name}: an .xls or locked workbook. Save it as plain .xlsx or CSV.")
    text = unicodedata.normalize("NFC", decoded(content, name))
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, 0)
    if declared := DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator(text[: 2**22])
    if text.count(separator) > MOST_CELLS:
        raise PlusphaseError(f"{name}: it is over the limit of {MOST_CELLS:,} cells.")
    return _parsed(text, separator, name), "," if separator == ";" else ""


def _separator(start: str) -> str:
    lines = list(islice(filter(str.strip, io.StringIO(start, newline=None)), SAMPLE_ROWS))
    starts, splits = {}, {}
    for separator in SEPARATORS:
        widths: list[int] = []
        with suppress(csv.Error):
            widths.extend(map(len, _reader(lines, separator, strict=False)))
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


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parsed(text: str, separator: str, name: str) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        # StringIO would hold four bytes for each letter.
        for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""):
            if len(line) > MOST_COLUMNS:
                check_size(name, 0, line.count(separator))
            yield line

    number = 0
    try:
        for number, cells in enumerate(_reader(lines(), separator, strict=True), 1):
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield number, cells
    except csv.Error as error:
        raise PlusphaseError(
            f"{name}, row {number + 1}: a quote is not closed where its cell ends, "
            f"or a cell is too long ({error})."
        ) from None
