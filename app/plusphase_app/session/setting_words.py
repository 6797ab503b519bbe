"""A setting's name and value as the window writes them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plusphase.project.project import Project


def setting_text(value: object) -> str:
    """A setting as the user would type it."""
    return "auto" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def setting_name(project: Project, path: str) -> str:
    """Its control's name, or the shortest that `set` takes."""
    table, _, key = path.partition(".")
    is_short = table in ("training", project.spec.algorithm) and "." not in key
    is_short = is_short and key not in project.spec.controls and key not in project.choices
    return project.control_names.get(path, key if key and is_short else path)


def setting_words(project: Project, path: str, value: object) -> str:
    """Such as "lrate = 0.1". A choice's option speaks for itself, unless it is a number."""
    if path in project.choices and str(value)[:1].isalpha():
        return str(value)
    return f"{setting_name(project, path)} = {setting_text(value)}"
