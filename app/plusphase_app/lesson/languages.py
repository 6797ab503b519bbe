"""A project's lesson, title and summary in the reader's language."""

from contextlib import suppress
from functools import lru_cache

from PySide6.QtCore import QLocale

from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder
from plusphase.project.translations import split_heading, translation, translations


def lesson_in(project: Project, language: str) -> str | None:
    """The lesson's file: its translation, if there is one."""
    return translation(project.spec.lesson, project.files, language) or project.spec.lesson


def heading_in(project: Project, language: str) -> tuple[str, str]:
    """The title and the summary."""
    spec, heading = project.spec, dict[str, str]()
    if name := translation(spec.lesson, project.files, language):
        with suppress(PlusphaseError):  # the lesson's pane says why it cannot be read
            heading = _heading(project.files[name], name)
    return heading.get("title", spec.title), heading.get("summary", spec.summary)


@lru_cache(maxsize=4)
def _heading(content: bytes, name: str) -> dict[str, str]:
    return split_heading(decoded(content, name))[0]


def languages(project: Project | None) -> dict[str, str]:
    """The languages of the shipped lessons and of this project's, each with its own name."""
    found = translations("lesson.md", (each.name for each in shipped_folder().glob("*/*.md")))
    if project is not None:
        found |= translations(project.spec.lesson, project.files)
    return {code: _own_name(code) for code in sorted(found)}


def _own_name(code: str) -> str:
    return "English" if code == "en" else QLocale(code).nativeLanguageName().capitalize() or code
