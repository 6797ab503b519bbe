"""Work in progress on disk, as JSON and raw bytes, in a folder that one window holds at a time.

The index is written last and in one step. Every other file is named after its content, so that
a kill at any moment leaves the index with the very files that it was written for.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_data_path
from PySide6.QtCore import QLockFile

from plusphase.errors import PlusphaseError
from plusphase.files.disk import write_file

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase.simulation.simulation import Simulation
    from plusphase.simulation.state import State

INDEX, TITLE = "work.json", "title.txt"
VERSION = 2
DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class RecoveredWork:
    project: Project
    state: State
    is_edited: bool
    weights_matter: bool

    def simulation(self) -> Simulation:
        from plusphase.simulation.state import resumed

        return resumed(self.project, self.state)


class RecoveryFolder:
    """One project's autosaved work, locked for as long as its window is open."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or _root() / uuid.uuid4().hex
        self._lock = QLockFile(f"{self.folder}.lock")
        self._lock.setStaleLockTime(0)  # however old, a lock holds while its process lives
        self._names: dict[int, tuple[bytes, str]] = {}

    @classmethod
    def abandoned(cls) -> Iterator[RecoveryFolder]:
        """Those whose windows are gone, newest first, each locked for the caller."""
        for folder in sorted(_root().glob("*/"), key=_written, reverse=True):
            if folder.is_dir() and (recovery := cls(folder))._lock.tryLock(0):
                if (folder / INDEX).is_file():
                    yield recovery
                else:
                    recovery.discard()

    @property
    def title(self) -> str:
        with suppress(*DAMAGE):
            return (self.folder / TITLE).read_text("utf-8")[:80]
        return "a project"

    @property
    def written(self) -> float:
        return _written(self.folder)

    def write(self, sim: Simulation, **flags: bool) -> None:
        from plusphase.simulation.state import state_of

        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked() and not self._lock.tryLock(0):
                raise PlusphaseError(f"{self.folder}.lock: cannot be written.")
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise PlusphaseError(f"{self.folder}: cannot be made: {error.strerror}.") from None
        project, state = sim.project, state_of(sim)
        # A project's files seldom change, so each is hashed once.
        self._names = {
            id(content): self._names.get(id(content)) or (content, self._keep(content))
            for content in project.files.values()
        }
        files = {name: self._names[id(content)][1] for name, content in project.files.items()}
        stored = {name: self._keep(each) for name, each in state.arrays.items()}
        index = {key: getattr(project, key) for key in ("name", "data", "settings", "text", "path")}
        index |= {"digests": project.digests, "version": VERSION, "files": files, "arrays": stored}
        index |= {"run": state.notes, **flags}
        write_file(self.folder / TITLE, project.name.encode(errors="replace"))
        write_file(self.folder / INDEX, json.dumps(index, default=str).encode())
        wanted = {INDEX, TITLE, *files.values(), *stored.values()}
        for file in self.folder.iterdir():
            if file.name not in wanted:
                with suppress(OSError):
                    file.unlink()

    def _keep(self, content: bytes) -> str:
        name = hashlib.sha256(content).hexdigest()[:32]
        if not (self.folder / name).exists():
            write_file(self.folder / name, content)
        return name

    def read(self) -> RecoveredWork:
        from plusphase.project.project import Project
        from plusphase.simulation.state import State

        def contents(names: Mapping[str, str]) -> dict[str, bytes]:
            return {
                key: (self.folder / Path(name).name).read_bytes() for key, name in names.items()
            }

        try:
            index: dict[str, Any] = json.loads((self.folder / INDEX).read_bytes())
            if index["version"] > VERSION:
                raise PlusphaseError("a newer version of plusphase wrote it.")
            path = index["path"] and Path(index["path"])
            tables = index["data"], contents(index["files"]), index["settings"]
            project = Project(index["name"], *tables, path, index["text"], index.get("digests", {}))
            flags = index["is_edited"], index["weights_matter"]
            # Version 1 has its few notes in the index itself.
            state = State(index.get("run", index), contents(index["arrays"]))
            return RecoveredWork(project, state, *flags)
        except DAMAGE as error:
            raise PlusphaseError(
                f"The work in {self.folder} cannot be recovered: {error}"
            ) from None

    def release(self) -> None:
        """Leave the work for a later start."""
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            (self.folder / INDEX).unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._names = {}
        self.release()


def _root() -> Path:
    return user_data_path("plusphase", appauthor=False) / "recovery"


def _written(folder: Path) -> float:
    with suppress(OSError):
        return (folder / INDEX).stat().st_mtime
    return 0
