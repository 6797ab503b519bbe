"""Text that stays on one line and inside its rectangle, and is never read as markup."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter

CENTER = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

MOST_CHARACTERS = 400
SMALLEST_SHARE = 0.7
"""How far `fitting_font` may shrink a font."""


def draw_text(
    painter: QPainter, rect: QRectF, text: str, color: QColor, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line in the painter's font, shortened with an ellipsis if it is too wide."""
    text = " ".join(text[:MOST_CHARACTERS].splitlines())
    metrics = QFontMetricsF(painter.font())
    if metrics.horizontalAdvance(text) > rect.width() + 1:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.setPen(color)
    painter.drawText(rect, align.value | Qt.TextFlag.TextDontClip.value, text)


def draw_upright_text(
    painter: QPainter, rect: QRectF, text: str, color: QColor, align: Qt.AlignmentFlag = CENTER
) -> None:
    """As `draw_text`, but reading upwards, so that LEFT means the bottom."""
    painter.save()
    painter.translate(rect.bottomLeft())
    painter.rotate(-90)
    draw_text(painter, QRectF(0, 0, rect.height(), rect.width()), text, color, align)
    painter.restore()


def draw_paragraph(painter: QPainter, rect: QRectF, text: str, color: QColor) -> None:
    """Centred and wrapped, as for the hint in a view that has nothing to show yet."""
    painter.setPen(color)
    painter.drawText(rect, CENTER.value | Qt.TextFlag.TextWordWrap.value, text)


def text_width(painter: QPainter, text: str) -> float:
    return QFontMetricsF(painter.font()).horizontalAdvance(text[:MOST_CHARACTERS])


def line_height(painter: QPainter) -> float:
    return QFontMetricsF(painter.font()).height()


def sized(font: QFont, share: float = 1.0, bold: bool = False) -> QFont:
    """The font at a share of its size."""
    changed = QFont(font)
    changed.setPixelSize(max(1, round(QFontInfo(font).pixelSize() * share)))
    changed.setBold(bold or font.bold())
    return changed


def fitting_font(
    font: QFont, text: str, width: float, height: float, largest: float = 1.0
) -> QFont | None:
    """The font, scaled by at most `largest` so that the text fits; None if that is too small."""
    metrics = QFontMetricsF(font)
    needed = max(metrics.horizontalAdvance(text[:MOST_CHARACTERS]), 1)
    share = min(largest, width / needed, height / metrics.height())
    pixels = QFontInfo(font).pixelSize()
    return sized(font, math.floor(pixels * share) / pixels) if share >= SMALLEST_SHARE else None


def number(value: float, digits: int = 3) -> str:
    """A number for reading: few digits, a true minus sign, and a dash for NaN."""
    if math.isnan(value):
        return "–"
    whole = 10**digits <= abs(value) < 1e9
    text = f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")
