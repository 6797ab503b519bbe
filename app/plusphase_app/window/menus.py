"""The menu bar, and the menus that drop from the toolbar's buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu

from plusphase_app.preferences import Preferences
from plusphase_app.session.playback import PACES, STEP_LEVELS
from plusphase_app.widgets.labels import menu_text, tip
from plusphase_app.window.commands import Commands
from plusphase_app.window.display import Display

BATCH_SIZES = (3, 5, 10, 20, 50, 100)


class Menus:
    """Menus that depend on the project are filled each time that they open."""

    def __init__(
        self, window: QMainWindow, commands: Commands, display: Display, preferences: Preferences
    ) -> None:
        self._window, self._commands = window, commands
        self._display, self._preferences = display, preferences
        bar = window.menuBar()
        file = self._add(bar.addMenu("&File"), "new from_table gallery open")
        file.addMenu(self._refilled("Open Recent", self._recent))
        self._add(file, "| save save_as |")
        self._add(file, "load_weights save_weights | export_picture export_table | quit")
        self._add(bar.addMenu("&Edit"), "undo redo | reset restore | copy_picture")
        self.init = self._add(QMenu(window), "init init_same_seed init_seed")
        self.levels = self._refilled("Step Size", self._levels)
        self.tests = self._refilled("Test On", self._tests)
        self.choices = self._refilled("Compare", self._choices)
        self.weights = self._refilled("Weights", self._weights)
        self.views = self._refilled("Views", self._views)
        run = self._add(bar.addMenu("&Run"), "init init_same_seed init_seed | step run stop")
        run.addMenu(self.levels)
        run.addMenu(self._refilled("Pace", self._paces))
        self._add(run, "| test test_trial | batch_run compare what_if")
        run.addMenu(self._refilled("Runs in a Batch", self._batch_sizes))
        self._add(run, "| present")
        run.addMenu(self.weights)
        view = bar.addMenu("&View")
        view.addMenu(self.views)
        self._add(view, "lesson next_link fill reset_layout | projector")
        view.addMenu(self._refilled("Project On", self._screens))
        self._add(view, "dark | zoom_in zoom_out zoom_reset")
        self._add(bar.addMenu("&Help"), "help notes about")

    def _add(self, menu: QMenu, names: str) -> QMenu:
        for name in names.split():
            if name == "|":
                menu.addSeparator()
            else:
                menu.addAction(self._commands[name])
        return menu

    def _refilled(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        menu = QMenu(title, self._window, toolTipsVisible=True)

        def refill() -> None:
            menu.clear()
            if self._commands.project_in_sight or fill in (self._recent, self._screens):
                fill(menu)
            if menu.isEmpty():
                menu.addAction("Nothing here yet").setEnabled(False)

        menu.aboutToShow.connect(refill)
        return menu

    def _item(
        self, menu: QMenu, text: str, do: Callable[[], object], checked: bool | None = None
    ) -> QAction:
        action = menu.addAction(menu_text(text))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(self._commands.guarded(do))
        return action

    def _recent(self, menu: QMenu) -> None:
        for path in self._preferences.recent:
            self._item(menu, str(path), partial(self._commands.do, "open", str(path)))

    def _levels(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for level in STEP_LEVELS:
            choose = partial(session.set_step_level, level)
            self._item(menu, level.capitalize(), choose, level == session.step_level)

    def _paces(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for pace, text in PACES.items():
            self._item(menu, text, partial(session.set_pace, pace), pace == session.pace)

    def _batch_sizes(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        now = session.project.spec.training.runs
        for runs in sorted({now, *BATCH_SIZES}):
            self._item(menu, str(runs), partial(session.set, "training.runs", runs), runs == now)

    def _tests(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for name in session.project.spec.environments:
            test = partial(self._commands.press, "test", name)
            self._item(menu, f"Test on {name}", test, name == session.tester.environment)
        self._add(menu, "| test_trial")

    def _choices(self, menu: QMenu) -> None:
        for name, control in self._commands.workspace.session.project.controls.items():
            if control.options:
                self._item(menu, f"Compare {name}", partial(self._commands.press, "compare", name))

    def _weights(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for name, shipped in session.project.spec.weights.items():
            item = self._item(menu, name, partial(session.load_weights, name))
            item.setToolTip(tip(shipped.help))
        self._add(menu, "| load_weights save_weights")

    def _views(self, menu: QMenu) -> None:
        panes = self._commands.workspace.panes
        for title in panes.slots:
            if panes.slots[title].kind != "lesson":
                self._item(menu, title, partial(panes.show_view, title))
        self._add(menu, "| lesson reset_layout")

    def _screens(self, menu: QMenu) -> None:
        for screen in QGuiApplication.screens():
            text = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            self._item(menu, text, partial(self._display.project_on, screen.name()))
