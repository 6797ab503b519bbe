"""A view that draws the answer to a question which it puts to the simulation."""

from collections.abc import Callable, Mapping
from typing import ClassVar, Generic

from numpy.typing import ArrayLike

from plusphase.errors import PlusphaseError
from plusphase.project.params import Params
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.session import Session
from plusphase_app.views.canvas_view import CanvasView, Kind
from plusphase_app.views.live import Answer, LiveAnswer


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

    def meant(self, name: str | None, find: Callable[[str], str]) -> str | None:
        """What an option names. One that is gone brings a notice, as the user can pick another."""
        try:
            return find(name) if name else None
        except PlusphaseError as error:
            self.session.notify(str(error))
            return None

    def show_everywhere(self, patterns: Mapping[str, ArrayLike]) -> None:
        """Have the other views show the answer to these patterns, unless that would stop a run."""
        if not self.session.snapshot.running:
            self.session.show(lambda sim: [sim.probe(patterns)], animate=False)
