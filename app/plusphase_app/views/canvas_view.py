"""A view that is a canvas under a row of buttons."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.canvas import Canvas
from plusphase_app.theme import Theme
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import Bar, Chooser, stack

Kind = TypeVar("Kind", bound=Canvas)
Handler = Callable[[QPointF], object] | None


class CanvasView(View, Generic[Kind]):
    """A view that draws, and exports, one canvas. A subclass's constructor calls `build`."""

    def build(self, canvas: Kind, pressed: Handler = None, dragged: Handler = None) -> None:
        """Lay out `self.bar`, which shows if it is given any buttons, and `self.canvas`."""
        self.bar, self.canvas = Bar(), canvas
        self.column = stack(self, self.bar, canvas)
        for signal, handler in ((canvas.pressed, pressed), (canvas.dragged, dragged)):
            if handler:
                signal.connect(handler)

    def add_choosers(self, *helps: str) -> list[Chooser]:
        """End the bar with a chooser for each tooltip. A choice refreshes the view."""
        choosers = [self.bar.chooser(help, self.refresh_wanted.emit) for help in helps]
        self.bar.row.addStretch()
        return choosers

    def restyle(self, theme: Theme) -> None:
        self.bar.setVisible(self.bar.row.count() > 0)
        self.canvas.update()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        self.canvas.paint_picture(painter, rect)
