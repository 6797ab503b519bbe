"""A first guess at what a table's columns are for, and why, which the user may correct."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from plusphase.files.tables.numerals import is_number
from plusphase.files.tables.table import NO_WORD, Table, plain_spelling

Kind = Literal["number", "category", "text", "matrix"]
Role = Literal["input", "target", "name", "unused"]

MOST_CATEGORIES = 100
MOST_CLASS_CODES = 10
NAMES = {"name", "id", "identifier", "nazwa", "imię", "nimi"}
SUBJECTS = {
    "subject",
    "subj",
    "participant",
    "patient",
    "respondent",
    "person",
    "student",
    "individual",
}
RECORDS = SUBJECTS | {"sample", "case", "record", "row", "obs", "observation", "serial", "specimen"}
NUMBERINGS = {"number", "num", "no", "nr", "lp", "#", "code", "index", "idx", "rownames"}
MEASURES = {"t", "age", "year", "month", "week", "day", "hour", "time", "dose", "rank", "wiek"}
"""These may run 1, 2, 3 and still be what the table is about."""
FEWEST_COUNTED = 20
TARGETS = {"target", "output", "label", "survived"}
CLASSES = {
    *("class", "category", "species", "diagnosis"),
    *("klasa", "kategoria", "gatunek", "diagnoza", "luokka", "laji", "diagnoosi"),
}
"""A target if it stands first; among the others it is as likely to be an input."""
MANY_MEASUREMENTS = 10
"""Words that stand before this many columns of numbers, and nothing else, are their class."""
GENOTYPE = re.compile(r"(?:(\w)/?\1)+")
CHOSEN = "as chosen"


@dataclass(frozen=True)
class ColumnRole:
    name: str
    """A column, or a whole matrix column."""
    kind: Kind
    """Text has too many different values to give each a unit."""
    role: Role
    why: str = ""
    """Why it has that role, for the user."""
    holds: str = ""
    """What it holds, for the user."""
    values: tuple[str, ...] = ()
    """The categories, or the few whole numbers that stand for classes in a target."""
    gaps: int = 0
    marks: tuple[str, ...] = ()
    """How the gaps are written."""
    identifies: bool = False

    def used_as(self, role: Role, why: str = CHOSEN) -> "ColumnRole":
        return self if role == self.role and why == CHOSEN else replace(self, role=role, why=why)

    def note(self, rule: str) -> str:
        """What the column holds, why it has its role, and what the rule does about its gaps."""
        parts = [self.why, self.holds]
        if self.identifies and self.role in ("name", "unused"):
            return self.why
        if self.role == "target" and self.kind == "number" and self.values:
            parts[1] = f"whole numbers, taken as the classes {_first_few(self.values)}"
        if self.gaps and self.role in ("input", "target"):
            if rule == "refuse":
                fate = "refused"
            elif rule == "skip" or self.role == "target":
                fate = "such rows are left out"
            elif self.kind == "category":
                fate = "no unit is on there"
            else:
                fate = "filled with the training rows' median"
            marks = _first_few([each or "empty" for each in self.marks])
            parts.append(f"{self.gaps:,} gap{'s' * (self.gaps > 1)} ({marks}): {fate}")
        return "; ".join(filter(None, parts))

    @property
    def is_flag(self) -> bool:
        return self.kind == "number" and bool(self.values) and set(self.values) <= {"0", "1"}


@lru_cache(maxsize=1)
def guess_roles(table: Table) -> list[ColumnRole]:
    """Each column's kind and likely role, in the table's order."""
    owners = {column: name for name, columns in table.matrices.items() for column in columns}
    roles: dict[str, ColumnRole] = {}
    for column in table.columns:
        if (name := owners.get(column)) is None:
            roles[column] = _with_role(table, _describe(table, column))
        elif name not in roles:
            roles[name] = _matrix(table, name)

    def having(role: Role) -> list[ColumnRole]:
        return [each for each in roles.values() if each.role == role]

    for each in sorted(having("name"), key=lambda each: each.name.casefold() != "name")[1:]:
        roles[each.name] = replace(each, role="unused")
    if sum(each.kind == "matrix" for each in having("input")) > 1:
        for each in having("input"):
            if each.kind != "matrix":
                roles[each.name] = each.used_as("unused", "beside whole patterns, it is a label")
    targets, why = _targets([each for each in having("input") if 2 * each.gaps <= len(table)])
    return list((roles | {each.name: each.used_as("target", why) for each in targets}).values())


def _targets(columns: list[ColumnRole]) -> tuple[list[ColumnRole], str]:
    if named := [each for each in columns if each.name.casefold() in TARGETS]:
        return named[-1:], "by its name"
    kinds = [each.kind for each in columns]
    if kinds[:1] == ["category"] and kinds.count("number") == len(kinds) - 1 >= MANY_MEASUREMENTS:
        return columns[:1], "words before many measurements"
    if columns and columns[0].name.casefold() in CLASSES:
        return columns[:1], "by its name"
    words = kinds.count("category")
    flags = columns[words:]
    if words > 1 and len(flags) >= MANY_MEASUREMENTS and all(each.is_flag for each in flags):
        return flags, "one of many 0/1 features after the words"
    return columns[-1:], "the last usable column"


def _first_few(words: tuple[str, ...] | list[str], most: int = 6) -> str:
    shown = [" ".join(each[:24].split()) + "…" * (len(each) > 24) for each in words[:most]]
    return ", ".join(shown) + ", …" * (len(words) > most)


def _matrix(table: Table, name: str) -> ColumnRole:
    gaps = Counter[str]()
    for column in table.matrices[name]:
        if (rows := table.gaps(column)).any():
            gaps.update(np.array(table.text(column), object)[rows])
    holds = f"patterns of {len(table.matrices[name]):,} units"
    return ColumnRole(name, "matrix", "input", "", holds, (), gaps.total(), tuple(gaps))


def _describe(table: Table, column: str) -> ColumnRole:
    values, gaps = table.numbers_or_nan(column), table.gaps(column)
    numbers = values[~np.isnan(values)]
    cells = table.text(column) if len(numbers) < len(values) else []
    words = Counter(cells[row] for row in np.flatnonzero(np.isnan(values) & ~gaps).tolist())
    distinct = np.unique(numbers)
    # A few words among numbers are typos, which reading the column will point out.
    typos = words.total() <= max(1, len(numbers) / 50) or (
        len(words) <= 3 and len(distinct) > MOST_CLASS_CODES
    )
    units = table.units(column)
    if len(numbers) and len(numbers) >= words.total() and typos:
        holds = (
            f"numbers{f' in {units[0]}' if units else ''} from {distinct[0]:g} to {distinct[-1]:g}"
        )
        codes: tuple[str, ...] = ()
        if len(distinct) <= min(MOST_CLASS_CODES, max(2, len(table) // 2)):
            written = {cell for cell, gap in zip(table.text(column), gaps, strict=True) if not gap}
            if all(each.is_integer() for each in distinct) and all(map(is_number, written)):
                codes = tuple(str(int(each)) for each in distinct)
        marks = tuple(dict.fromkeys(cells[row] for row in np.flatnonzero(gaps).tolist()))
        return ColumnRole(column, "number", "input", "", holds, codes, int(gaps.sum()), marks)
    counts = Counter(cells)
    missing = {cell: counts.pop(cell) for cell in sorted(NO_WORD & counts.keys())}
    found, remarks = _categories(counts)
    kind: Kind = "category"
    holds = f"{len(found)} categor{'y' if len(found) == 1 else 'ies'} ({_first_few(found)})"
    if len(units) > 1 and len(found) > FEWEST_COUNTED:
        kind, holds, remarks = "text", f"numbers in mixed units ({_first_few(units)}); use one", []
    elif len(found) > MOST_CATEGORIES:
        kind, remarks = "text", []
        holds = f"{len(found):,} different values, too many to give each a unit"
    holds = "; ".join([holds, *remarks]) if found else ""
    gap_count = sum(missing.values())
    return ColumnRole(column, kind, "input", "", holds, tuple(found), gap_count, tuple(missing))


def _categories(counts: Counter[str]) -> tuple[list[str], list[str]]:
    """The different values, each as it is first written, and what was done about spellings."""
    groups: dict[str, list[str]] = {}
    for cell in counts:
        groups.setdefault(plain_spelling(cell), []).append(cell)
    values, merged, apart = [], [], []
    for key, spellings in sorted(groups.items()):
        uses = [counts[each] for each in spellings]
        meant = (
            GENOTYPE.fullmatch(key[:40])
            or (len(groups) == 1 and len(key) <= 2)
            or (len(key) == 1 and 3 * min(uses) >= sum(uses) > 3)
        )
        values += sorted(spellings) if meant else spellings[:1]
        if len(spellings) > 1:
            apart += ["/".join(sorted(spellings))] if meant else []
            merged += [] if meant else ["/".join(spellings)]
    done = ((merged, "merged"), (apart, "kept apart"))
    return values, [f"{_first_few(sets)} {verb}" for sets, verb in done if sets]


def _with_role(table: Table, column: ColumnRole) -> ColumnRole:
    title = column.name.casefold()
    if title == "sequence":
        return column.used_as("unused", "it marks the sequences")
    if re.fullmatch(r"split (place|draw) \(seed \d+\)", title):
        return column.used_as("unused", "it records a split")
    if column.gaps == len(table):
        return column.used_as("unused", "it is empty")
    if why := _why_identifier(table, column):
        return replace(column, role="name", why=why, identifies=True)
    if column.kind == "text":
        return replace(column, role="unused")
    if column.kind == "category" and len(column.values) == 1 and not column.gaps:
        return column.used_as("unused", "it is the same in every row")
    return column


def _why_identifier(table: Table, column: ColumnRole) -> str:
    """Why a column only tells rows apart. In a sorted table it would give the answer away."""
    title = column.name.casefold()
    words = re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).casefold())
    first, last = (words[0], words[-1]) if words else ("", "")
    joined = re.fullmatch(r"(\w+?)(id|no|num|number)", "".join(words))
    by_name = "an identifier, by its name"
    if title in NAMES or "id" in (first, last) or (joined and joined[1] in RECORDS):
        return by_name
    if column.kind != "number":
        if title in SUBJECTS and all(any(map(str.isdigit, each)) for each in column.values):
            return by_name
        unique = len(column.values) == len(table) and column.name != table.columns[-1]
        measured = unique and table.units(column.name)
        return "every row has its own value" if unique and not measured else ""
    values = table.numbers_or_nan(column.name)
    values = values[np.isfinite(values)]
    if not len(values) or (np.floor(values) != values).any() or len(table.columns) < 3:
        return ""
    numbered = bool(NUMBERINGS.intersection(words)) and "of" not in words
    if (numbered and first in RECORDS) or first == "unnamed":
        return by_name
    if title in SUBJECTS and not column.is_flag:
        return by_name
    distinct = np.unique(values)
    if len(distinct) < len(values) or MEASURES.intersection(words):
        return ""
    rising, long = (np.diff(values) > 0).all(), len(values) >= FEWEST_COUNTED
    nameless = table.headed and re.fullmatch(r"column \d+|\.\.\.\d+", title)
    if (numbered or nameless or title in RECORDS) and (rising or long):
        return "it numbers the rows"
    # A few rows may have been deleted since they were numbered.
    dense = distinct[-1] - distinct[0] < 1.25 * len(distinct)
    from_start = re.fullmatch(r"0|1|10+[01]", f"{distinct[0]:.0f}")
    return "it numbers the rows" if long and dense and from_start and column.name != "x" else ""
