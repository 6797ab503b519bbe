"""Painting, adding, renaming and deleting the events of `patterns` and `table` environments."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plusphase.arrays import Floats
from plusphase.editing.checks import checked_project
from plusphase.editing.draft import Draft
from plusphase.editing.editable_table import EditableTable, scene_of
from plusphase.editing.renaming import checked_name
from plusphase.editing.units import as_written
from plusphase.environments.events import Events
from plusphase.environments.patterns import Patterns
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.project.project import Project

LONGEST_NAME = 80


def editable(project: Project) -> list[str]:
    """The environments that hold events of their own. The others make or borrow theirs."""
    return [
        name
        for name, each in project.spec.environments.items()
        if isinstance(each, Patterns) or (isinstance(each, TableEnvironment) and each.file)
    ]


def events_of(project: Project, environment: str) -> Events:
    """The events that the edits below count: of a table, every row, held out or not."""
    found, scene = _environment(project, environment), scene_of(project)
    if isinstance(found, TableEnvironment):
        return TableRows(found, scene).events()
    return found.source(scene)(1, np.random.default_rng(0))


def paint(project: Project, environment: str, index: int, layer: str, values: ArrayLike) -> Project:
    """Set one event's pattern on one layer, with a value for each unit."""
    events = _checked(project, environment, index)
    layer = choose("layer with patterns", layer, sorted(events.given))
    pattern = Events.of(events.layout, [""], {layer: values}).pattern(layer)[0]
    return _edited(project, environment, lambda each: each.paint(index, layer, pattern))


def add_event(project: Project, environment: str, after: int, blank: bool = True) -> Project:
    """A new event with the labels of the one before it and, unless `blank`, its patterns."""
    events = _checked(project, environment, after)
    wanted = f"event {len(events) + 1}" if blank else f"{events.names[after]} copy"
    name = fresh_name(wanted, events.names, "event")
    project = _edited(project, environment, lambda each: each.repeat_event(after, name))
    for layer in sorted(events.given) if blank else ():
        with suppress(PlusphaseError):  # a column of categories has no blank
            zeros = np.zeros(events.layout.layers[layer].count)
            project = paint(project, environment, after + 1, layer, zeros)
    return project


def rename_event(project: Project, environment: str, index: int, name: str) -> Project:
    events, name = _checked(project, environment, index), " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise PlusphaseError(f"An event's name is 1 to {LONGEST_NAME} printable characters.")
    if name != events.names[index] and name in events.names:
        raise PlusphaseError(f"{environment} already has an event called {name}.")
    return _edited(project, environment, lambda each: each.rename_event(index, name))


def delete_event(project: Project, environment: str, index: int) -> Project:
    if len(_checked(project, environment, index)) == 1:
        raise PlusphaseError(f"This is the only event of {environment}. Add another one first.")
    return _edited(project, environment, lambda each: each.delete_event(index))


def set_label(project: Project, environment: str, index: int, label: str, value: str) -> Project:
    """A label that is new gets this value in every event."""
    events = _checked(project, environment, index)
    if label not in events.labels:
        label = checked_name(label, ["name", *events.labels, *project.spec.layers], "label")
    return _edited(project, environment, lambda each: each.set_label(index, label, value.strip()))


def remove_label(project: Project, environment: str, label: str) -> Project:
    label = choose("label", label, events_of(project, environment).labels)
    return _edited(project, environment, lambda each: each.remove_label(label))


class _EditablePatterns:
    """The events written in the project's own file, with the edits of an `EditableTable`."""

    def __init__(self, project: Project, name: str, environment: Patterns) -> None:
        def plain(value: Any) -> Any:
            return value if isinstance(value, str) else [int(v) if v % 1 == 0 else v for v in value]

        self._path, self._layers = f"environments.{name}.events", project.spec.layers
        self._events = [
            (title, {key: plain(value) for key, value in event.items()})
            for title, event in environment.events.items()
        ]

    def paint(self, index: int, layer: str, values: Floats) -> None:
        event = self._events[index][1]
        event[layer] = as_written(values, self._layers[layer], event[layer])

    def repeat_event(self, index: int, name: str) -> None:
        self._events.insert(index + 1, (name, self._events[index][1]))

    def rename_event(self, index: int, name: str) -> None:
        self._events[index] = name, self._events[index][1]

    def delete_event(self, index: int) -> None:
        del self._events[index]

    def set_label(self, index: int, label: str, value: str) -> None:
        for row, (_, event) in enumerate(self._events):
            if row == index or label not in event:
                event[label] = value

    def remove_label(self, label: str) -> None:
        for _, event in self._events:
            del event[label]

    def store(self, draft: Draft) -> None:
        draft.put(self._path, dict(self._events))


def _edited(
    project: Project, name: str, edit: Callable[[EditableTable | _EditablePatterns], None]
) -> Project:
    found, draft = _environment(project, name), Draft(project)
    events = (
        _EditablePatterns(project, name, found)
        if isinstance(found, Patterns)
        else EditableTable(project, found)
    )
    edit(events)
    events.store(draft)
    return checked_project(draft)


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
