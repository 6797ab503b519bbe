"""A row of tabs that never cuts a name."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout, QMenu, QSizePolicy, QTabBar, QWidget

from plusphase_app.widgets.button_bar import IconButton


class TabRow(QWidget):
    """The current tab and as many others as fit. A menu has the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.tabs = QTabBar(expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(self.fit)
        self.more = IconButton("chevron-double-right", "The other tabs")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_the_rest)
        self.more.setMenu(self.menu)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row = QHBoxLayout(self)
        row.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.tabs)
        row.addWidget(self.more)
        row.addStretch()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self.fit()

    def fit(self) -> None:
        tabs, current = self.tabs, self.tabs.currentIndex()
        widths = [tabs.tabSizeHint(index).width() for index in range(tabs.count())]
        shown, room = list(range(len(widths))), self.width()
        if sum(widths) > room:
            room -= self.more.sizeHint().width()
            for index in reversed(range(len(widths))):
                if index != current and sum(widths[each] for each in shown) > room:
                    shown.remove(index)
        for index in sorted(range(len(widths)), key=lambda index: index not in shown):
            if tabs.isTabVisible(index) != (index in shown):
                tabs.setTabVisible(index, index in shown)
        tabs.updateGeometry()  # which showing a tab does not ask for
        self.more.setVisible(len(shown) < len(widths))

    def _list_the_rest(self) -> None:
        self.menu.clear()
        for index in range(self.tabs.count()):
            if not self.tabs.isTabVisible(index):
                self.menu.addAction(self.tabs.tabText(index), partial(self._choose, index))

    def _choose(self, index: int) -> None:
        self.tabs.tabBarClicked.emit(index)
        self.tabs.setCurrentIndex(index)
