"""Adding, moving and removing the points of an environment that is written in the project."""

from collections.abc import Callable
from itertools import count
from typing import Any

from plusphase.analysis.regions import input_and_target
from plusphase.environments.patterns import Patterns
from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.simulation.stage import layout_of

EventTables = dict[str, dict[str, Any]]
Edit = Callable[[Project], Project]


def events_of(project: Project, environment: str) -> EventTables | None:
    """None for an environment that is not written out in the project."""
    found = project.spec.environments.get(environment)
    return found.events if isinstance(found, Patterns) else None


def unused_name(events: EventTables) -> str:
    return next(name for number in count(1) if (name := f"p{number}") not in events)


def place_point(environment: str, name: str, x: float, y: float, kind: int) -> Edit:
    """Move the point of this name or, if there is none, add one of this class."""

    def place(project: Project, events: EventTables) -> EventTables:
        layout = layout_of(project)
        inputs, target = input_and_target(layout)
        units = layout.layers[target].count
        pattern = [kind] if units == 1 else [int(unit == kind) for unit in range(units)]
        # A new point needs whatever other patterns and labels the environment has.
        event = events.get(name) or next(iter(events.values())) | {target: pattern}
        return events | {name: event | {inputs: [x, y]}}

    return _edit(environment, place)


def remove_point(environment: str, name: str) -> Edit:
    def remove(project: Project, events: EventTables) -> EventTables:
        if len(events) == 1:
            raise PlusphaseError("The last point cannot be removed: add another first.")
        return {each: event for each, event in events.items() if each != name}

    return _edit(environment, remove)


def _edit(environment: str, change: Callable[[Project, EventTables], EventTables]) -> Edit:
    def edit(project: Project) -> Project:
        if (events := events_of(project, environment)) is None:
            raise PlusphaseError(f"The points of {environment} are not written in the project.")
        wanted = change(project, events)
        edited = project.edit({f"environments.{environment}.events": wanted})
        if events_of(edited, environment) != wanted:
            raise PlusphaseError(f"One of the project's choices sets this point of {environment}.")
        return edited

    return edit
