"""Reading users' files within a size limit, and writing them all or not at all."""

import gzip
import io
import os
import secrets
import shutil
import zlib
from pathlib import Path

import chardet

from plusphase.errors import PlusphaseError

MOST_BYTES = 256 * 2**20
"""Of any one file, after unpacking."""
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1252"]


def read_file(path: Path) -> bytes:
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
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    if not found["encoding"] or "\0" in (text := content.decode(found["encoding"], "replace")):
        raise PlusphaseError(f"{name}: this is not text, or holds a NUL. Save it as UTF-8.")
    return text


def write_file(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PlusphaseError(f"{path}: cannot be written: {error.strerror}.") from None
