"""Saving a project with its tables, lesson and weights."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file, unpacked, user_path, write_file
from plusphase.files.ta_dump import is_dump
from plusphase.formats.project_file import (
    MOST_PROJECT_BYTES,
    NUMBERED,
    digests_of,
    markdown_beside,
    named_files,
    names_file,
    numbered_names,
    parsed,
    within,
)
from plusphase.formats.project_merge import WHOLE, Merge, merge, read_changed
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder
from plusphase.project.translations import renamed_with, translations, with_translations

LOCK_SECONDS = 30

_own_copies: dict[Path, str] = {}
"""The digest of each numbered copy that this process wrote. Any other may be someone's work."""


def project_text(project: Project) -> str:
    """The project's file with its settings written in, and its comments and order kept."""
    # Imported here, since only saving needs tomlkit.
    from plusphase.formats.toml_text import fresh_text, revised_text

    data = project.folded().data
    return revised_text(project.text, data) if project.text else fresh_text(data)


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(shipped_folder())


def save_project(project: Project, path: str | PathLike[str]) -> Project:
    """Save, and return the project as it now is on disk.

    Saving a project where it came from keeps the changes that were made there meanwhile. If they
    conflict with its own, its own win, and the disk's version stays beside it as `NAME~2.proj`.

    Only the `.proj` file is ever replaced, and last. Another file whose name is taken by different
    content gets a numbered name, so a failure at any point leaves the old project whole.
    """
    return save_and_tell(project, path)[0]


def save_and_tell(project: Project, path: str | PathLike[str]) -> tuple[Project, Path | None]:
    """As `save_project`, and gives the place of the disk's version too, if there was a conflict."""
    path = _destination(project, user_path(path).absolute())
    with _save_lock():
        if path != project.path or not path.exists():
            return _store(project, path), None
        project, conflicts = _with_outside_changes(project, path)
        copy = keep_stored_version(path) if conflicts else None
        return _store(project, path), copy


def keep_stored_version(path: Path) -> Path:
    """Copy a `.proj` file to a numbered name. No save replaces or deletes the files it names."""
    write_file(copy := _copy_name(path), read_file(path))
    return copy


def save_beside(project: Project, path: Path) -> Path:
    """Save the project under a numbered name beside `path`."""
    with _save_lock():
        _store(replace(project, path=(copy := _copy_name(path))), copy)
    return copy


def _copy_name(path: Path) -> Path:
    names = islice(map(path.with_name, numbered_names(path.name)), 1, None)
    return next(each for each in names if not os.path.lexists(each))


@contextmanager
def _save_lock() -> Iterator[None]:
    """Lock out other saves, or two windows could both read the disk before either wrote."""
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # no state of the cache may prevent a save
            lock = user_cache_path("plusphase", appauthor=False) / "saving.lock"
            held.enter_context(FileLock(lock, timeout=LOCK_SECONDS))
        yield


def _with_outside_changes(project: Project, path: Path) -> Merge:
    read_file(path)  # what cannot be read cannot be kept, so it must not be replaced
    try:
        stored = read_changed(path, project, project.files)
    except PlusphaseError:  # someone is in the middle of an edit
        return Merge(project, (WHOLE,))
    return merge(project, stored)


def _store(project: Project, path: Path) -> Project:
    project = project.folded()
    wanted = sorted(set(named_files(project.data)) & project.files.keys())
    files: dict[str, bytes] = {}
    names = {}
    for name in wanted:
        # Elsewhere, a deep path that a stranger chose could lead to a system's start-up folder.
        short = name if path == project.path else "/".join(PureWindowsPath(name).parts[-2:])
        # A lesson and its translations are found by their common name, so they move together.
        beside = translations(name, project.files).values()
        for free in numbered_names(short):
            family = {renamed_with(each, free): project.files[each] for each in beside}
            family[free] = project.files[name]
            if all(_is_free(path, *each, files) for each in family.items()):
                break
        names[name] = free
        files |= family
    saved = replace(project, name=path.stem, data=_renamed(project.data, names), files=files)
    text = project_text(saved)
    if len(content := text.encode(errors="replace")) > MOST_PROJECT_BYTES:
        raise PlusphaseError(
            f"{path.name}: it would be over the limit of {MOST_PROJECT_BYTES >> 20} MB. "
            "Keep large sets of patterns in a table, and weights in a weights file."
        )
    digests, text = digests_of(files), content.decode()
    saved = replace(saved, data=tomllib.loads(text), path=path, text=text, digests=digests)
    created: list[Path] = []
    superseded = _superseded(path, files) if path == project.path else []
    try:
        for name, each in files.items():
            if not (place := within(path, name)).exists():
                _write(place, each)
                created.append(place)
                if NUMBERED.search(place.name) and name not in project.digests:
                    _own_copies[place] = digests[name]
        _write(path, content)
    except BaseException:
        for place in created:
            with suppress(OSError):
                place.unlink()
        raise
    for place in superseded:
        with suppress(OSError):
            place.unlink()
    return saved


def _superseded(path: Path, files: Mapping[str, bytes]) -> list[Path]:
    """The numbered copies from the last save that newer ones replace, so that none pile up."""
    with suppress(PlusphaseError, OSError):
        needed = {within(path, name) for name in files}
        for other in set(path.parent.glob("*.proj")) - {path}:
            needed |= _named_by(other)
        unused = (_named_by(path) - needed) & _own_copies.keys()
        families = {NUMBERED.sub("", within(path, name).name) for name in files}
        followed = [p for p in unused if NUMBERED.sub("", p.name) in families]
        return [p for p in followed if digests_of({"": read_file(p)})[""] == _own_copies[p]]
    return []


def _named_by(path: Path) -> set[Path]:
    names = parsed(read_file(path), path.name)[2]
    return {within(path, name) for name in with_translations(names, markdown_beside(path, names))}


def _destination(project: Project, asked: Path) -> Path:
    path = asked / f"{project.name}.proj" if asked.is_dir() else asked
    if path.suffix.casefold() != ".proj":
        path = path.with_name(path.name.removesuffix(".proj.gz") + ".proj")
    if is_shipped(user_path(path)):
        raise PlusphaseError(f"{path.name}: shipped projects stay as they are. Save it elsewhere.")
    with suppress(OSError):
        if project.path is not None and path.samefile(project.path):
            return project.path
    if path.is_file() and path != project.path:
        # The user agreed to replace at most the file that they named.
        if path != asked:
            raise PlusphaseError(f"{path}: this file exists already. Choose another name.")
        if is_dump(unpacked(read_file(path), path.name)):
            raise PlusphaseError(
                f"{path}: this is a PDP++ or emergent project, which saving would destroy. "
                "Choose another name or folder."
            )
    return path


def _is_free(project: Path, name: str, content: bytes, taken: Mapping[str, bytes]) -> bool:
    # Windows and macOS do not tell letter cases apart.
    claimed = {each.casefold(): held for each, held in taken.items()}
    place = within(project, name)
    if claimed.get(name.casefold(), content) != content or place.name == project.name:
        return False
    return not place.exists() or (place.is_file() and read_file(place) == content)


def _renamed(value: Any, names: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _renamed(member, names, inner) for inner, member in value.items()}
    return names.get(value, value) if names_file(key, value) else value


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlusphaseError(f"{path.parent}: cannot be made: {error.strerror}.") from None
    write_file(path, content)
