"""Keeping the open project's work on disk as it goes, for after a crash.

Lesson answers need none of this: they are written as they are typed.
"""

from __future__ import annotations

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from plusphase_app.documents.recovery import RecoveryFolder
from plusphase_app.documents.unsaved import UnsavedWork
from plusphase_app.session.worker import explain

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation

INTERVAL_MS = 2000
MOST_SHARE = 0.03
"""Of the time. A network that takes long to write is written that much less often."""


class Autosave(QObject):
    """Writes a copy of the simulation now and then, so training waits only for the copying."""

    def __init__(self, unsaved: UnsavedWork, parent: QObject) -> None:
        super().__init__(parent)
        self._unsaved, self._session = unsaved, unsaved.session
        self._recovery = RecoveryFolder()
        self._writer = ThreadPoolExecutor(1, "plusphase-autosave")
        self._writing: Future[None] | None = None
        self._is_copying = False
        self._rest_until = 0.0
        self._has_warned = self._is_closed = False
        self._kept = self._state()
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self.save)
        self._timer.start()

    def take_over(self, recovery: RecoveryFolder) -> None:
        """Go on in the folder that the work was recovered from, so that a copy always exists."""
        earlier, self._recovery = self._recovery, recovery
        self._writer.submit(earlier.discard)
        self.save(anyway=True)

    def _state(self) -> object:
        snapshot = self._session.present.snapshot
        moment = snapshot.trials, snapshot.frame.phase, snapshot.frame.cycle
        return snapshot.project, snapshot.project.path, snapshot.weights_version, moment

    def save(self, anyway: bool = False) -> None:
        """Write the work if it has changed, or `anyway` as soon as there is time."""
        if anyway:
            self._kept = None
        # Asking for a copy would make a replay that is under way begin again.
        if self._is_copying or (self._session.working and not self._session.running):
            return
        if self._writing is not None:
            if not self._writing.done():
                return
            self._report(self._writing.exception())
            self._writing = None
        if time.monotonic() < self._rest_until or (state := self._state()) == self._kept:
            return
        self._kept, self._is_copying = state, True
        self._session.copy_present(self._write, self._not_copied)

    def _not_copied(self, error: Exception) -> None:
        self._is_copying = False
        self._report(error)

    def _write(self, sim: Simulation) -> None:
        if self._is_closed:
            return
        self._is_copying, unsaved, recovery = False, self._unsaved, self._recovery
        flags = {"is_edited": unsaved.edits, "weights_matter": bool(unsaved.weights)}

        def write() -> None:
            started = time.monotonic()
            try:
                recovery.write(sim, **flags)
            finally:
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
        self._is_closed = True
        self._timer.stop()
        self._writer.submit(self._recovery.discard)
        self._writer.shutdown(wait=False)
        self.deleteLater()
