"""The menu bar, and the menus that drop from the toolbar's buttons."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu

from plusphase_app.session.paces import PACES, STEP_LEVELS
from plusphase_app.widgets.labels import menu_text, tip

if TYPE_CHECKING:
    from plusphase_app.window.main_window import MainWindow

BATCH_SIZES = (3, 5, 10, 20, 50, 100)


class Menus:
    """Menus that depend on the project are filled each time that they open."""

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        bar = window.menuBar()
        self.file = self._add(bar.addMenu("&File"), "gallery open")
        self.file.addMenu(self._live("Open Recent", self._recent))
        self.file_anchor = self.file.addSeparator()
        self._add(self.file, "load_weights save_weights | export_picture export_table | quit")
        self._add(bar.addMenu("&Edit"), "undo redo | reset restore | copy_picture")
        self.init = self._add(QMenu(window), "init init_same_seed init_seed")
        self.levels = self._live("Step Size", self._levels)
        self.tests = self._live("Test On", self._tests)
        self.choices = self._live("Compare", self._choices)
        self.weights = self._live("Weights", self._weights)
        self.views = self._live("Views", self._views)
        run = self._add(bar.addMenu("&Run"), "init init_same_seed init_seed | step run stop")
        run.addMenu(self.levels)
        run.addMenu(self._live("Pace", self._paces))
        self._add(run, "| test test_trial | batch_run compare what_if")
        run.addMenu(self._live("Runs in a Batch", self._batch_sizes))
        self._add(run, "| present")
        run.addMenu(self.weights)
        view = bar.addMenu("&View")
        view.addMenu(self.views)
        self._add(view, "lesson next_link fill reset_layout | projector")
        view.addMenu(self._live("Project On", self._screens))
        self._add(view, "dark | zoom_in zoom_out zoom_reset")
        self._add(bar.addMenu("&Help"), "help notes about")

    def _add(self, menu: QMenu, names: str) -> QMenu:
        for name in names.split():
            if name == "|":
                menu.addSeparator()
            else:
                menu.addAction(self._window.commands[name])
        return menu

    def _live(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        menu = QMenu(title, self._window, toolTipsVisible=True)

        def refill() -> None:
            menu.clear()
            if self._window.at_work or fill in (self._recent, self._screens):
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
        action.triggered.connect(self._window.guarded(do))
        return action

    def _recent(self, menu: QMenu) -> None:
        for path in self._window.preferences.recent:
            self._item(menu, str(path), partial(self._window.open_project, path))

    def _levels(self, menu: QMenu) -> None:
        session = self._window.workspace.session
        for level in STEP_LEVELS:
            choose = partial(session.set_step_level, level)
            self._item(menu, level.capitalize(), choose, level == session.step_level)

    def _paces(self, menu: QMenu) -> None:
        session = self._window.workspace.session
        for pace, text in PACES.items():
            self._item(menu, text, partial(session.set_pace, pace), pace == session.pace)

    def _batch_sizes(self, menu: QMenu) -> None:
        session = self._window.workspace.session
        now = session.project.spec.training.runs
        for runs in sorted({now, *BATCH_SIZES}):
            self._item(menu, str(runs), partial(session.set, "training.runs", runs), runs == now)

    def _tests(self, menu: QMenu) -> None:
        session = self._window.workspace.session
        for name in session.project.spec.environments:
            test = partial(self._window.press, "test", name)
            self._item(menu, f"Test on {name}", test, name == session.tester.environment)
        self._add(menu, "| test_trial")

    def _choices(self, menu: QMenu) -> None:
        for name, control in self._window.workspace.session.project.controls.items():
            if control.options:
                self._item(menu, f"Compare {name}", partial(self._window.press, "compare", name))

    def _weights(self, menu: QMenu) -> None:
        session = self._window.workspace.session
        for name, shipped in session.project.spec.weights.items():
            item = self._item(menu, name, partial(session.load_weights, name))
            item.setToolTip(tip(shipped.help))
        self._add(menu, "| load_weights save_weights")

    def _views(self, menu: QMenu) -> None:
        panes = self._window.workspace.panes
        for title in panes.slots:
            if panes.slots[title].kind != "lesson":
                self._item(menu, title, partial(self._window.show_view, title))
        self._add(menu, "| lesson reset_layout")

    def _screens(self, menu: QMenu) -> None:
        for screen in QGuiApplication.screens():
            text = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            self._item(menu, text, partial(self._window.display.project_on, screen.name()))
