"""Environments and events from arrays and DataFrames."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plusphase.arrays import Floats
from plusphase.environments.events import Events, Scene
from plusphase.environments.patterns import read_pattern
from plusphase.environments.table import TableEnvironment
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.files.names import fresh_name
from plusphase.files.tables.in_memory import columns_of, file_of
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.project import Project


def encoded_environment(project: Project) -> tuple[str, TableEnvironment] | None:
    """The table that says how columns become activity: best, the one that is trained on."""
    spec = project.spec
    for name in (spec.training_environment, *spec.environments):
        if isinstance(each := spec.environments[name], TableEnvironment) and each.named_columns:
            return name, each
    return None


def with_rows(project: Project, name: str, rows: Any, keys: Mapping[str, Any] = {}) -> Project:
    """The project with these rows as a table environment, in a file that it keeps."""
    if fresh_name(name, (), "") != name:
        raise PlusphaseError(f"'{name:.80}': name an environment with letters, digits, - and _.")
    stem = fresh_name(name, [each.partition(".")[0] for each in project.files], "rows")
    content, file = file_of(columns_of(rows), stem)
    path = f"environments.{spelled(name, project.spec.environments) or name}"
    table: dict[str, Any] = {"kind": "table", "file": file}
    changes = {path: table}
    if encoded := encoded_environment(project):
        table |= {"like": encoded[1].like or encoded[0], "name_column": ""}
        if path == f"environments.{encoded[0]}":  # its columns keep their scales
            own = {"file": file, "sheet": None, "header": None, "name_column": None}
            changes = {f"{path}.{key}": value for key, value in own.items()}  # type: ignore[misc]
    changed = project.edit(changes | {f"{path}.{k}": v for k, v in keys.items()}, {file: content})
    # An option of a choice may name another file.
    return changed if changed[f"{path}.file"] == file else changed.set({f"{path}.file": file})


def events_from(rows: Any, project: Project, layout: Layout, seed: int) -> Events:
    """Events from patterns by layer, or from rows with the columns of the project's table."""
    if isinstance(rows, Mapping):
        encoded = encoded_environment(project)
        columns = encoded[1].named_columns if encoded else []
        are_layers = [spelled(str(key), layout.named(*PATTERNED)) for key in rows]
        if rows and all(are_layers) and not all(spelled(str(key), columns) for key in rows):
            return events_of_patterns(rows, layout)
    name = fresh_name("rows", project.spec.environments, "")
    project = with_rows(project, name, rows)
    events: Events = project.spec.environments[name].source(Scene(project, layout, seed))(
        1, np.random.default_rng(seed)
    )
    return events


def events_of_patterns(
    patterns: Mapping[str, ArrayLike], layout: Layout, name: str | None = None
) -> Events:
    """Each layer has values, or names of units, for each event. With a `name` there is one."""
    if not hasattr(patterns, "items") or not len(patterns):
        raise PlusphaseError("give the patterns by layer, as in {'Input': [0, 1]}.")
    read: dict[str, Floats] = {}
    for key, given in patterns.items():
        layer = choose("input, target or display layer", str(key), layout.named(*PATTERNED))
        try:
            read[layer] = _patterns(given, layout, layer, name is not None)
        except PlusphaseError as error:
            raise PlusphaseError(f"{layer}: {error}") from None
    if len(counts := {len(each): layer for layer, each in read.items()}) > 1:
        found = " and ".join(f"{count:,} for {layer}" for count, layer in counts.items())
        raise PlusphaseError(f"each layer needs as many patterns, but there are {found}.")
    names = [name or f"event {row}" for row in range(1, max(counts) + 1)]
    return Events.of(layout, names, read)


def _patterns(given: Any, layout: Layout, layer: str, single: bool) -> Floats:
    sheet = layout.layers[layer]
    words = [given] if isinstance(given, str) else []
    with suppress(TypeError):
        words = words or ([*given] if all(isinstance(each, str) for each in given) else [])
    if words and np.ndim(given) < 2:
        each = np.array([read_pattern(word, sheet) for word in words])
        return each.max(axis=0, keepdims=True) if single else each
    try:
        with np.errstate(over="ignore"):
            values = np.atleast_1d(np.asarray(given, np.float32))
    except (TypeError, ValueError):
        raise PlusphaseError("a pattern is a number for each unit, or units' names.") from None
    if not values.size:
        raise PlusphaseError("there are no patterns.")
    one = single or values.size == sheet.count or (values.ndim == 1 and sheet.count > 1)
    return values.reshape(1 if one else len(values), -1)
