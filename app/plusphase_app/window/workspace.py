"""All that the window shows of one open project."""

import time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QSlider, QVBoxLayout, QWidget

from plusphase_app.lesson.answers import Answers
from plusphase_app.lesson.commands import LessonHost
from plusphase_app.preferences import Preferences
from plusphase_app.session.playback import PACES
from plusphase_app.session.session import Session
from plusphase_app.theme import current_theme
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import Caption, Chooser, IconButton, stack
from plusphase_app.widgets.control_row import overrides
from plusphase_app.widgets.labels import label, set_look, tip
from plusphase_app.window.controls import (
    AllParameters,
    ControlStrip,
    MainControls,
    WhatIfBar,
    main_controls,
    scrolled,
)
from plusphase_app.window.pane import Refresher
from plusphase_app.window.panes import Panes

TICK_MS = 250
SLOW_COMMAND_SECONDS = 0.5
DIVERGED = "Diverged"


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
        column = stack(self, self.strip, self.what_if, self.panes, self.time_bar)
        column.setStretchFactor(self.panes, 1)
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
        theme, project = current_theme(), self.session.project
        rows = sum(1.7 if overrides(project, p) else 1 for p in main_controls(project).values())
        if self.panes.docks["controls"].tabs.currentIndex():
            rows = 100
        row_height = 1.3 * theme.font_px + 9 + theme.spacing / 2
        height = round((rows + 1) * row_height) + 5 * theme.spacing
        if height != self.panes.controls_height:
            self.panes.controls_height = height
            self.panes.resize_panes()


class TimeBar(QFrame):
    """The foot of the window: what the network is, the pace, the scrubbers and the run's state."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._session = session
        self._working_since: float | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pace = Chooser("How fast Run goes. Ten seconds is for a whole run.")
        self.pace.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pace.offer(PACES, words=PACES)
        self.pace.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.pace.picked.connect(session.set_pace)
        self.epoch = _slider("Go back through the epochs of this run, weights and all.")
        self.epoch.valueChanged.connect(session.playback.scrub_epoch)
        self.cycle = _slider("Go back through the cycles of the last few trials, or of a test.")
        self.cycle.valueChanged.connect(session.playback.scrub_cycle)
        self.now = IconButton("skip-forward", "Back to now", session.show_present)
        self.epoch_label, self._pace_label = label(), label("Pace", "muted")
        self.status = label()
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.description = Caption()
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(10, 3, 12, 4)
        column.setSpacing(2)
        column.addWidget(self.description)
        column.addLayout(row)
        row.setSpacing(8)
        for widget in (self._pace_label, self.pace, self.epoch_label):
            row.addWidget(widget)
        row.addWidget(self.epoch, 3)
        row.addWidget(label("Cycle"))
        row.addWidget(self.cycle, 2)
        row.addWidget(self.now)
        row.addWidget(self.status)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def restyle(self) -> None:
        # Fixed widths, so that changing numbers neither move the sliders nor redo the layout.
        metrics, snapshot = self.fontMetrics(), self._session.present.snapshot
        digits = "0" * len(str(max(snapshot.project.spec.most_epochs, snapshot.epoch)))
        self.epoch_label.setFixedSize(metrics.size(0, f" Epoch {digits} "))
        self.status.setFixedSize(metrics.size(0, "Seed 000 · Diverged "))
        self.description.setFixedHeight(metrics.height())
        self._pace_label.setVisible(self.width() > 50 * metrics.height())

    def refresh(self) -> None:
        session = self._session
        snapshot, present, playback = session.snapshot, session.present, session.playback
        self.pace.select(session.pace)
        if (description := snapshot.description) != self.description.text():
            self.description.setText(description)
            self.description.setToolTip(tip(description))
        # The epoch under way, as the network's view counts. Loaded weights bring no count.
        epoch = snapshot.epoch if snapshot.showing == "test" else snapshot.frame.epoch
        is_loaded = not epoch and snapshot.record[-1]["weights"]
        self.epoch_label.setText(" Epoch" if is_loaded else f" Epoch {epoch}")
        first, last = present.history.first_epoch, present.snapshot.epoch
        if not session.playback.replaying:
            _place(self.epoch, last if first is None else min(first, last), last, snapshot.epoch)
        if present.snapshot.running:
            _place(self.cycle, 0, 1, 1)
        else:
            _place(self.cycle, 0, len(playback.moments) - 1, playback.position)
        self.now.setEnabled(snapshot.showing != "present")
        self.status.setText(status := self._status())
        self.status.setToolTip(tip(snapshot.divergence))
        look = "bad" if status.endswith(DIVERGED) else "muted"
        set_look(self.status, look if snapshot.showing == "present" else "changed")

    def _status(self) -> str:
        session, now = self._session, time.monotonic()
        snapshot = session.snapshot
        waiting = session.working and not snapshot.running
        self._working_since = (self._working_since or now) if waiting else None
        if self._working_since and now - self._working_since > SLOW_COMMAND_SECONDS:
            return f"Preparing… {now - self._working_since:.0f} s"
        if snapshot.batch_results and not snapshot.batch_results.finished:
            return f"{snapshot.batch_results.arrived} of {snapshot.batch_results.planned} runs done"
        if snapshot.showing != "present":
            return "Showing a test" if snapshot.showing == "test" else "Looking back"
        if snapshot.running:
            # By the stage, or the word would flicker as periodic tests go by.
            stage = snapshot.project.spec.plan.get(snapshot.frame.stage)
            state = "Testing" if stage and stage.test else "Training"
        elif snapshot.divergence:
            state = DIVERGED
        elif not snapshot.done:
            untrained = "Loaded" if snapshot.record[-1]["weights"] else "Ready"
            state = "Paused" if snapshot.frame.cycle else untrained
        elif snapshot.has_changed:
            state = "Changed"
        else:
            state = "Learned" if snapshot.met_criterion else "Finished"
        return f"Seed {snapshot.seed} · {state}"


def _slider(help: str) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setToolTip(tip(help))
    slider.setAccessibleName(help)
    slider.setMinimumWidth(30)
    return slider


def _place(slider: QSlider, low: int, high: int, value: int) -> None:
    if not slider.isSliderDown():
        with QSignalBlocker(slider):
            slider.setRange(low, high)
            slider.setValue(value)
        slider.setEnabled(high > low)
