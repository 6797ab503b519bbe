"""What earlier releases wrote in another way, brought up to date as a project is read."""

from typing import Any

from plusphase.project.nested import Tables

FOLDED_VIEWS: dict[str, tuple[str, Tables]] = {"heat_map": ("ticks", {"heat_map": True})}
"""Kinds of view that are now another kind with some options."""


def view_kind(name: str) -> tuple[str, Tables]:
    """The kind of view, and its options, that a name stands for."""
    return FOLDED_VIEWS.get(name.casefold(), (name.casefold(), {}))


def upgraded(value: Any, in_views: bool = False) -> Any:
    """A file's tables in today's form. An option of a choice may declare views too."""
    if not isinstance(value, dict):
        return value
    if in_views and str(value.get("kind")).casefold() in FOLDED_VIEWS:
        kind, options = view_kind(value["kind"])
        return value | {"kind": kind} | options
    return {key: upgraded(e, in_views or key.casefold() == "views") for key, e in value.items()}
