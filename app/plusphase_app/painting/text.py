"""Text that stays on one line and inside its rectangle, and is never read as markup."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter

from plusphase_app.theme import current_theme

CENTER = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

MOST_CHARACTERS = 400


def draw_text(
    painter: QPainter, rect: QRectF, text: str, color: QColor, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line in the painter's font: shortened if it is too wide."""
    start, text = placed_text(painter.font(), rect, text, align)
    painter.setPen(color)
    if text:
        painter.drawText(start, text)


def placed_text(
    font: QFont, rect: QRectF, text: str, align: Qt.AlignmentFlag
) -> tuple[QPointF, str]:
    """Where `draw_text` begins, and what it writes."""
    text = " ".join(text[:MOST_CHARACTERS].splitlines())
    if advance(font, text) > (room := rect.width() + 1):
        text = _shortened(font, text, room)
    return text_start(font, rect, text, align), text


def text_start(font: QFont, rect: QRectF, text: str, align: Qt.AlignmentFlag) -> QPointF:
    """Where its baseline begins. Qt takes twice as long to draw a text that it must align."""
    (ascent, height), x = _heights(font), rect.x()
    if align is not LEFT:
        x += (rect.width() - advance(font, text)) / (1 if align is RIGHT else 2)
    return QPointF(x, rect.y() + (rect.height() - height) / 2 + ascent)


@lru_cache(maxsize=4096)
def advance(font: QFont, text: str) -> float:
    """A text's width. Measuring takes half as long as drawing, and most texts come again."""
    return QFontMetricsF(font).horizontalAdvance(text)


@lru_cache(maxsize=256)
def _heights(font: QFont) -> tuple[float, float]:
    metrics = QFontMetricsF(font)
    return metrics.ascent(), metrics.height()


@lru_cache(maxsize=512)
def _shortened(font: QFont, text: str, width: float) -> str:
    return QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, width)


def draw_upright_text(painter: QPainter, rect: QRectF, text: str, color: QColor) -> None:
    """As `draw_text`, but centred and reading upwards."""
    painter.save()
    painter.translate(rect.bottomLeft())
    painter.rotate(-90)
    draw_text(painter, QRectF(0, 0, rect.height(), rect.width()), text, color, CENTER)
    painter.restore()


def draw_paragraph(painter: QPainter, rect: QRectF, text: str, color: QColor) -> None:
    """Centred and wrapped, as for the hint in a view that has nothing to show yet."""
    painter.setPen(color)
    painter.drawText(rect, CENTER.value | Qt.TextFlag.TextWordWrap.value, text)


def text_width(painter: QPainter, text: str) -> float:
    return advance(painter.font(), text[:MOST_CHARACTERS])


def line_height(painter: QPainter) -> float:
    return max(_heights(painter.font())[1], 1)


def least_share() -> float:
    """How far the theme's font may shrink: on a projector, not at all."""
    return 1 if current_theme().projector else 0.7


def sized(font: QFont, share: float) -> QFont:
    """The font at a share of its size, but no less than `least_share`."""
    changed = QFont(font)
    changed.setPixelSize(max(1, int(QFontInfo(font).pixelSize() * max(share, least_share()))))
    return changed


def fitting_font(
    font: QFont, text: str, width: float, height: float, largest: float = 1.0
) -> QFont | None:
    """The font, scaled by at most `largest` so that `draw_text` fits the text; else None."""
    metrics = QFontMetricsF(font)
    across = width / max(advance(font, text[:MOST_CHARACTERS]), 1)
    if min(across, height / QFontInfo(font).pixelSize()) < least_share():
        return None
    return sized(font, min(largest, across, height / max(metrics.height(), 1)))


@lru_cache(maxsize=1024)
def number(value: float, digits: int = 3) -> str:
    """A number for reading: few digits, a true minus sign, and a dash for NaN."""
    if math.isnan(value):
        return "–"
    whole = 10**digits <= abs(value) < 1e9
    text = f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def brief_number(value: float, digits: int = 3) -> str:
    """As `number`, for a result, where a silent unit's 1e−14 would read as something."""
    return "≈0" if 0 < abs(value) < 1e-4 else number(value, digits)


def two_decimals(value: float) -> str:
    """As `number`, but always as wide, for a column of activities or correlations."""
    return "–" if math.isnan(value) else f"{value:z.2f}".replace("-", "−")
