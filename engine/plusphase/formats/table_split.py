"""Which of a table's rows a new project can use, and which of them it holds out for testing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plusphase.arrays import Flags
from plusphase.environments import splits
from plusphase.environments.encodings import Encoding
from plusphase.environments.table_rows import sequence_starts
from plusphase.errors import PlusphaseError
from plusphase.files.tables.table import Table
from plusphase.formats.column_roles import ColumnRole, guess_roles

FEWEST_TO_SPLIT = 20
FEWEST_DIFFERENT = 17
"""With fewer rows, or different inputs, a task needs them all, as a truth table does."""
FEWEST_GROUPS = 10
"""Of subjects or of sequences, which are held out whole."""


def _columns(table: Table, roles: Sequence[ColumnRole]) -> list[str]:
    return [c for e in roles for c in (table.matrices[e.name] if e.kind == "matrix" else [e.name])]


def complete_rows(table: Table, needed: Sequence[ColumnRole]) -> Flags:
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


def plan_split(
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
