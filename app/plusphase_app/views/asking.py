"""A view that draws the answer to a question which it puts to the simulation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic

from numpy.typing import ArrayLike

from plusphase.project.params import Params
from plusphase_app.views.drawing.canvas_view import CanvasView, Kind
from plusphase_app.views.drawing.live import Answer, LiveAnswer

if TYPE_CHECKING:
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.session import Session


class AskingView(CanvasView[Kind], Generic[Kind, Answer]):
    """Its `refresh` calls `ask`, then draws `answer` or else `hint`. An answer refreshes it."""

    share_of_time: ClassVar[float] = 0.1
    """While training runs, the view's questions may take this much of its time."""

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self._live: LiveAnswer[Answer] = LiveAnswer(self, self.share_of_time)

    @property
    def answer(self) -> Answer | None:
        return self._live.value

    @property
    def hint(self) -> str:
        return self._live.failure or "Testing…"

    def ask(self, about: object, compute: Callable[[Simulation], Answer]) -> None:
        self._live.ask(about, compute)

    def show_everywhere(self, patterns: Mapping[str, ArrayLike]) -> None:
        """Have the other views show the answer to these patterns, unless that would stop a run."""
        if not self.session.snapshot.running:
            self.session.show(lambda sim: [sim.probe(patterns)], animate=False)
