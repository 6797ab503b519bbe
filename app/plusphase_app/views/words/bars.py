"""What the views of words both draw: a layer's sheet, and a list of named bars."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Floats
from plusphase.project.structure import Layer
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_grid, folded
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import current_theme

ROW = 1.3
"""A bar's height with its gap, in lines of text."""


def two_places(value: float) -> str:
    return "–" if value != value else f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def draw_sheet(
    painter: QPainter, area: QRectF, title: str, layer: Layer, values: Floats, scale: ColorScale
) -> Grid:
    theme, head = current_theme(), ROW * line_height(painter)
    grid = Grid.fitted(area.adjusted(0, head, 0, 0), *folded(layer.size), 3 * head)
    above = QRectF(area.left(), grid.rect.top() - head, area.width(), head)
    draw_text(painter, above, title, theme.text, CENTER)
    draw_grid(painter, grid, scale.pixels(values, theme), theme.surface)
    return grid


def draw_bars(
    painter: QPainter, area: QRectF, title: str, bars: Sequence[tuple[str, float]], marked: int
) -> list[QRectF]:
    """As many as fit, on a scale from 0 to at least 1. Gives each one's row."""
    theme, line = current_theme(), line_height(painter)
    bars = bars[: max(int(area.height() / (ROW * line)) - 1, 1)]
    row = QRectF(area.left(), area.top(), area.width(), ROW * line)
    draw_text(painter, row, title, theme.muted, CENTER)
    figure = text_width(painter, "−0.00") + line / 2
    widest = max((text_width(painter, name) for name, _ in bars), default=0) + line / 2
    names = min(widest, area.width() - figure - 2 * line)
    values = [value for _, value in bars if value == value]
    low, high = min([0, *values]), max([1, *values])
    step = (area.width() - names - figure - line / 2) / (high - low)
    zero, rows = area.left() + names + line / 2 - low * step, []
    for place, (name, value) in enumerate(bars):
        rows.append(row := row.translated(0, ROW * line))
        if place == marked:
            draw_box(painter, row, theme.tint, radius=4)
        draw_text(
            painter, QRectF(row.left(), row.top(), names, row.height()), name, theme.text, RIGHT
        )
        track = QRectF(zero + low * step, row.top() + 0.3 * line, (high - low) * step, 0.7 * line)
        draw_box(painter, track, theme.grid)
        if value == value:
            bar = QRectF(zero, track.top(), value * step, track.height())
            draw_box(painter, bar.normalized(), theme.accent)
        draw_text(painter, row.adjusted(0, 0, -line / 4, 0), two_places(value), theme.text, RIGHT)
    return rows
