"""Drawing a layer: its units, its title with any clamp, and its lesions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from plusphase.arrays import Flags, Floats
from plusphase.project.structure import Clamp
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, cell_numbers, draw_cell_texts, draw_grid
from plusphase_app.painting.strokes import draw_box, polygon
from plusphase_app.painting.text import (
    CENTER,
    LEFT,
    RIGHT,
    draw_text,
    line_height,
    text_width,
)
from plusphase_app.theme import Theme
from plusphase_app.theme.theme import Pixels
from plusphase_app.views.network.geometry import LOCK, Placement

MOST_CROSSES = 2000
MOST_NUMBERED = 12
"""Up to this many units have their values written on them."""


def draw_layer(
    painter: QPainter,
    geometry: Placement,
    name: str,
    theme: Theme,
    values: Floats | None = None,
    scale: ColorScale | None = None,
    lesioned: Flags | None = None,
    active: str = "",
    clamp: Clamp | None = None,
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
    held = clamp == "hard"
    draw_box(painter, place.grid.rect, None, theme.text if held else theme.border, 1 + held)
    if layer.blocks != (1, 1):
        _draw_groups(painter, Grid(place.grid.rect, *layer.blocks), theme)
    painter.setFont(theme.font())
    named = _draw_texts(painter, place.grid, pixels, layer.units, numbers)
    if lesioned is not None and lesioned.any():
        crossed = np.flatnonzero(lesioned).tolist()[:MOST_CROSSES]
        draw_crosses(painter, [place.grid.cell(unit) for unit in crossed], theme)
    _draw_title(painter, geometry, name, "" if named else active, clamp, theme)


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


def draw_layer_name(
    painter: QPainter,
    rect: QRectF,
    name: str,
    clamp: Clamp | None,
    theme: Theme,
    align: Qt.AlignmentFlag = LEFT,
) -> float:
    """The name, with a padlock for a hard clamp or a spring for a soft one. Gives their width."""
    painter.setFont(theme.font(bold=True))
    lock = LOCK * line_height(painter) * bool(clamp)
    width = min(text_width(painter, name), rect.width() - lock)
    spare = rect.width() - width - lock
    # The name stays where it is as the padlock comes and goes.
    left = rect.left() + (spare + lock if align == RIGHT else spare / 2 if align == CENTER else 0)
    draw_text(painter, QRectF(left, rect.top(), width, rect.height()), name, theme.text)
    if clamp:
        x, y = left - lock if align == RIGHT else left + width + 0.3 * lock, rect.center().y()
        painter.setPen(QPen(theme.muted, lock / 9))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if clamp == "soft":
            across, down = np.array([0.5, 1, 0, 1, 0, 0.5]), np.array([-5, -3.6, -1.2, 1.2, 3.6, 5])
            painter.drawPolyline(polygon(x + (0.05 + 0.56 * across) * lock, y + down * lock / 11))
            return width + lock
        shackle = QRectF(x + 0.14 * lock, y - 0.45 * lock, 0.38 * lock, 0.7 * lock)
        painter.drawArc(shackle, 0, 180 * 16)
        body = QRectF(x + 0.05 * lock, y - 0.06 * lock, 0.56 * lock, 0.44 * lock)
        draw_box(painter, body, theme.muted, theme.muted, lock / 9, lock / 14)
    return width + lock


def _draw_title(
    painter: QPainter,
    geometry: Placement,
    name: str,
    active: str,
    clamp: Clamp | None,
    theme: Theme,
) -> None:
    place = geometry.places[name]
    title = QRectF(place.title)
    if place.title_beside:
        align = RIGHT if title.left() < place.grid.rect.left() else LEFT
        title.setHeight(title.height() / (2 if active else 1))
    else:
        align = LEFT if title.width() <= place.grid.rect.width() + 1 else CENTER
        title.translate(0, -1)
    taken = draw_layer_name(painter, title, name, clamp, theme, align)
    rest = title.translated(0, title.height())
    if not place.title_beside:
        rest = title.adjusted(
            (taken if align == LEFT else (title.width() + taken) / 2) + 4, 0, 0, 0
        )
        align = LEFT
        if active and rest.width() < 4 * geometry.line:  # a narrow layer borrows the room beside it
            rest.setRight(min(rest.left() + 4 * geometry.line, geometry.area.right()))
            for other in geometry.places.values():
                if other is not place and (box := other.box.united(other.title)).intersects(rest):
                    rest.setRight(box.left() - geometry.line / 2)
    painter.setFont(theme.font())
    if active and rest.width() > min(2 * rest.height(), text_width(painter, active)):
        draw_text(painter, rest, whole_names(painter, active, rest.width()), theme.accent, align)


def whole_names(painter: QPainter, names: str, width: float) -> str:
    """As many of the listed names as fit, and at least one."""
    words = names.removesuffix(", …").split(", ")
    while len(words) > 1 and text_width(painter, names) > width:
        words.pop()
        names = ", ".join([*words, "…"])
    return names


def _draw_groups(painter: QPainter, groups: Grid, theme: Theme) -> None:
    if min(groups.cell_width, groups.cell_height) > 10:
        for index in range(groups.columns * groups.rows):
            draw_box(painter, groups.cell(index), None, theme.muted)


def draw_crosses(painter: QPainter, cells: Sequence[QRectF], theme: Theme) -> None:
    """Mark these units as lesioned."""
    side = min(cells[0].width(), cells[0].height()) if cells else 0
    cells = [cell.adjusted(side / 5, side / 5, -side / 5, -side / 5) for cell in cells]
    painter.setPen(QPen(theme.text, min(theme.line_width, max(side / 8, 1))))
    painter.drawLines([QLineF(cell.topLeft(), cell.bottomRight()) for cell in cells])
    painter.drawLines([QLineF(cell.topRight(), cell.bottomLeft()) for cell in cells])
