"""The picture in the network view, with its zoom and what is under the pointer."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QWheelEvent

from plusphase.network.frame import Frame
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.grid import Grid
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, RIGHT, draw_text, line_height, number, text_width
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.session.snapshot import Selection
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import LARGEST_UNIT, Geometry
from plusphase_app.views.network.painting import (
    Route,
    draw_layer,
    draw_routes,
    outline,
    route_at,
    routes_of,
)
from plusphase_app.views.network.unit_values import WEIGHTS, UnitValues, active_names, unit_name

LONG_COUNTERS = "epoch 100 · trial 100 · minus · cycle 10"
"""Room is measured on this, so that the picture does not jump as the counters run."""
ZOOM_STEP = 1.4


def draw_status(
    painter: QPainter, area: QRectF, frame: Frame, hint: str, theme: Theme, leave_room: bool
) -> tuple[float, QRectF | None]:
    """On one line or two, at the top of the area. A hint takes the event's place.

    Gives its lower edge, and any room beside the event's name for a colour bar.
    """
    told = f"epoch {frame.epoch}" if frame.training else "test"
    if frame.trial:
        told += f" · trial {frame.trial} · {frame.phase} · cycle {frame.cycle}"
    line, usual = line_height(painter), text_width(painter, LONG_COUNTERS)
    first, free = QRectF(area.left(), area.top(), area.width(), line), None
    if area.width() < usual:
        told = told.replace(" · ", " ").replace("epoch", "ep.").replace("cycle", "cyc.")
    if area.width() > usual + 9 * line:
        last = QRectF(first)
        draw_text(painter, first, told, theme.muted, RIGHT)
        first.setWidth(area.width() - text_width(painter, told) - line / 2)
    else:
        last = first.translated(0, line)
        draw_text(painter, last, told, theme.muted)
        if leave_room and area.width() > 18 * line:
            free = first.adjusted(0.53 * area.width(), 0, 0, 0)
            first.setWidth(area.width() * (1 if hint else 0.51))
    painter.setFont(theme.font(bold=not hint))
    color = theme.accent if hint else theme.text
    draw_text(painter, first, hint or frame.event or "No event yet", color)
    painter.setFont(theme.font())
    return last.bottom(), free


@dataclass
class Panel:
    """One drawing of the network. Showing phases side by side takes one for each."""

    window: QRectF
    bar: QRectF
    geometry: Geometry
    routes: list[Route]


class NetworkCanvas(Canvas):
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.shown: Sequence[UnitValues] = ()
        self.selection: Selection | None = None
        self.panels: list[Panel] = []
        self.zoom = 1.0
        self._anchor = QPointF(0.5, 0.5)
        """The spot, as shares of a panel, that stays in place as the zoom changes."""
        self._fitted: tuple[object, ...] = ()

    def zoom_by(self, factor: float, point: QPointF | None = None) -> None:
        """Zoom in or out around a point, by default the middle."""
        if not self.panels:
            return
        panel = self._panel_at(point) or self.panels[0]
        window, area = panel.window, panel.geometry.area
        if factor > 1 and panel.geometry.unit >= int(LARGEST_UNIT * panel.geometry.line):
            return
        before, self.zoom = self.zoom, min(max(self.zoom * factor, 1), 500)
        point = point or window.center()
        self._put_corner(window, point + (area.topLeft() - point) * (self.zoom / before))
        self.zoomed.emit()

    def pan(self, shift: QPointF) -> None:
        if self.panels:
            self._put_corner(
                self.panels[0].window, self._area(self.panels[0].window).topLeft() + shift
            )

    def _put_corner(self, window: QRectF, corner: QPointF) -> None:
        if self.zoom > 1:
            out = (window.topLeft() - corner) / (self.zoom - 1)
            shares = out.x() / window.width(), out.y() / window.height()
            self._anchor = QPointF(*(min(max(share, 0), 1) for share in shares))
        self.update()

    def _area(self, window: QRectF) -> QRectF:
        out = QPointF(self._anchor.x() * window.width(), self._anchor.y() * window.height())
        return QRectF(window.topLeft() - out * (self.zoom - 1), window.size() * self.zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 240), event.position())

    def _panel_at(self, point: QPointF | None) -> Panel | None:
        return next(
            (p for p in self.panels if point is not None and p.window.contains(point)), None
        )

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        panel = self._panel_at(point)
        current = panel and self.frame and panel.geometry.layout == self.frame.layout
        return panel.geometry.unit_at(point) if panel and current else None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (frame := self.frame) is None or (panel := self._panel_at(point)) is None:
            return ()
        if (hit := self.unit_at(point)) is None:
            if route := route_at(panel.routes, point):
                return route.projection or "A copy", f"{route.sender} → {route.receiver}"
            return ()
        place = frame.layout.spans[hit[0]].start + hit[1]
        values = {each.name: each.values for each in self.shown} | dict(frame.units)
        lines = [f"{name}  {number(float(each[place]))}" for name, each in values.items()]
        return [unit_name(frame.layout, *hit) + ", lesioned" * bool(frame.lesioned[place]), *lines]

    def draw_pointer(self, painter: QPainter, point: QPointF) -> None:
        if (hit := self.unit_at(point)) and (panel := self._panel_at(point)):
            cell = panel.geometry.places[hit[0]].grid.cell(hit[1])
            draw_box(painter, cell, None, self.theme.accent, self.theme.line_width)
        super().draw_pointer(painter, point)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (frame := self.frame) is None:
            return
        line = line_height(painter)
        area = rect.adjusted(line / 2, line / 5, -line / 2, -line / 4)
        hint = next((each.hint for each in self.shown if each.hint), "")
        bottom, free = draw_status(painter, area, frame, hint, self.theme, len(self.shown) == 1)
        area.setTop(bottom + line / 4)
        if area.width() < line or area.height() < 2 * line:
            self.panels, self._fitted = [], ()
            return
        state = frame.layout, area, self.theme, len(self.shown), self.zoom, self._anchor
        if state != self._fitted:
            self._fitted, self.panels = state, self._arranged(painter, area, frame, free)
        for panel, shown in zip(self.panels, self.shown, strict=True):
            painter.save()
            window = panel.window.adjusted(-4, -2, 4, 4).toRect()
            painter.setClipRect(window, Qt.ClipOperation.IntersectClip)
            self._draw_network(painter, panel, frame, shown)
            painter.restore()
            label = shown.name
            if len(self.panels) > 1:
                heading = panel.bar.translated(0, panel.window.top() - 1.2 * line - panel.bar.top())
                draw_box(painter, heading, self.theme.tint, radius=4)
                draw_text(painter, heading, label, self.theme.text, CENTER)
                label = ""
            if not hint:
                draw_color_bar(painter, panel.bar, shown.scale, self.theme, label)

    def _arranged(
        self, painter: QPainter, area: QRectF, frame: Frame, free: QRectF | None
    ) -> list[Panel]:
        """Of the ways to place the copies and their colour bars, the one with the largest units."""
        count, line, font = len(self.shown), line_height(painter), self.theme.font()

        heading = 1.2 * line * (count > 1)

        def bars_below(columns: int) -> list[tuple[QRectF, QRectF]]:
            slots = Grid(area.adjusted(0, 0, line, 0), columns, count // columns)
            order = range(count) if columns > 1 else reversed(range(count))
            parts = [slots.cell(index).adjusted(0, 0, -line, 0) for index in order]
            windows = [part.adjusted(0, heading, 0, -1.5 * line) for part in parts]
            bars = [part.adjusted(0, part.height() - line, 0, 0) for part in parts]
            return list(zip(windows, bars, strict=True))

        ways = [bars_below(count), bars_below(1)]
        if free is not None:
            ways = [[(area, free)]]
        elif count == 1:
            wide, high = 4.6 * line, min(area.height() - line, 9 * line)
            bar = QRectF(area.right() - wide, area.center().y() - high / 2, wide, high)
            ways[0] = [(area.adjusted(0, 0, -wide - line / 2, 0), bar)]
        best = max(ways, key=lambda way: Geometry(frame.layout, way[0][0], font).unit)
        geometries = [Geometry(frame.layout, self._area(window), font) for window, _ in best]
        return [
            Panel(*way, each, routes_of(each)) for way, each in zip(best, geometries, strict=True)
        ]

    def _draw_network(
        self, painter: QPainter, panel: Panel, frame: Frame, shown: UnitValues
    ) -> None:
        theme, geometry = self.theme, panel.geometry
        draw_routes(painter, panel.routes, theme, shown.projections)
        for name, layer in frame.layout.layers.items():
            span = frame.layout.spans[name]
            values, lesioned = shown.values[span], frame.lesioned[span]
            active = "" if shown.name in WEIGHTS else ", ".join(active_names(layer.units, values))
            draw_layer(painter, geometry, name, theme, values, shown.scale, lesioned, active)
        if (chosen := self.selection) and (place := geometry.places.get(chosen.layer)):
            rect = place.grid.rect if chosen.unit is None else place.grid.cell(chosen.unit)
            outline(painter, rect, theme.selection, theme)
