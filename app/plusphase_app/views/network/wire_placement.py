"""Where the round units of the wires look stand, and the words around them."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from plusphase.arrays import Doubles
from plusphase.network.layout import Layout
from plusphase_app.painting.grid import Grid, folded
from plusphase_app.painting.strokes import centered
from plusphase_app.painting.text import least_share
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import Place
from plusphase_app.views.network.layer_order import rows_for
from plusphase_app.views.network.routes import routes_of
from plusphase_app.views.network.rows import Extent, fit, largest, spread
from plusphase_app.views.network.scene import Scene

LONGEST_UNROLLED = 10
"""A sheet of up to this many units is drawn as one row, so that no unit hides a wire."""


class Lettering(NamedTuple):
    """Where the words of the first and last rows stand. The other rows have wires on both sides."""

    name_lines: int
    """On how many lines, in turn, the units' names stand outside the row. 0 is inside the units."""
    titles_outside: bool
    """Whether the layers' names stand beyond those, which saves width, and not at the left."""


LETTERINGS = {
    Lettering(1, False): 1.0,
    Lettering(0, False): 0.9,
    Lettering(1, True): 0.88,
    Lettering(2, True): 0.78,
}
"""Each with a factor on its units' size: a less plain one must give larger units to be chosen."""


class WirePlacement(Scene):
    def __init__(
        self, layout: Layout, area: QRectF, theme: Theme, biases: bool, margin: bool
    ) -> None:
        """Without a `margin`, the names of the layers at the left stand outside the area."""
        super().__init__(layout, area, theme)
        self._biased = layout.named("hidden", "target") if biases else []
        self._shapes = {
            name: (layer.count, 1) if layer.count <= LONGEST_UNROLLED else folded(layer.size)
            for name, layer in layout.layers.items()
        }
        line, room = self.line, area.adjusted(2, 2, -self.line / 3, -2)
        rows = self.wrapped(rows_for(layout), room, 3 * line)
        self._level = {name: level for level, row in enumerate(rows) for name in row}
        self._top = len(rows) - 1
        self._overhanging = set() if margin else {row[0] for row in rows}

        self._ends = {name for name, level in self._level.items() if level in (0, self._top)}
        self._named = {n for n in self._ends if self._shapes[n][1] == 1 and layout.layers[n].units}
        self._rows, longest = rows, max(map(self.longest_name, self._named), default=0)

        def fits(way: Lettering, unit: float, stretch: float = 0.0) -> bool:
            return fit(rows, partial(self._extent, unit, stretch, way), room, line / 2, 1.1 * unit)

        def merit(way: Lettering) -> float:
            if way == (1, False) and sizes[way] > 1.9 * line:
                return math.inf
            room = sizes[way] * (3 if way.name_lines else 0.88)
            legible = way.titles_outside or longest * least_share() <= room
            return sizes[way] * LETTERINGS[way] * (1 if legible else 0.75)

        ways = [way for way in LETTERINGS if margin or not way.titles_outside]
        sizes = {way: largest(partial(fits, way), 2, 6 * line) for way in ways}
        self._lettering = way = max(ways, key=merit)
        self.unit = unit = sizes[way]
        extent = partial(self._extent, unit, largest(partial(fits, way, unit), 0, 1.5), way)
        self._centers: dict[str, Doubles] = {}
        for name, rect in spread(rows, extent, room, 2 * line + unit, 5 * unit + line).items():
            columns, up = self._shapes[name]
            grid, wide = Grid(rect, columns, up), self._title_room(name)
            cells = (grid.cell(index).center() for index in range(columns * up))
            self._centers[name] = np.array([(each.x(), each.y()) for each in cells])
            shift = (grid.cell_width - unit * (2.2 if name in self._biased else 1.2)) / 2
            corner = rect.left() + shift - wide, rect.center().y() - line / 2
            title = QRectF(*corner, wide - 4, line)
            if outside := way.titles_outside and name in self._ends:
                beyond = self._margin(way, name, unit) + self._lift(name) - line / 2
                y = rect.top() - beyond if self._level[name] else rect.bottom() + beyond
                title = centered(QPointF(rect.center().x(), y), wide - 4, line)
            self.places[name] = Place(grid, title, rect, not outside)
        self.routes = [each for each in routes_of(self) if each.projection is None]

    def _title_room(self, name: str) -> float:
        most = math.inf if name in self._overhanging else self.area.width() / 2.5
        return min(self.title_width(name) + 6, most)

    def _stub(self, name: str, unit: float) -> float:
        """How far the first unit's bias may stand out of its layer."""
        return 0.2 * unit * (name in self._biased)

    def _name_width(self, name: str) -> float:
        """The least that its units' names need outside them."""
        least = self.longest_name(name) * 1.08 * max(least_share(), 0.85) + 5
        return least * (name in self._named)

    def _name_lines(self, way: Lettering, name: str, unit: float) -> int:
        """The lines of names outside this layer's row: no more than the row needs."""
        row = self._rows[self._level[name]]
        if self._named.isdisjoint(row):
            return 0
        widths = (self._shapes[n][0] * max(self._name_width(n), 1.2 * unit) for n in row)
        crowded = sum(widths) + self.line * (len(row) + 1) > self.area.width()
        return min(way.name_lines, 1 + crowded)

    def _margin(self, way: Lettering, name: str, unit: float) -> float:
        """The height of the words outside this layer's row."""
        lines, titled = self._name_lines(way, name, unit), way.titles_outside and name in self._ends
        return self.line * (0.4 * bool(lines) + 0.8 * lines + 1.1 * titled)

    def _lift(self, name: str) -> float:
        """How far the words above this layer's row make way for wires within a layer."""
        level = self._level[name]
        arcs = any(self.layout.between(each, each) is not None for each in self._rows[level])
        return 0.3 * self.unit * (arcs and level > 0)

    def _extent(self, unit: float, stretch: float, way: Lettering, name: str) -> Extent:
        (columns, rows), level = self._shapes[name], self._level[name]
        pitch = unit * ((1.8 if name in self._biased else 1.2) + stretch * (rows == 1))
        if rows > 1 and self.layout.between(name, name) is not None:
            pitch = max(pitch, 1.6 * unit)  # for two arrowheads between neighbours
        left, right = self._title_room(name) * (name not in self._overhanging), 0.0
        if way.titles_outside and name in self._ends:
            wanted = self._name_width(name)
            pitch = max(pitch, wanted / max(self._name_lines(way, name, unit), 1))
            overhang = max(left - columns * pitch, 0) / 2
            row, beyond = self._rows[level], max((wanted - pitch) / 2, overhang)
            left, right = (beyond if name == end else overhang for end in (row[0], row[-1]))
        elif way.name_lines and name in self._named:
            pitch = max(pitch, min(self.longest_name(name) + 8, 3 * unit))
        arcs = 0.6 * unit * (self.layout.between(name, name) is not None)
        margin = self._margin(way, name, unit)
        return Extent(
            columns * pitch,
            unit if rows == 1 else rows * pitch,
            left + self._stub(name, unit),
            right,
            above=margin * (level > 0) + arcs,
            below=margin * (level == 0),
        )
