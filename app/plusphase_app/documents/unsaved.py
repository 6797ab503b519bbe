"""What would be lost if the open project were closed now."""

from __future__ import annotations

from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING

from plusphase.project.shipped import shipped_folder
from plusphase_app.session.undo import BY_HAND, INIT, LOAD_WEIGHTS, NEXT_RUN, PIN_WEIGHTS

if TYPE_CHECKING:
    from PySide6.QtGui import QUndoCommand

    from plusphase.project.project import Project
    from plusphase_app.session.session import Session

FRESH_WEIGHTS = (INIT, NEXT_RUN, LOAD_WEIGHTS, PIN_WEIGHTS)
"""After these undo steps, weights that were set by hand are given up or safe."""
LONG_TRAINING = 30.0
"""Seconds of computing. A shorter run is quicker to repeat than to be asked about."""


class UnsavedWork:
    def __init__(self, session: Session) -> None:
        from plusphase_app.documents.versions import Versions

        self.session = session
        self._versions = Versions(session.project)
        self.on_disk = session.project
        """The project as it was opened, last saved, or last changed on the disk."""
        self.is_new = False
        """Whether it has yet to be saved at all: it was recovered, or made from a table."""
        self.recovered_run: int | None = None
        self._saved_step: QUndoCommand | None = None
        self._saved_run: tuple[int, float] = (0, 0.0)

    @property
    def is_shipped(self) -> bool:
        path = self.on_disk.path
        return path is not None and path.is_relative_to(shipped_folder())

    @property
    def edits(self) -> bool:
        """Turning the controls of a shipped project is using it, not editing it."""
        now, on_disk = self.session.project, self.on_disk
        if self.is_new or (now.data, now.files) != (on_disk.data, on_disk.files):
            return True
        return now.settings != on_disk.settings and not self.is_shipped

    @property
    def set_by_hand(self) -> bool:
        return self._last_by_hand() not in (None, self._saved_step)

    @property
    def weights(self) -> str:
        """In words, the weights that would be a loss, if any."""
        snapshot = self.session.present.snapshot
        if self.set_by_hand:
            return "the weights that you set by hand"
        if snapshot.run_id == self.recovered_run:
            return "the recovered weights"
        run, seconds = self._saved_run
        since = self._seconds() - (seconds if run == snapshot.run_id else 0)
        return f"{snapshot.epoch:,} epochs of training" if since > LONG_TRAINING else ""

    def description(self) -> str:
        return " and ".join(filter(None, ("your changes" * self.edits, self.weights)))

    def changed_outside(self, stored: Project) -> None:
        self._versions.changed_outside(stored)
        self.on_disk = stored

    def saved(self, own: Project, project: Project) -> None:
        self._versions.saved(own, project)
        self.on_disk, self.is_new, self.recovered_run = project, False, None
        self._saved_step = self._last_by_hand()
        self._saved_run = self.session.present.snapshot.run_id, self._seconds()

    @property
    def is_rebased(self) -> bool:
        origin = attrgetter("name", "path", "text", "digests")
        return origin(self.session.project) == origin(self.on_disk)

    def rebased(self, project: Project) -> Project:
        """A project that Undo brought back, with the saves and outside changes made since."""
        project, on_disk = self._versions.up_to_date(project), self.on_disk
        if (project.name, project.path) == (on_disk.name, on_disk.path):
            return project
        return replace(project, name=on_disk.name, path=on_disk.path)

    def _seconds(self) -> float:
        return self.session.present.snapshot.seconds

    def _last_by_hand(self) -> QUndoCommand | None:
        stack = self.session.undo_stack
        for index in reversed(range(stack.index())):
            if (text := stack.text(index)) in (BY_HAND, *FRESH_WEIGHTS):
                return stack.command(index) if text == BY_HAND else None
        return None
