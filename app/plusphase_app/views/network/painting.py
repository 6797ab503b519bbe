"""Drawing a network: its arrows, and each layer's title and units."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from plusphase.arrays import Flags, Floats
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, cell_numbers, draw_cell_texts, draw_grid
from plusphase_app.painting.strokes import DASHED, draw_arrow, draw_box
from plusphase_app.painting.text import CENTER, LEFT, RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme
from plusphase_app.theme.theme import Pixels
from plusphase_app.views.network.arrows import Route
from plusphase_app.views.network.geometry import Geometry, Place

MOST_CROSSES = 2000
MOST_NUMBERED = 12
"""Up to this many units have their values written on them."""


def draw_routes(
    painter: QPainter, routes: Iterable[Route], theme: Theme, highlighted: Collection[str] = ()
) -> None:
    """`highlighted` names the projections that stand out. A context's copying is dashed."""
    for route in routes:
        color = theme.selection if route.projection in highlighted else theme.muted
        dash = () if route.projection else DASHED
        draw_arrow(painter, route.points, color, theme.line_width * 0.75, dash)


def draw_layer(
    painter: QPainter,
    geometry: Geometry,
    name: str,
    theme: Theme,
    values: Floats | None = None,
    scale: ColorScale | None = None,
    lesioned: Flags | None = None,
    active: str = "",
) -> None:
    """A layer's title and units, which are blank for NaN and zero without `values`.

    `active` is written by the title if the units are too small for their names.
    """
    place, layer = geometry.places[name], geometry.layout.layers[name]
    numbers = []
    if values is None:
        values = np.zeros(layer.count, np.float32)
    elif layer.count <= MOST_NUMBERED:
        numbers = cell_numbers(values if lesioned is None else np.where(lesioned, np.nan, values))
    pixels = (scale or ColorScale()).pixels(values, theme)
    blank = np.isnan(values)
    pixels[blank] = np.array(theme.surface.getRgb())
    draw_grid(painter, place.grid, pixels, theme.grid if blank.all() else theme.surface)
    draw_box(painter, place.grid.rect, None, theme.border)
    if layer.blocks != (1, 1):
        _draw_groups(painter, Grid(place.grid.rect, *layer.blocks), theme)
    painter.setFont(theme.font())
    named = _draw_texts(painter, place.grid, pixels, layer.units, numbers)
    if lesioned is not None and lesioned.any():
        _draw_crosses(painter, place.grid, np.flatnonzero(lesioned).tolist(), theme)
    _draw_title(painter, place, name, "" if named else active, theme)


def outline(painter: QPainter, rect: QRectF, color: QColor, theme: Theme) -> None:
    """Mark a unit or a layer as chosen."""
    draw_box(painter, rect, None, color, theme.line_width + 1)


def _draw_texts(
    painter: QPainter, grid: Grid, pixels: Pixels, names: Sequence[str], numbers: Sequence[str]
) -> bool:
    """The units' names or their values, or in a tall cell both. Says whether the names fit."""
    if not (
        names and numbers and min(grid.cell_height, grid.cell_width) > 2.4 * line_height(painter)
    ):
        return draw_cell_texts(painter, grid, pixels, names or numbers)
    apart = max(0.55 * line_height(painter), min(grid.cell_height, grid.cell_width) / 5)
    above, below = (replace(grid, rect=grid.rect.translated(0, y)) for y in (-apart, apart))
    draw_cell_texts(painter, below, pixels, numbers)
    return draw_cell_texts(painter, above, pixels, names)


def _draw_title(painter: QPainter, place: Place, name: str, active: str, theme: Theme) -> None:
    title = QRectF(place.title)
    painter.setFont(theme.font(bold=True))
    if place.title_beside:
        align = RIGHT if title.left() < place.grid.rect.left() else LEFT
        title.setHeight(title.height() / (2 if active else 1))
        rest = title.translated(0, title.height())
    else:
        align = LEFT if title.width() <= place.grid.rect.width() + 1 else CENTER
        title.translate(0, -1)
        rest = title.adjusted(text_width(painter, name + " "), 0, 0, 0)
    draw_text(painter, title, name, theme.text, align)
    painter.setFont(theme.font())
    if active and rest.width() > 2 * rest.height():
        draw_text(painter, rest, active, theme.accent, align)


def _draw_groups(painter: QPainter, groups: Grid, theme: Theme) -> None:
    if min(groups.cell_width, groups.cell_height) > 10:
        for index in range(groups.columns * groups.rows):
            draw_box(painter, groups.cell(index), None, theme.muted)


def _draw_crosses(painter: QPainter, grid: Grid, units: Sequence[int], theme: Theme) -> None:
    side = min(grid.cell_width, grid.cell_height)
    cells = [grid.cell(unit) for unit in units[:MOST_CROSSES]]
    cells = [cell.adjusted(side / 5, side / 5, -side / 5, -side / 5) for cell in cells]
    painter.setPen(QPen(theme.text, min(theme.line_width, max(side / 8, 1))))
    painter.drawLines([QLineF(cell.topLeft(), cell.bottomRight()) for cell in cells])
    painter.drawLines([QLineF(cell.topRight(), cell.bottomLeft()) for cell in cells])
