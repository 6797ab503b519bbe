"""Opening a project: a shipped name, a `.proj` file or its folder."""

import hashlib
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.files.disk import check_bytes, decoded, read_file, unpacked, user_path
from plusphase.files.ta_dump import is_dump
from plusphase.formats.upgrades import upgraded
from plusphase.project.nested import Tables
from plusphase.project.params import AUTOMATIC
from plusphase.project.project import Project
from plusphase.project.shipped import shipped
from plusphase.project.translations import with_translations

MOST_PROJECT_BYTES = 8 * 2**20
MOST_DEPTH = 16
FILE_KEYS = ("file", "lesson", "weights")
NOT_FILES = re.compile(r"controls\..*|(cover|experiments\.[^.]*)\.weights", re.IGNORECASE)
"""Where such a key holds a parameter's path, or the name of shipped weights."""
"""Text under one of these keys, anywhere in a project, names a file in its folder."""
QUOTED = r""""(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{0,200}+'"""
LONG_KEY = re.compile(rf"\.(?:[ \t]*+(?:[\w-]++|{QUOTED})[ \t]*+\.){{{2 * MOST_DEPTH}}}")
"""The parser's memory grows with the square of a dotted key's length."""
FORMAT_LINE = re.compile(rb"\bformat\s{0,9}=", re.IGNORECASE)
NUMBERED = re.compile(r"~\d+(?=\.|$)")
"""In the name of a copy that a save put beside a file, as in `train~2.tsv`."""
SYNTAX_HINTS = {
    r"[“”„‘’]": 'Use straight quotes: "like this".',
    r"=\s*-?\d+,\d": "Write decimals with a point, as in 0.5.",
    r"=\s*-?\.\d": "Write a 0 before the decimal point.",
    r"=\s*(?!true|false)[^\W\d]": "Put text in quotes, and write true and false in small letters.",
}


def find_project(name: str | PathLike[str]) -> Path:
    """The user's own project comes before a shipped one of the same name."""
    if isinstance(name, str) and (match := spelled(name, shipped())):
        for own in dict.fromkeys((name, f"{name}.proj", match, f"{match}.proj")):
            with suppress(PlusphaseError):
                path = user_path(own)
                is_file = path.is_file() and (path.suffix or FORMAT_LINE.search(read_file(path)))
                if is_file or _projects_in(path):
                    break
        else:
            return shipped()[match]
    else:
        path = user_path(name)
    if path.is_dir():
        if len(found := _projects_in(path)) != 1:
            raise PlusphaseError(f"{path}: this folder holds {len(found)} .proj files; name one.")
        return found[0]
    if not path.exists() and not path.suffix:
        raise PlusphaseError(unknown("project", name, shipped()))
    return path


def _projects_in(folder: Path) -> list[Path]:
    """A folder's project files, without the numbered copies that a conflict leaves."""
    found = list(folder.glob("*.proj")) or list(folder.glob("*.proj.gz"))
    names = {each.name for each in found}
    return [p for p in found if NUMBERED.sub("", p.name) not in names - {p.name}]


def open_project(name: Project | str | PathLike[str]) -> Project:
    """A shipped project or a project file. One that is open already is given back."""
    if isinstance(name, Project):
        return name
    if not isinstance(name, str | PathLike):
        hint = " Give its `.project`." * hasattr(name, "project")
        raise PlusphaseError(f"a project or its name is needed, not {type(name).__name__}.{hint}")
    return read_project(find_project(name), {})


def read_project(path: Path, spare: Mapping[str, bytes]) -> Project:
    """Read a project and its files. `spare` has contents to stand in for missing files."""
    content = unpacked(read_file(path), path.name)
    if is_dump(content):
        from plusphase.formats.emergent.importing import import_project

        return import_project(content, path.name)
    if path.suffix.casefold() != ".proj" and not FORMAT_LINE.search(content):
        raise PlusphaseError(
            f"{path.name}: this is not a project. To use a table, make a new project from it. "
            "To use weights, open their project and load them there."
        )
    text, data, names = parsed(content, path.name)
    files: dict[str, bytes] = {}
    for each in sorted(with_translations(names, markdown_beside(path, names))):
        place = within(path, each)
        files[each] = spare[each] if each in spare and not place.exists() else read_file(place)
        check_bytes(sum(map(len, files.values())), f"{path.name} with its files")
    digests = digests_of(files)
    project = Project(path.stem, data, files, path=path.absolute(), text=text, digests=digests)
    project.check_alternatives()
    return project


def markdown_beside(project: Path, names: Collection[str]) -> list[str]:
    """The Markdown files in the folders of those that a project names, named as it would."""
    return [
        name.removesuffix(PureWindowsPath(name).name) + each.name
        for name in names
        if name.casefold().endswith(".md")
        for each in within(project, name).parent.glob("*.[mM][dD]")
        if each.is_file()
    ]


def parsed(content: bytes, name: str) -> tuple[str, Tables, list[str]]:
    """A `.proj` file's text, its tables, and the files that they name."""
    if len(content) > MOST_PROJECT_BYTES:
        raise PlusphaseError(f"{name}: over the limit of {MOST_PROJECT_BYTES >> 20} MB.")
    text = _tidied(decoded(content, name))
    try:
        if LONG_KEY.search(text):
            raise RecursionError
        data = tomllib.loads(text)
        return text, upgraded(data), sorted(set(named_files(data)))
    except RecursionError:
        raise PlusphaseError(f"{name}: tables nest over {MOST_DEPTH} deep.") from None
    except ValueError as error:
        cause = f"{error}.{_hint(text, str(error))}"
        raise PlusphaseError(f"{name}: this is not a valid project: {cause}") from None


def digests_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def numbered_names(name: str) -> Iterator[str]:
    """The name itself, then those for copies beside it."""
    yield name
    written = PurePosixPath(name.replace("\\", "/"))
    stem, dot, suffixes = written.name.partition(".")
    for number in count(2):
        yield str(written.with_name(f"{NUMBERED.sub('', stem)}~{number}{dot}{suffixes}"))


def _tidied(text: str) -> str:
    """Normalise the invisible characters that come of pasting from a slide or a web page."""
    text = re.sub(r"\r(?!\n)", "\n", unicodedata.normalize("NFC", text))
    if "\xa0" in text:
        text = re.sub(rf"({QUOTED})|\xa0", lambda match: match[1] or " ", text)
    return text


def _hint(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1 if place else -1][:1000]
    return next((f" {hint}" for slip, hint in SYNTAX_HINTS.items() if re.search(slip, line)), "")


def named_files(value: Any, keys: tuple[str, ...] = ()) -> Iterator[str]:
    """The files that a project's tables name, under any of its choices."""
    if len(keys) > MOST_DEPTH:
        raise RecursionError
    if keys and names_file(keys[-1], value):
        if not NOT_FILES.fullmatch(".".join(keys)):
            yield value
    elif isinstance(value, dict):
        for inner, member in value.items():
            yield from named_files(member, (*keys, inner))
    elif isinstance(value, list):
        for member in value:
            yield from named_files(member, (*keys, ""))


def names_file(key: str, value: Any) -> bool:
    is_text = isinstance(value, str) and value.casefold() != AUTOMATIC
    return is_text and key.rpartition(".")[2].casefold() in FILE_KEYS


def within(project: Path, name: str) -> Path:
    """The path of a file that a project names. One outside its folder, or hidden, is refused."""
    folder = user_path(project.parent).resolve()
    written = PureWindowsPath(name)
    inside = "\0" not in name and not written.anchor and ".." not in written.parts
    path = folder.joinpath(*written.parts)
    if not inside or not user_path(path).resolve().is_relative_to(folder):
        raise PlusphaseError(f"{project.name}: '{name}' is outside the project's folder.")
    # The folder may be the user's home, whose hidden files hold keys and start programs.
    if any(part.startswith(".") for part in written.parts):
        raise PlusphaseError(f"{project.name}: '{name}' is hidden, as no project's file may be.")
    return path
