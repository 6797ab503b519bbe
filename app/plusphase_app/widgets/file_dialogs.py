"""Asking where a file is, starting from the folder last used."""

from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QDir
from PySide6.QtWidgets import QFileDialog, QWidget

from plusphase.files.disk import user_path
from plusphase.files.pictures import ENDINGS
from plusphase_app.preferences import Preferences
from plusphase_app.widgets.dialogs import question

TABLE_NAMES = "*.csv *.tsv *.txt *.xlsx *.dat *.dtbl *.env *.gz"
TABLES = f"Tables ({TABLE_NAMES});;All files (*)"
PICTURES = f"Pictures (*{' *'.join(ENDINGS)})"


def _folder() -> Path:
    """At first it is Documents, since Windows hardly shows the home folder."""
    for folder in (Preferences().value("folder"), user_documents_path()):
        if folder and (found := QDir(str(folder))).exists():
            return Path(found.absolutePath())
    return Path(QDir.homePath())


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    path = user_path(name)
    Preferences().setValue("folder", str(path.parent))
    return path


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _chosen(QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0])


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, str(_folder())))


def ask_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """A file that is new, or that the user agreed to replace.

    `kinds` gives the ending for each filter, which a name without one gets.
    """
    name, kind = QFileDialog.getSaveFileName(parent, title, str(_folder() / name), ";;".join(kinds))
    if (path := _chosen(name)) is None:
        return None
    if not name.casefold().endswith(tuple(kinds.values())):
        path = user_path(name + kinds.get(kind, next(iter(kinds.values()))))
    # The dialog asked only about the name as it was typed.
    if path != Path(name) and path.exists():
        answer = question(
            parent, f"Replace {path.name}?", "It exists already.", "Replace", "Cancel"
        )
        return path if answer == "Replace" else None
    return path
