"""A key to colours: swatches with their names, in centred rows."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase_app.painting.text import draw_text, line_height, text_width

Entry = tuple[QColor, str]


def _width(painter: QPainter, entry: Entry) -> float:
    return text_width(painter, entry[1]) + 1.6 * line_height(painter)


def key_rows(painter: QPainter, entries: Sequence[Entry], width: float) -> list[list[Entry]]:
    """The entries, in as few rows as fit the width."""
    rows: list[list[Entry]] = []
    left = 0.0
    for entry in entries:
        needed = _width(painter, entry)
        if needed > left:
            rows.append([])
            left = width
        rows[-1].append(entry)
        left -= needed
    return rows


def draw_key(painter: QPainter, rect: QRectF, rows: Sequence[Sequence[Entry]], ink: QColor) -> None:
    """A line of text for each row, from the rectangle's top."""
    line = line_height(painter)
    for place, row in enumerate(rows):
        widths = [_width(painter, entry) for entry in row]
        left, top = rect.center().x() - (sum(widths) - 0.6 * line) / 2, rect.top() + place * line
        for (color, text), width in zip(row, widths, strict=True):
            painter.fillRect(QRectF(left, top + 0.15 * line, 0.7 * line, 0.7 * line), color)
            draw_text(painter, QRectF(left + line, top, width - line, line), text, ink)
            left += width
