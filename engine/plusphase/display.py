"""How values show themselves in a notebook, and become DataFrames without importing pandas."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from os import PathLike
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plusphase.errors import PlusphaseError
from plusphase.registry import Registry

ROWS_SHOWN, COLUMNS_SHOWN, LETTERS_SHOWN = 20, 24, 80
SHEET_PIXELS, UNIT_PIXELS = 160, 14
RESTING, POSITIVE, NEGATIVE = (226, 230, 237), (214, 69, 18), (31, 95, 214)

Columns = Mapping[str, Sequence[Any] | NDArray[Any]]


class Picture(Protocol):
    """A view or a figure, with a caption that says how it was made. A notebook shows it."""

    def content(self, kind: str = "png") -> bytes:
        """The bytes of a "png", "svg" or "pdf" file."""

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write PNG, SVG or PDF, as the name ends. Without `replace`, only a plot is replaced."""


class Painter(Protocol):
    def picture(self, subject: Any, what: str | None, size: Any, options: Any) -> Picture: ...


PAINTERS: Registry[Painter] = Registry("painter", {"window": "plusphase_app.offscreen.painter:Qt"})
"""What draws pictures. It is looked up by name when first needed, so the engine loads no Qt."""


def picture_of(
    subject: object,
    what: str | None = None,
    size: tuple[int, int] | None = None,
    options: Mapping[str, Any] = {},
) -> Picture:
    return PAINTERS["window"]().picture(subject, what, size, options)


class Markup(str):
    """Text that is HTML already. All other text is escaped."""


class Tabular:
    """A result with a `table`. Iterating gives its rows, so `pandas.DataFrame(result)` works."""

    @property
    def table(self) -> Columns:
        raise NotImplementedError

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return rows_of(self.table)

    def _repr_html_(self) -> str:
        return page(repr(self).strip("<>"), html_table(self.table))


def rows_of(columns: Columns) -> Iterator[dict[str, Any]]:
    """Each row as plain Python values by column name."""
    plain = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    return (dict(zip(columns, row, strict=True)) for row in zip(*plain, strict=True))


def page(title: str, *parts: str) -> str:
    return f"<div><p><b>{html_text(title)}</b></p>{''.join(parts)}</div>"


def paragraph(text: str) -> str:
    return f"<p>{html_text(text)}</p>" if text else ""


def html_text(text: str) -> str:
    """A notebook would typeset whatever stands between two dollar signs in one element."""
    return escape(text).replace("$", "<span>$</span>")


def shown_rows(count: int) -> list[int]:
    """All, or the first and last few."""
    half = ROWS_SHOWN // 2
    return [*range(count)] if count <= ROWS_SHOWN else [*range(half), *range(count - half, count)]


def html_table(columns: Columns, count: int | None = None) -> str:
    """With a `count` of all the rows, the columns hold only its `shown_rows`."""
    names, given = list(columns)[:COLUMNS_SHOWN], len(next(iter(columns.values()), ()))
    lines = [
        "".join(f"<td>{_cell(columns[name][row])}</td>" for name in names)
        for row in shown_rows(given)
    ]
    count = given if count is None else count
    if count > len(lines):
        lines.insert(len(lines) // 2, "<td>…</td>" * len(names))
    head = "".join(f"<th>{_cell(name)}</th>" for name in names)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    is_cut = count > ROWS_SHOWN or len(columns) > len(names)
    size = paragraph(f"{count:,} rows, {len(columns):,} columns" * is_cut)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{size}"


def _cell(value: Any) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, float | np.floating):
        return (
            ""
            if np.isnan(value)
            else f"{value:.0f}"
            if 1e4 <= abs(float(value)) < 1e12
            else f"{value:.4g}"
        )
    text = "" if value is None else str(value)
    return html_text(text[:LETTERS_SHOWN] + "…" * (len(text) > LETTERS_SHOWN))


def sheet_image(values: ArrayLike, size: tuple[int, int], most: int = SHEET_PIXELS) -> Markup:
    """A layer's units from the bottom left: grey at 0, red at 1 or its peak, and blue below 0."""
    from PIL import Image

    sheet = np.nan_to_num(np.asarray(values, float)).reshape(size[1], size[0])[::-1, :, None]
    sheet = sheet / max(abs(sheet).max(), 1)
    colors = RESTING + abs(sheet) * (np.where(sheet < 0, NEGATIVE, POSITIVE) - RESTING)
    side = min(max(most // max(size), 1), UNIT_PIXELS)
    pixels = colors.astype(np.uint8).repeat(side, 0).repeat(side, 1)
    if side > 4:
        pixels[side - 1 :: side] = pixels[:, side - 1 :: side] = 255
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    return _image(file.getvalue(), pixels.shape[1])


def html_picture(subject: object, what: str | None = None, size: Any = (760, 440)) -> str:
    """The picture or, where none can be drawn, the reason: the tables beside it still show."""
    try:
        return _image(picture_of(subject, what, size).content(), size[0])
    except PlusphaseError as error:
        return paragraph(f"There is no picture: {error}")


def _image(png: bytes, width: int) -> Markup:
    return Markup(
        f'<img width="{width}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
    )
