"""Picture files, as sheets of grey pixels or as the rows of a table."""

import io
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file, user_path
from plusphase.files.names import fresh_name
from plusphase.files.tables.in_memory import file_of
from plusphase.files.tables.numerals import is_number
from plusphase.files.tables.table import NO_WORD

GREY, COLOUR = "Picture", "RGB"
"""The matrix column's name. In colour, the red, green and blue sheets stand side by side."""
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".pbm", ".pgm", ".ppm"),
)
UNREAD_ENDINGS = (".heic", ".heif", ".avif", ".svg")
"""Pictures too, so they are refused and not passed over."""
MOST_PICTURES = 50_000
SIDE, MOST_KEPT_PIXELS = 16, 1024
"""The longer side, unless the usual size has at most this many pixels."""
LEAST_TINT = 24
"""Of 255. A smaller difference between a pixel's red, green and blue is a scanner's noise."""
MOST_NUMBERED_CLASSES = 10
LONGEST_SIDE = 1024


def is_picture(path: Path) -> bool:
    return path.suffix.casefold() in (*ENDINGS, *UNREAD_ENDINGS)


def pictures_in(folder: Path) -> dict[str, Path]:
    """The pictures at any depth but for hidden ones, by their names from the folder on."""
    found = {}

    def refuse(error: OSError) -> None:
        raise PlusphaseError(f"{error.filename}: cannot be read: {error.strerror}.")

    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [each for each in folders if not each.startswith((".", "__MACOSX"))]
        for path in (Path(place, each) for each in names if not each.startswith(".")):
            if is_picture(path):
                found[unicodedata.normalize("NFC", path.relative_to(folder).as_posix())] = path
        if len(found) > MOST_PICTURES:
            raise PlusphaseError(f"{folder}: it is over the limit of {MOST_PICTURES:,} pictures.")
    if not found:
        raise PlusphaseError(f"{folder}: this folder holds no pictures, such as PNG or JPEG.")
    return dict(sorted(found.items()))


@contextmanager
def _opened(content: bytes, name: object) -> Iterator[Any]:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as opened:
            yield opened
    except Image.DecompressionBombError:
        raise PlusphaseError(f"{name}: this picture has too many pixels.") from None
    except (OSError, SyntaxError, ValueError):
        raise PlusphaseError(
            f"{name}: this picture is damaged, or of a kind that is not read. "
            "Save it as PNG or JPEG."
        ) from None


def _own_size(opened: Any) -> tuple[int, int]:
    """As it stands upright. Only the header is read."""
    from PIL import ExifTags

    across, up = opened.size
    turned = opened.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
    return (up, across) if turned else (across, up)


def _pixels(opened: Any, size: tuple[int, int]) -> NDArray[np.uint8]:
    """[up, across, colour] at a size, upright and on white."""
    from PIL import Image, ImageOps

    opened.draft(None, (8 * max(size), 8 * max(size)))  # a photo is decoded small
    image: Any = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I"):  # sixteen bits
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return np.asarray(image.convert("RGB").resize(size, Image.Resampling.BOX))[::-1]


def _read(path: Path, reader: Callable[..., Any], *size: tuple[int, int]) -> Any:
    with _opened(read_file(path), path) as opened:
        return reader(opened, *size)


def _within(size: tuple[int, int], longest: int) -> tuple[int, int]:
    across, up = (max(round(longest * side / max(size)), 1) for side in size)
    return across, up


@lru_cache(maxsize=64)
def grey_pixels(content: bytes, name: str) -> NDArray[np.uint8]:
    """[up, across] from 0 to 255, with no side over `LONGEST_SIDE`. Do not change them."""
    with _opened(content, name) as opened:
        own = _own_size(opened)
        pixels = _pixels(opened, _within(own, min(max(own), LONGEST_SIDE)))
    return _sheets(pixels, GREY).astype(np.uint8)


def grey_png(content: bytes, name: str) -> bytes:
    """The `grey_pixels` as a file. Unlike JPEG, it gives the same pixels on every machine."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(grey_pixels(content, name)[::-1]).save(file, "PNG")
    return file.getvalue()


def _sheets(pixels: NDArray[np.uint8], column: str) -> NDArray[Any]:
    if column == COLOUR:
        return np.concatenate([pixels[..., each] for each in range(3)], axis=2)
    return np.asarray((pixels @ np.array([299, 587, 114], np.int32) + 500) // 1000)


def picture_sheets(paths: Sequence[Path], column: str, size: tuple[int, int]) -> NDArray[Any]:
    """[picture, up, across] from 0 to 255, for a layer of this size."""
    each = size[0] // (3 if column == COLOUR else 1), size[1]
    return _sheets(np.array([_read(path, _pixels, each) for path in paths]), column)


def table_of_pictures(folder: Path) -> tuple[bytes, str]:
    """A table's content and name: a row for each picture, whose class is its subfolder."""
    found = pictures_in(folder)
    advice = "Put the pictures in a subfolder for each class."
    if loose := [name for name in found if "/" not in name]:
        raise PlusphaseError(f"{folder}: {loose[0]} is in no subfolder. {advice}")
    classes = [name.partition("/")[0] for name in found]
    if len(different := set(classes)) < 2:
        raise PlusphaseError(f"{folder}: only {classes[0]} holds pictures. {advice}")
    # A table's column of many numbers is a quantity, and NA is a gap.
    few = len(different) <= min(MOST_NUMBERED_CLASSES, len(found) // 2)
    numbered = few and all(each.isdecimal() and str(int(each)) == each for each in different)
    if not numbered and any(is_number(each) or each in NO_WORD for each in different):
        classes = [f"class {each}" for each in classes]
    size = Counter(_read(path, _own_size) for path in found.values()).most_common(1)[0][0]
    if size[0] * size[1] > MOST_KEPT_PIXELS:
        size = _within(size, SIDE)
    pixels = np.array([_read(path, _pixels, size) for path in found.values()])
    column = COLOUR if np.ptp(pixels, axis=-1).max() >= LEAST_TINT else GREY
    columns = {"name": np.array(list(found), object), column: _sheets(pixels, column)}
    stem = fresh_name(folder.resolve().name, (), "pictures")
    return file_of(columns | {"class": np.array(classes, object)}, stem)


def read_table_or_pictures(name: str | os.PathLike[str]) -> tuple[bytes, str]:
    """The content and name of a table's file, or of the table that a folder of pictures makes."""
    path = user_path(name)
    return table_of_pictures(path) if path.is_dir() else (read_file(path), path.name)
