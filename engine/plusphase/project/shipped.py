"""The projects that come with plusphase."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from plusphase.project.translations import split_heading, translation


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


def catalogue(language: str = "") -> list[Entry]:
    """The shipped projects' headings, unchecked. Courses go in the order of courses.txt."""
    entries = []
    for name, path in shipped().items():
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        beside = (each.name for each in path.parent.iterdir())
        if lesson := translation(data.get("lesson"), beside, language):
            data |= split_heading(path.with_name(lesson).read_text(encoding="utf-8"))[0]
        entries.append(Entry(name, path, *(data[key] for key in Entry._fields[2:])))
    courses = (shipped_folder() / "courses.txt").read_text(encoding="utf-8").splitlines()
    places = {course: place for place, course in enumerate(courses)}
    return sorted(entries, key=lambda e: (places.get(e.course, len(places)), e.course, e.rank))
