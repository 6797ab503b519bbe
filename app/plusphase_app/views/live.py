"""An answer that follows the weights on show and the user's hand."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Generic, TypeVar

from numpy.typing import ArrayLike

from plusphase_app.views.base import View

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation

Answer = TypeVar("Answer")


class Live(Generic[Answer]):
    """Each question is finished before the newest is begun, so a drag never starves the view.

    When an answer arrives, the view is refreshed. `problem` says why there is none.
    """

    def __init__(self, view: View) -> None:
        self.answer: Answer | None = None
        self.problem = ""
        self._view, self._session = view, view.session
        self._key: Hashable = None
        self._next: Callable[[Simulation], Answer] | None = None
        view.destroyed.connect(lambda: self._session.drop(self))

    def want(self, key: Hashable, compute: Callable[[Simulation], Answer]) -> None:
        """Compute it on another thread, unless the key and the weights are as they last were."""
        snapshot = self._session.snapshot
        if (snapshot.weights_version, key) == self._key:
            return
        self._key, shown = (snapshot.weights_version, key), snapshot.weights

        def on_shown_weights(sim: Simulation) -> Answer:
            if sim.weights.wiring is shown.wiring:
                sim.weights.values[:], sim.weights.bias[:] = shown.values, shown.bias
                sim.network.weights_changed()
            return compute(sim)

        self._next = on_shown_weights
        self._ask()

    def _ask(self) -> None:
        if self._next is not None and not self._session.asking(self):
            compute, self._next = self._next, None
            self._session.ask(self, compute, self._arrived, failed=self._failed)

    def _failed(self, problem: str) -> None:
        self._arrived(None, problem)

    def _arrived(self, answer: Answer | None, problem: str = "") -> None:
        self.answer, self.problem = answer, problem
        self._ask()
        self._view.refresh_wanted.emit()


def show_everywhere(view: View, patterns: Mapping[str, ArrayLike]) -> None:
    """Have the other views show the answer to these patterns, unless that would stop a run."""
    if not view.session.snapshot.running:
        view.session.show(lambda sim: [sim.probe(patterns)], animate=False)
