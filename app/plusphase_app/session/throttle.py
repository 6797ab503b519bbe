"""Keeping a view's result up to date without slowing the training."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from plusphase_app.session.tasks import Result

if TYPE_CHECKING:
    from plusphase.network.weights import Weights
    from plusphase.simulation.simulation import Simulation


class Throttle:
    """What `Session.ask` remembers of one key: what it last computed, and how long to rest."""

    def __init__(self) -> None:
        self._about: object = None
        self._rest_until = 0.0

    def admits(self, about: object, training: bool, busy: bool) -> bool:
        resting = busy or time.perf_counter() < self._rest_until
        if about == self._about or (training and resting):
            return False
        self._about = about
        return True

    def timed(
        self, compute: Callable[[Simulation], Result], shown: Weights, share: float, rest: float
    ) -> Callable[[Simulation], Result]:
        """`compute` with the weights on show, followed by a rest in proportion to its time."""

        def timed(sim: Simulation) -> Result:
            started = time.perf_counter()
            # The simulation may be some trials ahead of the moment on show.
            if sim.weights.wiring is shown.wiring:
                sim.weights.values[:], sim.weights.bias[:] = shown.values, shown.bias
                sim.network.weights_changed()
            try:
                return compute(sim)
            finally:
                ended = time.perf_counter()
                self._rest_until = ended + max((ended - started) * (1 / share - 1), rest)

        return timed
