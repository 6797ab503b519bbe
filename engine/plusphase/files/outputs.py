"""Writing logs, weights and plots without overwriting a user's other files.

A result may replace only an earlier result of its kind that no project uses.
"""

import os
import re
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from plusphase.errors import PlusphaseError
from plusphase.files.disk import check_writable, decoded, read_file, user_path, write_file

LOG, SWEEP, WEIGHTS, PICTURE = "a log", "a sweep's table", "a weights file", "a plot"
PDF_CREATOR = "plusphase picture"
HEAD_BYTES = 2**22
"""Enough for the header of a log with a column for every unit."""
LAST_COLUMNS = ("settings", "version", "sweep", "epoch", "runs", "varied", "outcome")
"""A log ends with its provenance. Any column after that is the user's own work."""
KEPT = "It was left as it is: give another name, or remove it."


def write_output(name: str | os.PathLike[str], content: bytes, replace: bool = False) -> None:
    """Write a log, weights or a plot. `replace` says that the user chose to replace that file."""
    path = user_path(name)
    if not replace and (old := head_of(path)).strip():
        new = _unzipped(content[:HEAD_BYTES])
        # A table with no record of how it was made is known only by its columns.
        if kind_of(new) is not None or _columns(old) != _columns(new):
            _check_kind(path, old, kind_of(new) or LOG)
        check_unused(path)
    write_file(path, content)


def check_output(name: str | os.PathLike[str], kind: str) -> None:
    """Refuse before the work what `write_output` would refuse after it."""
    path = user_path(name)
    check_writable(path)
    if (old := head_of(path)).strip():
        _check_kind(path, old, kind)
    check_unused(path)


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is an input or another output, under whatever name."""
    seen = dict.fromkeys(map(_identity, inputs), "this command reads it")
    for path in outputs:
        if (identity := _identity(path)) in seen:
            raise PlusphaseError(f"{path}: {seen[identity]}. Give another name.")
        seen[identity] = "two outputs would go into this one file"


def check_unused(path: Path) -> None:
    """Refuse a file that a project names, in its folder or in one above."""
    if not path.exists():
        return
    for file in {path.absolute(), path.resolve()}:
        for folder in file.parents:
            name = re.escape(unicodedata.normalize("NFC", file.relative_to(folder).as_posix()))
            quoted = r"""["'](\./)?""" + name.replace("/", r"[/\\]+") + """["']"""
            for project, text in _projects_in(folder):
                if re.search(quoted, text, re.IGNORECASE):
                    raise PlusphaseError(
                        f"{path}: the project {project.name} uses this file. Give another name."
                    )


def save_or_rescue(save: Callable[[Path], object], path: Path) -> None:
    """Save the result of long work. If that fails, the error says where it went instead."""
    try:
        save(path)
    except PlusphaseError as error:
        try:
            save(spare := Path(tempfile.mkdtemp(prefix="plusphase-")) / path.name)
        except (OSError, PlusphaseError):
            raise error from None
        raise PlusphaseError(f"{error} The result is in {spare} instead.") from None


def head_of(path: Path) -> bytes:
    """How a file starts, unpacked. Empty if there is no such file."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return _unzipped(file.read(HEAD_BYTES))
    except OSError as error:
        raise PlusphaseError(f"{path}: cannot be read: {error.strerror}.") from None


def kind_of(head: bytes) -> str | None:
    """The kind of result that a file's first bytes show it to be, if plusphase wrote it."""
    if head.startswith((b"<Fmt TEXT>", b'{"MetaData": {"Program": "plusphase"')):
        return WEIGHTS
    if head.startswith(b"\x89PNG"):
        return PICTURE if b'"project": ' in _png_description(head) else None
    if head.startswith(b"%PDF"):
        return PICTURE if PDF_CREATOR.encode("utf-16-be") in head else None
    if head.startswith(b"<?xml"):
        ours = re.search(rb"<desc>\{[^<]*&quot;project&quot;: ", head)
        return PICTURE if ours and b"inkscape:" not in head else None
    *others, last = _columns(head)
    if last.removeprefix("provenance_") not in LAST_COLUMNS:
        return None
    columns = {*others, last}
    if not {"project", "settings"} <= columns or not columns & {"seed", "sweep"}:
        return None
    return SWEEP if {"seed", "sweep"} <= columns and columns & {"met_criterion", "stage"} else LOG


def _check_kind(path: Path, old: bytes, kind: str) -> None:
    if (found := kind_of(old)) != kind:
        cause = f"it is {found}, not {kind}" if found else f"it is not {kind} as plusphase wrote it"
        raise PlusphaseError(f"{path}: {cause}. {KEPT}")


def _projects_in(folder: Path) -> Iterator[tuple[Path, str]]:
    """As text, so that a project with a mistake in it keeps its files too."""
    with suppress(OSError):
        for project in folder.glob("*.[pP][rR][oO][jJ]"):
            with suppress(PlusphaseError):
                yield project, unicodedata.normalize("NFC", decoded(read_file(project), ""))


def _columns(head: bytes) -> list[str]:
    header = head.partition(b"\n")[0].decode("utf-8-sig", "replace").rstrip()
    return [name.lstrip("$|#%") for name in re.split(r"[,\t]", header)]


def _unzipped(head: bytes) -> bytes:
    with suppress(zlib.error):
        if head.startswith(b"\x1f\x8b"):
            return zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES) or head
    return head


def _png_description(head: bytes) -> bytes:
    if found := re.search(rb"(?:zTXtDescription\0\0|(tEXt)Description\0)", head):
        rest = head[found.end() :]
        with suppress(zlib.error):
            return rest[:200] if found[1] else zlib.decompressobj().decompress(rest, HEAD_BYTES)
    return b""


def _identity(path: Path) -> object:
    """Equal for two names of one file. Letter case is ignored, as most laptops' disks do."""
    path = user_path(path)
    if path.exists() and (found := path.stat()).st_ino:
        return found.st_dev, found.st_ino
    try:
        return str(path.resolve()).casefold()
    except OSError:  # the working folder is gone
        return str(path)
