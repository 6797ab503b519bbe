"""A layout that wraps its widgets onto further rows."""

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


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
