"""All that the window shows of one open project."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from plusphase_app.lesson.answers import Answers
from plusphase_app.lesson.host import LessonHost
from plusphase_app.preferences import Preferences
from plusphase_app.session.session import Session
from plusphase_app.theme import current_theme
from plusphase_app.views.base import View
from plusphase_app.window.controls.panel import (
    AllParameters,
    ControlStrip,
    MainControls,
    main_controls,
    scrolled,
)
from plusphase_app.window.controls.what_if import WhatIfBar
from plusphase_app.window.panes.panes import Panes
from plusphase_app.window.panes.refresher import Refresher
from plusphase_app.window.time_bar import TimeBar

TICK_MS = 250


class Workspace(QWidget):
    def __init__(
        self, session: Session, host: LessonHost, preferences: Preferences, exports: list[QAction]
    ) -> None:
        super().__init__()
        self.session = session
        self.answers = Answers(self)
        self.answers.failed.connect(session.noticed)
        self._follow_answers()
        session.project_changed.connect(self._follow_answers)
        self.panes = Panes(session, host, preferences, exports)
        self.controls, self.parameters = MainControls(session), AllParameters(session)
        self.strip, self.what_if = ControlStrip(session), WhatIfBar(session)
        self.time_bar = TimeBar(session)
        pane = self.panes.docks["controls"]
        pane.add("Controls", scrolled(self.controls))
        pane.add("All parameters", scrolled(self.parameters))
        pane.tabs.currentChanged.connect(self._size_controls)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.strip, self.what_if, self.panes, self.time_bar):
            column.addWidget(part, part is self.panes)
        self.refresher = Refresher(lambda: self.panes.slots.values(), self)
        self.refresher.frame_begins.connect(self.time_bar.refresh)
        for signal in (session.changed, session.options_changed, self.panes.wants_refresh):
            signal.connect(self.refresher.request)
        session.batches.dismissed.connect(self.panes.unfold)
        session.project_changed.connect(self.time_bar.restyle)
        session.project_changed.connect(self._size_controls)
        # A long command or a view's own work brings no snapshots, yet must show.
        self.ticker = QTimer(self, interval=TICK_MS)
        self.ticker.timeout.connect(self.time_bar.refresh)
        self.ticker.start()
        self.restyle()

    def busy(self, apart_from: View | None = None) -> bool:
        """Whether a view has background work of its own."""
        views = (slot.view for slot in self.panes.slots.values())
        return any(view.busy for view in views if view and view is not apart_from)

    def stop(self) -> None:
        self.session.stop()
        for slot in self.panes.slots.values():
            if slot.view is not None:
                slot.view.stop()

    def end(self) -> None:
        """The project is being closed."""
        self.stop()
        self.session.project_changed.disconnect(self._follow_answers)
        self.answers.close()
        self.deleteLater()

    def _follow_answers(self) -> None:
        self.answers.follow(self.session.project)

    def restyle(self) -> None:
        self.strip.setVisible(current_theme().projector)
        for controls in (self.controls, self.parameters, self.strip):
            controls.refresh()
        self.time_bar.restyle()
        self._size_controls()
        self.panes.arrange()
        self.refresher.request()

    def _size_controls(self) -> None:
        theme, rows = current_theme(), len(main_controls(self.session.project))
        if self.panes.docks["controls"].tabs.currentIndex():
            rows = 100
        height = (
            round((rows + 1) * (1.3 * theme.font_px + 9 + theme.spacing / 2)) + 4 * theme.spacing
        )
        if height != self.panes.controls_height:
            self.panes.controls_height = height
            self.panes.resize_panes()
