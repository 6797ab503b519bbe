"""The Help menu's dialogs."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTextBrowser, QVBoxLayout

from plusphase.project.project import Project
from plusphase_app.lesson.languages import heading_in
from plusphase_app.theme import current_theme

OTHER_KEYS = (
    ("Esc", "Stop, dismiss a notice, or leave a view that fills the window."),
    ("PageDown", "Step, in projector mode: the forward button of a presenter."),
)


def _show(window: QMainWindow, title: str, page: str, letters: int, lines: int) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = QTextBrowser()
    text.setHtml(page)
    QVBoxLayout(dialog).addWidget(text)
    size = current_theme().font_px
    dialog.resize(min(letters * size, window.width()), min(lines * size, window.height() - 60))
    dialog.show()


def _row(*cells: str) -> str:
    keys, name, help = map(html.escape, cells)
    return f"<tr><td><b>{keys}</b></td><td>{name}</td><td>{help}</td></tr>"


def _keys(action: QAction) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    return ", ".join(key.toString(native) for key in action.shortcuts())


def show_shortcuts(window: QMainWindow) -> None:
    rows = []
    for menu in window.menuBar().findChildren(
        QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly
    ):
        title = menu.title().replace("&", "")
        rows.append(f"<tr><td colspan=3><h3 style='color:{current_theme().accent.name()}'>{title}")
        for action in menu.actions():
            if keys := _keys(action):
                name = action.text().replace("&", "").rstrip("…")
                rows.append(_row(keys, name, action.whatsThis()))
    rows += [_row(keys, "", help) for keys, help in OTHER_KEYS]
    _show(window, "Shortcuts", f"<table cellpadding=3>{''.join(rows)}</table>", 64, 60)


def show_notes(window: QMainWindow, project: Project, language: str) -> None:
    title, summary = heading_in(project, language)
    texts = summary, *project.spec.notices, str(project.path or "")
    paragraphs = "".join(f"<p>{html.escape(text)}</p>" for text in texts)
    page = f"<h2>{html.escape(title or project.name)}</h2>{paragraphs}"
    _show(window, "About this project", page, 50, 30)


def show_about(window: QMainWindow) -> None:
    from importlib.metadata import metadata

    about = metadata("plusphase")
    page = f"<h2>plusphase {about['Version']}</h2><p>{html.escape(about['Summary'])}.</p>"
    _show(window, "About plusphase", page, 34, 12)
