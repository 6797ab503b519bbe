"""A view that draws the answer to a question which it puts to the simulation."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from plusphase.project.params import Params
from plusphase_app.views.drawing.canvas_view import CanvasView, Kind

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.session import Session

Answer = TypeVar("Answer")
SHARE_OF_TIME = 0.1
"""While training runs, a view's questions may take this much of its time."""


class AskingView(CanvasView[Kind], Generic[Kind, Answer]):
    """Its `refresh` calls `ask`, then draws `answer` or else `hint`. An answer refreshes it."""

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.answer: Answer | None = None
        self.hint = "Testing…"
        self._asked: object = None
        self._rest_until = 0.0
        self._key = key = object()
        self.destroyed.connect(lambda: session.drop(key))

    def ask(self, about: object, compute: Callable[[Simulation], Answer]) -> None:
        """Have `answer` computed, unless it already has been for this value of `about`."""
        resting = self.session.asking(self._key) or time.perf_counter() < self._rest_until
        if about == self._asked or (resting and self.session.snapshot.running):
            return

        def timed(sim: Simulation) -> tuple[Answer, float]:
            started = time.perf_counter()
            return compute(sim), time.perf_counter() - started

        self._asked = about
        self.session.ask(self._key, timed, self._answered, failed=self._failed)

    def _answered(self, result: tuple[Answer, float]) -> None:
        self.answer, seconds = result
        self._rest_until = time.perf_counter() + seconds / SHARE_OF_TIME
        self.refresh_wanted.emit()

    def _failed(self, message: str) -> None:
        self.answer, self.hint = None, message
        self.refresh_wanted.emit()
