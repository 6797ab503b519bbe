"""A student's answers, written to the user's data folder as they are typed.

Windows on one project follow each other's answers, and lose none of each other's words.
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file, write_file
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder

STUDENT = "student.txt"
ORIGIN = "project.txt"
LOCK_MS = 5000
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)
INTERVAL_MS = 250
WORDS = re.compile(r"\s|\S+")


@dataclass(frozen=True)
class Figure:
    file: str
    caption: str


@dataclass(frozen=True)
class Answer:
    text: str = ""
    figures: tuple[Figure, ...] = ()


def merged_answer(base: Answer, ours: Answer, theirs: Answer) -> Answer:
    removed = set(base.figures) - set(ours.figures)
    added = [each for each in ours.figures if each not in base.figures]
    figures = dict.fromkeys(each for each in (*theirs.figures, *added) if each not in removed)
    return Answer(merged_text(base.text, ours.text, theirs.text), tuple(figures))


class AnswerFiles:
    """A folder for each project and a file for each answer, with which a change is merged."""

    def __init__(self, root: Path, name: str, origin: str) -> None:
        self.root, self.origin = root, origin
        self._prefix = digest(name.encode(errors="replace"))
        self.folder = root / f"{self._prefix}-{digest(origin.encode(errors='replace'))}"

    def signature(self) -> object:
        """What changes whenever an answer or the student's name does."""
        found = {}
        with suppress(OSError):
            for path in (self.root / STUDENT, *self.folder.glob("*.json")):
                with suppress(OSError):
                    status = path.stat()
                    found[path] = status.st_mtime_ns, status.st_size, status.st_ino
        return found

    def student(self) -> str:
        with suppress(OSError, ValueError):
            return (self.root / STUDENT).read_text("utf-8")
        return ""

    def read(self, pictures: dict[str, bytes]) -> tuple[dict[str, Answer], list[Path]]:
        """The answers and the damaged files. Figures that `pictures` lacks are added to it."""
        answers, damaged = {}, []
        for path in self.folder.glob("*.json"):
            try:
                question, answer = _parsed(read_file(path))
                for file in {each.file for each in answer.figures} - pictures.keys():
                    with suppress(PlusphaseError):
                        pictures[file] = read_file(self.folder / file)
                present = tuple(each for each in answer.figures if each.file in pictures)
                answers[question] = Answer(answer.text, present)
            except DAMAGE:
                damaged.append(path)
        return answers, damaged

    def change_student(self, base: str, name: str) -> None:
        with self._locked():
            merged = merged_text(base, name, self.student() or base, " ")
            write_file(self.root / STUDENT, merged.encode(errors="replace"))

    def change(
        self, question: str, base: Answer, answer: Answer, pictures: Mapping[str, bytes]
    ) -> None:
        path = self.folder / f"{digest(question.encode())}.json"
        with self._locked():
            self.folder.mkdir(exist_ok=True)
            merged = merged_answer(base, answer, self._stored(path) or base)
            needed = {f.file: pictures[f.file] for f in merged.figures if f.file in pictures}
            for name, content in (needed | {ORIGIN: self.origin.encode(errors="replace")}).items():
                if not (self.folder / name).exists():
                    write_file(self.folder / name, content)
            write_file(
                path, json.dumps({"question": question, **asdict(merged)}, indent=1).encode()
            )
            for figure in set(base.figures) - set(answer.figures):
                if not any(
                    figure.file.encode() in read_file(p) for p in self.folder.glob("*.json*")
                ):
                    (self.folder / figure.file).unlink(missing_ok=True)

    def adopt_moved(self) -> None:
        """Take up the answers to a project that is gone, if it had this name or this folder."""
        with suppress(OSError, ValueError):
            found = () if self.folder.exists() else self.root.glob(f"*/{ORIGIN}")
            for file in sorted(found, key=lambda each: -each.parent.stat().st_mtime):
                was = Path(file.read_text("utf-8"))
                is_namesake = file.parent.name.startswith(self._prefix)
                is_related = is_namesake or was.parent == Path(self.origin).parent
                if is_related and was.is_absolute() and not was.exists():
                    shutil.copytree(file.parent, self.folder)
                    write_file(self.folder / ORIGIN, self.origin.encode(errors="replace"))
                    return

    def _stored(self, path: Path) -> Answer | None:
        if not path.exists():
            return None
        content = read_file(path)
        try:
            return _parsed(content)[1]
        except DAMAGE:  # its words may still be of use to the student
            write_file(path.with_name(f"{path.name}.{digest(content)}.damaged"), content)
            return None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.root.mkdir(parents=True, exist_ok=True)
        lock = QLockFile(str(self.root / "writing.lock"))
        lock.tryLock(LOCK_MS)  # to write without it is safer than not to write
        try:
            yield
        finally:
            lock.unlock()


def _parsed(content: bytes) -> tuple[str, Answer]:
    saved = json.loads(content)
    figures = (Figure(Path(each["file"]).name, str(each["caption"])) for each in saved["figures"])
    return str(saved["question"]), Answer(str(saved["text"]), tuple(figures))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@dataclass(frozen=True)
class _AnswerSheet:
    student: str = ""
    answers: dict[str, Answer] = field(default_factory=dict)


class _Reading(NamedTuple):
    signature: object
    sheet: _AnswerSheet
    damaged: list[Path]


class Answers(QObject):
    """The answers by question name. Those to questions that a lesson no longer has are kept too."""

    replaced = Signal()
    """Answers were read from the disk, so what is on show may be out of date."""
    failed = Signal(str, bool)
    """As a session's `noticed`."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._root = user_data_path("plusphase", appauthor=False) / "answers"
        self._files = AnswerFiles(self._root, "", "")
        self._sheet = self._written = _AnswerSheet()
        """What is on show, and what was on show when its changes last reached the disk."""
        self._pictures: dict[str, bytes] = {}
        self._signature: object = None
        self._damaged: set[Path] = set()
        self._failing = False
        # On another thread, so that a slow disk never holds up typing.
        self._disk = ThreadPoolExecutor(1, "answers")
        self._reading: tuple[_AnswerSheet, Future[_Reading | None]] | None = None
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._poll)

    def __getitem__(self, question: str) -> Answer:
        return self._sheet.answers.get(question, Answer())

    @property
    def student(self) -> str:
        return self._sheet.student

    def picture(self, figure: Figure) -> bytes:
        """The figure as a PNG file."""
        return self._pictures[figure.file]

    def follow(self, project: Project) -> None:
        """Belong to this project from now on. Save As adds the answers to any that it has."""
        origin, was = _origin(project), self._files.origin
        if origin == was or (was and project.path is None):
            return
        self._disk.submit(self._write).result()
        carried = self._sheet.answers
        self._files = AnswerFiles(self._root, project.name, origin)
        if not was and project.path:
            self._files.adopt_moved()
        self._reading = None
        self._take(self._read())
        for question, answer in carried.items():
            self._keep(question, _joined(answer, self[question]))
        self._timer.start()
        self.replaced.emit()

    def set_student(self, name: str) -> None:
        self._change(replace(self._sheet, student=name))

    def set_text(self, question: str, text: str) -> None:
        if text != self[question].text:
            self._keep(question, replace(self[question], text=text))

    def attach(self, question: str, png: bytes, caption: str) -> None:
        figure, answer = Figure(f"{digest(png)}.png", caption), self[question]
        self._pictures[figure.file] = png
        if figure not in answer.figures:
            self._keep(question, replace(answer, figures=(*answer.figures, figure)))

    def detach(self, question: str, figure: Figure) -> None:
        kept = tuple(each for each in self[question].figures if each != figure)
        self._keep(question, replace(self[question], figures=kept))

    def close(self) -> None:
        """Wait until all is on the disk."""
        self._timer.stop()
        self._disk.shutdown()
        self._write()

    def _keep(self, question: str, answer: Answer) -> None:
        self._change(replace(self._sheet, answers=self._sheet.answers | {question: answer}))

    def _change(self, sheet: _AnswerSheet) -> None:
        self._sheet = sheet
        self._disk.submit(self._write)

    def _write(self) -> None:
        """Store all that has changed here. What fails is tried again."""
        sheet = self._sheet
        try:
            for question, answer in sheet.answers.items():
                written = self._written.answers
                if answer != (base := written.get(question, Answer())):
                    self._files.change(question, base, answer, self._pictures)
                    self._written = replace(self._written, answers=written | {question: answer})
            if sheet.student != self._written.student:
                self._files.change_student(self._written.student, sheet.student)
            self._written, self._failing = sheet, False
        except (OSError, PlusphaseError) as error:
            if not self._failing:
                advice = "Export them as a PDF before you close the project."
                self.failed.emit(f"Your answers cannot be kept. {advice} ({error})", True)
            self._failing = True

    def _read(self) -> _Reading:
        signature = self._files.signature()
        answers, damaged = self._files.read(self._pictures)
        return _Reading(signature, _AnswerSheet(self._files.student(), answers), damaged)

    def _read_if_changed(self) -> _Reading | None:
        self._write()
        return None if self._failing or self._files.signature() == self._signature else self._read()

    def _poll(self) -> None:
        if self._reading is not None:
            shown, future = self._reading
            if not future.done():
                return
            # What was typed meanwhile is merged on the disk first, and read back next time.
            if shown is self._sheet and not future.exception() and (reading := future.result()):
                self._take(reading, shown.answers)
                if self._sheet != shown:
                    self.replaced.emit()
        self._reading = self._sheet, self._disk.submit(self._read_if_changed)

    def _take(self, reading: _Reading, known: dict[str, Answer] | None = None) -> None:
        """An answer whose file has gone or is damaged stays as it is `known`."""
        sheet = replace(reading.sheet, answers=(known or {}) | reading.sheet.answers)
        self._signature, self._sheet, self._written = reading.signature, sheet, sheet
        for path in set(reading.damaged) - self._damaged:
            self.failed.emit(f"{path}: this saved answer is damaged, and is left out.", True)
        self._damaged.update(reading.damaged)


def _joined(carried: Answer, found: Answer) -> Answer:
    """Both answers, but only the longer text if it begins with the shorter."""
    both = merged_answer(Answer(), carried, found)
    shorter, longer = sorted((carried.text, found.text), key=len)
    return replace(both, text=longer) if longer.startswith(shorter) else both


def _origin(project: Project) -> str:
    """What tells this project from others of its name, and outlasts an upgrade."""
    if project.path is None:
        return f"unsaved {digest(project.files.get(project.spec.lesson or '', b''))}"
    path = project.path.resolve()
    return "shipped" if path.is_relative_to(shipped_folder()) else str(path)


def merged_text(base: str, ours: str, theirs: str, joint: str = "\n") -> str:
    """Both edits of `base`. Where they overlap, the two wordings are kept, with `joint` between."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    old, own, other = (WORDS.findall(each) for each in (base, ours, theirs))
    (own_head, own_tail), (other_head, other_tail) = shared_ends(old, own), shared_ends(old, other)
    if own_head + other_tail < len(old) and other_head + own_tail < len(old):  # they overlap
        head, tail = min(own_head, other_head), min(own_tail, other_tail)
        first, second = own[: len(own) - tail], other[head:]
    elif other_head + own_tail >= len(old):  # our edit comes first
        rest = len(old) - other_head
        first, second = own[: len(own) - rest], other[other_head:]
        if own_head < other_head or other_head + other_tail < len(old):
            joint = " "
    else:
        rest = len(old) - own_head
        first, second, joint = other[: len(other) - rest], own[own_head:], " "
    would_touch = first and second and not (first[-1].isspace() or second[0].isspace())
    return "".join((*first, joint if would_touch else "", *second))


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items an edit left alone at the start, and how many more at the end."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    return head, next((n for n in range(most - head) if old[~n] != new[~n]), most - head)
