"""A seeded monkey, which clicks whatever is in sight."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from plusphase_app.session.playback import PACES, STEP_LEVELS
from plusphase_app.window.actions import ACTIONS
from tests.support.shipped import cut_short, every_project

ACTIONS_EACH = int(os.environ.get("PLUSPHASE_CLICKS", 130))
AWAITED_ACTIONS = 30
"""Fewer, as each is done and drawn in full. Each project draws other ones."""
HASTY = every_project() if "PLUSPHASE_CLICKS" in os.environ else ["genrec", "xor"]
SEED = os.environ.get("PLUSPHASE_CLICK_SEED", "0")
TYPED = ("0", "1", "2", "0,5", "-3", "1e99", "nan", "", "auto", "ten", "<i>&x", "[2, 2]")
LEAVING = ("new", "from_table", "save", "save_as", "quit", "gallery", "help", "notes", "about")
RESTYLING = ("projector", "dark", "zoom_in", "zoom_out", "zoom_reset")
LEFT = Qt.MouseButton.LeftButton


class Monkey:
    def __init__(self, window, qtbot, wait, rng):
        self.window, self.qtbot, self.wait, self.rng = window, qtbot, wait, rng

    def any(self, kind, fits=lambda widget: True):
        found = self.window.workspace.findChildren(kind)
        usable = [each for each in found if each.isVisible() and each.isEnabled() and fits(each)]
        return self.rng.choice(usable) if usable else None

    def main_action(self):
        self.window.commands[self.rng.choice(["init", "step", "run", "stop", "undo"])].trigger()

    def action(self):
        names = [name for name in ACTIONS if name not in LEAVING + RESTYLING]
        self.window.commands[self.rng.choice(names)].trigger()

    def restyle(self):
        self.window.commands[self.rng.choice(RESTYLING)].trigger()

    def options(self):
        self.window.session.set_pace(self.rng.choice(list(PACES)))
        self.window.session.set_step_level(self.rng.choice(STEP_LEVELS))

    def menu(self):
        menus = self.window.menus
        own = self.any(QToolButton, lambda button: button.menu())
        offered = [menus.views, menus.views, menus.weights, menus.tests, menus.choices]
        menu = self.rng.choice(offered + ([own.menu()] * 3 if own else []))
        menu.aboutToShow.emit()
        if actions := menu.actions():
            self.rng.choice(actions).trigger()

    def button(self):
        if button := self.any(QAbstractButton, lambda b: not getattr(b, "menu", lambda: None)()):
            self.qtbot.mouseClick(button, LEFT)

    def combo_or_tab(self):
        if widget := self.any(self.rng.choice([QComboBox, QComboBox, QTabBar])):
            keys = Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Left, Qt.Key.Key_Right
            self.qtbot.keyClick(widget, self.rng.choice(keys))

    def slider(self):
        if slider := self.any(QSlider):
            slider.setValue(self.rng.randint(slider.minimum(), slider.maximum()))

    def typing(self):
        if line := self.any(QLineEdit):
            line.selectAll()
            self.qtbot.keyClicks(line, self.rng.choice(TYPED))
            self.qtbot.keyClick(line, Qt.Key.Key_Return)

    def drag(self):
        def is_canvas(widget):
            is_own = type(widget).__module__.startswith("plusphase")
            in_table = isinstance(widget.parent(), QAbstractScrollArea)
            return (is_own or in_table) and min(widget.width(), widget.height()) > 60

        if widget := self.any(QWidget, is_canvas):
            start, end = (
                QPoint(self.rng.randrange(widget.width()), self.rng.randrange(widget.height()))
                for _ in range(2)
            )
            end = self.rng.choice([start, end])
            self.qtbot.mousePress(widget, LEFT, pos=start)
            self.qtbot.mouseMove(widget, end)
            self.qtbot.mouseRelease(widget, LEFT, pos=end)

    def pause(self):
        passes = iter(range(25))
        self.wait(lambda: not self.window.busy or next(passes, None) is None)

    def act(self):
        habits = {
            self.main_action: 15,
            self.action: 12,
            self.restyle: 0.5,
            self.options: 4,
            self.menu: 10,
            self.button: 12,
            self.combo_or_tab: 12,
            self.slider: 10,
            self.typing: 6,
            self.drag: 18,
            self.pause: 4,
        }
        self.rng.choices(list(habits), list(habits.values()))[0]()
        if isinstance(popup := QApplication.activePopupWidget(), QMenu):
            popup.close()


@pytest.fixture
def clicking(open_window, qtbot, wait, notices, caplog, monkeypatch):
    """`clicking(name, actions, ready)` has the monkey act whenever `ready(window)` holds."""
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: ("", ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: "")
    monkeypatch.setattr(QMessageBox, "exec", lambda _: 0)
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_, **__: (7, True))

    def click(name, actions, ready):
        window = open_window(name, size=(1024, 768))
        monkey = Monkey(window, qtbot, wait, random.Random(f"{SEED} {name}"))
        for _ in range(actions):
            monkey.act()
            wait(lambda: ready(window))
        window.workspace.stop()
        wait(lambda: not window.busy)
        # Refusing a typed value is right; an exception that is no PlusphaseError is logged.
        notices.failures.clear()
        assert not [record.exc_info for record in caplog.records if record.name == "plusphase"]

    return click


@pytest.mark.parametrize("name", every_project())
def test_random_clicks(name, few_seeds, chosen_paces, clicking):
    """It waits for each click's work, so it takes the same path however busy the machine is."""
    with cut_short():
        clicking(name, AWAITED_ACTIONS, lambda window: not window.busy)


@pytest.mark.parametrize("name", HASTY)
@pytest.mark.slow
def test_random_clicks_that_seldom_wait_for_the_engine(name, bounded, clicking):
    clicking(name, ACTIONS_EACH, lambda window: True)
