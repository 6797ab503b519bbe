"""Dialogs: a question with named answers, and a progress box for a long wait."""

import html
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QProgressDialog, QWidget

from plusphase_app.widgets.labels import tip

Result = TypeVar("Result")
PATIENCE_MS = 400
ROLES = {
    "Cancel": QMessageBox.ButtonRole.RejectRole,
    "Later": QMessageBox.ButtonRole.RejectRole,
    "Discard": QMessageBox.ButtonRole.DestructiveRole,
}


def question(parent: QWidget, text: str, detail: str, *answers: str) -> str:
    """The first answer is the default, and the last is what Escape gives."""
    box = QMessageBox(parent)
    box.setWindowTitle("plusphase")
    box.setTextFormat(Qt.TextFormat.RichText)
    box.setText(f"<b>{html.escape(text)}</b>{tip(detail)}")
    buttons = [box.addButton(a, ROLES.get(a, QMessageBox.ButtonRole.AcceptRole)) for a in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    return next((a for a, b in zip(answers, buttons, strict=True) if b is clicked), answers[-1])


def wait_until(parent: QWidget, text: str, is_over: Callable[[], bool]) -> None:
    """The window goes on painting, but takes no commands."""
    loop, poll = QEventLoop(), QTimer(interval=10)
    progress = QProgressDialog(text, "", 0, 0, parent, minimumDuration=PATIENCE_MS)
    progress.setWindowTitle("plusphase")
    progress.setCancelButton(None)
    progress.setWindowModality(Qt.WindowModality.WindowModal)
    progress.setValue(0)
    poll.timeout.connect(lambda: loop.quit() if is_over() else None)
    poll.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    poll.stop()
    progress.reset()
    progress.deleteLater()


def in_background(parent: QWidget, text: str, work: Callable[[], Result]) -> Result:
    """The result of `work`, or its exception, from another thread."""
    with ThreadPoolExecutor(1, "plusphase-file") as thread:
        future = thread.submit(work)
        wait_until(parent, text, future.done)
    return future.result()
