"""A first guess at what a table's columns are for, which the user may correct."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from plusphase.formats.table import Table

Kind = Literal["number", "category", "text", "matrix"]
Role = Literal["input", "target", "name", "unused"]

MOST_CATEGORIES = 100
NAMES = {"name", "id", "nazwa", "imię", "nimi"}
COUNTERS = {"column 1", "index", "row", "no", "nr", "lp", "lp.", "#"}
FEWEST_COUNTED = 20
TARGETS = {"target", "output", "label"}
CLASSES = {
    *("class", "category", "species", "diagnosis"),
    *("klasa", "kategoria", "gatunek", "diagnoza", "luokka", "laji", "diagnoosi"),
}
"""A target if it stands first; among the others it is as likely to be an input."""
MANY_MEASUREMENTS = 10
"""Words that stand before this many columns of numbers, and nothing else, are their class."""
MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "."}


@dataclass(frozen=True)
class ColumnRole:
    name: str
    """A column, or a whole matrix column."""
    kind: Kind
    """Text has too many different values to give each a unit."""
    role: Role


def guess_roles(table: Table) -> list[ColumnRole]:
    """Each column's kind and likely role, in the table's order."""
    owners = {column: name for name, columns in table.matrices.items() for column in columns}
    guessed: dict[str, ColumnRole] = {}
    for column in table.columns:
        if column in owners:
            guessed[owners[column]] = ColumnRole(owners[column], "matrix", "input")
        else:
            guessed[column] = _guess(table, column)
    roles = list(guessed.values())
    naming = sorted(
        (each for each in roles if each.role == "name"), key=lambda e: e.name.casefold() != "name"
    )
    usable = [each for each in roles if each.role == "input"]
    if matrices := [each for each in usable if each.kind == "matrix"]:
        # Beside whole patterns, other columns only describe the event.
        usable = matrices if len(matrices) > 1 else usable
    targets = [each for each in usable if each.name.casefold() in TARGETS][-1:]
    targets = targets or (usable[:1] if _begins_with_class(usable) else usable[-1:])
    final: dict[ColumnRole, Role] = dict.fromkeys(usable, "input")
    final |= dict.fromkeys(targets, "target")
    final |= dict.fromkeys(naming[:1], "name")
    return [replace(each, role=final.get(each, "unused")) for each in roles]


def _begins_with_class(columns: list[ColumnRole]) -> bool:
    kinds = [each.kind for each in columns]
    if kinds[:1] == ["category"] and kinds.count("number") == len(kinds) - 1 >= MANY_MEASUREMENTS:
        return True
    return any(each.name.casefold() in CLASSES for each in columns[:1])


def categories(table: Table, column: str) -> list[str]:
    """A column's different values, whatever their letter case, each as it is first written."""
    spellings = {cell.casefold(): cell for cell in reversed(dict.fromkeys(table.text(column)))}
    return [spellings[key] for key in sorted(spellings) if key]


def _guess(table: Table, column: str) -> ColumnRole:
    title, values = column.casefold(), table.numbers_or_nan(column)
    gaps = np.flatnonzero(np.isnan(values))
    cells = table.text(column) if len(gaps) else []
    words = sum(cells[row].casefold() not in MISSING for row in gaps.tolist())
    # A few words among numbers are slips, which reading the column will point out.
    kind: Kind = "number"
    distinct = 0
    if words > len(values) - len(gaps) or len(gaps) == len(values):
        distinct = len(categories(table, column))
        kind = "category" if distinct <= MOST_CATEGORIES else "text"
    # In a table that is sorted by class, a row's number would give the answer away.
    steps = np.diff(values)
    counts = title in COUNTERS and (steps > 0).all()
    if column == table.columns[0] and len(table.columns) > 2 and len(table) >= FEWEST_COUNTED:
        counts = counts or (steps == 1).all()
    unique = distinct == len(table) and column != table.columns[-1]
    if title in NAMES or title.endswith(("_id", " id")) or counts or unique:
        return ColumnRole(column, kind, "name")
    idle = kind == "text" or distinct == 1 or 2 * cells.count("") > len(table)
    return ColumnRole(column, kind, "unused" if idle or title == "sequence" else "input")
