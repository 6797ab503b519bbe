"""A widget that is painted by a function, with a live note under the pointer."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import draw_text, line_height, text_width
from plusphase_app.session.priority import window_at_work
from plusphase_app.theme import Theme, current_theme


class Canvas(QWidget):
    """Give it `draw(painter, rect)` and `note(point)`, or override `draw` and `note_at`.

    The painter comes antialiased, in the theme's font. Whatever `draw` remembers of where it put
    things is good for the mouse: after an export at another size, it is drawn again.
    """

    pressed = Signal(QPointF)
    dragged = Signal(QPointF)
    released = Signal(QPointF)
    """These three are the left button's."""

    def __init__(
        self,
        draw: Callable[[QPainter, QRectF], object] | None = None,
        note: Callable[[QPointF], Sequence[str]] | None = None,
    ) -> None:
        super().__init__()
        self._draw, self._note = draw, note
        self.pointer: QPointF | None = None
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(60, 40)

    @property
    def theme(self) -> Theme:
        return current_theme()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if self._draw is not None:
            self._draw(painter, rect)

    def note_at(self, point: QPointF) -> Sequence[str]:
        """The lines to show beside the pointer; the first is their heading."""
        return self._note(point) if self._note else ()

    def draw_pointer(self, painter: QPainter, point: QPointF) -> None:
        """What only the screen shows, and no export."""
        if lines := self.note_at(point):
            draw_note(painter, point, lines, QRectF(self.rect()), self.theme)

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        self._paint(painter, rect)
        self.update()

    def _paint(self, painter: QPainter, rect: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.theme.font())
        painter.save()
        try:
            self.draw(painter, rect)
        finally:
            painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with window_at_work(), QPainter(self) as painter:
            painter.fillRect(self.rect(), self.theme.surface)
            self._paint(painter, QRectF(self.rect()))
            if self.pointer is not None:
                self.draw_pointer(painter, self.pointer)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        dragging = Qt.MouseButton.LeftButton in event.buttons()
        self.pointer = None if dragging else event.position()
        if dragging:
            self.dragged.emit(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()


def draw_note(
    painter: QPainter, point: QPointF, lines: Sequence[str], bounds: QRectF, theme: Theme
) -> None:
    """A card beside the point, kept within the bounds."""
    painter.save()
    painter.setFont(theme.font(bold=True))
    line, pad = line_height(painter), theme.spacing * 0.8
    lines = lines[: max(1, int((bounds.height() - 2 * pad) / line))]
    width = text_width(painter, lines[0])
    painter.setFont(theme.font())
    width = min(
        max(width, *(text_width(painter, text) for text in lines)), bounds.width() - 3 * pad
    )
    card = QRectF(point.x() + 16, point.y() + 16, width + 2 * pad, len(lines) * line + 2 * pad)
    if card.right() > bounds.right():
        card.moveLeft(max(point.x() - 16 - card.width(), bounds.left()))
    if card.bottom() > bounds.bottom():
        card.moveTop(max(point.y() - 16 - card.height(), bounds.top()))
    draw_box(painter, card, theme.surface, theme.border, 1, 5)
    for row, text in enumerate(lines):
        painter.setFont(theme.font(bold=row == 0))
        rect = QRectF(card.left() + pad, card.top() + pad + row * line, width, line)
        draw_text(painter, rect, text, theme.text)
    painter.restore()
