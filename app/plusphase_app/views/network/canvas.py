"""The picture in the network view, with its zoom and what is under the pointer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QWheelEvent

from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_name
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.grid import Grid
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, line_height, number, text_width
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.views.network.banner import Status, draw_banner
from plusphase_app.views.network.flat import Flat
from plusphase_app.views.network.geometry import Placement
from plusphase_app.views.network.routes import route_at
from plusphase_app.views.network.scene import Picture, Scene, Wire, weight_of
from plusphase_app.views.network.sheets import Sheets
from plusphase_app.views.network.unit_values import UnitValues
from plusphase_app.views.network.wires import Wires

ZOOM_STEP = 1.4
FEW_LAYERS = 10
LEAST_SHEET_UNIT = 6
"""In pixels. With less, the automatic look is flat if that gives larger units."""
CLOSEST = 5.5
"""Zooming ends once a unit is this many lines of text wide."""


@dataclass
class Panel:
    """One drawing of the network. Showing phases side by side takes one for each."""

    window: QRectF
    scene: Scene


class NetworkCanvas(Canvas):
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.status: Status | None = None
        self.pictures: Sequence[Picture] = ()
        self.look, self.inside, self.biases = "flat", "", False
        self.automatic = True
        self.held: Wire | None = None
        """The wire that is being dragged."""
        self.panels: list[Panel] = []
        self.phases: dict[str, QRectF] = {}
        """Where the banner names each phase."""
        self.zoom = 1.0
        self._anchor = QPointF(0.5, 0.5)
        """The spot, as shares of a panel, that stays in place as the zoom changes."""
        self._fitted: tuple[object, ...] = ()

    @property
    def shown(self) -> list[UnitValues]:
        return [each.shown for each in self.pictures]

    def zoom_by(self, factor: float, point: QPointF | None = None) -> None:
        """Zoom in or out around a point, by default the middle."""
        if not self.panels:
            return
        panel = self._panel_at(point) or self.panels[0]
        window, area = panel.window, panel.scene.area
        if factor > 1 and panel.scene.unit >= CLOSEST * panel.scene.line:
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

    def _scene_at(self, point: QPointF) -> Scene | None:
        """None also if it was drawn for a network that has since been replaced."""
        panel = self._panel_at(point)
        current = panel and self.status and panel.scene.layout == self.status.frame.layout
        return panel.scene if panel and current else None

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        return scene.unit_at(point) if (scene := self._scene_at(point)) else None

    def wire_at(self, point: QPointF) -> Wire | None:
        scene = self._scene_at(point)
        return scene.wire_at(point) if scene and scene.unit_at(point) is None else None

    def layer_at(self, point: QPointF) -> str | None:
        """The layer that this unit or name belongs to."""
        if hit := self.unit_at(point):
            return hit[0]
        places = scene.places.items() if (scene := self._scene_at(point)) else ()
        return next((name for name, each in places if each.title.contains(point)), None)

    def note_at(self, point: QPointF) -> Sequence[str]:
        if wire := self.held or self.wire_at(point):
            return self._wire_note(wire)
        if (scene := self._scene_at(point)) is None:
            return ()
        frame = self.pictures[0].frame
        if (hit := self.unit_at(point)) is None:
            if layer := self.layer_at(point):
                clamp = self.pictures[0].clamps.get(layer)
                return layer, {"hard": "clamped", "soft": "softly clamped"}.get(clamp or "", "free")
            if route := route_at(scene.routes, point):
                return (
                    route.projection or "A copy or a signal",
                    f"{route.sender} → {route.receiver}",
                )
            return ()
        place = frame.layout.spans[hit[0]].start + hit[1]
        values = {each.name: each.values for each in self.shown} | dict(frame.units)
        lines = [f"{name}  {number(float(each[place]))}" for name, each in values.items()]
        return [unit_name(frame.layout, *hit) + ", lesioned" * bool(frame.lesioned[place]), *lines]

    def _wire_note(self, wire: Wire) -> list[str]:
        frame, weight = self.pictures[0].frame, weight_of(self.pictures[0].weights, wire)
        receiver, how = unit_name(frame.layout, wire.layer, wire.receiver), "Drag up or down to set"
        if wire.projection is None:
            return [f"Bias of {receiver}", f"bias  {number(weight)}", how]
        sender = frame.layout.projections[wire.projection].sender
        act = float(frame.values(sender)[wire.sender])
        return [
            f"{unit_name(frame.layout, sender, wire.sender)} → {receiver}",
            f"weight  {number(weight)}",
            f"× activity {number(act, 2)} = {number(act * weight)}",
            how,
        ]

    def draw_pointer(self, painter: QPainter, point: QPointF) -> None:
        wire = self.held or self.wire_at(point)
        if scene := self._scene_at(point):
            if wire:
                scene.mark_wire(painter, wire)
            elif hit := scene.unit_at(point):
                scene.mark(painter, *hit, self.theme.accent)
        super().draw_pointer(painter, point)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (status := self.status) is None:
            return
        line, count = line_height(painter), len(self.pictures)
        area = rect.adjusted(line / 2, line / 4, -line / 2, -line / 4)
        bottom, self.phases = draw_banner(painter, area, status, self.theme)
        key = self._room_for_key(area, line) if count == 1 else None
        area.setTop(bottom + line / 3)
        area.setBottom((key.top() if key else area.bottom()) - line / 3)
        if area.width() < line or area.height() < 2 * line:
            self.panels, self._fitted = [], ()
            return
        layout, look = status.frame.layout, (self.look, self.inside, self.biases, self.automatic)
        state = layout, area, self.theme, count, self.zoom, self._anchor, look
        if state != self._fitted:
            self._fitted, self.panels = state, self._arranged(layout, area, line)
        for panel, picture in zip(self.panels, self.pictures, strict=True):
            painter.save()
            window = panel.window
            if self.zoom > 1:
                painter.setClipRect(window.toRect(), Qt.ClipOperation.IntersectClip)
            panel.scene.draw(painter, picture)
            painter.restore()
            if count > 1:
                self._draw_heading(painter, window, picture.shown, line)
            elif key is not None and not picture.shown.hint:
                self._draw_key(painter, key, panel.scene, picture)

    def _room_for_key(self, area: QRectF, line: float) -> QRectF | None:
        """A line at the foot, unless the pane is both low and narrow. Activity needs it least."""
        least = 20 if self.pictures[0].shown.name == "act" else 14
        if area.height() > least * line or area.width() > 40 * line:
            return QRectF(area.left(), area.bottom() - line, area.width(), line)
        return None

    def _draw_key(self, painter: QPainter, rect: QRectF, scene: Scene, picture: Picture) -> None:
        shown, line = picture.shown, line_height(painter)
        if isinstance(scene, Wires) and shown.name == "act":
            if shown.scale.high > 1 and rect.width() > 19 * line:  # it moves with the values
                bar = QRectF(rect.left(), rect.top(), 0.4 * rect.width(), line)
                draw_color_bar(painter, bar, shown.scale, self.theme, shown.name)
                rect = rect.adjusted(bar.width(), 0, 0, 0)
            scene.draw_key(painter, rect, picture, self.theme)
            return
        bar = rect.adjusted(max(rect.width() - 13 * line, 0), 0, 0, 0)
        if isinstance(scene, Flat) and scene.key:
            bar.setLeft(rect.right() - 8 * line)
            draw_text(painter, rect.adjusted(0, 0, -bar.width(), 0), scene.key, self.theme.muted)
        draw_color_bar(painter, bar, shown.scale, self.theme, shown.name)

    def _draw_heading(
        self, painter: QPainter, window: QRectF, shown: UnitValues, line: float
    ) -> None:
        """Above one of several panels: its variable, and its colour bar or why it is blank."""
        heading = QRectF(window.left(), window.top() - 1.5 * line, window.width(), 1.25 * line)
        draw_box(painter, heading, self.theme.tint, radius=4)
        painter.setFont(self.theme.font(bold=True))
        rest = heading.adjusted(text_width(painter, shown.name) + line, 0, -line / 4, 0)
        draw_text(painter, heading.adjusted(line / 3, 0, 0, 0), shown.name, self.theme.text)
        painter.setFont(self.theme.font())
        if shown.hint:
            draw_text(painter, rest, "not yet", self.theme.muted, CENTER)
        elif rest.width() > 3.5 * line:
            draw_color_bar(painter, rest, shown.scale, self.theme, "")

    def _scene(self, layout: Layout, window: QRectF, margin: bool = True) -> Scene:
        """A large pane has larger text, unless it has many layers to name."""
        area, theme = self._area(window), self.theme
        room = min(window.width() / 60, window.height() / 45) / theme.font_px
        if margin and room > 1.1 and len(layout.layers) <= FEW_LAYERS:
            theme = replace(theme, scale=theme.scale * round(min(room, 1.5), 1))
        if self.look == "wires":
            return Wires(layout, area, theme, self.biases, margin)
        flat = Flat(layout, area, self.theme, self.inside if self.look == "flat" else "")
        if self.look == "flat":
            return flat
        sheets = Sheets(layout, area, theme)
        cramped = sheets.unit < LEAST_SHEET_UNIT and flat.unit > 1.2 * sheets.unit
        return flat if cramped and self.automatic and self.zoom == 1 else sheets

    def _arranged(self, layout: Layout, area: QRectF, line: float) -> list[Panel]:
        """Several panels stand in a row or in a column, whichever gives the larger units."""
        count = len(self.pictures)
        if count == 1:
            return [Panel(area, self._scene(layout, area))]
        # Wires in a row share one set of names, at the left.
        names = 0.0
        if self.look == "wires":
            names = max(map(Placement(layout, area, self.theme.font()).title_width, layout.layers))

        def split(columns: int) -> list[Panel]:
            shared = names * (columns > 1)
            slots = Grid(area.adjusted(shared, 0, line / 2, 0), columns, count // columns)
            order = range(count) if columns > 1 else reversed(range(count))
            windows = [slots.cell(n).adjusted(0, 1.5 * line, -line / 2, -line / 4) for n in order]
            panels = [Panel(w, self._scene(layout, w, not shared)) for w in windows]
            for panel in panels[1:]:
                if isinstance(panel.scene, Wires):
                    panel.scene.titled = False
            return panels

        return max(split(count), split(1), key=lambda panels: panels[0].scene.unit)
