"""Updating the events' patterns when a layer is added, removed, renamed or resized."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plusphase.editing.draft import Draft, Path, matches
from plusphase.editing.editable_table import EditableTable, scene_of
from plusphase.editing.units import as_written, resized
from plusphase.environments.patterns import Patterns, read_pattern
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.tables.table import check_size
from plusphase.project.structure import Layer

COLUMN_KEYS = ("views.*.label", "environments.*.stratify", "environments.*.name_column")
RESERVED_COLUMNS = ("name", "sequence")


def _tables(draft: Draft) -> Iterator[EditableTable]:
    """Each table once, whichever choice brings it in."""
    seen: set[tuple[str, str | None]] = set()
    for variant in draft.variants:
        for each in variant.spec.environments.values():
            if isinstance(each, TableEnvironment) and (each.file or each.sheet):
                table = TableRows(each, scene_of(variant)).table
                if (place := (table.name, table.sheet)) not in seen:
                    seen.add(place)
                    yield EditableTable(variant, each)


def keep_order(draft: Draft) -> None:
    """A context remembers the row before, so rows that form no sequences must not be shuffled."""
    scene = scene_of(draft.original)
    for name, each in draft.original.spec.environments.items():
        listed = isinstance(each, Patterns | TableEnvironment)
        if listed and not each.source(scene)(1, np.random.default_rng(0)).starts.any():
            draft.put(f"environments.{name}.order", "sequential")


def _has_column(table: EditableTable, name: str) -> bool:
    taken = [*table.original.columns, *table.original.matrices, *RESERVED_COLUMNS]
    return bool(spelled(name, taken))


def add(draft: Draft, name: str, layer: Layer) -> None:
    """Blank patterns, in each table that has no columns of this name yet."""
    blank = as_written(np.zeros(layer.count, np.float32), layer, like="")
    _check_no_label(draft, name)

    def with_blank(path: Path, value: Any) -> Any:
        return value | {name: blank} if draft.is_event(path) and isinstance(value, dict) else value

    draft.rewrite_values(with_blank)
    for table in _tables(draft):
        if spelled(name, RESERVED_COLUMNS):
            raise PlusphaseError(f"A table's column '{name}' has a meaning of its own.")
        if not _has_column(table, name):
            check_size(f"{table.file} with {name}", len(table.original), layer.count)
            zeros = np.zeros((len(table.original), layer.count), np.float32)
            table.set_layer(name, layer, zeros, [])
            table.store(draft)


def remove(draft: Draft, name: str) -> None:
    draft.drop(lambda path, _: path[-1] == name and draft.is_event(path[:-1]))
    draft.drop(lambda path, _: path[-1] == name and matches(path, "environments.*.columns.*"))
    draft.drop(lambda path, _: path[-1] == name and matches(path, "environments.*.text.*"))
    for table in _tables(draft):
        if columns := table.columns_named(name):
            table.replace_columns(columns, {})
            table.store(draft)
            _follow_column(draft, columns[0], None)


def rename(draft: Draft, old: str, new: str) -> None:
    """The tables' columns only: patterns in the project's file are references like any other."""
    _check_no_label(draft, new)
    for table in _tables(draft):
        if old in table.environment.columns:
            continue
        if old.casefold() != new.casefold() and _has_column(table, new):
            raise PlusphaseError(f"In {table.file}, the column name '{new}' is taken.")
        if columns := table.columns_named(old):
            renamed = {new + column[len(old) :]: table.cells[column] for column in columns}
            table.replace_columns(columns, renamed)
            table.store(draft)
            _follow_column(draft, columns[0], new)


def _check_no_label(draft: Draft, name: str) -> None:
    for title, each in draft.original.spec.environments.items():
        if isinstance(each, Patterns) and any(name in event for event in each.events.values()):
            raise PlusphaseError(f"The events of {title} have a label called {name}.")


def reshape(draft: Draft, name: str, old: Layer, new: Layer) -> None:
    """The layer has another size, or other names for its units."""

    def fitted(path: Path, value: Any) -> Any:
        if draft.is_event(path[:-1]) and path[-1] == name and value is not None:
            return as_written(resized(read_pattern(value, old), old.size, new.size), new, value)
        return value

    draft.rewrite_values(fitted)
    for table in _tables(draft):
        if name in table.environment.columns:
            if old.count != new.count and table.encodings(name):
                raise PlusphaseError(
                    f"{name} has its {old.count} units from the columns of {table.file}, "
                    "so only its shape can change."
                )
        elif columns := table.columns_of(name):
            check_size(f"{table.file} with {name}", len(table.original), new.count)
            patterns = resized(table.events.pattern(name), old.size, new.size)
            table.set_layer(name, new, patterns, columns)
            table.store(draft)


def _follow_column(draft: Draft, old: str, new: str | None) -> None:
    def change(path: Path, value: Any) -> tuple[Path, Any] | None:
        if value == old and matches(path, *COLUMN_KEYS):
            return None if new is None else (path, new)
        if matches(path, "environments.*.split_columns") and isinstance(value, list):
            return path, list(filter(None, (new if each == old else each for each in value)))
        return path, value

    draft.rewrite(change)
