"""Keeping the open project's work on disk as it goes, and reading it back after a crash.

It is JSON and raw bytes, in a folder that one window holds at a time. The index is written last
and in one step. Every other file is named after its content, so that a kill at any moment leaves
the index with the very files that it was written for. Lesson answers need none of this: they are
written as they are typed.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from platformdirs import user_data_path
from PySide6.QtCore import QLockFile, QObject, QTimer

from plusphase.errors import PlusphaseError
from plusphase.files.disk import write_file
from plusphase_app.session.priority import giving_way
from plusphase_app.session.worker import explain

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase.simulation.simulation import Simulation
    from plusphase.simulation.state import State
    from plusphase_app.documents.unsaved import UnsavedWork

INDEX, TITLE = "work.json", "title.txt"
VERSION = 2
DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)
INTERVAL_MS = 2000
MOST_SHARE = 0.03
"""Of the time. A network that takes long to write is written that much less often."""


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
        """The folders whose windows are gone, newest first, each locked for the caller."""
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
        from plusphase.simulation.state import notes_and_arrays

        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked() and not self._lock.tryLock(0):
                raise PlusphaseError(f"{self.folder}.lock: cannot be written.")
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise PlusphaseError(f"{self.folder}: cannot be made: {error.strerror}.") from None
        project, (notes, arrays) = sim.project, notes_and_arrays(sim)
        # A project's files seldom change, so each is hashed once.
        self._names = {
            id(content): self._names.get(id(content)) or (content, self._keep(content))
            for content in project.files.values()
        }
        files = {name: self._names[id(content)][1] for name, content in project.files.items()}
        # Views, not copies: a large network's would take much memory, and hold Python's lock.
        views = {name: each.ravel().view("u1").data for name, each in arrays.items()}
        stored = {name: self._keep(cast(bytes, each)) for name, each in views.items()}
        index = {key: getattr(project, key) for key in ("name", "data", "settings", "text", "path")}
        index |= {"digests": project.digests, "version": VERSION, "files": files, "arrays": stored}
        index |= {"run": notes, **flags}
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
                with giving_way():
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
