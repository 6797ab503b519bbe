"""New, New from table, Save and Save As, the question on closing, and recovery after a crash."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from plusphase.errors import PlusphaseError
from plusphase_app.documents.autosave import Autosave
from plusphase_app.documents.recovery import Locker, Work
from plusphase_app.documents.saving import Saver
from plusphase_app.documents.unsaved import Unsaved
from plusphase_app.session.worker import explain
from plusphase_app.widgets import file_dialogs
from plusphase_app.widgets.dialogs import in_background, question

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase_app.documents.table_dialog import Preview
    from plusphase_app.documents.watching import Watcher
    from plusphase_app.session.session import Session
    from plusphase_app.window.main_window import MainWindow

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.dat *.dtbl *.gz);;All files (*)"


class _Open(NamedTuple):
    unsaved: Unsaved
    saver: Saver
    autosave: Autosave
    watcher: Watcher


class ProjectFiles(QObject):
    """It is made before the window shows, so the engine is imported only when needed."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._open: _Open | None = None
        self._is_saving = False
        first, anchor = window.file_menu.actions()[0], window.file_menu_anchor
        self.actions = {
            "new": self._action("New", "Ctrl+N", self.new_project, first),
            "from_table": self._action(
                "New from Table…", "Ctrl+Shift+N", self.new_from_table, first
            ),
            "save": self._action("Save", "Ctrl+S", self.save, anchor),
            "save_as": self._action("Save As…", "Ctrl+Shift+S", self.save_as, anchor),
        }
        window.file_menu.insertSeparator(self.actions["save"])
        window.project_opened.connect(self._opened)
        self._follow()

    def _action(self, text: str, keys: str, do: Callable[[], object], before: QAction) -> QAction:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(self._window.guarded(do))
        self._window.file_menu.insertAction(before, action)
        self._window.addAction(action)  # the menu bar is hidden on a projector
        return action

    def new_project(self) -> None:
        project = in_background(self._window, "Making a project…", _blank_project)
        self._window.open_project(project, lambda _: self._window.show_view("editor"))

    def new_from_table(self, path: Path | None = None) -> None:
        window = self._window
        if (table := path or file_dialogs.ask_to_open(window, "New from table", TABLES)) is None:
            return
        preview = in_background(window, "Reading the table…", lambda: _read_preview(table))
        from plusphase_app.documents.table_dialog import TableDialog

        dialog = TableDialog(preview, window)
        dialog.exec()
        dialog.deleteLater()
        if dialog.project is not None:
            window.open_project(dialog.project, lambda _: self._mark_new())

    def save(self, elsewhere: bool = False) -> bool:
        """Whether the project is now on disk. A failure becomes a notice."""
        if self._open is None or self._is_saving:
            return False
        self._is_saving, watcher = True, self._open.watcher
        watcher.pause()
        try:
            return self._open.saver.save(elsewhere)
        except Exception as error:
            self._window.notify(explain(error), failure=True)
            return False
        finally:
            self._is_saving = False
            watcher.resume()
            self._follow()

    def save_as(self) -> bool:
        return self.save(elsewhere=True)

    def confirm_close(self) -> bool:
        """Whether the open project may go, once the user has had the chance to save it."""
        if self._open is None or self._is_saving:
            return not self._is_saving
        unsaved = self._open.unsaved
        self._open.saver.settle()
        if not (what := unsaved.in_words()):
            return True
        title, detail = f"Save {unsaved.home.name}?", f"Otherwise you lose {what}."
        answer = question(self._window, title, detail, "Save", "Discard", "Cancel")
        return self.save() if answer == "Save" else answer == "Discard"

    def close(self) -> None:
        """The open project ends on purpose, so there is nothing to recover."""
        if self._open is not None:
            self._open.autosave.close()
            self._open.watcher.close()
        self._open = None

    def offer_recovery(self) -> None:
        """Offer back the work of windows that ended without closing, the latest first."""
        for locker in Locker.abandoned():
            when = time.strftime("%d %B at %H:%M", time.localtime(locker.written)).lstrip("0")
            answer = question(
                self._window,
                f"Recover your work on {locker.title}?",
                f"plusphase ended without closing it. The project, its settings, the "
                f"run and your answers are kept as they were on {when}.",
                "Recover",
                "Discard",
                "Later",
            )
            if answer == "Discard":
                in_background(self._window, "Discarding…", locker.discard)
                continue
            if answer == "Later" or not self._recover(locker):
                locker.release()
            return

    def _recover(self, locker: Locker) -> bool:
        try:
            work = in_background(self._window, "Recovering…", locker.read)
        except PlusphaseError as error:
            self._window.notify(str(error), failure=True)
            return False
        self._window.open_project(
            work.project, lambda session: self._restore(session, work, locker)
        )
        return True

    def _restore(self, session: Session, work: Work, locker: Locker) -> None:
        assert self._open is not None
        unsaved, _, autosave, _ = self._open
        unsaved.is_new = work.is_edited

        def restored() -> None:
            session.undo_stack.clear()
            unsaved.recovered_run = session.present.snapshot.run_id if work.weights_matter else None
            autosave.take_over(locker)
            session.notify(f"Recovered {work.project.name}.")
            self._follow()

        session.resume(work.simulation, restored)

    def _mark_new(self) -> None:
        if self._open is not None:
            self._open.unsaved.is_new = True
            self._open.autosave.keep(anyway=True)
            self._follow()

    def _opened(self) -> None:
        from plusphase_app.documents.watching import Watcher

        self.close()
        session = self._window.workspace.session
        unsaved = Unsaved(session)
        watcher = Watcher(self._window, unsaved, self)
        saver = Saver(self._window, unsaved, watcher)
        self._open = _Open(unsaved, saver, Autosave(unsaved, self), watcher)
        watcher.taken_in.connect(self._follow)
        session.project_changed.connect(self._follow)
        session.undo_stack.indexChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        for name in ("save", "save_as"):
            self.actions[name].setEnabled(self._open is not None)
        if self._open is not None and not self._is_saving:
            unsaved = self._open.unsaved
            self._window.setWindowModified(bool(unsaved.in_words()))
            if not unsaved.is_at_home:
                unsaved.session.apply(unsaved.at_home, None)


def _blank_project() -> Project:
    from plusphase.editing.models import blank_project

    return blank_project()


def _read_preview(path: Path) -> Preview:
    from plusphase_app.documents.table_dialog import read_preview

    return read_preview(path)
