"""The picture in the network view, with its zoom and what is under the pointer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QWheelEvent

from plusphase.network.frame import Frame
from plusphase_app.session.snapshot import Selection
from plusphase_app.views.drawing.canvas import Canvas
from plusphase_app.views.drawing.colors import color_bar_width, draw_color_bar
from plusphase_app.views.drawing.text import RIGHT, draw_text, line_height, number, text_width
from plusphase_app.views.network.arrows import Route, route_at, routes_of
from plusphase_app.views.network.geometry import LARGEST_UNIT, Geometry
from plusphase_app.views.network.painting import draw_layer, draw_routes, outline
from plusphase_app.views.network.shown import WEIGHTS, Shown, active_names, unit_name

ZOOM_STEP = 1.4


@dataclass
class Panel:
    """One copy of the network. Side by side has several."""

    window: QRectF
    bar: QRectF
    geometry: Geometry
    routes: list[Route] = field(default_factory=list)


class NetworkCanvas(Canvas):
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.shown: Sequence[Shown] = ()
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

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (frame := self.frame) is None:
            return
        line = line_height(painter)
        area = rect.adjusted(line / 2, line / 5, -line / 2, -line / 4)
        area.setTop(self._draw_status(painter, area, frame) + line / 4)
        if area.width() < line or area.height() < 2 * line:
            return
        state = frame.layout, area, self.theme, len(self.shown), self.zoom, self._anchor
        if state != self._fitted:
            self._fitted, self.panels = state, self._arranged(painter, area, frame)
        for panel, shown in zip(self.panels, self.shown, strict=True):
            painter.save()
            painter.setClipRect(
                panel.window.adjusted(-4, -2, 4, 4).toRect(), Qt.ClipOperation.IntersectClip
            )
            self._draw_network(painter, panel, frame, shown)
            painter.restore()
            draw_color_bar(painter, panel.bar, shown.scale, self.theme, shown.name)

    def _draw_status(self, painter: QPainter, area: QRectF, frame: Frame) -> float:
        """The event and the counters, on one line or two. Gives their lower edge."""
        theme, line = self.theme, line_height(painter)
        hint = next((each.hint for each in self.shown if each.hint), "")
        counters = f"epoch {frame.epoch}" if frame.training else "test"
        if frame.trial:
            counters += f" · trial {frame.trial} · {frame.phase} · cycle {frame.cycle}"
        # Measured on a long example, so that the picture does not jump as the counters run.
        usual = text_width(painter, "epoch 100 · trial 100 · minus · cycle 10")
        first = QRectF(area.left(), area.top(), area.width(), line)
        if area.width() < usual:
            counters = (
                counters.replace(" · ", ", ").replace("epoch", "ep.").replace("cycle", "cyc.")
            )
        if area.width() > usual + 7 * line:
            last = first
            draw_text(painter, first, counters, theme.muted, RIGHT)
            first = first.adjusted(0, 0, -text_width(painter, counters) - line / 2, 0)
        else:
            last = first.translated(0, line)
            draw_text(painter, last, counters, theme.muted)
        painter.setFont(theme.font(bold=not hint))
        draw_text(
            painter,
            first,
            hint or frame.event or "No event yet",
            theme.accent if hint else theme.text,
        )
        painter.setFont(theme.font())
        return last.bottom()

    def _arranged(self, painter: QPainter, area: QRectF, frame: Frame) -> list[Panel]:
        """Of the ways to place the copies and their colour bars, the one with the largest units."""
        count, line, font = len(self.shown), line_height(painter), self.theme.font()

        def lying(columns: int) -> list[tuple[QRectF, QRectF]]:
            wide, high = (area.width() + line) / columns, area.height() / (count // columns)
            corners = (QPointF(i % columns * wide, i // columns * high) for i in range(count))
            parts = [
                QRectF(area.topLeft() + each, area.topLeft() + each + QPointF(wide - line, high))
                for each in corners
            ]
            return [
                (p.adjusted(0, 0, 0, -1.3 * line), p.adjusted(0, high - line, 0, 0)) for p in parts
            ]

        ways = [lying(count), lying(1)]
        if count == 1:
            wide = max(color_bar_width(painter, self.shown[0].scale), 4 * line)
            high = min(area.height() - line, 9 * line)
            bar = QRectF(area.right() - wide, area.center().y() - high / 2, wide, high)
            ways[1] = [(area.adjusted(0, 0, -wide - line / 2, 0), bar)]
        best = max(ways, key=lambda way: Geometry(frame.layout, way[0][0], font).unit)
        panels = [Panel(w, bar, Geometry(frame.layout, self._area(w), font)) for w, bar in best]
        for panel in panels:
            panel.routes = routes_of(panel.geometry)
        return panels

    def _draw_network(self, painter: QPainter, panel: Panel, frame: Frame, shown: Shown) -> None:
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
