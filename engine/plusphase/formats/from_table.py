"""A project that trains at once, made from a user's table."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isqrt
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from plusphase.environments.events import Scene
from plusphase.environments.table import cached_table
from plusphase.errors import PlusphaseError, choose
from plusphase.formats.column_roles import MOST_CATEGORIES, ColumnRole, categories, guess_roles
from plusphase.formats.naming import fresh_name
from plusphase.formats.table import Table
from plusphase.formats.table_network import ALGORITHMS, SPREAD, Sheet, network_tables
from plusphase.network.layout import Layout
from plusphase.project.project import Project

__all__ = ["ColumnRole", "guess_roles", "project_from_table"]

FEWEST_TO_SPLIT = 20
"""A smaller table, such as a truth table, needs every row to define its task."""
MOST_SPREAD = 32
"""More columns of numbers than this are a picture or a signal: one unit each."""
MOST_CLASS_CODES = 10
MOST_OWN_LAYERS = 6


def project_from_table(
    content: bytes,
    name: str,
    inputs: Sequence[str] | None = None,
    targets: Sequence[str] | None = None,
    name_column: str | None = None,
    algorithm: str = "backprop",
    held_out: float = 0.2,
) -> Project:
    """Columns left as None are guessed, as by `guess_roles`; a `name_column` of "" means none."""
    file = unicodedata.normalize("NFC", PureWindowsPath(name).name)
    table = cached_table(content, file)
    if len(table) < 2:
        raise PlusphaseError(f"{file}: a table needs at least two rows below its header.")
    if not 0 <= held_out < 1:
        raise PlusphaseError(f"the held-out share should be from 0 to under 1, not {held_out}.")
    sources, aims, naming = _chosen(table, inputs, targets, name_column)
    plan = _Plan(table)
    plan.add_inputs(sources)
    for each in aims:
        plan.add_target(each)
    environment: dict[str, Any] = {"kind": "table", "file": file}
    if naming:
        environment["name_column"] = naming
    if plan.picture:
        environment["top_row_first"] = True
    summary = f"Learns {', '.join(each.name for each in aims)[:80]} from {len(table):,} rows"
    if held_out and len(table) >= FEWEST_TO_SPLIT:
        environment["held_out"] = held_out
        if classes := [s for s in plan.sheets.values() if s.role == "target" and s.kind == "class"]:
            environment["stratify"] = classes[0].columns[0]["column"]
        summary += f", of which {held_out:.0%} are held out for testing."
    else:
        summary += ", too few to hold any out." if held_out else "."
    title = fresh_name(file.partition(".")[0], (), "table")
    algorithm = choose("algorithm for a table", algorithm, ALGORITHMS)
    tables = network_tables(plan.sheets, environment, algorithm, len(table))
    project = Project(title, {"format": 1, "summary": summary} | tables, {file: content})
    # A bad cell should stop this step, not the first run.
    scene = Scene(project, Layout(project.spec.layers, {}), seed=0)
    for each_environment in project.spec.environments.values():
        each_environment.source(scene)
    return project


def _chosen(
    table: Table, inputs: Sequence[str] | None, targets: Sequence[str] | None, naming: str | None
) -> tuple[list[ColumnRole], list[ColumnRole], str | None]:
    roles = {each.name: each for each in guess_roles(table)}

    def named(names: Sequence[str] | None) -> list[str]:
        try:
            return list(dict.fromkeys(choose("column", each, roles) for each in names or ()))
        except PlusphaseError as error:
            raise PlusphaseError(f"{table.name}: {error}") from None

    def guessed(*wanted: str) -> list[str]:
        given = {*sources, *aims, naming}
        return [name for name, each in roles.items() if each.role in wanted and name not in given]

    sources, aims = named(inputs), named(targets)
    naming = (
        next(iter(guessed("name")), None) if naming is None else naming and table.column(naming)
    )
    if targets is None:
        aims = guessed("target") or guessed("input")[-1:]
    if inputs is None:
        sources = guessed("input", "target")
    if not sources or not aims:
        raise PlusphaseError(
            f"{table.name}: a network needs a column for input and another for its target. "
            f"The columns are: {', '.join(roles)[:200]}."
        )
    if both := set(sources) & set(aims):
        raise PlusphaseError(f"{table.name}: '{min(both)}' cannot be both an input and a target.")
    for column in (*sources, *aims):
        if roles[column].kind == "text":
            raise PlusphaseError(
                f"{table.name}: column '{column}' holds over {MOST_CATEGORIES} different words, "
                "too many to give each a unit."
            )
    return [roles[each] for each in sources], [roles[each] for each in aims], naming


@dataclass
class _Plan:
    """The layers that stand for columns."""

    table: Table
    sheets: dict[str, Sheet] = field(default_factory=dict)
    picture: bool = False

    def add_inputs(self, columns: list[ColumnRole]) -> None:
        numbers = [each.name for each in columns if each.kind == "number"]
        words = {e.name: self._categories(e.name) for e in columns if e.kind == "category"}
        for each in columns:
            if each.kind == "matrix":
                self._add(each.name, self._matrix(each.name, "input"))
        if numbers:
            self._add("Input", self._numbers(numbers))
        if len(words) <= MOST_OWN_LAYERS:
            for column, values in words.items():
                self._add(column, _classes(column, values, "input"))
        else:
            encodings = [{"column": column, "categories": each} for column, each in words.items()]
            units = [f"{column} {value}" for column, each in words.items() for value in each]
            self._add("Categories", Sheet("input", "class", _shape(len(units)), encodings, units))

    def add_target(self, column: ColumnRole) -> None:
        name = column.name
        if column.kind == "matrix":
            sheet = self._matrix(name, "target")
        elif column.kind == "category":
            sheet = _classes(name, self._categories(name), "target")
        elif codes := self._class_codes(name):
            sheet = _classes(name, codes, "target")
        else:
            sheet = Sheet("target", "number", (1, 1), [self._scaled([name])], [name])
        if sheet.kind == "class" and len(sheet.units) < 2:
            raise PlusphaseError(f"{self.table.name}: '{name}' has one value: nothing to learn.")
        self._add(name, sheet)

    def _add(self, wanted: str, sheet: Sheet) -> None:
        self.sheets[fresh_name(wanted, [*self.sheets, "Hidden"], "Layer")] = sheet

    def _categories(self, column: str) -> list[str]:
        if not (values := categories(self.table, column)):
            raise self.table.mistake(0, column, "the cell is empty.")
        return values

    def _class_codes(self, column: str) -> list[str]:
        """A few whole numbers, each used again and again, stand for classes."""
        values = np.unique(self.table.numbers(column))
        few = len(values) <= min(MOST_CLASS_CODES, max(2, len(self.table) // 2))
        return [str(int(each)) for each in values] if few and not (values % 1).any() else []

    def _numbers(self, columns: list[str]) -> Sheet:
        if len(columns) <= MOST_SPREAD:
            encodings = [self._scaled([column]) for column in columns]
            return Sheet("input", "number", _shape(len(columns), SPREAD), encodings, columns)
        lows = [self.table.numbers(column).min() for column in columns]
        first = self.table.columns.index(columns[0])
        if self.table.columns[first : first + len(columns)] == columns and len(set(lows)) == 1:
            self.picture = isqrt(len(columns)) ** 2 == len(columns) and not self.sheets
            encodings = [{"column": columns[0], "through": columns[-1]} | self._scaled(columns)]
        else:
            encodings = [self._scaled([column]) for column in columns]
        return Sheet("input", "pattern", _shape(len(columns)), encodings)

    def _matrix(self, name: str, role: str) -> Sheet:
        columns = self.table.matrices[name]
        encoding = self._scaled(columns)
        encoding["column"] = name
        if 0 <= encoding["range"][0] < encoding["range"][1] <= 1:
            del encoding["range"]
        size = self.table.shapes.get(name) or _shape(len(columns))
        active = np.median((self.table.matrix(name) >= 0.5).sum(axis=1))
        return Sheet(role, "pattern", size, [encoding], active=max(1, round(active)))

    def _scaled(self, columns: list[str]) -> dict[str, Any]:
        values = [self.table.numbers(column) for column in columns]
        low, high = min(map(np.min, values)), max(map(np.max, values))
        ends = (low, high) if high > low else (low, low + max(1, abs(low)))
        whole = all(end % 1 == 0 and abs(end) < 1e15 for end in ends)
        return {"column": columns[0], "range": [int(e) if whole else float(e) for e in ends]}


def _classes(column: str, values: list[str], role: str) -> Sheet:
    encoding = {"column": column, "categories": values}
    return Sheet(role, "class", _shape(len(values)), [encoding], values)


def _shape(count: int, row: int = 12) -> tuple[int, int]:
    """One row for a few units, and for many the rectangle nearest to a square."""
    rows = max(up for up in range(1, isqrt(count) + 1) if count % up == 0) if count > row else 1
    return count // rows, rows
