import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QTableView, QVBoxLayout, QWidget

from plusphase_app.session.worker import explain
from plusphase_app.views.tables.table_view import _Model

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def holder(window, monkeypatch):
    """A place in a window with unsaved work, whose failures become notices as in a real start."""
    monkeypatch.setattr(sys, "excepthook", lambda _, e, __: window.notify(explain(e), True))
    holder = QWidget(window)
    QVBoxLayout(holder)
    holder.resize(300, 300)
    return holder


def fail(self, *_):
    raise ZeroDivisionError("in an override")


def fail_while_painting(self, _):
    painter = QPainter(self)
    painter.save()
    fail(self)


def with_model(name):
    table = QTableView()
    three = dict.fromkeys(["rowCount", "columnCount"], lambda *_: 3)
    nothing = dict.fromkeys(["data", "headerData"], lambda *_: None)
    table.kept = type("Model", (_Model,), three | nothing | {name: fail})()
    table.setModel(table.kept)
    return table


def with_override(name):
    widget = type("Widget", (QWidget,), {name: fail_while_painting if "paint" in name else fail})()
    widget.installEventFilter(widget)
    return widget


WIDGET = ["paintEvent", "resizeEvent", "mousePressEvent", "sizeHint", "event", "eventFilter"]
MODEL = ["data", "flags", "rowCount"]  # unguarded, `flags` ends in a segmentation fault


def test_a_failing_override_gives_one_notice(window, holder, notices, qtbot, click, wait):
    before = click("step")
    for name in WIDGET + MODEL:
        widget = with_model(name) if name in MODEL else with_override(name)
        holder.layout().addWidget(widget)
        holder.show()
        widget.show()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
        for _ in range(3):
            holder.grab()
            wait(lambda: notices.failures)
        assert len(notices.failures) == 1, name
        assert "work is kept" in notices.expect("in an override")
        holder.layout().removeWidget(widget)
        widget.deleteLater()
        wait(lambda: True)
    assert window.session.snapshot is before
    assert click("step").cycles is not before.cycles


def test_a_failure_on_closing_keeps_the_window_once(holder, notices, wait):
    widget = with_override("closeEvent")
    widget.show()
    assert not widget.close()
    wait(lambda: notices.failures)
    notices.expect("in an override")
    assert widget.close()


def test_classes_from_before_the_guard_have_it_too(window, holder, notices, wait):
    window.dropEvent(QEvent(QEvent.Type.Drop))
    wait(lambda: notices.failures)
    notices.expect("mimeData")
