"""`Session.ask`: how a view gets what only the engine can compute."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Protocol, cast

from plusphase_app.session.playback import Playback
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.tasks import Result, Tasks
from plusphase_app.session.worker import Failed, Worker

if TYPE_CHECKING:
    from plusphase.network.weights import Weights
    from plusphase.simulation.simulation import Simulation


class Asker(Protocol):
    def keep(self, result: object, failure: str = "") -> None: ...


class Asking:
    def __init__(
        self, worker: Worker, tasks: Tasks, playback: Playback, shown: Callable[[], Snapshot]
    ) -> None:
        self._worker, self._tasks, self._playback, self._shown = worker, tasks, playback, shown
        self._throttles: dict[Hashable, Throttle] = {}

    def __call__(
        self,
        key: Hashable,
        compute: Callable[[Simulation], Result],
        answered: Callable[[Result], object] | None = None,
        *,
        failed: Failed | None = None,
        about: object = None,
        share: float = 0.1,
        rest: float = 0.0,
    ) -> None:
        """Compute something from a private copy of the simulation, at the epoch on show.

        The result goes to `answered`. Without that, the key is a view, which is told to `keep` the
        result or the failure. A newer call under the same key drops the older, unless that has
        begun and training runs.

        A view that follows the weights asks on every `refresh`, and gives as `about` all that the
        result depends on. It is then computed with the very weights on show, only when `about`
        differs, and none that has begun is dropped. While training runs, calls are skipped so
        that they take at most `share` of the time, with at least `rest` seconds between them.
        """
        present = self._worker.present.snapshot
        if answered is None:
            keep = cast(Asker, key).keep
            answered, failed = keep, partial(keep, None)
        if about is not None:
            throttle = self._throttles.setdefault(key, Throttle())
            if not throttle.admits(about, present.running, busy=key in self._tasks.keys):
                return
            compute = throttle.timed(compute, self._shown().weights, share, rest)

        def still_useful() -> bool:
            now = self._worker.present.snapshot
            return about is not None or (now.running and now.project is present.project)

        self._playback.with_copy(key, compute, answered, failed, still_useful)


class Throttle:
    """What is remembered of one key: what it last computed, and how long to rest."""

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
