"""An answer from the simulation that a view keeps up to date without slowing the training."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from plusphase.simulation.simulation import Simulation
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import View

Answer = TypeVar("Answer")
REST = 15
"""While training runs, wait this many times as long as the last answer took."""
SHORTEST_REST_SECONDS = 0.25


class LiveAnswer(Generic[Answer]):
    """Call `update` from the view's `refresh`, which is called again when an answer comes."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.value: Answer | None = None
        self.failure = ""
        self._subject: object = None
        self._version: int | None = None
        self._due = 0.0

    def update(
        self, snapshot: Snapshot, subject: object, compute: Callable[[Simulation], Answer]
    ) -> None:
        """Ask again if the subject of the question, or the network, has changed."""
        if subject == self._subject:
            if snapshot.weights_version == self._version:
                return
            if snapshot.running and time.monotonic() < self._due:
                return
        self._subject, self._version, self._due = subject, snapshot.weights_version, float("inf")
        asked = time.monotonic()

        def arrived(value: Answer | None, failure: str = "") -> None:
            now = time.monotonic()
            self._due = now + max(REST * (now - asked), SHORTEST_REST_SECONDS)
            self.value, self.failure = value, failure
            self._view.refresh_wanted.emit()

        self._view.session.ask(self, compute, arrived, failed=lambda text: arrived(None, text))
