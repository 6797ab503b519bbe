"""Joining the changes made to a project here with those made to its files elsewhere.

It is a three-way merge: key by key for the `.proj` file, and file by file for the rest.
"""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded
from plusphase.files.weights.weights_file import read_weights
from plusphase.formats.project_file import digests_of, names_file, numbered_names, read_project
from plusphase.formats.upgrades import upgraded
from plusphase.project.nested import Tables
from plusphase.project.project import Project
from plusphase.project.translations import renamed_with, translations
from plusphase.simulation.simulation import Simulation

WHOLE = "the project as a whole"
"""Names a conflict between changes that are each valid, but not together."""
_ABSENT = object()


class Version(NamedTuple):
    """What a project's files held at one time."""

    text: str
    digests: Mapping[str, str]

    @classmethod
    def under(cls, project: Project) -> "Version":
        """The version that the project was opened from, or last saved as."""
        return cls(project.text, project.digests)

    def stamp(self, project: Project) -> Project:
        """The project with this version as its merge base, so that a save overwrites it."""
        return replace(project, text=self.text, digests=self.digests)


class Merge(NamedTuple):
    project: Project
    conflicts: tuple[str, ...]
    """The keys and files that the two sides changed in different ways."""


@dataclass(frozen=True)
class _File:
    """Stands for a file's name in the tables, so that its content is merged in that place.

    A save gives a changed file a new name, so names alone would not pair the two sides' files.
    """

    name: str = field(compare=False)
    digest: str
    content: bytes = field(default=b"", compare=False, repr=False)


def read_changed(path: Path, known: Project, spare: Mapping[str, bytes]) -> Project:
    """Read the project again, and check every file that has changed since `known` was read."""
    stored = read_project(path, spare)
    if stored.path is None:
        raise PlusphaseError(f"{path.name}: it is now a PDP++ or emergent project.")
    if Version.under(stored) == Version.under(known):
        return stored
    spec, sim = stored.spec, Simulation(stored)
    weights = {each.file for each in spec.weights.values()}
    for name, content in stored.files.items():
        if stored.digests[name] == known.digests.get(name):
            continue
        if name in stored.lessons and content:
            decoded(content, name)
        if name in weights:
            read_weights(content, name)
        for key, environment in spec.environments.items():
            if getattr(environment, "file", None) == name:
                sim.events(key)
    return stored


def merge(ours: Project, theirs: Project, prefer_ours: bool = True) -> Merge:
    """Apply to `ours` the changes made on disk, `theirs`, since `ours` was opened or saved."""
    stored, folded = Version.under(theirs), ours.folded()
    if Version.under(ours) == stored:
        return Merge(ours, ())
    base = _with_file_contents(upgraded(tomllib.loads(ours.text)), ours.digests, {})
    other = _with_file_contents(theirs.data, theirs.digests, theirs.files)
    digests = digests_of(ours.files)

    def joined(data: Tables, conflicts: list[str]) -> Project:
        own = _with_file_contents(data, digests, ours.files)
        tables = _merged(base, own, other, "", prefer_ours, conflicts)
        files: dict[str, bytes] = {}
        # A key that one side added may name a file that the other side changed.
        changed = {f.name: f for f in _files(tables) if f.digest != ours.digests.get(f.name)}
        data = _with_file_names(tables, changed, ours.digests, files)
        whole = replace(theirs, data=data, files=files)
        return replace(
            whole, files=files | _translations(ours, theirs, whole, prefer_ours, conflicts)
        )

    conflicts: list[str] = []
    try:
        merged = joined(folded.data, conflicts)
        merged.check_alternatives()
    except PlusphaseError:
        return Merge(stored.stamp(ours) if prefer_ours else theirs, (WHOLE,))
    # Settings stay settings where they can, so that Restore still takes them back.
    with suppress(PlusphaseError):
        if kept := {k: v for k, v in ours.settings.items() if merged[k] == ours[k]}:
            unfolded = replace(joined(ours.data, []), settings=kept)
            if (unfolded.folded().data, unfolded.files) == (merged.data, merged.files):
                merged = unfolded
    return Merge(merged, tuple(dict.fromkeys(conflicts)))


def _translations(
    ours: Project, theirs: Project, merged: Project, prefer_ours: bool, conflicts: list[str]
) -> dict[str, bytes]:
    """The lesson's translations, merged by language and named after the merged lesson."""

    def by_language(project: Project, digests: Mapping[str, str]) -> Tables:
        found = translations(project.spec.lesson, digests)
        return {
            language: _File(name, digests[name], project.files.get(name, b""))
            for language, name in found.items()
        }

    if (lesson := merged.spec.lesson) is None:
        return {}
    base, own = by_language(ours, ours.digests), by_language(ours, digests_of(ours.files))
    joined = _merged(base, own, by_language(theirs, theirs.digests), "", prefer_ours, conflicts)
    return {renamed_with(file.name, lesson): file.content for file in joined.values()}


def _merged(
    base: Any, ours: Any, theirs: Any, path: str, prefer_ours: bool, conflicts: list[str]
) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        base = base if isinstance(base, dict) else {}
        table = {}
        for key in _order(base, ours, theirs):
            three = [each.get(key, _ABSENT) for each in (base, ours, theirs)]
            value = _merged(three[0], three[1], three[2], f"{path}.{key}", prefer_ours, conflicts)
            if value is not _ABSENT:
                table[key] = value
        return table
    if _same(ours, base) or _same(ours, theirs):
        return theirs
    if _same(theirs, base):
        return ours
    conflicts.append(_conflict(path[1:], ours, theirs))
    return ours if prefer_ours else theirs


def _conflict(key: str, ours: Any, theirs: Any) -> str:
    if isinstance(ours, _File):
        return ours.name
    is_short = all(isinstance(v, str | int | float) and len(str(v)) <= 40 for v in (ours, theirs))
    return f"{key} ({ours} here, {theirs} there)" if is_short else key


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) or (one != one and other != other)  # nan is unequal to itself


def _order(base: Tables, ours: Tables, theirs: Tables) -> list[str]:
    """Layers and events have an order, so a new or renamed one stays behind its neighbour."""
    is_reordered = [key for key in ours if key in base] != [key for key in base if key in ours]
    leading, other = (ours, theirs) if is_reordered else (theirs, ours)
    behind: dict[str | None, list[str]] = {}
    neighbour = None
    for key in other:
        if key in leading:
            neighbour = key
        else:
            behind.setdefault(neighbour, []).append(key)
    return [*behind.get(None, ()), *(k for key in leading for k in (key, *behind.get(key, ())))]


def _with_file_contents(
    value: Any, digests: Mapping[str, str], files: Mapping[str, bytes], key: str = ""
) -> Any:
    if isinstance(value, dict):
        return {
            inner: _with_file_contents(each, digests, files, inner) for inner, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_file_contents(each, digests, files) for each in value]
    if names_file(key, value) and value in digests:
        return _File(value, digests[value], files.get(value, b""))
    return value


def _files(value: Any) -> Iterator[_File]:
    if isinstance(value, _File):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _files(each)


def _with_file_names(
    value: Any, changed: Mapping[str, _File], base: Mapping[str, str], files: dict[str, bytes]
) -> Any:
    """The tables with names for files again. Their contents are put in `files`."""
    if isinstance(value, dict):
        return {key: _with_file_names(each, changed, base, files) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_file_names(each, changed, base, files) for each in value]
    if not isinstance(value, _File):
        return value
    file = changed.get(value.name, value) if value.digest == base.get(value.name) else value
    names = numbered_names(file.name)
    return next(name for name in names if files.setdefault(name, file.content) == file.content)
