"""A student's answers, written to the user's data folder as they are typed.

Each project has a folder there, with a file for each answer, so that two windows on one project
do not overwrite each other's work.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path
from PySide6.QtCore import QObject, Signal

from plusphase.errors import PlusphaseError
from plusphase.formats.files import read_file, write_file
from plusphase.project.shipped import shipped_folder

if TYPE_CHECKING:
    from plusphase.project.project import Project

STUDENT = "student.txt"
ORIGIN = "project.txt"


@dataclass(frozen=True)
class Figure:
    file: str
    caption: str


@dataclass(frozen=True)
class Answer:
    text: str = ""
    figures: tuple[Figure, ...] = ()


class Answers(QObject):
    """By the question's name. Those to questions that a lesson no longer has are kept too."""

    replaced = Signal()
    """Answers were read from the disk, so what is on show may be out of date."""
    failed = Signal(str, bool)
    """As a session's `noticed`."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._root = user_data_path("plusphase", appauthor=False) / "answers"
        self._folder = self._root
        self._origin = ""
        self._answers: dict[str, Answer] = {}
        self._pictures: dict[str, bytes] = {}
        self._latest: dict[Path, bytes] = {}
        self._failing = False
        self._writer = ThreadPoolExecutor(1, "answers")
        self.student = ""
        with suppress(OSError, ValueError):
            self.student = (self._root / STUDENT).read_text("utf-8")

    def __getitem__(self, question: str) -> Answer:
        return self._answers.get(question, Answer())

    def picture(self, figure: Figure) -> bytes:
        """The figure as a PNG file."""
        return self._pictures[figure.file]

    def follow(self, project: Project) -> None:
        """Belong to this project from now on. Save As takes the answers along."""
        origin = _origin(project)
        if origin == self._origin or (self._origin and project.path is None):
            return
        is_opening, self._origin = not self._origin, origin
        prefix = _digest(project.name.encode())
        self._folder = self._root / f"{prefix}-{_digest(origin.encode(errors='replace'))}"
        if is_opening and project.path and not self._folder.exists():
            self._adopt_moved(prefix)
        carried, self._answers = self._answers, {}
        self._read()
        for question, answer in carried.items():
            self._keep(question, answer)
        self.replaced.emit()

    def set_student(self, name: str) -> None:
        self.student = name
        self._write(self._root / STUDENT, name.encode(errors="replace"))

    def set_text(self, question: str, text: str) -> None:
        if text != self[question].text:
            self._keep(question, replace(self[question], text=text))

    def attach(self, question: str, png: bytes, caption: str) -> None:
        figure, answer = Figure(f"{_digest(png)}.png", caption), self[question]
        self._pictures[figure.file] = png
        if figure not in answer.figures:
            self._keep(question, replace(answer, figures=(*answer.figures, figure)))

    def detach(self, question: str, figure: Figure) -> None:
        kept = tuple(each for each in self[question].figures if each != figure)
        self._keep(question, replace(self[question], figures=kept))
        if not any(figure.file == f.file for a in self._answers.values() for f in a.figures):
            path = self._folder / figure.file
            self._writer.submit(self._guarded, lambda: path.unlink(missing_ok=True))

    def close(self) -> None:
        """Wait until all is on the disk."""
        self._writer.shutdown()

    def _read(self) -> None:
        for path in self._folder.glob("*.json"):
            try:
                saved = json.loads(read_file(path))
                figures = [Figure(**each) for each in saved["figures"]]
                present = [each for each in figures if (self._folder / each.file).exists()]
                self._pictures |= {f.file: read_file(self._folder / f.file) for f in present}
                self._answers[saved["question"]] = Answer(str(saved["text"]), tuple(present))
            except (ValueError, KeyError, TypeError):
                self.failed.emit(f"{path}: this saved answer is damaged, and is left out.", True)

    def _adopt_moved(self, prefix: str) -> None:
        """Take up the answers to a project of this name that is no longer where it was."""
        with suppress(OSError, ValueError):
            marks = self._root.glob(f"{prefix}-*/{ORIGIN}")
            for mark in sorted(marks, key=lambda each: -each.parent.stat().st_mtime):
                was = Path(mark.read_text("utf-8"))
                if was.is_absolute() and not was.exists():
                    shutil.copytree(mark.parent, self._folder)
                    self._write(self._folder / ORIGIN, self._origin.encode(errors="replace"))
                    return

    def _keep(self, question: str, answer: Answer) -> None:
        self._answers[question] = answer
        needed = {figure.file: self.picture(figure) for figure in answer.figures}
        for name, content in (needed | {ORIGIN: self._origin.encode(errors="replace")}).items():
            self._write(self._folder / name, content, replaces=False)
        saved = json.dumps({"question": question, **asdict(answer)}, indent=1)
        self._write(self._folder / f"{_digest(question.encode())}.json", saved.encode())

    def _write(self, path: Path, content: bytes, replaces: bool = True) -> None:
        """On another thread, so that a slow disk never holds up typing."""

        def write() -> None:
            is_latest = self._latest.get(path) is content
            if is_latest and (replaces or not path.exists()):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_file(path, content)
                self._failing = False

        self._latest[path] = content
        self._writer.submit(self._guarded, write)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except (OSError, PlusphaseError) as error:
            if not self._failing:
                advice = "Export them as a PDF before you close the project."
                self.failed.emit(f"Your answers cannot be kept. {advice} ({error})", True)
            self._failing = True


def _origin(project: Project) -> str:
    """What tells this project from others of its name, and outlasts an upgrade."""
    if project.path is None:
        return f"unsaved {_digest(project.files.get(project.spec.lesson or '', b''))}"
    path = project.path.resolve()
    return "shipped" if path.is_relative_to(shipped_folder()) else str(path)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
