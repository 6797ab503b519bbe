"""The row of choosers and buttons above a view."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCursor, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from plusphase_app.painting.text import draw_text, text_width
from plusphase_app.theme import Theme, current_theme, icon
from plusphase_app.widgets.labels import tip

Widget = TypeVar("Widget", bound=QWidget)
UNLIMITED = 2**24 - 1


class MenuButton(QToolButton):
    """A button that may have a menu. Qt's stays lit if the pointer leaves while that is open."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            menu.aboutToHide.connect(self._follow_pointer, Qt.ConnectionType.SingleShotConnection)
        else:  # some versions of Qt return only once the menu has closed
            self._follow_pointer()

    def _follow_pointer(self) -> None:
        is_under = self.rect().contains(self.mapFromGlobal(QCursor.pos()))
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, is_under)
        self.update()


class IconButton(MenuButton):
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


class Chooser(QComboBox):
    """A drop-down list of ids, whatever words it shows for them. It shrinks in a narrow pane."""

    picked = Signal(str)
    """The user chose this id."""

    def __init__(self, help: str) -> None:
        super().__init__()
        self.options: list[str] = []
        self._words: list[str] = []
        self.setToolTip(tip(help))
        self.setAccessibleName(help)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setItemDelegate(QStyledItemDelegate(self))  # Qt's own ignores the style's padding
        self.currentTextChanged.connect(self.updateGeometry)
        self.activated.connect(lambda index: self.picked.emit(self.options[index]))

    def minimumSizeHint(self) -> QSize:
        """Wide enough for the current item, within a limit."""
        letter, whole = current_theme().font_px, self.sizeHint()
        wanted = self.fontMetrics().horizontalAdvance(self.currentText()[:30]) + 2 * letter
        return QSize(min(wanted, 7 * letter, whole.width()), whole.height())

    def showPopup(self) -> None:
        """However narrow the box, its list shows whole names."""
        widest = self.view().sizeHintForColumn(0) + 2 * current_theme().font_px
        self.view().setMinimumWidth(min(widest, self.window().width()))
        super().showPopup()

    @property
    def chosen(self) -> str:
        """The id of the choice, or "" if there is none."""
        return self.options[index] if (index := self.currentIndex()) >= 0 else ""

    def select(self, option: str) -> None:
        """Choose this id, if it is listed."""
        if option in self.options:
            self.setCurrentIndex(self.options.index(option))

    def offer(
        self, options: Iterable[str], default: str | None = None, words: Mapping[str, str] = {}
    ) -> str:
        """List these ids, keeping the choice if it is among them. Gives the choice.

        An id is shown as it is, unless `words` has an entry for it.
        """
        options = list(options)
        shown = [words.get(each, each) for each in options]
        if (options, shown) != (self.options, self._words):
            kept = self.chosen if self.chosen in options else default
            self.clear()
            self.options, self._words = options, shown
            self.addItems(shown)
            self.select(kept or "")
        return self.chosen


class Caption(QLabel):
    """One line of plain text that is shortened to fit, and never widens its pane.

    One that is `optional` is left out, and not shortened.
    """

    def __init__(self, optional: bool = False) -> None:
        super().__init__()
        self._optional = optional
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(current_theme().font())
            room = QRectF(self.rect()).adjusted(4, 0, 0, 0)
            if not self._optional or text_width(painter, self.text()) <= room.width():
                draw_text(painter, room, self.text(), current_theme().muted)


class Bar(QWidget):
    """A row of controls."""

    def __init__(self) -> None:
        super().__init__()
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(6, 4, 6, 2)
        self.row.setSpacing(3)

    def add(self, widget: Widget, stretch: int = 0) -> Widget:
        self.row.addWidget(widget, stretch)
        return widget

    def chooser(self, help: str, chosen: Callable[[], object]) -> Chooser:
        box = self.add(Chooser(help))
        box.activated.connect(lambda _: chosen())
        return box

    def button(
        self, name: str, help: str, pressed: Callable[[], object], checkable: bool = False
    ) -> QToolButton:
        """A button with the Material Design icon of that name."""
        button = self.add(IconButton(name, help, pressed))
        button.setCheckable(checkable)
        return button


def stack(view: QWidget, *parts: QWidget) -> QVBoxLayout:
    """Fill a view with these widgets, from the top down."""
    column = QVBoxLayout(view)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for part in parts:
        column.addWidget(part)
    return column
