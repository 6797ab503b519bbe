"""Updating the events' patterns when a layer is added, removed, renamed or resized."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plusphase.editing.draft import Draft, Path, matches
from plusphase.editing.editable_table import EditableTable
from plusphase.editing.units import as_written, resized
from plusphase.environments.events import Scene
from plusphase.environments.patterns import Patterns, read_pattern
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.tables.table import check_size
from plusphase.project.spec import Layer
from plusphase.simulation.stage import layout_of

COLUMN_KEYS = ("views.*.label", "environments.*.stratify", "environments.*.name_column")
RESERVED_COLUMNS = ("name", "sequence")


def _tables(draft: Draft) -> Iterator[EditableTable]:
    """Each table once, whichever choice brings it in."""
    seen: set[tuple[str, str | None]] = set()
    for variant in draft.variants:
        for environment in variant.spec.environments.values():
            if isinstance(environment, TableEnvironment) and (
                environment.file or environment.sheet
            ):
                rows = TableRows(environment, Scene(variant, layout_of(variant), 0))
                if (place := (rows.table.name, rows.table.sheet)) not in seen:
                    seen.add(place)
                    yield EditableTable(variant, environment)


def keep_order(draft: Draft) -> None:
    """A context remembers the row before, so rows that form no sequences must not be shuffled."""
    project = draft.original
    scene = Scene(project, layout_of(project), 0)
    for name, each in project.spec.environments.items():
        listed = isinstance(each, Patterns | TableEnvironment)
        if listed and not each.source(scene)(1, np.random.default_rng(0)).starts.any():
            draft.put(f"environments.{name}.order", "sequential")


def _has_column(table: EditableTable, name: str) -> bool:
    return bool(
        spelled(name, [*table.original.columns, *table.original.matrices, *RESERVED_COLUMNS])
    )


def add(draft: Draft, name: str, layer: Layer) -> None:
    """Blank patterns, in each table that has no columns of this name yet."""
    blank = as_written(np.zeros(layer.count, np.float32), layer, like="")
    _check_no_label(draft, name)

    def change(path: Path, value: Any) -> tuple[Path, Any]:
        is_event = draft.is_event(path) and isinstance(value, dict)
        return path, value | {name: blank} if is_event else value

    draft.rewrite(change)
    for table in _tables(draft):
        if spelled(name, RESERVED_COLUMNS):
            raise PlusphaseError(f"A table's column '{name}' has a meaning of its own.")
        if not _has_column(table, name):
            check_size(f"{table.file} with {name}", len(table.original), layer.count)
            table.set_layer(
                name, layer, np.zeros((len(table.original), layer.count), np.float32), []
            )
            table.store(draft)


def remove(draft: Draft, name: str) -> None:
    def change(path: Path, value: Any) -> tuple[Path, Any] | None:
        named = draft.is_event(path[:-1]) or matches(path, "environments.*.columns.*")
        return None if named and path[-1] == name else (path, value)

    draft.rewrite(change)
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
    for title, environment in draft.original.spec.environments.items():
        if isinstance(environment, Patterns) and any(
            name in e for e in environment.events.values()
        ):
            raise PlusphaseError(f"The events of {title} have a label called {name}.")


def reshape(draft: Draft, name: str, old: Layer, new: Layer) -> None:
    """The layer has another size, or other names for its units."""

    def change(path: Path, value: Any) -> tuple[Path, Any]:
        if draft.is_event(path[:-1]) and path[-1] == name and value is not None:
            return path, as_written(
                resized(read_pattern(value, old), old.size, new.size), new, value
            )
        return path, value

    draft.rewrite(change)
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
        if value == old and any(matches(path, each) for each in COLUMN_KEYS):
            return None if new is None else (path, new)
        if matches(path, "environments.*.split_columns") and isinstance(value, list):
            return path, list(filter(None, (new if each == old else each for each in value)))
        return path, value

    draft.rewrite(change)
