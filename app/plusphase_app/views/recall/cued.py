"""What the views that show a network settling on one cue share."""

from collections.abc import Sequence
from dataclasses import dataclass

from plusphase.network.frame import Frame
from plusphase.project.params import Params
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView, Kind
from plusphase_app.views.options import ShownEvents
from plusphase_app.widgets.button_bar import Caption

RECALL = Offer("recall", "Recall", "replay", "Watch this cue settle.")
NEXT_CUE = Offer("next_cue", "Next Cue", "debug-step-over", "Watch the next cue settle.")


@dataclass(frozen=True, eq=False)
class Cue:
    """One of an environment's events. A subclass stands for a cue that the user made."""

    environment: str | None
    number: int = 0

    def trace(self, sim: Simulation) -> list[Frame]:
        events = sim.events(self.environment)
        return sim.trace(events, self.number % len(events))


class CuedView(CanvasView[Kind]):
    """A view that follows the trial on show and, while there is none, tests the `chosen` cue."""

    Options = ShownEvents
    options: ShownEvents
    result: list[Frame] | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.chosen = Cue(self.options.environment)

    def add_cue_buttons(self) -> None:
        """End the bar with the buttons for `RECALL` and `NEXT_CUE`, and a caption."""
        self.replay = self.bar.button(RECALL.icon, RECALL.help, self.recall)
        self.next = self.bar.button(NEXT_CUE.icon, NEXT_CUE.help, self.next_cue)
        self.caption = self.bar.add(Caption(), 1)

    def recall(self) -> None:
        self.session.show(self.chosen.trace)

    def next_cue(self) -> None:
        self.chosen = Cue(self.chosen.environment, self.chosen.number + 1)
        self.session.show(self.chosen.trace)

    def tested(self, snapshot: Snapshot) -> Sequence[Frame]:
        """The cue's cycles, or none until they have arrived for this network."""
        self.session.ask(self, self.chosen.trace, about=(snapshot.weights_version, self.chosen))
        return self.result if self.result and self.result[0].layout == snapshot.layout else ()
