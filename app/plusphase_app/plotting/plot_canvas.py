"""The widget that shows plots."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import draw_box
from plusphase_app.plotting.marks import Paper, marker_radius
from plusphase_app.plotting.plot import Drawn, Plot, draw_plots
from plusphase_app.plotting.readout import readout


class PlotCanvas(Canvas):
    """A click on a legend entry hides or shows its marks, and the pointer reads off values.

    For dragging, `paper.to_data` turns the points of `pressed` and `dragged` into data.
    """

    def __init__(self) -> None:
        super().__init__()
        self.plots: Sequence[Plot] = ()
        self.hidden: set[str] = set()
        self.drawn = Drawn()
        self.overlay: Callable[[QPainter, Paper], object] | None = None
        """Draws more on the first plot, in exports too."""

    def set_plots(self, *plots: Plot) -> None:
        self.plots = plots
        self.update()

    @property
    def paper(self) -> Paper | None:
        """The first plot's, as last drawn."""
        return self.drawn.papers[0] if self.drawn.papers else None

    def toggle(self, name: str) -> None:
        self.hidden ^= {name}
        self.update()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        self.drawn = draw_plots(painter, rect, self.plots, self.theme, self.hidden)
        if self.overlay is not None and self.paper is not None:
            self.overlay(painter, self.paper)

    def _entry_at(self, point: QPointF) -> str:
        return next((name for name, r in self.drawn.legend.items() if r.contains(point)), "")

    def note_at(self, point: QPointF) -> Sequence[str]:
        if name := self._entry_at(point):
            return name, "Click to show it" if name in self.hidden else "Click to hide it"
        return readout(self.drawn, point).lines

    def draw_pointer(self, painter: QPainter, point: QPointF) -> None:
        radius = marker_radius(self.theme) + 3
        for spot in readout(self.drawn, point).spots:
            ring = QRectF(spot.x() - radius, spot.y() - radius, 2 * radius, 2 * radius)
            draw_box(painter, ring, None, self.theme.selection, 2, radius)
        super().draw_pointer(painter, point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        name = self._entry_at(event.position())
        if name and event.button() == Qt.MouseButton.LeftButton:
            self.toggle(name)
        else:
            super().mousePressEvent(event)
