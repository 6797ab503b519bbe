"""What each of the window's actions does, and when it can."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QInputDialog

from plusphase.errors import PlusphaseError
from plusphase_app.theme import icon
from plusphase_app.widgets.file_dialogs import ask_to_open, ask_to_save
from plusphase_app.widgets.labels import menu_text, tip
from plusphase_app.window import exports, help
from plusphase_app.window.actions import ACTIONS, CHECKABLE

if TYPE_CHECKING:
    from plusphase_app.lesson.view import LessonView
    from plusphase_app.session.session import Session
    from plusphase_app.window.main_window import MainWindow

WEIGHTS_FILES = "Weights (*.wts *.wts.gz *.json *.json.gz *.net *.net.gz);;All files (*)"


class Commands(dict[str, QAction]):
    """The QActions by name."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window = window
        for name, entry in ACTIONS.items():
            self[name] = action = QAction(entry.text, window, checkable=name in CHECKABLE)
            action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tip(f"{entry.help} ({keys})" if keys else entry.help))
            action.triggered.connect(window.guarded(partial(self.do, name)))
            window.addAction(action)
        display = window.display
        self.handlers: dict[str, Callable[..., object]] = {
            "init": lambda: self._session.init(),
            "init_same_seed": lambda: self._session.init(same_seed=True),
            "init_seed": self._init_with_seed,
            "step": lambda level=None: self._session.step(level),
            "run": lambda: self._session.run(),
            "stop": lambda: window.workspace.stop(),
            "test": self._test,
            "test_trial": self._test_trial,
            "batch_run": self._batch_run,
            "compare": self._compare,
            "what_if": self._what_if,
            "restore": lambda: self._session.change("Restore lesions", lambda sim: sim.restore()),
            "present": lambda: self._session.show_present(),
            "undo": lambda: self._session.undo(),
            "redo": lambda: self._session.redo(),
            "reset": lambda: self._session.apply(partial(replace, settings={}), "Reset settings"),
            "load_weights": self._load_weights,
            "save_weights": self._save_weights,
            "copy_picture": lambda: exports.copy_picture(window.workspace.panes.active_slot),
            "export_picture": lambda: exports.export_picture(window.workspace.panes.active_slot),
            "export_table": lambda: exports.export_table(window.workspace.panes.active_slot),
            "fill": lambda: window.workspace.panes.toggle_fill(),
            "lesson": lambda: window.workspace.panes.toggle_lesson(),
            "next_link": lambda: cast("LessonView", window.view("lesson")).follow_next(),
            "reset_layout": lambda: window.workspace.panes.reset(),
            "gallery": window.toggle_gallery,
            "open": self._open,
            "projector": lambda: display.set_projector(not display.theme.projector),
            "dark": lambda: display.set_dark(not display.theme.dark),
            "zoom_in": partial(display.zoom, 1),
            "zoom_out": partial(display.zoom, -1),
            "zoom_reset": partial(display.zoom, 0),
            "help": partial(help.show_shortcuts, window),
            "notes": lambda: help.show_notes(window, self._session.project),
            "about": partial(help.show_about, window),
            "quit": window.close,
        }

    def do(self, name: str, *words: str) -> None:
        self._window.notices.drop_news()
        self.handlers[name](*words)
        self.update_states()

    def restyle(self) -> None:
        for name, action in self.items():
            action.setIcon(icon(ACTIONS[name].icon))

    def update_states(self) -> None:
        window = self._window
        session, theme = window.session, window.display.theme
        enabled = {n: window.at_work or not each.needs_project for n, each in ACTIONS.items()}
        checked = {"projector": theme.projector, "dark": theme.dark}
        if session is not None and window.at_work:
            stack, snapshot, workspace = session.undo_stack, session.snapshot, window.workspace
            enabled |= {
                "stop": session.running or workspace.busy,
                "compare": bool(session.project.choices),
                "undo": stack.can_undo,
                "redo": stack.canRedo(),
                "reset": bool(session.project.settings),
                "restore": session.present.snapshot.weights.lesioned,
                "present": snapshot.showing != "present",
                "lesson": bool(session.project.spec.lesson),
                "next_link": bool(session.project.spec.lesson),
            }
            checked |= {
                "what_if": not workspace.what_if.isHidden(),
                "lesson": not workspace.panes.docks["lesson"].isHidden(),
            }
            self["undo"].setText(menu_text(f"Undo {stack.undoText()}".strip()))
            self["redo"].setText(menu_text(f"Redo {stack.redoText()}".strip()))
        for name, is_enabled in enabled.items():
            self[name].setEnabled(is_enabled)
        for name, is_checked in checked.items():
            self[name].setChecked(is_checked)

    @property
    def _session(self) -> Session:
        return self._window.workspace.session

    def _init_with_seed(self) -> None:
        now = min(self._session.snapshot.seed, 2**31 - 1)
        seed, chosen = QInputDialog.getInt(self._window, "Init", "Seed:", now, 0)
        if chosen:
            self._session.init(seed=seed)

    def _test(self, environment: str | None = None) -> None:
        if environment:
            self._session.tester.set_environment(environment)
        self._session.tester.test()
        self._window.show_view("events")

    def _test_trial(self, environment: str | None = None) -> None:
        if environment and environment != self._session.tester.environment:
            self._session.tester.set_environment(environment)
        self._session.test_trial()

    def _show_batches(self, *kinds: str, needs_room: bool = False) -> None:
        panes = self._window.workspace.panes
        panes.show_together(kinds)
        if needs_room:
            panes.make_room(panes.pane_of(panes.slot("graph")))

    def _batch_run(self) -> None:
        self._session.batches.run()
        self._show_batches("graph", "runs")

    def _compare(self, name: str | None = None) -> None:
        project = self._session.project
        if not (name := name or next(iter(project.choices), None)):
            raise PlusphaseError("This project has no choice to compare.")
        if not project.parameter(name).options:
            raise PlusphaseError(f"{name} has no options to compare. What if varies a number.")
        self._session.batches.compare(name)
        self._show_batches("graph", "runs", needs_room=True)

    def _what_if(self, name: str | None = None) -> None:
        bar = self._window.workspace.what_if
        if name or bar.isHidden():
            bar.begin(name)
            self._show_batches("graph", needs_room=True)
        else:
            bar.end()

    def _load_weights(self) -> None:
        if path := ask_to_open(self._window, "Load weights", WEIGHTS_FILES):
            self._session.load_weights(path)

    def _save_weights(self) -> None:
        name = f"{self._session.project.name}.wts"
        kinds = {"Weights (*.wts)": ".wts", "Gzipped weights (*.wts.gz)": ".wts.gz"}
        if path := ask_to_save(self._window, "Save weights", name, kinds):
            self._session.save_weights(path)

    def _open(self) -> None:
        kinds = "Projects (*.proj *.proj.gz);;All files (*)"
        if path := ask_to_open(self._window, "Open a project", kinds):
            self._window.open_project(Path(path))
