"""Students' answers on the disk: a folder for each project, and a file for each answer."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile

from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file, write_file
from plusphase_app.lesson.text_merge import merged_text

STUDENT = "student.txt"
ORIGIN = "project.txt"
LOCK_MS = 5000
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)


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
    """A change is merged with what is stored, since another window may have changed that."""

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
