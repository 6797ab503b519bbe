"""A view that is a canvas under a row of buttons."""

from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from plusphase_app.painting.canvas import Canvas
from plusphase_app.theme import Theme
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import Bar, stack

Kind = TypeVar("Kind", bound=Canvas)
CRAMPED = 15
"""A pane's height, in multiples of the font's."""


class CanvasView(View, Generic[Kind]):
    """Its constructor calls `build`. The picture that it exports is the canvas's."""

    bar_gives_way: ClassVar[bool] = False
    """Whether, on a projector, the bar of a low pane stands at its side."""

    def build(self, canvas: Kind) -> None:
        """Lay out `self.bar`, which shows if it is given any buttons, and `self.canvas`."""
        self.bar, self.canvas = Bar(), canvas
        self.column = stack(self, self.bar, canvas)

    def _show_bar(self) -> None:
        cramped = self.theme.projector and self.height() < CRAMPED * self.theme.font_px
        self.bar.setVisible(self.bar.row.count() > 0)
        if self.bar_gives_way:
            ways = QBoxLayout.Direction
            self.bar.stand(cramped)
            self.column.setDirection(ways.RightToLeft if cramped else ways.TopToBottom)
            self.column.activate()

    def restyle(self, theme: Theme) -> None:
        self._show_bar()
        self.canvas.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.bar_gives_way:
            self._show_bar()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        self.canvas.paint_picture(painter, rect)
