"""Rows of text cells from delimited text and from workbooks."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from plusphase.errors import PlusphaseError
from plusphase.formats.files import check_bytes, legacy_text
from plusphase.formats.table import MOST_COLUMNS, Row, check_size

SAMPLE_ROWS = 60
SEPARATORS = "\t;,| "
"""Those that are rarer within cells come first."""
DECLARED = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d+)""")
ROW = re.compile(rb"""<(?:\w+:)?row\s[^<>]*?\br\s*=\s*["'](\d+)""")


def delimited_rows(content: bytes, name: str) -> tuple[Iterator[Row], str]:
    """The rows that are not empty, and the decimal mark that goes with their separator."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise PlusphaseError(f"{name}: an .xls or locked workbook. Save it as plain .xlsx or CSV.")
    text = unicodedata.normalize("NFC", legacy_text(content, name))
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, 0)
    if declared := DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator(text[: 2**22])
    return _parsed(text, separator, name), "," if separator == ";" else ""


def _separator(start: str) -> str:
    lines = list(islice(filter(str.strip, io.StringIO(start, newline=None)), SAMPLE_ROWS))
    shares = {}
    for separator in SEPARATORS:
        widths: list[int] = []
        with suppress(csv.Error):
            widths.extend(map(len, _reader(lines, separator, strict=False)))
        split = Counter(width for width in widths if width > 1)
        if 2 * max(split.values(), default=0) > len(widths):
            return separator
        shares[separator] = split.total()
        if separator == "|" and 2 * max(shares.values()) >= len(lines):
            break
    return max(SEPARATORS[:-1], key=shares.__getitem__)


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


def workbook_rows(content: bytes, name: str) -> Iterator[Row]:
    """The rows of the first visible sheet that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_workbook(content, name)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(each.name)
                if sheet.height > 1 and sheet.width > 1:
                    yield from _as_text(sheet.iter_rows())
                    return
    except CalamineError as error:
        raise PlusphaseError(f"{name}: the workbook is damaged: {error}.") from None


def _as_text(rows: Iterable[Sequence[object]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        cells = [
            repr(cell).removesuffix(".0")
            if isinstance(cell, float)
            else unicodedata.normalize("NFC", str(cell)).replace("\0", "")
            for cell in row
        ]
        if "".join(cells).strip():
            yield number, cells


def _check_workbook(content: bytes, name: str) -> None:
    """The reader makes room for every cell up to the farthest, and cannot survive failing to."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(sum(part.file_size for part in archive.infolist()), name)
        if "xl/workbook.xml" not in archive.namelist():
            raise PlusphaseError(f"{name}: this is no .xlsx workbook. Save it as .xlsx or CSV.")
        for part in archive.infolist():
            with archive.open(part) as file:
                xml = file.read(part.file_size)
            rows = max((int(row[1][:12]) for row in ROW.finditer(xml)), default=0)
            columns = set()
            for cell in CELL.finditer(xml):
                columns.add(cell[1])
                rows = max(rows, int(cell[2][:12]))
            check_size(name, rows, max(map(_column_number, columns), default=0))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise PlusphaseError(f"{name}: the workbook is damaged: {error}.") from None


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1]))
