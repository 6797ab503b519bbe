"""Asking where a file is, starting from the folder last used."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from plusphase_app.preferences import Preferences


def _folder() -> Path:
    return Path(str(Preferences().value("folder", str(Path.home()))))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    Preferences().setValue("folder", str(Path(name).parent))
    return Path(name)


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _chosen(QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0])


def ask_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` gives the ending for each filter, which a name without one gets."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(_folder() / name), ";;".join(kinds))
    if (path := _chosen(name)) is None or name.casefold().endswith(tuple(kinds.values())):
        return path
    path = Path(name + kinds.get(kind, next(iter(kinds.values()))))
    # The dialog asked only about the name as it was typed.
    if path.exists():
        answer = QMessageBox.question(parent, title, "A file of that name exists. Replace it?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path
