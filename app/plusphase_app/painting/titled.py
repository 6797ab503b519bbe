"""A layer's sheet and a list of meters, each under a title."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Floats
from plusphase.project.structure import Layer
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_grid, folded
from plusphase_app.painting.meters import draw_meters
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, line_height
from plusphase_app.theme import current_theme

ROW = 1.3
"""A bar's height with its gap, in lines of text."""


def draw_sheet(
    painter: QPainter, area: QRectF, title: str, layer: Layer, values: Floats, scale: ColorScale
) -> Grid:
    theme, head = current_theme(), ROW * line_height(painter)
    grid = Grid.fitted(area.adjusted(0, head, 0, 0), *folded(layer.size), 3 * head)
    above = QRectF(area.left(), grid.rect.top() - head, area.width(), head)
    draw_text(painter, above, title, theme.text, CENTER)
    # Units without a value keep their cells, or the sheet would seem to have moved.
    pixels = scale.pixels(values, theme)
    draw_grid(painter, grid, pixels, theme.grid if np.isnan(values).any() else theme.surface)
    draw_box(painter, grid.rect, None, theme.border)
    return grid


def draw_list(
    painter: QPainter, area: QRectF, title: str, values: Mapping[str, float], chosen: str
) -> list[QRectF]:
    """The first of the values, as many as fit. Gives each one's row."""
    theme, row = current_theme(), ROW * line_height(painter)
    shown = dict([*values.items()][: max(int(area.height() / row) - 1, 1)])
    draw_text(
        painter, QRectF(area.left(), area.top(), area.width(), row), title, theme.muted, CENTER
    )
    below = QRectF(area.left(), area.top() + row, area.width(), len(shown) * row)
    return list(draw_meters(painter, below, shown, chosen, theme).values())
