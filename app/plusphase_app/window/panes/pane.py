"""A dock whose title bar is the tabs of what it holds."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QMenu,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from plusphase_app.widgets.button_bar import IconButton
from plusphase_app.widgets.labels import menu_text

UNLIMITED = 2**24 - 1


class Header(QFrame):
    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.sizeHint().height())


class Pane(QDockWidget):
    fill_pressed = Signal()
    folded_changed = Signal()

    def __init__(self, name: str, holds_views: bool = True) -> None:
        super().__init__(name.capitalize())
        self.setObjectName(name)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self._stack = QStackedWidget()
        self._stack.setObjectName("paneBody")
        self._stack.setContentsMargins(2, 2, 2, 3)
        self.setWidget(self._stack)
        self.tabs = QTabBar(expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.setUsesScrollButtons(True)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.tabBarClicked.connect(lambda: self.fold(False))
        self.menu = QMenu(self)
        self.fill = IconButton("arrow-expand", "Fill the window (F11)", self.fill_pressed.emit)
        header = Header()
        header.setObjectName("paneHeader")
        row = QHBoxLayout(header)
        row.setContentsMargins(6, 0, 4, 0)
        row.setSpacing(0)
        row.addWidget(self.tabs)
        row.addStretch()
        if holds_views:
            more = IconButton("dots-horizontal", "Export, move or close this view")
            more.setMenu(self.menu)
            row.addWidget(more)
        row.addWidget(self.fill)
        self.setTitleBarWidget(header)

    @property
    def pages(self) -> list[QWidget]:
        return [page for i in range(self._stack.count()) if (page := self._stack.widget(i))]

    @property
    def front(self) -> QWidget | None:
        return self._stack.currentWidget()

    def add(self, title: str, page: QWidget) -> None:
        self._stack.addWidget(page)
        self.tabs.addTab(menu_text(title))

    def remove(self, page: QWidget) -> None:
        index = self._stack.indexOf(page)
        self._stack.removeWidget(page)
        self.tabs.removeTab(index)
        self._stack.setCurrentIndex(self.tabs.currentIndex())

    @property
    def is_folded(self) -> bool:
        return self._stack.maximumHeight() == 0

    def fold(self, folded: bool) -> None:
        """Show only the tabs, or all again."""
        if folded != self.is_folded:
            self._stack.setMaximumHeight(0 if folded else UNLIMITED)
            self.folded_changed.emit()

    def bring_forward(self, page: QWidget) -> None:
        self.fold(False)
        self.tabs.setCurrentIndex(self._stack.indexOf(page))
