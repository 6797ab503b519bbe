"""The foot of the window: the pace, the two scrubbers and the state of the run."""

import time

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QSlider

from plusphase_app.session.playback import PACES
from plusphase_app.session.session import Session
from plusphase_app.widgets.button_bar import Chooser, IconButton
from plusphase_app.widgets.labels import label, set_look, tip

SLOW_COMMAND_SECONDS = 0.5
DIVERGED = "Diverged"


class TimeBar(QFrame):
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
        self._epoch_label, self._pace_label = label(), label("Pace", "muted")
        self.status = label()
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 12, 4)
        row.setSpacing(8)
        for widget, stretch in (
            (self._pace_label, 0),
            (self.pace, 0),
            (self._epoch_label, 0),
            (self.epoch, 3),
            (label("Cycle"), 0),
            (self.cycle, 2),
            (self.now, 0),
            (self.status, 0),
        ):
            row.addWidget(widget, stretch)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def restyle(self) -> None:
        # Fixed widths, so that changing numbers neither move the sliders nor redo the layout.
        metrics, snapshot = self.fontMetrics(), self._session.present.snapshot
        digits = "0" * len(str(max(snapshot.project.spec.training.epochs, snapshot.epoch)))
        self._epoch_label.setFixedSize(metrics.size(0, f" Epoch {digits} "))
        self.status.setFixedSize(metrics.size(0, "Seed 000 · Diverged "))
        self._pace_label.setVisible(self.width() > 50 * metrics.height())

    def refresh(self) -> None:
        session = self._session
        snapshot, present, playback = session.snapshot, session.present, session.playback
        self.pace.select(session.pace)
        self._epoch_label.setText(f" Epoch {snapshot.epoch}")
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
            state = "Training"
        elif snapshot.divergence:
            state = DIVERGED
        elif not snapshot.done:
            untrained = "Loaded" if snapshot.record[-1]["weights"] else "Ready"
            state = "Paused" if snapshot.frame.cycle else untrained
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
