"""A student's answers, written to the user's data folder as they are typed.

Windows on one project follow each other's answers, and lose none of each other's words.
"""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from platformdirs import user_data_path
from PySide6.QtCore import QObject, QTimer, Signal

from plusphase.errors import PlusphaseError
from plusphase.project.shipped import shipped_folder
from plusphase_app.lesson.answer_files import Answer, AnswerFiles, Figure, digest, merged_answer

if TYPE_CHECKING:
    from plusphase.project.project import Project

INTERVAL_MS = 250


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
