"""A view that is a canvas under a row of buttons."""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from plusphase_app.painting.canvas import Canvas
from plusphase_app.theme import Theme
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import Bar, Chooser, stack

Kind = TypeVar("Kind", bound=Canvas)
Handler = Callable[[QPointF], object] | None
CRAMPED = 15
"""A pane's height, in multiples of the font's."""


class CanvasView(View, Generic[Kind]):
    """Its constructor calls `build`. The picture that it exports is the canvas's."""

    bar_gives_way: ClassVar[bool] = False
    """Whether, on a projector, the bar of a low pane stands at its side."""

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
