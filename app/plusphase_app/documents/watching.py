"""Following the edits that are made elsewhere to an open project's files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file
from plusphase.formats.project_file import markdown_beside, parsed, within
from plusphase.formats.project_merge import Merge, Version, merge, read_changed
from plusphase.formats.project_save import keep_stored_version, save_beside
from plusphase.project.project import Project
from plusphase_app.documents.unsaved import UnsavedWork
from plusphase_app.session.worker import explain
from plusphase_app.widgets.dialogs import in_background, question

INTERVAL_MS = 200
MINE, THEIRS = "Keep mine", "Take the other"
MOST_NAMED = 5

Announce = Callable[[str], None]
"""Shows a notice that stays until it is dismissed."""


class _Check(NamedTuple):
    signature: object
    ours: Project
    found: tuple[Project, Merge] | str | None
    """The project on disk and ours merged with it, or why it cannot be used, or nothing new."""


class Watcher(QObject):
    """Polls the files on another thread: network drives send no events, and a rename ends a watch.

    A change counts once two checks agree, so that a file is seldom caught half written.
    """

    changes_merged = Signal()

    def __init__(self, window: QWidget, unsaved: UnsavedWork, announce: Announce) -> None:
        super().__init__(window)
        self._announce = announce
        self._window, self._unsaved, self._session = window, unsaved, unsaved.session
        self._checked: _Check | None = None
        self._names: Sequence[str] = ()
        self._seen: object = None
        self._handled: object = None
        self._complaint = ""
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def pause(self) -> None:
        self._timer.stop()
        self._session.chores.drop(self)
        self._checked = None

    def resume(self) -> None:
        self._timer.start()

    def close(self) -> None:
        self.pause()
        self.deleteLater()

    def merge_before_save(self) -> bool:
        """Before a save, merge what it would otherwise overwrite. False if the user cancels."""
        ours, on_disk = self._session.project, self._unsaved.on_disk
        if (path := on_disk.path) is None or not path.exists():
            return True
        try:
            stored = in_background(
                self._window, "Saving…", lambda: read_changed(path, on_disk, on_disk.files)
            )
        except PlusphaseError as error:
            detail = f"{error}\nSaving keeps that version beside yours, under a numbered name."
            title = f"{path.name} was changed elsewhere, and cannot be used."
            return question(self._window, title, detail, "Save", "Cancel") == "Save"
        ours = self._unsaved.rebased(ours)
        if Version.under(ours) != Version.under(on_disk):
            detail = "Undo went back past a change that its files still hold."
            return self._resolve(ours, stored, Version.under(stored).stamp(ours), detail, "Cancel")
        if Version.under(stored) == Version.under(on_disk):
            return True
        merged = in_background(self._window, "Saving…", lambda: merge(ours, stored))
        return self._merge_in(ours, stored, merged, "Cancel")

    def _poll(self) -> None:
        is_occupied = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        if is_occupied or self._session.working or self in self._session.chores.keys:
            return
        check, self._checked = self._checked, None
        on_disk, ours = self._unsaved.on_disk, self._session.project
        if check is not None and check.ours is ours:
            self.pause()
            try:
                self._handle(check)
            except PlusphaseError as error:
                self._session.fail(error)
            finally:
                self.resume()
        elif (path := on_disk.path) is not None and not self._unsaved.is_shipped:
            self._session.chores.start(self, lambda _: self._check(path, on_disk, ours), self._keep)

    def _keep(self, check: _Check | None) -> None:
        self._checked = check

    def _check(self, path: Path, on_disk: Project, ours: Project) -> _Check | None:
        names = {*on_disk.digests, *self._names}
        before, self._seen = self._seen, (signature := _signature(path, names))
        if signature != before or signature == self._handled:
            return None
        found: tuple[Project, Merge] | str | None = None
        try:
            # A file that the project names may come only later.
            self._names = parsed(read_file(path), path.name)[2]
            stored = read_changed(path, on_disk, {})
            if Version.under(stored) != Version.under(on_disk):
                found = stored, merge(self._unsaved.rebased(ours), stored)
        except Exception as error:
            found = explain(error)
        return _Check(signature, ours, found) if signature == _signature(path, names) else None

    def _handle(self, check: _Check) -> None:
        self._handled, complaint = check.signature, ""
        if isinstance(check.found, str):
            complaint = f"A change made elsewhere was not taken in. {check.found}"
        if complaint != self._complaint:
            self._session.outdated.emit(self._complaint)
            self._complaint = complaint
            if complaint:
                self._session.notify(complaint, failure=True)
        if isinstance(check.found, tuple):
            self._merge_in(self._unsaved.rebased(check.ours), *check.found, "Later")

    def _merge_in(self, ours: Project, stored: Project, merged: Merge, cancel: str) -> bool:
        if conflicts := merged.conflicts:
            named = ", ".join(conflicts[:MOST_NAMED]) + ", …" * (len(conflicts) > MOST_NAMED)
            detail = f"It was changed both here and elsewhere, in {named}."
            return self._resolve(ours, stored, merged.project, detail, cancel)
        changed = _changed_files(self._unsaved.on_disk, stored)
        return self._adopt(merged.project, stored, f"Took in the changes to {changed}.")

    def _resolve(
        self, ours: Project, stored: Project, mine: Project, detail: str, cancel: str
    ) -> bool:
        window, path = self._window, stored.path
        assert path is not None
        title = f"Which version of {path.name} do you want?"
        detail += "\nThe version that you do not choose is kept beside it, under a numbered name."
        answer = question(window, title, detail, MINE, THEIRS, cancel)
        if answer == MINE:
            copy = in_background(window, "Saving…", lambda: keep_stored_version(path))
            return self._adopt(mine, stored, f"The other version is kept as {copy.name}.", True)
        if answer == THEIRS:
            copy = in_background(window, "Saving…", lambda: save_beside(ours, path))
            theirs = merge(ours, stored, prefer_ours=False).project
            return self._adopt(theirs, stored, f"Your version is kept as {copy.name}.", True)
        return False

    def _adopt(self, project: Project, stored: Project, notice: str, lasting: bool = False) -> bool:
        session = self._session

        def done() -> None:
            self._unsaved.changed_outside(stored)
            self.changes_merged.emit()

        # Undo is for the user's own steps, unless this one costs the network.
        step = "Take in outside changes" if session.project.rebuilds(project) else None
        notify = self._announce if lasting else session.notify
        notify(notice)
        session.apply(project, step, done=done)
        return True


def _signature(path: Path, names: set[str]) -> object:
    """What changes whenever one of the project's files does."""
    signature = {}
    with suppress(OSError, PlusphaseError):  # a translation may be added at any time
        names = names | set(markdown_beside(path, names))
    for name in (None, *names):
        with suppress(OSError, PlusphaseError):
            status = (path if name is None else within(path, name)).stat()
            signature[name] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return path, signature


def _changed_files(before: Project, after: Project) -> str:
    names = [name for name, each in after.digests.items() if each != before.digests.get(name)]
    if after.path is not None and (after.text != before.text or not names):
        names.insert(0, after.path.name)
    return ", ".join(names)
