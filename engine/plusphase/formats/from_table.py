"""Making a project that is ready to train from a user's table."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import isqrt
from os import PathLike
from pathlib import PureWindowsPath
from typing import Any, get_args

import numpy as np

from plusphase.arrays import Flags
from plusphase.environments import splits
from plusphase.environments.encodings import Encoding
from plusphase.environments.events import Scene
from plusphase.environments.table import GapRule, TableEnvironment
from plusphase.environments.table_rows import TableRows, sequence_starts
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.files.pictures import COLOUR, GREY, read_table_or_pictures
from plusphase.files.tables.in_memory import columns_of, file_of
from plusphase.files.tables.reading import guess_table
from plusphase.files.tables.table import Table
from plusphase.formats.column_roles import ColumnRole, Role, guess_roles
from plusphase.formats.table_memory import MEMORY, memory_tables
from plusphase.formats.table_network import (
    ALGORITHMS,
    SPREAD,
    ColumnLayer,
    layer_size,
    network_tables,
)
from plusphase.network.layout import Layout
from plusphase.project.project import Project

GAP_RULES: tuple[str, ...] = get_args(GapRule)
FEWEST_TO_SPLIT = 20
FEWEST_DIFFERENT = 17
"""With fewer rows, or different inputs, a task needs them all, as a truth table does."""
FEWEST_GROUPS = 10
"""Of subjects or of sequences, which are held out whole."""
MOST_SPREAD = 32
"""More columns of numbers than this are a picture or a signal: one unit each."""
MOST_OWN_LAYERS = 6


@lru_cache(maxsize=1)
def open_table(content: bytes, name: str, sheet: str | None, header: bool | None) -> Table:
    """The table as a new project will read it. A sheet or a header left as None is guessed."""
    file = unicodedata.normalize("NFC", PureWindowsPath(name).name)
    return guess_table(content, file, sheet, header)


def how_read(table: Table) -> str:
    """Sentences for the user on the sheet, the header and any totals that were left out."""
    sentences = []
    if others := [each for each in table.sheets if each != table.sheet]:
        sentences.append(f"The sheet {table.sheet} is used, and not {', '.join(others)[:200]}.")
    if not table.headed:
        sentences.append("The first row is read as data, so the columns are numbered.")
    if table.totals:
        sentences.append(f"The totals below row {table.rows[-1]:,} are left out.")
    return " ".join(sentences)


def new_project(
    rows: Any,
    target: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] | None = None,
    **options: Any,
) -> Project:
    """A project that learns a table's file, a folder of pictures, a DataFrame or named arrays.

    The options are those of `project_from_table`.
    """
    if isinstance(rows, str | PathLike):
        content, name = read_table_or_pictures(rows)
    else:
        (content, name), options = file_of(columns_of(rows), "table"), {"header": True} | options
    columns = ([each] if isinstance(each, str) else each for each in (inputs, target))
    return project_from_table(content, name, next(columns), next(columns), **options)


def project_from_table(
    content: bytes,
    name: str,
    inputs: Sequence[str] | None = None,
    targets: Sequence[str] | None = None,
    name_column: str | None = None,
    algorithm: str = "backprop",
    held_out: float = 0.2,
    gaps: str = "fill",
    sheet: str | None = None,
    header: bool | None = None,
) -> Project:
    """Columns left as None are guessed, as by `guess_roles`; a `name_column` of "" means none."""
    table = open_table(content, name, sheet, header)
    file, gaps = table.name, choose("rule for gaps", gaps, GAP_RULES)
    if len(table) < 2:
        raise PlusphaseError(f"{file}: a table needs at least two rows below its header.")
    if not 0 <= held_out < 1:
        raise PlusphaseError(f"the held-out share should be from 0 to under 1, not {held_out}.")
    title = fresh_name(file.partition(".")[0], (), "table")
    algorithm = choose("algorithm for a table", algorithm, (*ALGORITHMS, MEMORY))
    roles = chosen_roles(table, inputs, targets, name_column, algorithm)
    if algorithm == MEMORY:
        used = [each for each in roles if each.role != "unused"]
        return Project(title, {"format": 1} | memory_tables(table, used))
    features, outputs = ([e for e in roles if e.role == role] for role in ("input", "target"))
    for listed, order in (features, inputs), (outputs, targets):
        places = {each.strip().casefold(): place for place, each in enumerate(order or ())}
        listed.sort(key=lambda each: places.get(each.name.casefold(), 0))
    # The order of the input layers, which a split by content follows.
    features.sort(key=lambda each: ("matrix", "number", "category").index(each.kind))
    environment: dict[str, Any] = {"kind": "table", "file": file, "order": "auto"}
    environment |= {"sheet": table.sheet} if len(table.sheets) > 1 else {}
    environment |= {} if table.headed else {"header": False}
    if naming := [each.name for each in roles if each.role == "name"]:
        environment["name_column"] = naming[0]
    environment["gaps"] = gaps
    usable = _complete_rows(
        table, {"fill": outputs, "skip": features + outputs, "refuse": []}[gaps]
    )
    keys, held, remark = _split(table, usable, features, outputs, held_out)
    plan = _LayerPlan(table, usable & ~held)
    plan.add_inputs(features)
    plan.add_targets(outputs)
    environment |= keys | ({"top_row_first": True} if plan.picture else {})
    learned = ", ".join(each.name for each in outputs)
    learned = learned[:80] if len(outputs) <= MOST_OWN_LAYERS else f"{len(outputs):,} columns"
    summary = f"Learns {learned} from {usable.sum():,} rows{remark}"
    if left := len(table) - int(usable.sum()):
        summary += (
            f" {left:,} more {'has a gap and is' if left == 1 else 'have gaps and are'} left out."
        )
    tables = network_tables(plan.layers, environment, algorithm, int(usable.sum()))
    project = Project(title, {"format": 1, "summary": summary} | tables, {file: content})
    # A bad cell should stop this step, not the first run.
    scene = Scene(project, Layout(project.spec.layers, {}), seed=0)
    project.spec.environments["train"].source(scene)
    if isinstance(test := project.spec.environments.get("held_out"), TableEnvironment):
        TableRows(test, scene).given()
    return project


def chosen_roles(
    table: Table,
    inputs: Sequence[str] | None,
    targets: Sequence[str] | None,
    naming: str | None,
    algorithm: str = "",
) -> list[ColumnRole]:
    """Every column's role, as chosen or else as guessed."""
    roles = {each.name: each for each in guess_roles(table)}

    def named(names: Sequence[str] | None) -> list[str]:
        try:
            return list(dict.fromkeys(choose("column", each, roles) for each in names or ()))
        except PlusphaseError as error:
            raise PlusphaseError(f"{table.name}: {error}") from None

    def guessed(*wanted: str) -> list[str]:
        given = {*features, *outputs, naming}
        return [name for name, each in roles.items() if each.role in wanted and name not in given]

    features, outputs = named(inputs), named(targets)
    naming = (
        next(iter(guessed("name")), None) if naming is None else naming and table.column(naming)
    )
    if algorithm.casefold() == MEMORY:  # it has no targets: any column may be cued or retrieved
        features += outputs + (guessed("input", "target") if inputs is None else [])
        kept: dict[str | None, Role] = dict.fromkeys(features, "input")
        kept[naming] = "name"
        return [each.used_as(kept.get(name, "unused"), "") for name, each in roles.items()]
    if targets is None:
        outputs = guessed("target") or guessed("input")[-1:]
    if inputs is None:
        features = guessed("input", "target")
    if not features or not outputs:
        idle = [f" {e.name}: {e.note('')}." for e in roles.values() if e.role in ("name", "unused")]
        raise PlusphaseError(
            f"{table.name}: a network needs a column for input and another for its target. "
            f"The columns are: {', '.join(roles)[:200]}.{''.join(idle[:4])}"
        )
    if both := set(features) & set(outputs):
        raise PlusphaseError(f"{table.name}: '{min(both)}' cannot be both an input and a target.")
    for column in (*features, *outputs):
        if roles[column].kind == "text":
            raise PlusphaseError(f"{table.name}: column '{column}' holds {roles[column].holds}.")
        if roles[column].kind == "category" and not roles[column].values:
            raise PlusphaseError(f"{table.name}: column '{column}' is empty.")
    final: dict[str | None, Role] = {naming: "name"}
    final |= dict.fromkeys(features, "input")
    final |= dict.fromkeys(outputs, "target")
    result = []
    for name, each in roles.items():
        role = final.get(name, "unused")
        asked = {"input": inputs, "target": targets}.get(role, True) is not None
        why = "the last usable column" if role == "target" else ""
        result.append(each.used_as(role) if asked or role == each.role else each.used_as(role, why))
    return result


def _columns(table: Table, roles: Sequence[ColumnRole]) -> list[str]:
    return [c for e in roles for c in (table.matrices[e.name] if e.kind == "matrix" else [e.name])]


def _complete_rows(table: Table, needed: Sequence[ColumnRole]) -> Flags:
    """The rows that have no gap in these columns."""
    usable = np.ones(len(table), bool)
    for each in needed:
        for column in _columns(table, [each]) if each.gaps else ():
            words = list(each.values) if each.kind == "category" else []
            usable &= ~Encoding(column=column, categories=words).gaps(table, column)
    if usable.sum() < 2:
        worst = max(needed, key=lambda each: each.gaps)
        raise PlusphaseError(
            f"{table.name}: fewer than two rows are without gaps. "
            f"'{worst.name}' has the most, {worst.gaps:,}."
        )
    return usable


def _split(
    table: Table, usable: Flags, features: list[ColumnRole], outputs: list[ColumnRole], share: float
) -> tuple[dict[str, Any], Flags, str]:
    """The environment's keys for the split, the held-out rows, and the end of the summary."""
    none = np.zeros(len(table), bool)
    if not share:
        return {}, none, "."
    keys: dict[str, Any] = {"held_out": share, "split": "content"}
    hashes, rows = splits.fingerprints(table, _columns(table, features)), int(usable.sum())
    different, fewest = len(np.unique(hashes[usable])), FEWEST_DIFFERENT
    together = "Rows with the same inputs stay on one side." * (different < rows)
    if sequence := table.find("sequence"):
        starts = sequence_starts(table, sequence)
        hashes = splits.fingerprints(table, [sequence])[starts][np.cumsum(starts) - 1]
        together, fewest = "Sequences are held out whole.", 2
    elif column := _split_identifier(table, usable, {*features, *outputs}, different < rows):
        keys["split_columns"], hashes = [column], splits.fingerprints(table, [column])
        repeats, fewest = len(np.unique(hashes[usable])) < rows, FEWEST_GROUPS
        together = f"Rows with the same {column} stay on one side." * repeats
    elif different < fewest:
        # Few inputs with many different targets are measurements in a few conditions.
        columns = _columns(table, features + outputs)
        if len(np.unique((whole := splits.fingerprints(table, columns))[usable])) >= fewest:
            keys["split_columns"], hashes, together = columns, whole, ""
    if rows < FEWEST_TO_SPLIT:
        return {}, none, ", too few to hold any out."
    if (groups := len(np.unique(hashes[usable]))) < fewest:
        what = "sequence" if sequence else "different input" + "s" * (groups > 1)
        return {}, none, f", which have only {groups} {what}: too few to hold any out."
    classes = np.zeros(rows, np.int64)
    if by := [each.name for each in outputs if each.values][:1]:
        classes = np.unique(splits.fingerprints(table, by)[usable], return_inverse=True)[1]
    keys["split_seed"] = splits.even_seed(hashes[usable], classes, share)
    held = splits.held_by_draw(splits.draws(hashes, keys["split_seed"]), share)
    remark = f", of which {(held & usable).sum():,} are held out for testing. {together}"
    return keys, held, remark.strip()


def _split_identifier(
    table: Table, usable: Flags, used: set[ColumnRole], repeats: bool
) -> str | None:
    """The column to split by: a subject's id on several rows, or else a stable id for each row."""
    rows, taken, lasting = usable.sum(), {each.name for each in used}, []
    for each in guess_roles(table):
        if each.identifies and not each.gaps and each.name not in taken:
            count = len(np.unique(splits.fingerprints(table, [each.name])[usable]))
            # A few names that two rows happen to share make no subjects.
            if FEWEST_GROUPS <= count < (0.9 * rows if repeats else rows):
                return each.name
            # Row numbers are given anew whenever the table is exported.
            numbers = table.numbers_or_nan(each.name)
            if count == rows and not repeats and not np.ptp(numbers) < len(table):
                lasting.append(each.name)
    return next(iter(lasting), None)


@dataclass
class _LayerPlan:
    """Works out the input and target layers that encode the chosen columns."""

    table: Table
    training: Flags
    """The rows that set the scales."""
    layers: dict[str, ColumnLayer] = field(default_factory=dict)
    picture: bool = False
    _ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add_inputs(self, columns: list[ColumnRole]) -> None:
        for each in columns:
            if each.kind == "matrix":
                self._add(each.name, self._matrix(each.name, "input"))
        if numbers := [each.name for each in columns if each.kind == "number"]:
            self._add("Input", self._numbers(numbers))
        self._add_classes([each for each in columns if each.kind == "category"], "input")

    def add_targets(self, columns: list[ColumnRole]) -> None:
        many = len(columns) > MOST_OWN_LAYERS
        flags = [each.name for each in columns if many and each.is_flag]
        if flags:
            active = self._usually_on(flags)
            encodings = [{"column": name} for name in flags]
            layer = ColumnLayer(
                "target", "pattern", layer_size(len(flags)), encodings, flags, active
            )
            self._add("Output", layer)
        rest = [each for each in columns if not (many and each.is_flag)]
        for each in rest:
            if each.kind == "matrix":
                self._add(each.name, self._matrix(each.name, "target"))
            elif len(each.values) == 1:
                raise PlusphaseError(
                    f"{self.table.name}: '{each.name}' has one value: nothing to learn."
                )
        self._add_classes([each for each in rest if each.values], "target")
        numbers = [each.name for each in rest if each.kind == "number" and not each.values]
        for names in [numbers] if len(numbers) > MOST_OWN_LAYERS else [[n] for n in numbers]:
            encodings = [self._scaled([name]) for name in names]
            layer = ColumnLayer("target", "number", layer_size(len(names)), encodings, names)
            self._add(names[0] if len(names) == 1 else "Numbers", layer)

    def _add_classes(self, columns: list[ColumnRole], role: str) -> None:
        encodings = [{"column": each.name, "categories": list(each.values)} for each in columns]
        if len(columns) <= MOST_OWN_LAYERS:
            for each, encoding in zip(columns, encodings, strict=True):
                units = list(each.values)
                self._add(
                    each.name, ColumnLayer(role, "class", layer_size(len(units)), [encoding], units)
                )
        else:
            units = [f"{each.name} {value}" for each in columns for value in each.values]
            layer = ColumnLayer(
                role, "pattern", layer_size(len(units)), encodings, units, len(columns)
            )
            self._add("Categories" if role == "input" else "Classes", layer)

    def _add(self, wanted: str, layer: ColumnLayer) -> None:
        self.layers[fresh_name(wanted, [*self.layers, "Hidden"], "Layer")] = layer

    def _extremes(self, column: str) -> tuple[float, float]:
        """The lowest and highest number in the training rows."""
        if column not in self._ranges:
            values = self.table.numbers(column, fill=0)[self.training & ~self.table.gaps(column)]
            self._ranges[column] = (values.min(), values.max()) if len(values) else (0, 0)
        return self._ranges[column]

    def _usually_on(self, columns: list[str]) -> int:
        on = np.sum([self.table.numbers_or_nan(each) >= 0.5 for each in columns], axis=0)
        return max(1, round(np.median(on[self.training])))

    def _numbers(self, columns: list[str]) -> ColumnLayer:
        if len(columns) <= MOST_SPREAD:
            encodings = [self._scaled([column]) for column in columns]
            return ColumnLayer(
                "input", "number", layer_size(len(columns), SPREAD), encodings, columns
            )
        lows = [self._extremes(column)[0] for column in columns]
        first = self.table.columns.index(columns[0])
        if self.table.columns[first : first + len(columns)] == columns and len(set(lows)) == 1:
            self.picture = isqrt(len(columns)) ** 2 == len(columns) and not self.layers
            encodings = [{"column": columns[0], "through": columns[-1]} | self._scaled(columns)]
        else:
            encodings = [self._scaled([column]) for column in columns]
        return ColumnLayer("input", "pattern", layer_size(len(columns)), encodings)

    def _matrix(self, name: str, role: str) -> ColumnLayer:
        columns = self.table.matrices[name]
        encoding = self._scaled(columns)
        encoding["column"] = name
        if 0 <= encoding["range"][0] < encoding["range"][1] <= 1:
            del encoding["range"]
        size = self.table.shapes.get(name) or layer_size(len(columns))
        if name not in (GREY, COLOUR) or role != "input" or "range" not in encoding:
            return ColumnLayer(role, "pattern", size, [encoding], active=self._usually_on(columns))
        # White paper would hold nearly every unit on, which drowns the ink. So the ink is activity.
        pixels = np.array([self.table.numbers_or_nan(each)[self.training] for each in columns])
        bright = int((pixels > sum(encoding["range"]) / 2).sum()) // pixels.shape[1]
        if 2 * bright > len(columns):
            encoding["range"].reverse()
        active = max(min(bright, len(columns) - bright), 1)
        return ColumnLayer(role, "picture", size, [encoding], active=active)

    def _scaled(self, columns: list[str]) -> dict[str, Any]:
        """The encoding that maps these columns' common range to 0 to 1."""
        lows, highs = zip(*map(self._extremes, columns), strict=True)
        low, high = min(lows), max(highs)
        ends = (low, high) if high > low else (low, low + max(1, abs(low)))
        whole = all(end % 1 == 0 and abs(end) < 1e15 for end in ends)
        return {"column": columns[0], "range": [int(e) if whole else float(e) for e in ends]}
