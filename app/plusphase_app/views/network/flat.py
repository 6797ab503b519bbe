"""The look of plain grids, in which a layer can show each unit's weights inside it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase.network.layout import Layout
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_pixels, folded
from plusphase_app.painting.strokes import draw_box, outline
from plusphase_app.painting.text import CENTER, RIGHT, draw_text, least_share, number, text_width
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import Geometry, axis_names
from plusphase_app.views.network.layer_drawing import draw_crosses, draw_layer
from plusphase_app.views.network.routes import draw_routes, routes_of
from plusphase_app.views.network.scene import Picture, Scene

MOST_PICTURES, MOST_WEIGHTS_INSIDE = 400, 120_000
SMALL_UNIT = 8
"""In pixels. With less, layers keep only their order, and may be turned on their side."""


def projection_inside(layout: Layout, layer: str) -> str | None:
    """The projection whose weights a layer's units can hold: the first, if it is not too large."""
    if layer not in layout.layers or (count := layout.layers[layer].count) > MOST_PICTURES:
        return None
    forward = (name for name in layout.incoming(layer) if not layout.projections[name].feedback)
    name = next(forward, None)
    return name if name and layout.ends(name)[0].count * count <= MOST_WEIGHTS_INSIDE else None


class Flat(Scene):
    def __init__(self, layout: Layout, area: QRectF, theme: Theme, inside: str = "") -> None:
        super().__init__(layout, area, theme)
        self._inside, self._projection = inside, projection_inside(layout, inside)
        enlarged = {}
        if self._projection:
            enlarged[inside] = min(max(*folded(layout.ends(self._projection)[0].size), 4) / 2, 6)
        self._axes = {n: found for n, each in layout.layers.items() if (found := axis_names(each))}
        if self._axes:
            widest = max(
                self.metrics.horizontalAdvance(n) for r, _ in self._axes.values() for n in r
            )
            area = area.adjusted(min(widest + 8, area.width() / 4), 0, 0, -self.line)
        area = area.adjusted(0, 0, -self.line * self.has_loops(), 0)
        fitted = Geometry(layout, area, theme.font(), enlarged, exact=not enlarged)
        if all(each.position for each in layout.layers.values()):
            small = fitted.unit < SMALL_UNIT
            if (cramped := fitted.is_cramped() or self._hides_a_number(fitted)) or small:
                rows = Geometry(layout, area, theme.font(), enlarged, exact=False)
                fitted = rows if cramped or rows.unit > 0.8 * fitted.unit else fitted
            if fitted.unit < SMALL_UNIT:  # as a wide network's are in a narrow pane
                turned = Geometry(layout, area, theme.font(), enlarged, exact=False, turned=True)
                fitted = turned if turned.unit > 1.15 * fitted.unit else fitted
        self.unit, self.places, self.routes = fitted.unit, fitted.places, routes_of(fitted)
        self.key = ""
        """What the pictures inside the units are."""

    def _hides_a_number(self, fitted: Geometry) -> bool:
        """A layer of one unit is read by its number, for which rows make more room."""
        wanted = self.metrics.horizontalAdvance("0.00") * least_share() + 4
        alone = any(each.count == 1 for each in self.layout.layers.values())
        return alone and fitted.unit < wanted

    def mark(self, painter: QPainter, layer: str, unit: int, color: QColor) -> None:
        outline(painter, self.places[layer].grid.cell(unit), color, self.theme)

    def draw(self, painter: QPainter, picture: Picture) -> None:
        theme, scale = self.theme, picture.shown.scale
        marked = picture.shown.projections, picture.inhibitory, picture.silent
        draw_routes(painter, self.routes, theme, *marked)
        for name in self.places:
            values, lesioned = picture.values(name), picture.lesioned(name)
            active, clamp = picture.active(name), picture.clamps.get(name)
            draw_layer(painter, self, name, theme, values, scale, lesioned, active, clamp)
            if name in self._axes:
                self._draw_axes(painter, self.places[name].grid, *self._axes[name])
        if self._projection:
            self._draw_inside(painter, self._projection, picture)
        if (chosen := picture.selection) and (place := self.places.get(chosen.layer)):
            rect = place.grid.rect if chosen.unit is None else place.grid.cell(chosen.unit)
            outline(painter, rect, theme.selection, theme)

    def _draw_axes(
        self, painter: QPainter, grid: Grid, rows: list[str], columns: list[str]
    ) -> None:
        """The names of a layer's rows and columns, thinned out where they would touch."""
        painter.setFont(self.theme.font())
        line, muted = self.line, self.theme.muted
        for row in range(0, grid.rows, int(0.7 * line / grid.cell_height) + 1):
            cell = grid.cell(row * grid.columns)
            rect = QRectF(cell.left() - 9 * line - 5, cell.top(), 9 * line, cell.height())
            draw_text(painter, rect, rows[row], muted, RIGHT)
        wide = max(text_width(painter, each) for each in columns) + line / 3
        for column in range(0, grid.columns, int(wide / grid.cell_width) + 1):
            corner = QPointF(grid.cell(column).center().x() - wide / 2, grid.rect.bottom() + 2)
            draw_text(
                painter, QRectF(corner.x(), corner.y(), wide, line), columns[column], muted, CENTER
            )

    def _draw_inside(self, painter: QPainter, projection: str, picture: Picture) -> None:
        """Each unit's colour is left as a frame. Weights of one sign are grey, to stand apart."""
        theme, grid = self.theme, self.places[self._inside].grid
        weights = picture.weights.matrix(projection)
        scale = ColorScale.around(weights)
        pixels = scale.pixels(weights, theme)
        if scale.low == 0:
            shares = np.nan_to_num(weights / scale.high).clip(0, 1)[..., None]
            none, most = np.array(theme.surface.getRgb()), np.array(theme.text.getRgb())
            pixels = (none + shares * (most - none)).astype(np.uint8)
        sender = self.layout.projections[projection].sender
        columns, rows = folded(self.layout.layers[sender].size)
        margin = max(round(min(grid.cell_width, grid.cell_height) / 9), 1)
        for unit, own in enumerate(pixels):
            rect = QRectF(grid.cell(unit).adjusted(margin, margin, -margin, -margin).toRect())
            draw_box(painter, rect, theme.surface)
            draw_pixels(painter, rect, own.reshape(rows, columns, 4))
        crossed = np.flatnonzero(picture.lesioned(self._inside)).tolist()
        draw_crosses(painter, [grid.cell(unit) for unit in crossed], theme)
        self.key = f"Inside: weights from {sender}, {number(scale.low)} to {number(scale.high)}"
