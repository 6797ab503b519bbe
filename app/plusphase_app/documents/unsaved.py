"""What would be lost if the open project were closed now, and the versions of its files."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import attrgetter

from PySide6.QtGui import QUndoCommand

from plusphase.formats.project_file import digests_of
from plusphase.formats.project_merge import Version, merge
from plusphase.formats.project_save import project_text
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder
from plusphase_app.session.session import Session
from plusphase_app.session.undo import BY_HAND, INIT, LOAD_WEIGHTS, NEXT_RUN, PIN_WEIGHTS

FRESH_WEIGHTS = (INIT, NEXT_RUN, LOAD_WEIGHTS, PIN_WEIGHTS)
"""After these undo steps, weights that were set by hand are given up or safe."""
LONG_TRAINING = 30.0
"""Seconds of computing. A shorter run is quicker to repeat than to be asked about."""


@dataclass(frozen=True)
class _Change:
    version: Version
    is_own: bool
    stored: Project | None = None
    """Kept only for the last of a row of outside changes, which holds them all."""


class UnsavedWork:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._changes: tuple[_Change, ...] = (_Change(Version.under(session.project), is_own=True),)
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
        since = snapshot.seconds - (seconds if run == snapshot.run_id else 0)
        return f"{snapshot.epoch:,} epochs of training" if since > LONG_TRAINING else ""

    def description(self) -> str:
        return " and ".join(filter(None, ("your changes" * self.edits, self.weights)))

    def changed_outside(self, stored: Project) -> None:
        *earlier, last = self._changes
        change = _Change(Version.under(stored), is_own=False, stored=stored)
        self._changes = (*earlier, replace(last, stored=None), change)
        self.on_disk = stored

    def saved(self, own: Project, project: Project) -> None:
        """What a save adds, such as the weights, is no edit, so Undo leaves it too."""
        version = Version(project_text(own), digests_of(own.files))
        self._changes = (*self._changes, _Change(version, is_own=True))
        if version != Version.under(project):
            self.changed_outside(project)
        self.on_disk, self.is_new, self.recovered_run = project, False, None
        self._saved_step = self._last_by_hand()
        snapshot = self.session.present.snapshot
        self._saved_run = snapshot.run_id, snapshot.seconds

    @property
    def is_rebased(self) -> bool:
        origin = attrgetter("name", "path", "text", "digests")
        return origin(self.session.project) == origin(self.on_disk)

    def rebased(self, project: Project) -> Project:
        """A project that Undo brought back, with the saves and outside changes made since.

        Undo takes back the user's own edits, even saved ones, but not what was changed elsewhere.
        The project stays behind at a change that conflicts with it, or would cost its network.
        """
        changes, version, on_disk = self._changes, Version.under(project), self.on_disk
        places = [place for place, each in enumerate(changes) if each.version == version]
        for change in changes[places[-1] + 1 :] if places else ():
            if change.is_own:
                project = change.version.stamp(project)
            elif change.stored is not None:
                merged, conflicts = merge(project, change.stored)
                if conflicts or project.rebuilds(merged):
                    break
                project = merged
        if (project.name, project.path) == (on_disk.name, on_disk.path):
            return project
        return replace(project, name=on_disk.name, path=on_disk.path)

    def _last_by_hand(self) -> QUndoCommand | None:
        stack = self.session.undo_stack
        for index in reversed(range(stack.index())):
            if (text := stack.text(index)) in (BY_HAND, *FRESH_WEIGHTS):
                return stack.command(index) if text == BY_HAND else None
        return None
