import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from plusphase_app.widgets import file_dialogs


class Replies(list):
    """The buttons to press in the coming questions. `asked` has the text of those that came."""

    def __init__(self):
        self.asked = []

    def press(self):
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            self.asked.append(box.text())
            buttons = {button.text(): button for button in box.buttons()}
            buttons.get(self.pop(0) if self else "", box.escapeButton()).click()


@pytest.fixture
def replies(qapp):
    replies, timer = Replies(), QTimer(interval=5)
    timer.timeout.connect(replies.press)
    timer.start()
    yield replies
    timer.stop()
    assert not replies, "a question was never asked"


@pytest.fixture
def destinations(monkeypatch):
    """The files to choose in the coming Save As dialogs. None is Cancel."""
    paths = []
    monkeypatch.setattr(file_dialogs, "ask_to_save", lambda *_: paths.pop(0))
    return paths
