"""Reading users' files within a size limit, and writing them atomically."""

import gzip
import io
import os
import re
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plusphase.errors import PlusphaseError
from plusphase.files.names import windows_refuses

MOST_BYTES = 256 * 2**20
"""Of any one file, after unpacking."""
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1252"]
CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
LONGEST_NAME = 255
RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
"""On Windows a virus scanner or an indexer holds a new file for a moment."""


def user_path(name: str | os.PathLike[str]) -> Path:
    """A path as a user gave it, with ~ expanded. It need not exist, but must be valid."""
    path = Path(name)
    try:
        if not os.fspath(name):
            raise PlusphaseError("it is empty")
        if "\0" in str(path):
            raise PlusphaseError("it holds a NUL")
        if any(len(part) > LONGEST_NAME for part in path.parts):
            raise PlusphaseError(f"it is over {LONGEST_NAME} letters long")
        if sys.platform == "win32" and (part := windows_refuses(str(path))):
            raise PlusphaseError(f"Windows does not allow '{part}'")
        try:
            path = path.expanduser()
        except RuntimeError:
            if not os.path.lexists(path.parts[0]):  # a file's own name may start with ~
                raise PlusphaseError(f"there is no home folder {path.parts[0]:.80}") from None
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
    except (OSError, ValueError) as error:
        text = os.fspath(name)
        shown = "".join(letter if letter.isprintable() else "?" for letter in text)
        shown = shown if len(shown) <= 200 else f"{shown[:80]}...{shown[-40:]}"
        cause = error.strerror if isinstance(error, OSError) else error
        raise PlusphaseError(f"'{shown}' cannot be used as a path: {cause}.") from None
    return path


def read_file(path: Path) -> bytes:
    path = user_path(path)
    try:
        if path.exists() and not path.is_file():
            raise PlusphaseError(f"{path}: this is not a file.")
        check_bytes(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as error:
        raise PlusphaseError(f"{path}: cannot be read: {error.strerror}.") from None


def unpacked(content: bytes, name: str) -> bytes:
    """The content itself or, if it is gzipped, what it holds."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PlusphaseError(f"{name}: the gzip data is damaged: {error}.") from None
    check_bytes(len(content), name)
    return content


def check_bytes(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise PlusphaseError(f"{name}: it is over the limit of {MOST_BYTES >> 20} MB.")


def decoded(content: bytes, name: str) -> str:
    """Text in any encoding that a Polish or Finnish Excel or Notepad saves."""
    with suppress(UnicodeDecodeError):
        if not CONTROL_CODE.search(content):
            return content.decode("utf-8-sig")
    import chardet  # which is slow to load, and seldom needed

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    if not found["encoding"] or "\0" in (text := content.decode(found["encoding"], "replace")):
        raise PlusphaseError(f"{name}: this is not text, or holds a NUL. Save it as UTF-8.")
    return text


def write_file(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    with _replaceable(path) as target, _temporary_beside(target, content) as temporary:
        with suppress(OSError):  # it is new, or on a disk that keeps no permissions
            shutil.copymode(target, temporary)
        _with_retries(lambda: temporary.replace(target))


def check_writable(path: Path) -> None:
    """Refuse now what `write_file` would refuse after the work. The file is left as it is."""
    with _replaceable(path) as target, _temporary_beside(target, b"?"):
        if target.exists():  # Windows refuses this while a spreadsheet has the file open
            _with_retries(lambda: target.open("r+b").close())


@contextmanager
def _temporary_beside(target: Path, content: bytes) -> Iterator[Path]:
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):
            _with_retries(lambda: temporary.unlink(missing_ok=True))


@contextmanager
def _replaceable(path: Path) -> Iterator[Path]:
    """The file that a path leads to, checked. An OSError in the block becomes a message."""
    path = user_path(path)
    try:
        target = path.resolve()
        if not target.parent.is_dir():
            raise OSError(0, "its folder does not exist")
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a folder" if target.is_dir() else "it is not a file")
        # A rename ignores the file's permissions, and an administrator the folder's.
        if target.exists() and _is_read_only(target):
            raise OSError(0, "it is read-only")
        # On Windows the mark only says that a folder has its own icon, as Documents has.
        if sys.platform != "win32" and _is_read_only(target.parent):
            raise OSError(0, "its folder is read-only")
        yield target
    except OSError as error:
        is_held = sys.platform == "win32" and isinstance(error, PermissionError)
        advice = " If another program, such as Excel, has it open, close it there." * is_held
        raise PlusphaseError(f"{path}: cannot be written: {error.strerror}.{advice}") from None


def _is_read_only(path: Path) -> bool:
    return not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK)


def _with_retries(do: Callable[[], object]) -> None:
    for seconds in RETRY_SECONDS:
        with suppress(PermissionError):
            do()
            return
        time.sleep(seconds)
    do()
