"""The widget that shows plots, and lets the user read, zoom and pan them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from plusphase_app.painting.canvas import Canvas, draw_note
from plusphase_app.painting.strokes import draw_box
from plusphase_app.plotting.adapter.scene import PlotScene
from plusphase_app.plotting.marks import Paper, marker_radius
from plusphase_app.plotting.plot import Drawn, Plot
from plusphase_app.plotting.readout import readout
from plusphase_app.plotting.zoom import Button, Ends, plot_buttons
from plusphase_app.theme import Theme

WHEEL_STEP = 0.8
"""The share of an axis that one notch of the wheel leaves in view."""


class PlotCanvas(Canvas):
    """Give it plots with `set_plots`, or call `draw_plots` in a `draw` that paints more besides.

    A click on a legend entry hides or shows its marks, and the pointer reads off values.
    On an editable plot, `paper.to_data` turns the points of `pressed` and `dragged` into data.
    """

    clicked = Signal(float, float)
    """A click that was no drag, at this x and y of the data."""

    def __init__(
        self,
        draw: Callable[[QPainter, QRectF], object] | None = None,
        note: Callable[[QPointF], Sequence[str]] | None = None,
    ) -> None:
        super().__init__(draw, note)
        self.plots: Sequence[Plot] = ()
        self.hidden: set[str] = set()
        self._scenes: dict[Hashable, PlotScene] = {}
        self._shown: list[tuple[QRectF, PlotScene]] = []
        self._panning: tuple[PlotScene, int, QPointF] | None = None
        self._swallowed = False
        """The press under way is the plot's own, and the view does not hear of its drag."""

    def set_plots(self, *plots: Plot) -> None:
        self.plots = plots
        self.update()

    @property
    def drawn(self) -> Drawn:
        """What the first call of `draw_plots` drew last time."""
        return self._shown[0][1].drawn if self._shown else Drawn()

    @property
    def paper(self) -> Paper | None:
        """The first plot's, as last drawn."""
        return self.drawn.papers[0] if self.drawn.papers else None

    def toggle(self, name: str) -> None:
        self.hidden ^= {name}
        self.update()

    def _paint(self, painter: QPainter, rect: QRectF) -> None:
        self._shown = []
        super()._paint(painter, rect)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        super().draw(painter, rect)
        self.draw_plots(painter, rect, self.plots)

    def draw_plots(
        self,
        painter: QPainter,
        rect: QRectF,
        plots: Sequence[Plot],
        key: Hashable = None,
        theme: Theme | None = None,
        padded: bool = True,
    ) -> Drawn:
        """Plots that share an x axis and a legend. Each `key` keeps a zoom of its own."""
        if not plots:
            return Drawn()
        self._shown.append((QRectF(rect), scene := self._scene(key)))
        return scene.draw(painter, rect, plots, theme or self.theme, self.hidden, padded)

    def zoom_of(self, key: Hashable = None) -> tuple[Ends, Ends]:
        """The zoomed ends of the x and y axes of the first plot under a key."""
        return self._scene(key).ends(0), self._scene(key).ends(1)

    def set_zoom(self, key: Hashable = None, x: Ends = None, y: Ends = None) -> None:
        self._scene(key).wanted = {0: x, 1: y}
        self.update()

    def _scene(self, key: Hashable) -> PlotScene:
        if key not in self._scenes:
            self._scenes[key] = PlotScene(self)
        return self._scenes[key]

    def _plot_at(self, point: QPointF) -> tuple[PlotScene, int] | None:
        """The plot that the point is on, or else the nearest whose axes it may be on."""
        for rect, scene in self._shown:
            if rect.contains(point) and (papers := scene.drawn.papers):
                outside = [_distance(paper.rect, point) for paper in papers]
                return scene, outside.index(min(outside))
        return None

    def _buttons(self) -> Iterator[tuple[tuple[PlotScene, int], QRectF, Button]]:
        for _, scene in self._shown:
            parts = zip(scene.drawn.plots, scene.drawn.papers, scene.zooms, strict=False)
            for place, (plot, paper, zooms) in enumerate(parts):
                if not plot.hint:
                    zoom_in = partial(scene.zoom, place, paper.rect.center(), 0.5)
                    for rect, button in plot_buttons(plot, paper, zooms, zoom_in, self.theme):
                        yield (scene, place), rect, button

    def button_rect(self, text: str) -> QRectF:
        """Where the first plot's button with this text is."""
        return next(rect for _, rect, button in self._buttons() if button.text == text)

    def _button_at(self, point: QPointF) -> Button | None:
        return next((button for _, rect, button in self._buttons() if rect.contains(point)), None)

    def _entry_at(self, point: QPointF) -> str:
        entries = (entry for _, scene in self._shown for entry in scene.drawn.legend.items())
        return next((name for name, rect in entries if rect.contains(point)), "")

    def note_at(self, point: QPointF) -> Sequence[str]:
        if name := self._entry_at(point):
            return name, "Click to show it" if name in self.hidden else "Click to hide it"
        under = self._plot_at(point)
        return super().note_at(point) or (readout(under[0].drawn, point).lines if under else ())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        zooms = (zoom for _, scene in self._shown for pair in scene.zooms for zoom in pair)
        if self.pointer is None and any(zoom.changed for zoom in zooms):
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_buttons(painter, None)

    def _draw_buttons(self, painter: QPainter, point: QPointF | None) -> None:
        under = None if point is None else self._plot_at(point)
        for plot, rect, button in self._buttons():
            if plot == under or (button.lit and button.text == "Reset"):
                button.draw(painter, rect, self.theme, point is not None and rect.contains(point))

    def draw_pointer(self, painter: QPainter, point: QPointF) -> None:
        self._draw_buttons(painter, point)
        if button := self._button_at(point):
            draw_note(painter, point, button.help, QRectF(self.rect()), self.theme)
            return
        if under := self._plot_at(point):
            radius = marker_radius(self.theme) + 3
            for spot in readout(under[0].drawn, point).spots:
                ring = QRectF(spot.x() - radius, spot.y() - radius, 2 * radius, 2 * radius)
                draw_box(painter, ring, None, self.theme.selection, 2, radius)
        super().draw_pointer(painter, point)

    def wheelEvent(self, event: QWheelEvent) -> None:
        under, notches = self._plot_at(event.position()), event.angleDelta().y() / 120
        if under is None or not notches or under[0].drawn.plots[under[1]].hint:
            event.ignore()
            return
        under[0].zoom(under[1], event.position(), WHEEL_STEP**notches)
        event.accept()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, left = event.position(), event.button() == Qt.MouseButton.LeftButton
        self._panning, self._swallowed = None, True
        if left and (button := self._button_at(point)):
            button.press()
            self.update()
            return
        if left and (name := self._entry_at(point)):
            self.toggle(name)
            return
        if under := self._plot_at(point):
            plot, paper = under[0].drawn.plots[under[1]], under[0].drawn.papers[under[1]]
            shifted = left and Qt.KeyboardModifier.ShiftModifier in event.modifiers()
            forced = shifted or event.button() == Qt.MouseButton.MiddleButton
            pans = forced or (left and not plot.editable)
            if pans and paper.rect.contains(point) and not plot.hint:
                self._panning = *under, point
                if forced:
                    return
        self._swallowed = False
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() or not (self._panning or self._swallowed):
            super().mouseMoveEvent(event)
        elif self._panning:
            (scene, place, last), point = self._panning, event.position()
            begun = self.cursor().shape() == Qt.CursorShape.ClosedHandCursor
            far = (point - last).manhattanLength() >= QApplication.startDragDistance()
            if (begun or far) and place < len(scene.drawn.papers):  # a shaky click is no pan
                self.setCursor(Qt.CursorShape.ClosedHandCursor)
                scene.pan(place, last, point)
                self._panning, self.pointer = (scene, place, point), None
                self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._panning:
            scene, place, point = self._panning
            panned = self.cursor().shape() == Qt.CursorShape.ClosedHandCursor
            self.unsetCursor()
            if not (panned or self._swallowed) and place < len(scene.drawn.papers):
                self.clicked.emit(*scene.drawn.papers[place].to_data(point))
        if not self._swallowed:
            super().mouseReleaseEvent(event)
        self._panning, self._swallowed = None, False


def _distance(rect: QRectF, point: QPointF) -> float:
    across = max(rect.left() - point.x(), point.x() - rect.right(), 0)
    return across + max(rect.top() - point.y(), point.y() - rect.bottom(), 0)
