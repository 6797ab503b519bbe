"""A view that draws the answer to a question which it puts to the simulation."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from numpy.typing import ArrayLike

from plusphase.project.params import Params
from plusphase_app.views.drawing.canvas_view import CanvasView, Kind

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.session import Session

Answer = TypeVar("Answer")


class AskingView(CanvasView[Kind], Generic[Kind, Answer]):
    """Its `refresh` calls `ask`, then draws `answer` or else `hint`. An answer refreshes it.

    Each question is finished before the newest is begun, so a drag never starves the view.
    """

    share_of_time: ClassVar[float] = 0.1
    """While training runs, the view's questions may take this much of its time."""

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.answer: Answer | None = None
        self.hint = "Testing…"
        self._asked: object = None
        self._waiting: Callable[[Simulation], tuple[Answer, float]] | None = None
        self._rest_until = 0.0
        self._key = key = object()
        self.destroyed.connect(lambda: session.drop(key))

    def ask(self, about: object, compute: Callable[[Simulation], Answer]) -> None:
        """Have `answer` computed with the weights on show, unless it has been for this `about`."""
        snapshot = self.session.snapshot
        resting = self.session.asking(self._key) or time.perf_counter() < self._rest_until
        if about == self._asked or (resting and snapshot.running):
            return

        def timed(sim: Simulation) -> tuple[Answer, float]:
            started, shown = time.perf_counter(), snapshot.weights
            # The simulation may be some trials ahead of the moment on show.
            if sim.weights.wiring is shown.wiring:
                sim.weights.values[:], sim.weights.bias[:] = shown.values, shown.bias
                sim.network.weights_changed()
            return compute(sim), time.perf_counter() - started

        self._asked, self._waiting = about, timed
        self._ask_next()

    def show_everywhere(self, patterns: Mapping[str, ArrayLike]) -> None:
        """Have the other views show the answer to these patterns, unless that would stop a run."""
        if not self.session.snapshot.running:
            self.session.show(lambda sim: [sim.probe(patterns)], animate=False)

    def _ask_next(self) -> None:
        if self._waiting is not None and not self.session.asking(self._key):
            question, self._waiting = self._waiting, None
            self.session.ask(self._key, question, self._answered, failed=self._failed)

    def _answered(self, result: tuple[Answer, float]) -> None:
        self.answer, seconds = result
        self._rest_until = time.perf_counter() + seconds / self.share_of_time - seconds
        self._ask_next()
        self.refresh_wanted.emit()

    def _failed(self, message: str) -> None:
        self.answer, self.hint = None, message
        self._ask_next()
        self.refresh_wanted.emit()
