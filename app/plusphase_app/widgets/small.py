"""Small widgets that the window's parts share."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QLayout, QLayoutItem, QToolButton, QWidget

from plusphase_app.theme import Theme, current_theme, icon


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """A label whose text stays text."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    return made


def set_look(widget: QWidget, look: str) -> None:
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


class IconButton(QToolButton):
    """An icon that keeps up with the theme."""

    def __init__(self, name: str, help: str, pressed: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._name = name
        self._drawn: tuple[str, Theme] | None = None
        self.setToolTip(tip(help))
        self.setAccessibleName(help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        if pressed is not None:
            self.clicked.connect(lambda: pressed())
        self.set_icon(name)

    def set_icon(self, name: str) -> None:
        self._name, theme = name, current_theme()
        if self._drawn != (name, theme):
            self._drawn = name, theme
            self.setIcon(icon(name, theme.muted))
            self.setIconSize(QSize(1, 1) * round(theme.font_px * 1.25))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.set_icon(self._name)
        super().changeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.set_icon(self._name)


class Flow(QLayout):
    """Widgets in a row that wraps."""

    def __init__(self, parent: QWidget, across: int, down: int) -> None:
        super().__init__(parent)
        self._items: list[QLayoutItem] = []
        self._across, self._down = across, down

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        bottom = max((place.bottom() for _, place in self._places(width)), default=0)
        return bottom + 1 + self.contentsMargins().bottom()

    def sizeHint(self) -> QSize:
        return QSize(100, self.heightForWidth(2**16))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        margins, places = self.contentsMargins(), []
        shown = [item for item in self._items if not item.isEmpty()]
        height = max((item.sizeHint().height() for item in shown), default=0)
        x, y = margins.left(), margins.top()
        for item in shown:
            wanted = item.sizeHint().width()
            if x > margins.left() and x + wanted > width - margins.right():
                x, y = margins.left(), y + height + self._down
            places.append((item, QRect(QPoint(x, y), QSize(wanted, height))))
            x += wanted + self._across
        return places
