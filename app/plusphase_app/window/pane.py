"""One pane, the slots that hold its views, and their redrawing."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QLayout,
    QMenu,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from plusphase.errors import PlusphaseError, choose
from plusphase.project.listing import walk
from plusphase.project.params import Params
from plusphase.project.validation import check_references, validated
from plusphase_app.session.priority import window_at_work
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.worker import explain
from plusphase_app.theme import current_theme
from plusphase_app.views.base import Host, Offer, View
from plusphase_app.views.registry import VIEWS
from plusphase_app.widgets.button_bar import UNLIMITED, IconButton
from plusphase_app.widgets.labels import label, menu_text
from plusphase_app.widgets.tabs import TabRow

PLACES = ("left", "right", "below")
FRAME_SECONDS = 0.028
"""Also the most drawing in one go: input is handled before the rest of a longer frame."""
LEAST_REST = 0.25
"""After a frame, as a share of the time that it took. Training in Python needs these pauses."""
QUICK_SECONDS = 0.022
SLOW_VIEWS_REST = 3
"""A view slower than QUICK_SECONDS rests this many times as long as it took."""


class Header(QFrame):
    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.sizeHint().height())


class Pane(QDockWidget):
    """A dock whose title bar is the tabs of what it holds."""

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
        self.tab_row = TabRow()
        self.tabs = self.tab_row.tabs
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.tabBarClicked.connect(lambda: self.fold(False))
        self.menu = QMenu(self)
        self.fill = IconButton("arrow-expand", "Fill the window (F11)", self.fill_pressed.emit)
        header = Header()
        header.setObjectName("paneHeader")
        row = QHBoxLayout(header)
        row.setContentsMargins(6, 0, 4, 0)
        row.setSpacing(0)
        row.addWidget(self.tab_row, 1)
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
        self.tab_row.fit()

    def remove(self, page: QWidget) -> None:
        index = self._stack.indexOf(page)
        self._stack.removeWidget(page)
        self.tabs.removeTab(index)
        self.tab_row.fit()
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


class Slot(QWidget):
    """The holder of one view. It builds the view when first needed, and shows its errors."""

    wants_refresh = Signal()

    def __init__(
        self,
        session: Session,
        host: Host,
        title: str,
        kind: str,
        table: Mapping[str, Any],
        declared: bool,
    ) -> None:
        super().__init__()
        self.session, self.title, self.kind = session, title, kind
        self._host = host
        self.table, self.declared = dict(table), declared
        self.view: View | None = None
        self.error = ""
        self.cost = 0.0
        """The seconds that it has lately taken to refresh and paint."""
        self.cost_of_news = 0.0
        """The most, lately, when it had news of its own, such as a result to fill a table."""
        self.due = 0.0
        """When it may next be refreshed, if it is slow."""
        self._shown: Snapshot | None = None
        self._message = label(look="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setMargin(16)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._column.addWidget(self._message)

    def minimumSizeHint(self) -> QSize:
        """Whatever a view would like, the window must fit the screen."""
        return QSize(120, 60)

    def hasHeightForWidth(self) -> bool:
        return False

    @property
    def offers(self) -> tuple[Offer, ...]:
        try:
            return VIEWS[self.kind].offers
        except (PlusphaseError, ImportError):
            return ()  # the slot itself says so, once it is shown

    @property
    def is_stale(self) -> bool:
        if self.error:
            return False
        view = self.view
        return not view or view.theme != current_theme() or self._shown is not self.session.snapshot

    @property
    def has_news(self) -> bool:
        return self._shown is None

    def showEvent(self, event: QShowEvent) -> None:
        self.wants_refresh.emit()

    def bring_up_to_date(self) -> View | None:
        """Build, restyle and refresh the view, as far as each is needed."""
        if not self.is_stale:
            return self.view
        try:
            view, theme = self.view, current_theme()
            if view is None or view.theme != theme:
                view = view or self._build()
                view.theme = theme
                view.restyle(theme)
            self._shown = self.session.snapshot
            view.refresh(self._shown)
        except Exception as error:
            self._discard()
            self.error = f"{self.title} cannot be shown: {explain(error)}"
            self._message.setText(self.error)
        return self.view

    def required(self) -> View:
        if (view := self.bring_up_to_date()) is None:
            raise PlusphaseError(self.error)
        return view

    def project_changed(self) -> None:
        self.error = ""
        if self.view is not None:
            try:
                self._check(self.view.options)
            except PlusphaseError:
                self._discard()

    def _build(self) -> View:
        key, kind = f"views.{self.title}", VIEWS[self.kind]
        table = dict(self.table)
        choose("place", str(table.pop("place", PLACES[0])), PLACES)
        if not isinstance(table.pop("result", False), bool):
            raise PlusphaseError(f"{key}.result: should be true or false.")
        options = validated(kind.Options, table, key)
        self._check(options)
        self.view = view = kind(self.session, options)
        view.host = self._host
        view.refresh_wanted.connect(self._mark_stale)
        self._message.hide()
        self._column.addWidget(view)
        view.show()
        self._column.activate()
        return view

    def _check(self, options: Params) -> None:
        project = self.session.project
        check_references(walk(options, f"views.{self.title}."), project.spec, project.files)

    def _mark_stale(self) -> None:
        self._shown = None
        self.wants_refresh.emit()

    def _discard(self) -> None:
        # Hidden but not deleted, since answers to its questions may still be on their way.
        if self.view is not None:
            self.view.stop()
            self.view.hide()
            self._column.removeWidget(self.view)
        self.view = None
        self._message.show()


class Refresher(QObject):
    """Draws the latest snapshot in the views that are in sight, at a steady rate."""

    frame_begins = Signal()

    def __init__(self, slots: Callable[[], Iterable[Slot]], parent: QObject) -> None:
        super().__init__(parent)
        self._slots = slots
        self._begun = self._next = 0.0
        self._undrawn: list[Slot] = []
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def request(self) -> None:
        if not self._timer.isActive():
            wait = self._next - time.perf_counter()
            self._timer.start(max(round(1000 * wait), 0))

    def _stale(self) -> list[Slot]:
        return [slot for slot in self._slots() if slot.isVisible() and slot.is_stale]

    def _draw(self) -> None:
        with window_at_work():
            self._draw_frame()

    def _draw_frame(self) -> None:
        entered = now = time.perf_counter()
        if not self._undrawn:
            self._begun = now
            self.frame_begins.emit()
            self._undrawn = [slot for slot in self._stale() if slot.due <= now]
        while self._undrawn:
            slot = self._undrawn[0]
            cost = slot.cost_of_news if slot.has_news else slot.cost
            if now > entered and now - entered + cost > FRAME_SECONDS:
                self._timer.start(1)
                return
            if self._undrawn.pop(0) in self._stale():  # it may have been closed since
                self._draw_view(slot)
                now = time.perf_counter()
        spent = now - self._begun
        self._next = max(self._begun + FRAME_SECONDS, now + LEAST_REST * min(spent, 0.1))
        self._timer.stop()  # a view may have asked for the next frame before its time was known
        if self._stale():
            self.request()

    def _draw_view(self, slot: Slot) -> None:
        # CPU time, so that waiting for the worker or another program counts against no view.
        started, was_built, had_news = time.thread_time(), slot.view is not None, slot.has_news
        slot.bring_up_to_date()
        QCoreApplication.sendPostedEvents(slot.window(), QEvent.Type.UpdateRequest)
        seconds = time.thread_time() - started if was_built else 0
        slot.cost = (2 * slot.cost + seconds) / 3
        if had_news:
            slot.cost_of_news = max(seconds, 0.9 * slot.cost_of_news)
        slot.due = time.perf_counter() + SLOW_VIEWS_REST * slot.cost * (slot.cost > QUICK_SECONDS)
