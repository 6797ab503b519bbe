"""Drawing the latest snapshot in the views that are in sight, at a steady rate."""

import time
from collections.abc import Callable, Iterable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from plusphase_app.window.panes.slot import Slot

FRAME_SECONDS = 0.028
MOST_SECONDS = 0.02
"""Of drawing in one go. Views that are left over go first next time."""
QUICK_SECONDS = 0.014
SLOW_VIEWS_REST = 4
"""A view slower than QUICK_SECONDS rests this many times as long as it took."""


class Refresher(QObject):
    frame_begins = Signal()

    def __init__(self, slots: Callable[[], Iterable[Slot]], parent: QObject) -> None:
        super().__init__(parent)
        self._slots = slots
        self._last = 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def request(self) -> None:
        if not self._timer.isActive():
            wait = self._last + FRAME_SECONDS - time.perf_counter()
            self._timer.start(max(round(1000 * wait), 0))

    def _stale(self) -> list[Slot]:
        return [slot for slot in self._slots() if slot.isVisible() and slot.is_stale]

    def _draw(self) -> None:
        self._last = now = time.perf_counter()
        self.frame_begins.emit()
        for slot in sorted(self._stale(), key=lambda slot: slot.due):
            if slot.due > now or now - self._last > MOST_SECONDS:
                break
            # CPU time, so that waiting for the worker or another program counts against no view.
            started, was_built = time.thread_time(), slot.view is not None
            slot.bring_up_to_date()
            QCoreApplication.sendPostedEvents(slot.window(), QEvent.Type.UpdateRequest)
            now = time.perf_counter()
            cost = time.thread_time() - started
            slot.cost = (2 * slot.cost + cost) / 3 if was_built else 0
            slot.due = now + SLOW_VIEWS_REST * slot.cost * (slot.cost > QUICK_SECONDS)
        if self._stale():
            self.request()
