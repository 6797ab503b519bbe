"""Doing things in the window one after another, each when the one before has finished."""

from collections import deque
from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QTimer

from plusphase_app.views.base import View

POLL_MS = 8

Errand = Callable[[], object]
"""It returns True if it takes over from a run that may be going on."""


class Errands(QObject):
    """A failure drops those that are still waiting."""

    def __init__(self, owner: View) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, owner.session
        self._waiting: deque[Errand] = deque()
        self._beside_a_run = False
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._session.noticed.connect(self._noticed)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def start(self, errands: Iterable[Errand]) -> None:
        """These take the place of any that are waiting."""
        self._waiting = deque(errands)
        self._next()

    def stop(self) -> None:
        self._waiting = deque()

    def _noticed(self, text: str, failure: bool) -> None:
        if failure:
            self.stop()

    def _next(self) -> None:
        waiting, was_running = self._waiting, self._session.running
        try:
            takes_over = waiting.popleft()()
        except Exception as error:
            self._session.fail(error)
        else:
            self._waiting = waiting  # even if it pressed Stop
            self._beside_a_run = was_running and not takes_over
            self._timer.start()

    def _poll(self) -> None:
        if not self._waiting:
            self._timer.stop()
        elif self.is_finished():
            self._next()

    def is_finished(self) -> bool:
        """Whether the window has done all that the last errand began."""
        if self._beside_a_run and self._session.running:
            return not self._session.working
        workspace = self._owner.host.workspace
        views = (slot.view for slot in workspace.panes.slots.values())
        at_work = any(view.busy for view in views if view and view is not self._owner)
        return self._session.idle and not (at_work or workspace.refresher.busy)
