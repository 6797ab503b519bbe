"""Real mouse events, for views that are worked by hand."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


def drag(widget, *points, between=lambda: None):
    """Press at the first point, move through the others, and let go. One point is a click."""
    first, *others = (QPointF(point).toPoint() for point in points)
    QTest.mousePress(widget, LEFT, pos=first)
    for point in others:
        between()
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, pos=(others or [first])[-1])


def right_click(widget, point):
    at = QPointF(point).toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    QApplication.sendEvent(widget, event)


def wheel(widget, point, notches):
    """Turn the wheel over a point, and draw the result."""
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    held = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QWheelEvent(point, point, QPoint(), turn, *held, phase, False))
    widget.grab()


def pick(box, text):
    """Choose from a drop-down list, with the signal that only a user's choice gives."""
    assert box.findText(text) >= 0, text
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
