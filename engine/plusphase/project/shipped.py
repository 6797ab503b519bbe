"""The projects that come with plusphase."""

import tomllib
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


def shipped_folder() -> Path:
    return Path(str(files("plusphase_projects"))).resolve()


def shipped() -> dict[str, Path]:
    """Each shipped project's file, by name."""
    return {path.stem: path for path in sorted(shipped_folder().glob("*/*.proj"))}


class Entry(NamedTuple):
    name: str
    path: Path
    title: str
    summary: str
    course: str
    rank: int


def catalogue() -> list[Entry]:
    """The shipped projects' headings, unchecked. Courses go by their lowest rank, then by size."""
    entries = []
    for name, path in shipped().items():
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        entries.append(Entry(name, path, *(data[key] for key in Entry._fields[2:])))
    first = {e.course: e.rank for e in sorted(entries, key=lambda entry: -entry.rank)}
    size = Counter(entry.course for entry in entries)
    return sorted(entries, key=lambda e: (first[e.course], -size[e.course], e.course, e.rank))
