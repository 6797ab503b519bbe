"""A legend that wraps into centred rows above a plot."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.text import CENTER, draw_text, line_height, text_width
from plusphase_app.plotting.marks import Mark
from plusphase_app.theme import Theme


def draw_legend(
    painter: QPainter, area: QRectF, marks: Iterable[Mark], theme: Theme, hidden: Collection[str]
) -> dict[str, QRectF]:
    """Draw an entry for each name from the top of the area, and say where each one is."""
    samples: dict[str, Mark] = {}
    for mark in marks:
        if mark.name and mark.strength > getattr(samples.get(mark.name), "strength", 0):
            samples[mark.name] = mark
    line = line_height(painter)
    sample, gap = 1.5 * line, 0.6 * line
    rows: list[dict[str, float]] = []
    for name in samples:
        width = min(sample + 5 + text_width(painter, name), area.width())
        if not rows or sum(rows[-1].values()) + gap * len(rows[-1]) + width > area.width():
            rows.append({})
        rows[-1][name] = width
    most = max(int(area.height() / line), 2)
    entries: dict[str, QRectF] = {}
    for place, row in enumerate(rows):
        top = area.top() + place * line
        if place == most - 1 and len(rows) > most:
            more = QRectF(area.left(), top, area.width(), line)
            draw_text(painter, more, f"and {len(samples) - len(entries)} more", theme.muted, CENTER)
            return entries | {"": more}
        left = area.center().x() - (sum(row.values()) + gap * (len(row) - 1)) / 2
        for name, width in row.items():
            entries[name] = entry = QRectF(left, top, width, line)
            painter.setOpacity(0.35 if name in hidden else 1)
            samples[name].draw_sample(painter, QRectF(left, top, sample, line), theme)
            draw_text(painter, entry.adjusted(sample + 5, 0, 0, 0), name, theme.text)
            left += width + gap
        painter.setOpacity(1)
    return entries
