"""One event's patterns, painted with the mouse."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QPainter

from plusphase.arrays import Floats
from plusphase.environments.events import Events
from plusphase.network.layout import Layout
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.text import draw_paragraph, line_height, number
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.views.network.geometry import Geometry
from plusphase_app.views.network.painting import draw_layer


class PatternCanvas(Canvas):
    """A stroke paints with the brush or, if it starts on a unit that has that value, erases."""

    stroked = Signal(str, object, float)
    """The layer, its units that the stroke touched, and their new value."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The event's patterns")
        self.brush = 1.0
        self.hint = ""
        self.values: dict[str, Floats] = {}
        self.geometry_shown: Geometry | None = None
        self._layout = Layout({}, {})
        self._stroke: tuple[str, set[int], float] | None = None
        self._last = QPointF()
        self.pressed.connect(self._press)
        self.dragged.connect(self._drag)
        self.released.connect(self._release)

    def show_event(self, events: Events | None, index: int) -> None:
        self.values, self.geometry_shown = {}, None
        if events is not None:
            layers = {
                name: layer.model_copy(update={"position": None})
                for name, layer in events.layout.layers.items()
                if name in events.given
            }
            if layers != self._layout.layers:
                self._layout, self._stroke = Layout(layers, {}), None
            self.values = {name: events.pattern(name)[index].copy() for name in layers}
        if self._stroke and self.values:
            layer, units, value = self._stroke
            self.values[layer][list(units)] = value
        self.update()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        margin, line = self.theme.spacing, line_height(painter)
        area = rect.adjusted(margin, margin, -margin, -margin)
        if not self.values:
            draw_paragraph(painter, area, self.hint, self.theme.muted)
            return
        scale = ColorScale.around(*self.values.values(), high=1)
        bar = QRectF(area.left(), area.bottom() - line, area.width(), line)
        draw_color_bar(painter, bar, scale, self.theme, "value")
        area.setBottom(bar.top() - margin)
        self.geometry_shown = Geometry(self._layout, area, self.theme.font())
        for name, values in self.values.items():
            draw_layer(painter, self.geometry_shown, name, self.theme, values, scale)

    def _unit_at(self, point: QPointF) -> tuple[str, int] | None:
        return self.geometry_shown.unit_at(point) if self.geometry_shown else None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (found := self._unit_at(point)) is None:
            return ()
        layer, unit = found
        names = self._layout.layers[layer].units
        return f"{layer} {names[unit] if names else unit}", number(float(self.values[layer][unit]))

    def _press(self, point: QPointF) -> None:
        if found := self._unit_at(point):
            layer, unit = found
            erases = abs(self.values[layer][unit] - self.brush) < 1e-6
            self._stroke, self._last = (layer, set(), 0.0 if erases else self.brush), point
            self._drag(point)

    def _drag(self, point: QPointF) -> None:
        if self._stroke is None:
            return
        layer, units, value = self._stroke
        # A quick hand skips units between one mouse event and the next.
        line, self._last = QLineF(self._last, point), point
        steps = int(line.length() / 2) + 1
        for step in range(1, steps + 1):
            if (found := self._unit_at(line.pointAt(step / steps))) and found[0] == layer:
                units.add(found[1])
                self.values[layer][found[1]] = value
        self.update()

    def _release(self, point: QPointF) -> None:
        if stroke := self._stroke:
            self._stroke = None
            self.stroked.emit(*stroke)
