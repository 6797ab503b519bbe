"""A project in the middle of an edit, when it need not be valid."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plusphase.environments.patterns import Patterns
from plusphase.formats.project_file import named_files
from plusphase.project.nested import Tables, leaves, put
from plusphase.project.project import Project
from plusphase.project.translations import with_translations

Path = tuple[str, ...]
Change = Callable[[Path, Any], tuple[Path, Any] | None]
"""Gives a key's new path, of the same length, and its new value; None removes the key."""

OVERLAYS = (
    "choices.*.options.*",
    "statistics.*.set",
    "weights.*.set",
    "stages.*.set",
    "experiments.*.stages.*.set",
    "experiments.*.set",
    "experiments.*.vary",
    "experiments.*.where",
    "views.*.set",
    "views.*.vary",
)
"""The tables whose keys are paths from the top of the project."""
PATHS = ("controls.*", "experiments.*.across", "experiments.*.panels")
"""The keys whose values may be such paths."""


def matches(path: Path, *patterns: str) -> bool:
    """Whether a path fits one of these dotted patterns, in any letter case. * is any one key."""
    for pattern in patterns:
        parts = pattern.casefold().split(".")
        if len(path) == len(parts) and all(
            part in ("*", key.casefold()) for key, part in zip(path, parts, strict=True)
        ):
            return True
    return False


def variants(project: Project) -> list[Project]:
    """The project as it is, then under each other option of each choice."""
    return [project] + [
        project.set({name: option})
        for name, choice in project.choices.items()
        for option in choice.options
        if option != project[name]
    ]


class Draft:
    """The project's tables, settings and files as plain data, beside the unedited project."""

    def __init__(self, project: Project) -> None:
        self.original = project
        self.variants = variants(project)
        self.data, self.settings = project.data, dict(project.settings)
        self.files = dict(project.files)

    def put(self, path: str, value: Any) -> None:
        """Set a value where it takes effect: in a chosen option, if one governs it."""
        self.settings = {
            key: kept for key, kept in self.settings.items() if not f"{key}.".startswith(f"{path}.")
        }
        for name, choice in self.original.choices.items():
            option = self.original[name]
            if path in dict(leaves(choice.options[option])):
                place = f"choices.{name}.options.{option}"
                values = {key: each for key, each in leaves(self._table(place)) if key != path}
                self.data = put(self.data, place, values | ({} if value is None else {path: value}))
                if value is not None:
                    return
        self.data = put(self.data, path, value)

    def is_event(self, path: Path) -> bool:
        """Whether a path leads to an event whose keys are layers and labels."""
        return matches(path, "environments.*.events.*") and any(
            isinstance(each.spec.environments.get(path[1]), Patterns) for each in self.variants
        )

    def _table(self, path: str) -> Tables:
        table = self.data
        for part in path.casefold().split("."):
            table = next(each for key, each in table.items() if key.casefold() == part)
        return table

    def rewrite(self, change: Change) -> None:
        """Put every key through `change`, in the tables, options, settings and controls alike."""
        self.data = _rewritten(self.data, (), change, dotted=False)
        self.settings = _rewritten(self.settings, (), change, dotted=True)

    def rewrite_values(self, change: Callable[[Path, Any], Any]) -> None:
        self.rewrite(lambda path, value: (path, change(path, value)))

    def drop(self, unwanted: Callable[[Path, Any], bool]) -> None:
        self.rewrite(lambda path, value: None if unwanted(path, value) else (path, value))

    def project(self) -> Project:
        named = {*named_files(self.data), *named_files(self.settings)}
        kept = with_translations(named, self.files)
        files = {name: content for name, content in self.files.items() if name in kept}
        return replace(self.original, data=self.data, settings=self.settings, files=files)


def _rewritten(table: Tables, place: Path, change: Change, dotted: bool) -> Tables:
    result = {}
    for key, old in table.items():
        path = (*place, *(key.split(".") if dotted else [key]))
        if (changed := _changed(path, len(place), old, change)) is None:
            continue
        new_path, value = changed
        if matches(path, *PATHS) and isinstance(value, str):
            if (target := _changed(tuple(value.split(".")), 0, None, change)) is None:
                continue
            value = ".".join(target[0])
        elif isinstance(value, dict) and matches(path, *OVERLAYS):
            value = _rewritten(value, (), change, dotted=True)
        elif isinstance(value, dict) and value:
            value = _rewritten(value, path, change, dotted)
            if dotted and not value:
                continue  # an empty table here would wipe out the project's own
        result[".".join(new_path[len(place) :])] = value
    return result


def _changed(path: Path, known: int, value: Any, change: Change) -> tuple[Path, Any] | None:
    """A dotted key stands for tables within tables, and `change` must see each of them."""
    keys = list(path[:known])
    for length in range(known + 1, len(path) + 1):
        if (changed := change(path[:length], value if length == len(path) else None)) is None:
            return None
        keys.append(changed[0][-1])
    assert changed is not None
    return tuple(keys), changed[1]
