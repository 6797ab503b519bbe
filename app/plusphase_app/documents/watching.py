"""Following the edits that are made elsewhere to an open project's files."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file
from plusphase.formats.project_file import parsed, within
from plusphase.formats.project_merge import Merge, Version, merge, read_changed
from plusphase.formats.project_save import keep_stored_version, save_beside
from plusphase.project.project import Project
from plusphase_app.documents.host import DocumentHost
from plusphase_app.documents.unsaved import Unsaved
from plusphase_app.session.worker import explain
from plusphase_app.widgets.dialogs import in_background, question

INTERVAL_MS = 200
MINE, THEIRS = "Keep mine", "Take the other"
MOST_NAMED = 5


class _Look(NamedTuple):
    marks: object
    ours: Project
    found: tuple[Project, Merge] | str | None
    """The project on disk and ours merged with it, or why it cannot be used, or nothing new."""


class Watcher(QObject):
    """It polls, on another thread: network drives send no events, and a rename ends a watch.

    A change counts once two looks agree, so that a file is seldom caught half written.
    """

    taken_in = Signal()

    def __init__(self, window: QWidget, host: DocumentHost, unsaved: Unsaved) -> None:
        super().__init__(window)
        self._host = host
        self._window, self._unsaved, self._session = window, unsaved, unsaved.session
        self._reader = ThreadPoolExecutor(1, "plusphase-watch")
        self._looking: Future[_Look | None] | None = None
        self._names: Sequence[str] = ()
        self._seen: object = None
        self._handled: object = None
        self._complaint = ""
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def pause(self) -> None:
        self._timer.stop()
        self._looking = None

    def resume(self) -> None:
        self._timer.start()

    def close(self) -> None:
        self.pause()
        self._reader.shutdown(wait=False)
        self.deleteLater()

    def catch_up(self) -> bool:
        """Before a save, settle all that it would otherwise overrule. False if the user cancels."""
        ours, home = self._session.project, self._unsaved.home
        if (path := home.path) is None or not path.exists():
            return True
        try:
            stored = in_background(
                self._window, "Saving…", lambda: read_changed(path, home, home.files)
            )
        except PlusphaseError as error:
            detail = f"{error}\nSaving keeps that version beside yours, under a numbered name."
            title = f"{path.name} was changed elsewhere, and cannot be used."
            return question(self._window, title, detail, "Save", "Cancel") == "Save"
        ours = self._unsaved.at_home(ours)
        if Version.under(ours) != Version.under(home):
            detail = "Undo went back past a change that its files still hold."
            return self._resolve(ours, stored, Version.under(stored).stamp(ours), detail, "Cancel")
        if Version.under(stored) == Version.under(home):
            return True
        merged = in_background(self._window, "Saving…", lambda: merge(ours, stored))
        return self._take_in(ours, stored, merged, "Cancel")

    def _poll(self) -> None:
        is_occupied = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        if is_occupied or self._session.working or (self._looking and not self._looking.done()):
            return
        looking, self._looking = self._looking, None
        look, home = looking.result() if looking else None, self._unsaved.home
        if look is not None and look.ours is self._session.project:
            self.pause()
            try:
                self._heed(look)
            except PlusphaseError as error:
                self._session.fail(error)
            finally:
                self.resume()
        elif home.path is not None and not self._unsaved.is_shipped:
            self._looking = self._reader.submit(self._look, home.path, home, self._session.project)

    def _look(self, path: Path, home: Project, ours: Project) -> _Look | None:
        names = {*home.digests, *self._names}
        before, self._seen = self._seen, (marks := _marks(path, names))
        if marks != before or marks == self._handled:
            return None
        found: tuple[Project, Merge] | str | None = None
        try:
            # A file that the project names may come only later.
            self._names = parsed(read_file(path), path.name)[2]
            stored = read_changed(path, home, {})
            if Version.under(stored) != Version.under(home):
                found = stored, merge(self._unsaved.at_home(ours), stored)
        except Exception as error:
            found = explain(error)
        return _Look(marks, ours, found) if marks == _marks(path, names) else None

    def _heed(self, look: _Look) -> None:
        self._handled, complaint = look.marks, ""
        if isinstance(look.found, str):
            complaint = f"A change made elsewhere was not taken in. {look.found}"
        if complaint != self._complaint:
            self._host.withdraw_notice(self._complaint)
            self._complaint = complaint
            if complaint:
                self._session.notify(complaint, failure=True)
        if isinstance(look.found, tuple):
            self._take_in(self._unsaved.at_home(look.ours), *look.found, "Later")

    def _take_in(self, ours: Project, stored: Project, merged: Merge, escape: str) -> bool:
        if conflicts := merged.conflicts:
            named = ", ".join(conflicts[:MOST_NAMED]) + ", …" * (len(conflicts) > MOST_NAMED)
            detail = f"It was changed both here and elsewhere, in {named}."
            return self._resolve(ours, stored, merged.project, detail, escape)
        changed = _changed_files(self._unsaved.home, stored)
        return self._adopt(merged.project, stored, f"Took in the changes to {changed}.")

    def _resolve(
        self, ours: Project, stored: Project, mine: Project, detail: str, escape: str
    ) -> bool:
        window, path = self._window, stored.path
        assert path is not None
        title = f"Which version of {path.name} do you want?"
        detail += "\nThe version that you do not choose is kept beside it, under a numbered name."
        answer = question(window, title, detail, MINE, THEIRS, escape)
        if answer == MINE:
            copy = in_background(window, "Saving…", lambda: keep_stored_version(path))
            return self._adopt(mine, stored, f"The other version is kept as {copy.name}.", True)
        if answer == THEIRS:
            copy = in_background(window, "Saving…", lambda: save_beside(ours, path))
            theirs = merge(ours, stored, prefer_ours=False).project
            return self._adopt(theirs, stored, f"Your version is kept as {copy.name}.", True)
        return False

    def _adopt(self, project: Project, stored: Project, news: str, lasting: bool = False) -> bool:
        session = self._session

        def done() -> None:
            self._unsaved.changed_outside(stored)
            self.taken_in.emit()

        # Undo is for the user's own steps, unless this one costs the network.
        step = "Take in outside changes" if session.project.rebuilds(project) else None
        self._host.notify(news, lasting=lasting)
        session.apply(project, step, done=done)
        return True


def _marks(path: Path, names: set[str]) -> object:
    """What changes whenever one of the project's files does."""
    marks = {}
    for name in (None, *names):
        with suppress(OSError, PlusphaseError):
            status = (path if name is None else within(path, name)).stat()
            marks[name] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return path, marks


def _changed_files(before: Project, after: Project) -> str:
    names = [name for name, each in after.digests.items() if each != before.digests.get(name)]
    if after.path is not None and (after.text != before.text or not names):
        names.insert(0, after.path.name)
    return ", ".join(names)
