"""New, Open, Save and Save As, the question on closing, and recovery after a crash."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from plusphase.errors import PlusphaseError
from plusphase_app.documents.recovery import Autosave, RecoveredWork, RecoveryFolder
from plusphase_app.session.worker import explain
from plusphase_app.widgets import file_dialogs
from plusphase_app.widgets.dialogs import in_background, question

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase_app.documents.saving import Saver
    from plusphase_app.documents.table_dialog import Preview
    from plusphase_app.documents.unsaved import UnsavedWork
    from plusphase_app.documents.watching import Watcher
    from plusphase_app.session.session import Session

PROJECTS = "Projects (*.proj *.proj.gz);;All files (*)"


class DocumentHost(Protocol):
    """What opening and saving projects may ask of the window."""

    def open_project(
        self,
        project: Project | str | PathLike[str],
        prepare: Callable[[Session], object] | None = None,
    ) -> None:
        """Open it in place of the open one, and call `prepare` with its session."""

    def show_view(self, name: str) -> object:
        """Bring a view forward, by title or by kind."""

    def notify(self, text: str, failure: bool = False, lasting: bool = False) -> None:
        """Show a notice. A failure, or a lasting one, stays until it is dismissed."""


class _Document(NamedTuple):
    unsaved: UnsavedWork
    saver: Saver
    autosave: Autosave
    watcher: Watcher


class ProjectFiles(QObject):
    """The File menu's work. It is made before the window shows, so it imports the engine late."""

    def __init__(self, window: QWidget, host: DocumentHost) -> None:
        super().__init__(window)
        self._window, self._host = window, host
        self._document: _Document | None = None
        self._is_saving = False
        self.discarded = False
        """Whether the user gave up their work when `confirm_close` was last called."""

    def open(self, path: str | None = None) -> None:
        if chosen := path or file_dialogs.ask_to_open(self._window, "Open a project", PROJECTS):
            self._host.open_project(Path(chosen))

    def new_project(self) -> None:
        project = in_background(self._window, "Making a project…", _blank_project)
        self._host.open_project(project, lambda _: self._host.show_view("editor"))

    def new_from_pictures(self) -> None:
        title = "New from pictures: the folder with a subfolder for each class"
        if folder := file_dialogs.ask_for_folder(self._window, title):
            self.new_from_table(folder)

    def new_from_table(self, path: Path | None = None) -> None:
        window = self._window
        if (
            table := path or file_dialogs.ask_to_open(window, "New from table", file_dialogs.TABLES)
        ) is None:
            return
        preview = in_background(window, f"Reading {table.name}…", lambda: _read_preview(table))
        from plusphase_app.documents.table_dialog import TableDialog

        dialog = TableDialog(preview, window)
        dialog.exec()
        dialog.deleteLater()
        if dialog.project is not None:
            self._host.open_project(dialog.project, lambda _: self._mark_new())

    def save(self, elsewhere: bool = False) -> bool:
        """Whether the project is now on disk. A failure becomes a notice."""
        if self._document is None or self._is_saving:
            return False
        self._is_saving, watcher = True, self._document.watcher
        watcher.pause()
        try:
            return self._document.saver.save(elsewhere)
        except Exception as error:
            self._host.notify(explain(error), failure=True)
            return False
        finally:
            self._is_saving = False
            watcher.resume()
            self._show_modified()

    def confirm_close(self) -> bool:
        """Whether the open project may go, once the user has had the chance to save it."""
        self.discarded = False
        if self._document is None or self._is_saving:
            return not self._is_saving
        unsaved = self._document.unsaved
        self._document.saver.finish_edits()
        if not (what := unsaved.description()):
            return True
        title, detail = f"Save {unsaved.on_disk.name}?", f"Otherwise you lose {what}."
        answer = question(self._window, title, detail, "Save", "Discard", "Cancel")
        self.discarded = answer == "Discard"
        return self.save() if answer == "Save" else self.discarded

    def close(self) -> None:
        """The open project ends on purpose, so there is nothing to recover."""
        if self._document is not None:
            self._document.autosave.close()
            self._document.watcher.close()
        self._document = None

    def offer_recovery(self) -> None:
        """Offer back the work of windows that ended without closing, the latest first."""
        for recovery in RecoveryFolder.abandoned():
            when = time.strftime("%d %B at %H:%M", time.localtime(recovery.written)).lstrip("0")
            answer = question(
                self._window,
                f"Recover your work on {recovery.title}?",
                f"plusphase ended without closing it. The project, its settings, the "
                f"run and your answers are kept as they were on {when}.",
                "Recover",
                "Discard",
                "Later",
            )
            if answer == "Discard":
                in_background(self._window, "Discarding…", recovery.discard)
                continue
            if answer == "Later" or not self._recover(recovery):
                recovery.release()
            return

    def _recover(self, recovery: RecoveryFolder) -> bool:
        try:
            work = in_background(self._window, "Recovering…", recovery.read)
        except PlusphaseError as error:
            self._host.notify(str(error), failure=True)
            return False
        self._host.open_project(
            work.project, lambda session: self._restore(session, work, recovery)
        )
        return True

    def _restore(self, session: Session, work: RecoveredWork, recovery: RecoveryFolder) -> None:
        assert self._document is not None
        unsaved, _, autosave, _ = self._document
        unsaved.is_new = work.is_edited

        def restored() -> None:
            session.undo_stack.clear()
            unsaved.recovered_run = session.present.snapshot.run_id if work.weights_matter else None
            autosave.take_over(recovery)
            session.notify(f"Recovered {work.project.name}.")
            self._show_modified()

        session.resume(work.simulation, restored)

    def _mark_new(self) -> None:
        if self._document is not None:
            self._document.unsaved.is_new = True
            self._document.autosave.save(anyway=True)
            self._show_modified()

    def opened(self, session: Session) -> None:
        """Look after this project from now on."""
        from plusphase_app.documents.saving import Saver
        from plusphase_app.documents.unsaved import UnsavedWork
        from plusphase_app.documents.watching import Watcher

        self.close()
        unsaved, announce = UnsavedWork(session), partial(self._host.notify, lasting=True)
        watcher = Watcher(self._window, unsaved, announce)
        saver = Saver(self._window, unsaved, watcher, announce)
        self._document = _Document(unsaved, saver, Autosave(unsaved, self), watcher)
        watcher.changes_merged.connect(self._show_modified)
        session.project_changed.connect(self._show_modified)
        session.undo_stack.indexChanged.connect(self._show_modified)
        self._show_modified()

    def _show_modified(self) -> None:
        if self._document is not None and not self._is_saving:
            unsaved = self._document.unsaved
            self._window.setWindowModified(bool(unsaved.description()))
            if not unsaved.is_rebased:
                unsaved.session.apply(unsaved.rebased, None)


def _blank_project() -> Project:
    from plusphase.editing.models import blank_project

    return blank_project()


def _read_preview(path: Path) -> Preview:
    from plusphase_app.documents.table_dialog import read_preview

    return read_preview(path)
