"""Numbers as spreadsheets write them in any locale."""

import re
from collections.abc import Callable

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError

BETWEEN = "\0"
"""A column is kept as one string, its cells joined by this: a tenth of a list's memory."""

_PLAIN = re.compile(r"[0-9.,eE+\-\0]*+")
_EITHER = r"[+\-−]?[1-9]\d{{0,2}}{0}\d{{3}} ?%?(?![^\0])"
"""Such as 1,234, whose mark may set off decimals or thousands."""
_AMBIGUOUS = {mark: re.compile(r"(?<![^\0])" + _EITHER.format(re.escape(mark))) for mark in ".,"}
_DECIMAL = {
    mark: re.compile(
        rf"(?<![^\0])(?!{_EITHER.format(re.escape(mark))})"
        rf"[+\-−]?[\d\s'’{other}]*+{re.escape(mark)}\d++(?:[eE][+\-−]?\d++)? ?%?(?![^\0])"
    )
    for mark, other in (".,", ",.")
}
_NUMBER = re.compile(
    r"(?P<sign>[+-]?)"
    r"(?P<whole>[1-9]\d{0,2}(?P<group>[\s'’.,])\d{3}(?:(?P=group)\d{3})*|\d*)"
    r"(?:(?P<mark>[.,])(?P<decimals>\d*))?(?P<power>[eE][+-]?\d+)?\s?(?P<percent>%?)"
)
_MILLIONS = re.compile(r"(?<![^\0])[+\-−]?[1-9]\d{0,2}([.,])\d{3}\1\d{3}(?:[.,]\d+)*+(?![^\0])")
_CURRENCY = re.compile(r"\s?(€|\$|£|zł|PLN|EUR)\s?")
_MEASURE = re.compile(
    r"(?<![^\0])([+\-−]?\d[\d.,'’ \xa0]{0,30}?)\s?"
    r"((?:°|[^\W\d_])(?:[^\W\d]|[°/·]){0,15}(?:(?<=m)[23])?\.?)(?![^\0])"
)
ORDINALS = {"st", "nd", "rd", "th"}
MOST_DIGITS = 400


def decimal_marks(cells: str) -> str:
    """The marks that some cell shows, beyond doubt, to set off decimals."""
    return "".join(mark for mark in ".," if mark in cells and _DECIMAL[mark].search(cells))


def units_of(cells: str) -> list[str]:
    """The units, such as kg, after a column's numbers. A letter after only a few is a typo."""
    found = [] if _PLAIN.fullmatch(cells) else [unit for _, unit in _MEASURE.findall(cells)]
    if not found or 2 * len(found) < len(re.findall(r"(?<![^\0])[+\-−]?\d", cells)):
        return []
    units = {
        re.sub(r"(?<=\w{3})s$", "", unit.casefold().rstrip(".")): unit
        for unit in dict.fromkeys(found)
    }
    return [] if ORDINALS & units.keys() else list(units.values())


def without_units(cells: str) -> str:
    """A column of money or measurements as plain numbers, unless it mixes currencies or units."""
    if _PLAIN.fullmatch(cells):
        return cells
    if len(set(_CURRENCY.findall(cells))) == 1:
        cells = _CURRENCY.sub("", cells)
    return _MEASURE.sub(r"\1", cells) if len(units_of(cells)) == 1 else cells


def without_thousands(cells: str) -> str:
    """A column without a mark that, as in 1.234.567, can only set off thousands there."""
    if (found := _MILLIONS.search(cells)) and found[1] not in decimal_marks(cells):
        return re.sub(rf"(?<=\d){re.escape(found[1])}(?=\d{{3}}(?!\d))", "", cells)
    return cells


def is_number(cell: str) -> bool:
    return not np.isnan(read_number(cell, ".,", strict=False))


def read_number(cell: str, marks: str, *, strict: bool = True) -> float:
    """A cell's value, or NaN if it is no number. `marks` are the decimal marks seen around it."""
    found = _NUMBER.fullmatch(cell.replace("−", "-")) if len(cell) < MOST_DIGITS else None
    if not found or not (found["whole"] or found["decimals"]):
        return np.nan
    whole, group, decimals = found["whole"], found["group"], found["decimals"] or ""
    if group and group == found["mark"]:
        return np.nan
    if group in (".", ",") and not found["mark"] and whole.count(group) == 1:
        if found["power"] or marks == group or (group == "." and marks != ","):
            whole, decimals = whole.split(group)
        elif strict and (group, marks) != (",", "."):
            raise PlusphaseError(
                f"'{cell}' is ambiguous. Write {whole.replace(group, '')} if the mark sets off "
                f"thousands, or {whole}0 if it sets off decimals."
            )
    whole = re.sub(r"\D", "", whole)
    value = float(f"{found['sign']}{whole}.{decimals}{found['power'] or ''}")
    return value / 100 if found["percent"] else value


def read_numbers(cells: str, marks: Callable[[], str]) -> Doubles | None:
    """A column of plain numbers at once, or None if its cells need reading one by one."""
    if not _PLAIN.fullmatch(cells):
        return None
    if "," in cells:
        if "." in cells or (marks() != "," and _AMBIGUOUS[","].search(cells)):
            return None
        cells = cells.replace(",", ".")
    elif "." in cells and marks() == "," and _AMBIGUOUS["."].search(cells):
        return None
    try:
        return np.array(cells.split(BETWEEN), np.float64)
    except ValueError:
        return None
