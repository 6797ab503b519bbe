"""An answer from the simulation that a view keeps up to date without slowing the training."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.views.base import View

Answer = TypeVar("Answer")


class LiveAnswer(Generic[Answer]):
    """Call `ask` from the view's `refresh`, which is called again when an answer comes.

    Each question is finished before the newest is begun, so a drag never starves the view.
    While training runs, questions take `share_of_time` of it, and `least_rest` seconds lie
    between them.
    """

    def __init__(self, view: View, share_of_time: float = 0.1, least_rest: float = 0.0) -> None:
        self.value: Answer | None = None
        self.failure = ""
        self._view, self._share, self._least_rest = view, share_of_time, least_rest
        self._asked: object = None
        self._waiting: Callable[[Simulation], tuple[Answer, float]] | None = None
        self._rest_until = 0.0
        session, self._key = view.session, (key := object())
        view.destroyed.connect(lambda: session.drop(key))

    def ask(self, about: object, compute: Callable[[Simulation], Answer]) -> None:
        """Have `value` computed with the weights on show, unless it has been for this `about`."""
        session = self._view.session
        snapshot = session.snapshot
        resting = session.asking(self._key) or time.perf_counter() < self._rest_until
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

    def _ask_next(self) -> None:
        session = self._view.session
        if self._waiting is not None and not session.asking(self._key):
            question, self._waiting = self._waiting, None
            session.ask(
                self._key,
                question,
                lambda result: self._arrived(*result),
                failed=lambda message: self._arrived(None, 0, message),
            )

    def _arrived(self, value: Answer | None, seconds: float, failure: str = "") -> None:
        self.value, self.failure = value, failure
        rest = max(seconds / self._share - seconds, self._least_rest)
        self._rest_until = time.perf_counter() + rest
        self._ask_next()
        self._view.refresh_wanted.emit()
