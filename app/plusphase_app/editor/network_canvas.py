"""The network as a drawing to work on: select, move and connect layers with the mouse."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QApplication

from plusphase.network.layout import Layout
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import DASHED, draw_arrow, draw_box, outline
from plusphase_app.views.network.geometry import Geometry
from plusphase_app.views.network.layer_drawing import draw_layer
from plusphase_app.views.network.routes import Route, draw_routes, route_at, routes_of

MARGIN = 0.09
"""The share of each side that stays free, to drag layers into."""


class Part(NamedTuple):
    section: Literal["layers", "projections"]
    name: str


class EditorCanvas(Canvas):
    """A layer dropped on another connects to it; dropped anywhere else, it moves there."""

    picked = Signal(object)
    """A Part, or None."""
    joined = Signal(str, str)
    moved = Signal(object)
    """The new position of every layer, by name."""
    deleted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("The network")
        self.setMinimumSize(120, 90)
        self.selected: Part | None = None
        self._layout = Layout({}, {})
        self._built: Collection[str] = ()
        self._drawn: tuple[object, Geometry, list[Route]] | None = None
        self._held: tuple[str, QPointF] | None = None
        self._carried_to: QPointF | None = None
        self.pressed.connect(self._press)
        self.dragged.connect(self._drag)
        self.released.connect(self._release)

    def show_network(self, layout: Layout, built: Collection[str]) -> None:
        """`built` names the projections that the algorithm uses. The others are drawn faintly."""
        self._layout, self._built, self._drawn = layout, built, None
        self._held = self._carried_to = None
        self.update()

    def arrangement(self, rect: QRectF | None = None) -> tuple[Geometry, list[Route]]:
        rect = rect or QRectF(self.rect())
        if self._drawn is None or self._drawn[0] != (rect, self.theme):
            across, up = rect.width() * MARGIN, rect.height() * MARGIN / 2
            area = rect.adjusted(across, up, -across, -up)
            geometry = Geometry(self._layout, area, self.theme.font())
            self._drawn = (rect, self.theme), geometry, routes_of(geometry)
        return self._drawn[1:]

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if not self._layout.layers:
            return
        (geometry, routes), theme = self.arrangement(rect), self.theme
        section, chosen = self.selected or ("", "")
        for route in routes:
            lit = section == "projections" and route.projection == chosen
            painter.setOpacity(1 if lit or route.projection in (None, *self._built) else 0.35)
            draw_routes(painter, [route], theme, [chosen] if lit else [])
        painter.setOpacity(1)
        for name, place in geometry.places.items():
            draw_layer(painter, geometry, name, theme)
            if (section, chosen) == ("layers", name):
                outline(painter, place.grid.rect, theme.selection, theme)
        if self._held and self._carried_to is not None:
            self._draw_drag(painter, geometry, *self._held, self._carried_to)

    def _draw_drag(
        self, painter: QPainter, geometry: Geometry, name: str, start: QPointF, stop: QPointF
    ) -> None:
        theme, rect = self.theme, geometry.places[name].grid.rect
        if (receiver := geometry.layer_at(stop)) not in (None, name):
            outline(painter, geometry.places[str(receiver)].grid.rect, theme.accent, theme)
            draw_arrow(painter, QPolygonF([start, stop]), theme.accent, theme.line_width)
        else:
            painter.setOpacity(0.6)
            draw_box(painter, rect.translated(stop - start), theme.tint, theme.accent)
            draw_arrow(painter, QPolygonF([start, stop]), theme.accent, 1, DASHED)

    def part_at(self, point: QPointF) -> Part | None:
        if not self._layout.layers:
            return None
        geometry, routes = self.arrangement()
        if layer := geometry.layer_at(point):
            return Part("layers", layer)
        if route := route_at(routes, point):
            name = route.projection
            return Part("projections", name) if name else Part("layers", route.receiver)
        return None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (part := self.part_at(point)) is None:
            return ()
        if part.section == "layers":
            layer = self._layout.layers[part.name]
            return part.name, f"{layer.role}, {layer.size[0]} × {layer.size[1]} units"
        projection = self._layout.projections[part.name]
        kind = projection.pattern + ", feedback" * projection.feedback
        unused = [] if part.name in self._built else ["This algorithm leaves it out."]
        return part.name, kind, *unused

    def _press(self, point: QPointF) -> None:
        part = self.part_at(point)
        self.picked.emit(part)
        self._held = (part.name, point) if part and part.section == "layers" else None

    def _drag(self, point: QPointF) -> None:
        if self._held:
            far = (point - self._held[1]).manhattanLength() >= QApplication.startDragDistance()
            self._carried_to = point if far else None

    def _release(self, point: QPointF) -> None:
        held, carried = self._held, self._carried_to is not None
        self._held = self._carried_to = None
        self.update()
        if not held or not carried or not QRectF(self.rect()).contains(point):
            return
        (name, start), (geometry, _) = held, self.arrangement()
        if (receiver := geometry.layer_at(point)) not in (None, name):
            self.joined.emit(name, receiver)
            return
        corners = {}
        for each, place in geometry.places.items():
            # In rows, units may be widened for their names. Placed by hand, they are square.
            half, rect = place.grid.columns * geometry.unit / 2, place.grid.rect
            corners[each] = QPointF(rect.center().x() - half, rect.bottom())
        corners[name] += _clear_of_others(geometry, name, point - start)
        positions = {each: geometry.position_at(corner) for each, corner in corners.items()}
        self.moved.emit(
            {n: (round(2 * x) / 2, round(2 * y) / 2) for n, (x, y) in positions.items()}
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and not event.isAutoRepeat():
            self.deleted.emit()
        else:
            super().keyPressEvent(event)


def _clear_of_others(geometry: Geometry, name: str, shift: QPointF) -> QPointF:
    """The shift, changed as little as it takes for the layer not to cover its neighbour."""
    gap = geometry.line
    for other, place in geometry.places.items():
        box = geometry.places[name].box.translated(shift)
        taken = place.box.adjusted(-gap, -gap, gap, gap)
        if other != name and box.intersects(taken):
            ways = (
                QPointF(taken.left() - box.right(), 0),
                QPointF(taken.right() - box.left(), 0),
                QPointF(0, taken.top() - box.bottom()),
                QPointF(0, taken.bottom() - box.top()),
            )
            shift = shift + min(ways, key=QPointF.manhattanLength)
    return shift
