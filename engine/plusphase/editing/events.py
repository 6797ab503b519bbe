"""Painting, adding, renaming and deleting the events of `patterns` and `table` environments."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plusphase.editing.checks import finished
from plusphase.editing.draft import Draft
from plusphase.editing.table_copy import TableCopy
from plusphase.editing.units import as_written
from plusphase.environments.events import Events, Scene
from plusphase.environments.patterns import Patterns
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.project.project import Project
from plusphase.simulation.stage import layout_of

LONGEST_NAME = 80
Listed = list[tuple[str, dict[str, Any]]]


def editable(project: Project) -> list[str]:
    """The environments that hold events of their own. The others make or borrow theirs."""
    return [
        name
        for name, each in project.spec.environments.items()
        if isinstance(each, Patterns) or (isinstance(each, TableEnvironment) and each.file)
    ]


def events_of(project: Project, environment: str) -> Events:
    """The events that the edits below count: of a table, every row, held out or not."""
    found, scene = _environment(project, environment), Scene(project, layout_of(project), 0)
    if isinstance(found, TableEnvironment):
        return TableRows(found, scene).events()
    return found.source(scene)(1, np.random.default_rng(0))


def paint(project: Project, environment: str, index: int, layer: str, values: ArrayLike) -> Project:
    """Set one event's pattern on one layer, with a value for each unit."""
    events, draft = _checked(project, environment, index), Draft(project)
    layer = choose("layer with patterns", layer, sorted(events.given))
    pattern = Events.of(events.layout, [""], {layer: values}).pattern(layer)[0]
    if isinstance(found := _environment(project, environment), TableEnvironment):
        copy = TableCopy(project, found)
        copy.paint(index, layer, pattern)
        copy.store(draft)
    else:
        listed = _listed(found)
        event = listed[index][1]
        event[layer] = as_written(pattern, events.layout.layers[layer], event[layer])
        _store(draft, environment, listed)
    return finished(draft)


def add_event(project: Project, environment: str, after: int, blank: bool = True) -> Project:
    """A new event with the labels of the one before it and, unless `blank`, its patterns."""
    events, draft = _checked(project, environment, after), Draft(project)
    wanted = f"event {len(events) + 1}" if blank else f"{events.names[after]} copy"
    name = fresh_name(wanted, events.names, "event")
    if isinstance(found := _environment(project, environment), TableEnvironment):
        copy = TableCopy(project, found)
        copy.repeat_row(after, name)
        copy.store(draft)
    else:
        listed = _listed(found)
        listed.insert(after + 1, (name, listed[after][1]))
        _store(draft, environment, listed)
    project = finished(draft)
    for layer in sorted(events.given) if blank else ():
        with suppress(PlusphaseError):  # a column of categories has no blank
            zeros = np.zeros(events.layout.layers[layer].count)
            project = paint(project, environment, after + 1, layer, zeros)
    return project


def rename_event(project: Project, environment: str, index: int, name: str) -> Project:
    events, draft, name = (
        _checked(project, environment, index),
        Draft(project),
        " ".join(name.split()),
    )
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise PlusphaseError(f"An event's name is 1 to {LONGEST_NAME} printable characters.")
    if name != events.names[index] and name in events.names:
        raise PlusphaseError(f"{environment} already has an event called {name}.")
    if isinstance(found := _environment(project, environment), TableEnvironment):
        copy = TableCopy(project, found)
        copy.rename_row(index, name)
        copy.store(draft)
    else:
        listed = _listed(found)
        listed[index] = name, listed[index][1]
        _store(draft, environment, listed)
    return finished(draft)


def delete_event(project: Project, environment: str, index: int) -> Project:
    events, draft = _checked(project, environment, index), Draft(project)
    if len(events) == 1:
        raise PlusphaseError(f"This is the only event of {environment}. Add another one first.")
    if isinstance(found := _environment(project, environment), TableEnvironment):
        copy = TableCopy(project, found)
        copy.delete_row(index)
        copy.store(draft)
    else:
        listed = _listed(found)
        del listed[index]
        _store(draft, environment, listed)
    return finished(draft)


def _environment(project: Project, name: str) -> Patterns | TableEnvironment:
    if name not in editable(project):
        raise PlusphaseError(f"The environment {name} holds no events of its own to edit.")
    found = project.spec.environments[name]
    assert isinstance(found, Patterns | TableEnvironment)
    return found


def _checked(project: Project, environment: str, index: int) -> Events:
    events = events_of(project, environment)
    if not 0 <= index < len(events):
        raise PlusphaseError(f"{environment} has no event {index + 1}, only {len(events)}.")
    return events


def _listed(environment: Patterns) -> Listed:
    def plain(value: Any) -> Any:
        return value if isinstance(value, str) else [int(v) if v % 1 == 0 else v for v in value]

    return [
        (name, {key: plain(value) for key, value in event.items()})
        for name, event in environment.events.items()
    ]


def _store(draft: Draft, environment: str, listed: Listed) -> None:
    draft.put(f"environments.{environment}.events", dict(listed))
