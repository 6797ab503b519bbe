"""Keeping the open project's work on disk as it goes, for after a crash.

Lesson answers need none of this: they are written as they are typed.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer

from plusphase_app.editor.recovery import Locker
from plusphase_app.editor.unsaved import Unsaved
from plusphase_app.session.worker import explain

INTERVAL_MS = 2000
MOST_SHARE = 0.03
"""Of the time. A network that takes long to write is written that much less often."""


class Autosave(QObject):
    """Looks at the latest snapshot now and then, so the simulation never waits for it."""

    def __init__(self, unsaved: Unsaved, parent: QObject) -> None:
        super().__init__(parent)
        self._unsaved, self._session = unsaved, unsaved.session
        self._locker = Locker()
        self._writer = ThreadPoolExecutor(1, "plusphase-autosave")
        self._writing: Future[None] | None = None
        self._rest_until = 0.0
        self._has_warned = False
        self._kept = self._state()
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self.keep)
        self._timer.start()

    def take_over(self, locker: Locker) -> None:
        """Go on in the folder that the work was recovered from, so that it is never on no disk."""
        earlier, self._locker = self._locker, locker
        self._writer.submit(earlier.discard)
        self.keep(anyway=True)

    def _state(self) -> object:
        snapshot = self._session.present.snapshot
        return snapshot.project, snapshot.project.path, snapshot.weights_version, snapshot.trials

    def keep(self, anyway: bool = False) -> None:
        """Write the work if it has changed, or `anyway` as soon as there is time."""
        if anyway:
            self._kept = None
        if self._writing is not None:
            if not self._writing.done():
                return
            self._report(self._writing.exception())
            self._writing = None
        if time.monotonic() < self._rest_until or (state := self._state()) == self._kept:
            return
        self._kept, unsaved, locker = state, self._unsaved, self._locker
        snapshot = self._session.present.snapshot
        flags = {"is_edited": unsaved.edits, "weights_matter": bool(unsaved.weights)}

        def write() -> None:
            started = time.monotonic()
            locker.write(snapshot, **flags)
            self._rest_until = started + (time.monotonic() - started) / MOST_SHARE

        self._writing = self._writer.submit(write)

    def _report(self, error: BaseException | None) -> None:
        if isinstance(error, Exception):
            self._kept = None
            if not self._has_warned:
                warning = f"Your work could not be recovered after a crash. {explain(error)}"
                self._session.notify(warning, failure=True)
        self._has_warned = error is not None

    def close(self) -> None:
        """The project was closed on purpose. Python waits for this at its exit."""
        self._timer.stop()
        self._writer.submit(self._locker.discard)
        self._writer.shutdown(wait=False)
        self.deleteLater()
