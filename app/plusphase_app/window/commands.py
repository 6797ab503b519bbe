"""What each of the window's actions does, and when it can."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMainWindow

from plusphase.errors import PlusphaseError, choose, spelled, unknown
from plusphase_app.session.worker import explain
from plusphase_app.theme import icon
from plusphase_app.widgets.file_dialogs import ask_to_open, ask_to_save
from plusphase_app.widgets.labels import menu_text, tip
from plusphase_app.window import help
from plusphase_app.window.actions import ACTIONS, CHECKABLE, NEW_RUN, RUN, RUN_ON, TAKE_A_WORD
from plusphase_app.window.exports import copy_picture, export_picture, export_table

if TYPE_CHECKING:
    from plusphase_app.lesson.view import LessonView
    from plusphase_app.session.session import Session
    from plusphase_app.session.snapshot import Snapshot
    from plusphase_app.views.tables.predictions import PredictionsView
    from plusphase_app.window.display import Display
    from plusphase_app.window.notices import Notices
    from plusphase_app.window.panes import Panes
    from plusphase_app.window.workspace import Workspace


WEIGHTS_FILES = "Weights (*.wts *.wts.gz *.json *.json.gz *.net *.net.gz);;All files (*)"


class Commands(dict[str, QAction]):
    """The QActions by name. The window gives the handlers of those that open and save."""

    def __init__(
        self,
        window: QMainWindow,
        display: Display,
        notices: Notices,
        handlers: Mapping[str, Callable[..., object]],
    ) -> None:
        super().__init__()
        self._window, self._display, self._notices = window, display, notices
        self._workspace: Workspace | None = None
        self.project_in_sight = False
        for name, entry in ACTIONS.items():
            self[name] = action = QAction(entry.text, window, checkable=name in CHECKABLE)
            action.setWhatsThis(entry.help)
            action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tip(f"{entry.help} ({keys})" if keys else entry.help))
            action.triggered.connect(self.guarded(partial(self.do, name)))
            window.addAction(action)
        self._handlers: dict[str, Callable[..., object]] = {
            **handlers,
            "init": lambda: self._session.init(),
            "init_same_seed": lambda: self._session.init(same_seed=True),
            "init_seed": self._init_with_seed,
            "step": lambda level=None: self._session.step(level),
            "run": lambda: self._session.run(),
            "stop": lambda: self.workspace.stop(),
            "test": self._test,
            "test_trial": self._test_trial,
            "predict": lambda: cast("PredictionsView", self._panes.show_view("predictions")).ask(),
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
            "copy_picture": lambda: copy_picture(self._panes.active_slot),
            "export_picture": lambda: export_picture(self._panes.active_slot),
            "export_table": lambda: export_table(self._panes.active_slot),
            "fill": lambda: self._panes.toggle_fill(),
            "lesson": lambda: self._panes.toggle_lesson(),
            "next_link": lambda: cast("LessonView", self._panes.view("lesson")).follow_next(),
            "previous_link": lambda: cast("LessonView", self._panes.view("lesson")).follow_next(-1),
            "parameters": lambda: self._panes.toggle_parameters(),
            "reset_layout": lambda: self._panes.reset(),
            "projector": lambda: display.set_projector(not display.theme.projector),
            "dark": lambda: display.set_dark(not display.theme.dark),
            "zoom_in": partial(display.zoom, 1),
            "zoom_out": partial(display.zoom, -1),
            "zoom_reset": partial(display.zoom, 0),
            "help": partial(help.show_shortcuts, window),
            "notes": lambda: help.show_notes(window, self._session.project, display.language),
            "about": partial(help.show_about, window),
            "quit": window.close,
        }

    def do(self, name: str, *words: str) -> None:
        self._notices.drop_passing()
        self._handlers[name](*words)
        self.update_states()

    def press(
        self, name: str, word: str | None = None, view: str | None = None, from_lesson: bool = False
    ) -> bool:
        """Do an action of the window's (True) or one that a view offers (False)."""
        key, words = name.strip().replace(" ", "_"), [word] if word else []
        if view is None and (own := spelled(key, ACTIONS)):
            if from_lesson and not ACTIONS[own].for_lessons:
                raise PlusphaseError(f"A lesson cannot press {own}.")
            if words and own not in TAKE_A_WORD:
                raise PlusphaseError(f"'{own}' takes no word after it.")
            self.do(own, *words)
            return True
        panes = self._panes
        slot = panes.slot(view) if view else panes.offering(key.casefold())
        if slot is None:
            offers = (offer.name for each in panes.slots.values() for offer in each.offers)
            raise PlusphaseError(unknown("action", name, dict.fromkeys([*ACTIONS, *offers])))
        offered = choose("action", key, [offer.name for offer in slot.offers])
        self._notices.drop_passing()
        panes.bring_forward(slot)
        getattr(slot.required(), offered)(*words)
        return False

    def guarded(self, do: Callable[[], object]) -> Callable[[], None]:
        """`do` as a Qt slot whose failure becomes a notice."""

        def slot() -> None:
            # Buttons take no focus, so a value typed without Enter would otherwise not count.
            if isinstance(field := self._window.focusWidget(), QLineEdit) and field.isModified():
                field.editingFinished.emit()
            try:
                do()
            except Exception as error:
                self._notices.add(explain(error), failure=True)

        return slot

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            raise PlusphaseError("No project is open.")
        return self._workspace

    def act_on(self, workspace: Workspace | None, in_sight: bool) -> None:
        """Follow the window to another project, or to the gallery, which hides the project."""
        self._workspace, self.project_in_sight = workspace, in_sight
        self.update_states()

    def restyle(self) -> None:
        for name, action in self.items():
            action.setIcon(icon(ACTIONS[name].icon))
        self._draw_run()

    def update_states(self) -> None:
        workspace, theme, in_sight = self._workspace, self._display.theme, self.project_in_sight
        enabled = {name: in_sight or not each.needs_project for name, each in ACTIONS.items()}
        enabled["save"] = enabled["save_as"] = workspace is not None
        checked = {"projector": theme.projector, "dark": theme.dark}
        if workspace is not None and in_sight:
            session = workspace.session
            stack, snapshot = session.undo_stack, session.snapshot
            enabled |= {
                "stop": session.running or workspace.busy(),
                "compare": bool(session.project.choices),
                "predict": any(s.kind == "predictions" for s in workspace.panes.slots.values()),
                "undo": stack.can_undo,
                "redo": stack.canRedo(),
                "reset": bool(session.project.settings),
                "restore": session.present.snapshot.weights.lesioned,
                "present": snapshot.showing != "present",
                "lesson": bool(session.project.spec.lesson),
                "next_link": bool(session.project.spec.lesson),
                "previous_link": session.next_link > 0,
            }
            checked |= {
                "what_if": not workspace.what_if.isHidden(),
                "lesson": not workspace.panes.docks["lesson"].isHidden(),
                "parameters": workspace.panes.shows_parameters,
            }
            self._name_run(session.present.snapshot)
            self["undo"].setText(menu_text(f"Undo {stack.undoText()}".strip()))
            self["redo"].setText(menu_text(f"Redo {stack.redoText()}".strip()))
        for name, is_enabled in enabled.items():
            self[name].setEnabled(is_enabled)
        for name, is_checked in checked.items():
            self[name].setChecked(is_checked)

    def _name_run(self, snapshot: Snapshot) -> None:
        """The button says which network it will train."""
        goes_on = snapshot.trials or snapshot.record[-1]["weights"]
        text = NEW_RUN if snapshot.starts_afresh else RUN_ON if goes_on else RUN
        if not snapshot.running and text != self["run"].text():
            self["run"].setText(text)
            self._draw_run()

    def _draw_run(self) -> None:
        action = self["run"]
        picture = "autorenew" if action.text() == NEW_RUN else "play"
        action.setIcon(icon(picture, self._display.theme.on_accent))
        action.setIconVisibleInMenu(False)  # which has another background

    @property
    def _session(self) -> Session:
        return self.workspace.session

    @property
    def _panes(self) -> Panes:
        return self.workspace.panes

    def _init_with_seed(self) -> None:
        now = min(self._session.snapshot.seed, 2**31 - 1)
        seed, chosen = QInputDialog.getInt(self._window, "Init", "Seed:", now, 0)
        if chosen:
            self._session.init(seed=seed)

    def _test(self, environment: str | None = None) -> None:
        if environment:
            self._session.tester.set_environment(environment)
        self._session.tester.test()
        self._panes.show_view("events")

    def _test_trial(self, environment: str | None = None) -> None:
        if environment and environment != self._session.tester.environment:
            self._session.tester.set_environment(environment)
        self._session.test_trial()

    def _show_batches(self, *kinds: str, needs_room: bool = False) -> None:
        panes = self._panes
        if "runs" in kinds and self._session.project.spec.most_epochs == 1:
            kinds = ("runs",)  # one epoch makes no curve
        panes.show_together(kinds)
        if needs_room:
            panes.make_room(panes.pane_of(panes.slot(kinds[-1])))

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
        bar = self.workspace.what_if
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
        kinds["Weights for Go emergent (*.json)"] = ".json"
        if path := ask_to_save(self._window, "Save weights", name, kinds):
            self._session.save_weights(path)
