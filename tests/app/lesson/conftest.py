import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from plusphase import open_project


@pytest.fixture
def with_lesson():
    """A small project with this text as its lesson."""
    return lambda text: open_project("genrec").edit({}, {"lesson.md": text.encode()})


@pytest.fixture
def click_link(qtbot):
    """Click the lesson's n-th link with the mouse."""

    def click(view, number):
        for passage in view.passages:
            block = passage.document().begin()
            while block.isValid():
                for run in block.textFormats():
                    if run.format.anchorHref() == str(number):
                        cursor = QTextCursor(block)
                        cursor.setPosition(block.position() + run.start + min(1, run.length - 1))
                        point = passage.cursorRect(cursor).center()
                        point.setX(point.x() + 2)
                        assert passage.anchorAt(point) == str(number)
                        qtbot.mouseClick(passage.viewport(), Qt.MouseButton.LeftButton, pos=point)
                        return
                block = block.next()
        pytest.fail(f"link {number} is not on show")

    return click
