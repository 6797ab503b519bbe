"""Labels, tooltips and menu items that show users' text as plain text."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    return made


def set_look(widget: QWidget, look: str) -> None:
    """Give a widget one of the style sheet's looks, such as "muted"."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def menu_text(text: str) -> str:
    """In menus, tabs and buttons a lone ampersand would mark a shortcut."""
    return text.replace("&", "&&")
