"""Saving a project with its tables, lesson and weights."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from plusphase.errors import PlusphaseError
from plusphase.formats.emergent.dump import is_dump
from plusphase.formats.files import read_file, unpacked, write_file
from plusphase.formats.project_file import (
    MOST_PROJECT_BYTES,
    named_files,
    names_file,
    open_project,
    within,
)
from plusphase.formats.toml_revision import revised_text
from plusphase.formats.toml_text import fresh_text
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder

NUMBERED = re.compile(r"~\d+(?=\.|$)")


def project_text(project: Project) -> str:
    """The project's file with its settings written in, and its comments and order kept."""
    data = project.folded().data
    return revised_text(project.text, data) if project.text else fresh_text(data)


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(shipped_folder())


def save_project(project: Project, path: str | PathLike[str]) -> Project:
    """Save, and return the project as it now is on disk.

    Only the `.proj` file is ever replaced, and last. Another file whose name is taken by different
    content gets a numbered name, so a failure at any point leaves the old project whole.
    """
    path = _destination(project, Path(path).expanduser().absolute())
    project = project.folded()
    wanted = sorted(set(named_files(project.data)) & project.files.keys())
    files: dict[str, bytes] = {}
    names = {}
    for name in wanted:
        # Elsewhere, a deep path that a stranger chose could lead to a system's start-up folder.
        short = name if path == project.path else "/".join(PureWindowsPath(name).parts[-2:])
        names[name] = _free_name(path, short, project.files[name], files)
        files[names[name]] = project.files[name]
    saved = replace(project, name=path.stem, data=_renamed(project.data, names), files=files)
    text = project_text(saved)
    if len(content := text.encode(errors="replace")) > MOST_PROJECT_BYTES:
        raise PlusphaseError(
            f"{path.name}: it would be over the limit of {MOST_PROJECT_BYTES >> 20} MB. "
            "Keep large sets of patterns in a table, and weights in a weights file."
        )
    saved = replace(saved, data=tomllib.loads(content.decode()), path=path, text=text)
    created: list[Path] = []
    superseded = _superseded(path, files) if path == project.path else []
    try:
        for name, each in files.items():
            if not (place := within(path, name)).exists():
                _write(place, each)
                created.append(place)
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
    """The numbered copies from the last save that nothing will need, so that none pile up."""
    with suppress(PlusphaseError, OSError):
        neighbours = [open_project(each) for each in path.parent.glob("*.proj") if each != path]
        needed = {name for each in (files, *(n.files for n in neighbours)) for name in each}
        unused = [within(path, name) for name in open_project(path).files.keys() - needed]
        # A copy that was changed since that save is someone's work.
        saved_at = path.stat().st_mtime_ns
        return [p for p in unused if NUMBERED.search(p.name) and p.stat().st_mtime_ns <= saved_at]
    return []


def _destination(project: Project, asked: Path) -> Path:
    path = asked / f"{project.name}.proj" if asked.is_dir() else asked
    if path.suffix.casefold() != ".proj":
        path = path.with_name(path.name.removesuffix(".proj.gz") + ".proj")
    if is_shipped(path):
        raise PlusphaseError(f"{path.name}: shipped projects stay as they are. Save it elsewhere.")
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


def _free_name(project: Path, name: str, content: bytes, taken: Mapping[str, bytes]) -> str:
    written = PurePosixPath(name.replace("\\", "/"))
    stem, dot, suffixes = written.name.partition(".")
    stem = NUMBERED.sub("", stem)
    # Windows and macOS do not tell letter cases apart.
    claimed = {each.casefold(): held for each, held in taken.items()}
    for number in count(2):
        place = within(project, name)
        free = not place.exists() or (place.is_file() and read_file(place) == content)
        if free and claimed.get(name.casefold(), content) == content and place.name != project.name:
            break
        name = str(written.with_name(f"{stem}~{number}{dot}{suffixes}"))
    return name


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
