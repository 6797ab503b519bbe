import pytest
from PySide6.QtCore import Qt

import plusphase


@pytest.fixture(scope="session")
def project():
    """Short, and without its lesson, whose typesetting is tested elsewhere."""
    return plusphase.open_project("model_and_task").edit({"training.epochs": 10, "lesson": None})


@pytest.fixture
def window(open_window, project):
    return open_window(project)


@pytest.fixture
def click(window, qtbot, settle):
    """Click a widget, or a toolbar button by name, and wait for what follows."""

    def clicked(target):
        widget = window.toolbar.buttons[target] if isinstance(target, str) else target
        assert widget.isVisible()
        assert widget.isEnabled()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        settle(window)
        return window.session.snapshot

    return clicked


@pytest.fixture
def choose(window, settle):
    """Open a menu and choose the item with this text."""

    def chosen(menu, text):
        menu.aboutToShow.emit()
        (action,) = [each for each in menu.actions() if each.text() == text]
        action.trigger()
        settle(window)

    return chosen


@pytest.fixture
def key(window, qtbot, wait, settle):
    def pressed(keys):
        window.activateWindow()
        wait(window.isActiveWindow)
        qtbot.keySequence(window, keys)
        settle(window)

    return pressed
