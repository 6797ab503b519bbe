"""Rows of cells from an .xlsx workbook."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from plusphase.errors import PlusphaseError, choose
from plusphase.files.disk import check_bytes
from plusphase.files.tables.table import Row, check_size

_TAG = rb"<(?:\w{1,20}:)?"
_PLACE = rb"""\s[^<>]{0,500}?\br\s*=\s*["']"""
ROW = re.compile(_TAG + rb"row[\s/>]")
ROW_NUMBER = re.compile(_TAG + rb"row" + _PLACE + rb"(\d{1,12})")
CELL = re.compile(_TAG + rb"c[\s/>]")
CELL_PLACE = re.compile(_TAG + rb"c" + _PLACE + rb"([A-Za-z]{1,8})(\d{1,12})")
SHARED_TEXT = re.compile(_TAG + rb"si[\s/>]")
SHARED_CELL = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]{0,500}>\s*""" + _TAG + rb"v>(\d{1,9})")
ERROR_CELL = re.compile(rb"(" + _TAG + rb"""c\s[^<>]{0,500}?\bt\s*=\s*["'])e(?=["'])""")
SHORT_TEXT = 100


def workbook_rows(
    content: bytes, name: str, sheet: str | None
) -> tuple[Iterator[Row], str | None, dict[str, int]]:
    """A sheet's rows and name, and the count of cells in each visible sheet that holds a table.

    By default the sheet is the first of those.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = _with_errors_as_text(content, _checked_parts(content, name))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sizes = {}
        if sheet is not None:
            try:
                sheet = choose("sheet", sheet, book.sheet_names)
            except PlusphaseError as error:
                raise PlusphaseError(f"{name}: {error}") from None
        rows: Iterable[Sequence[object]] = ()
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible or each.name == sheet:
                cells = book.get_sheet_by_name(each.name, load_merged_cells=False)
                if cells.height > 1 and cells.width > 1:
                    sizes[each.name] = cells.height * cells.width
                    if sheet in (None, each.name):
                        sheet, rows = each.name, cells.iter_rows()
    except CalamineError as error:
        raise PlusphaseError(f"{name}: the workbook is damaged: {error}.") from None
    return _as_text(rows), sheet, sizes


def _with_errors_as_text(content: bytes, parts: dict[str, bytes]) -> bytes:
    """The reader would give a cell of #N/A or #DIV/0! as an empty one."""
    if not any(ERROR_CELL.search(xml) for xml in parts.values() if b">#" in xml):
        return content
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        for part, xml in parts.items():
            archive.writestr(part, ERROR_CELL.sub(rb"\1str", xml))
    return changed.getvalue()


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


def _checked_parts(content: bytes, name: str) -> dict[str, bytes]:
    """The reader cannot survive running out of memory, so what it will need is checked first."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(sum(part.file_size for part in archive.infolist()), name)
        parts = {
            part.filename: archive.open(part).read(part.file_size) for part in archive.infolist()
        }
    except PlusphaseError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise PlusphaseError(f"{name}: the workbook is damaged: {error!s:.200}.") from None
    if "xl/workbook.xml" not in parts:
        raise PlusphaseError(f"{name}: this is no .xlsx workbook. Save it as .xlsx or CSV.")
    shared = b"".join(xml for part, xml in parts.items() if "sharedstrings" in part.casefold())
    starts = [text.start() for text in SHARED_TEXT.finditer(shared)] + [len(shared)]
    long = {i: b - a for i, (a, b) in enumerate(pairwise(starts)) if b - a > SHORT_TEXT}
    for xml in parts.values():
        check_size(name, *_extent(xml))
        if long:
            # Each cell gets its own copy of a text that the file holds once.
            check_bytes(sum(long.get(int(use[1]), 0) for use in SHARED_CELL.finditer(xml)), name)
    return parts


def _extent(xml: bytes) -> tuple[int, int]:
    """The reader makes room for every cell up to the farthest."""
    rows = max((int(row[1]) for row in ROW_NUMBER.finditer(xml)), default=0)
    columns, placed = set(), 0
    for cell in CELL_PLACE.finditer(xml):
        columns.add(cell[1])
        rows, placed = max(rows, int(cell[2])), placed + 1
    width = max(map(_column_number, columns), default=0)
    if _count(CELL, xml) > placed:
        # Rows and cells that do not say where they are follow those before them.
        starts = [row.start() for row in ROW.finditer(xml)]
        rows += len(starts)
        width += max(_count(CELL, xml[a:b]) for a, b in pairwise([0, *starts, len(xml)]))
    return rows, width


def _count(pattern: re.Pattern[bytes], xml: bytes) -> int:
    return sum(1 for _ in pattern.finditer(xml))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))
