"""The versions that a project's files have gone through while it was open."""

from __future__ import annotations

from dataclasses import dataclass, replace

from plusphase.formats.project_file import digests_of
from plusphase.formats.project_merge import Version, merge
from plusphase.formats.project_save import project_text
from plusphase.project.project import Project


@dataclass(frozen=True)
class _Change:
    version: Version
    is_own: bool
    stored: Project | None = None
    """Kept only for the last of a row of outside changes, which holds them all."""


class Versions:
    """Undo takes back the user's own edits, even saved ones, but not what was changed elsewhere."""

    def __init__(self, opened: Project) -> None:
        self._changes: tuple[_Change, ...] = (_Change(Version.under(opened), is_own=True),)

    def saved(self, own: Project, stored: Project) -> None:
        """What a save adds, such as the weights, is no edit, so Undo leaves it too."""
        version = Version(project_text(own), digests_of(own.files))
        self._changes = (*self._changes, _Change(version, is_own=True))
        if version != Version.under(stored):
            self.changed_outside(stored)

    def changed_outside(self, stored: Project) -> None:
        *earlier, last = self._changes
        change = _Change(Version.under(stored), is_own=False, stored=stored)
        self._changes = (*earlier, replace(last, stored=None), change)

    def up_to_date(self, project: Project) -> Project:
        """A project that Undo brought back, with the outside changes that were made since.

        It stays behind at one that conflicts with it, or that would cost its network.
        """
        changes, version = self._changes, Version.under(project)
        places = [place for place, each in enumerate(changes) if each.version == version]
        for change in changes[places[-1] + 1 :] if places else ():
            if change.is_own:
                project = change.version.stamp(project)
            elif change.stored is not None:
                merged, conflicts = merge(project, change.stored)
                if conflicts or project.rebuilds(merged):
                    break
                project = merged
        return project
