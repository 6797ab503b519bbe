"""A view that is a canvas under a row of buttons."""

from typing import Generic, TypeVar

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.theme import Theme
from plusphase_app.views.base import View
from plusphase_app.views.drawing.bar import Bar, stack
from plusphase_app.views.drawing.canvas import Canvas

Kind = TypeVar("Kind", bound=Canvas)


class CanvasView(View, Generic[Kind]):
    """Its constructor calls `build`. The picture that it exports is the canvas's."""

    def build(self, canvas: Kind) -> None:
        """Lay out `self.bar`, which shows if it is given any buttons, and `self.canvas`."""
        self.bar, self.canvas = Bar(), canvas
        stack(self, self.bar, canvas)

    def restyle(self, theme: Theme) -> None:
        self.bar.restyle(theme)
        self.bar.setVisible(self.bar.row.count() > 0)
        self.canvas.update()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        self.canvas.paint_picture(painter, rect)
