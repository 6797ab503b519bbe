"""One pass of a network through some events, and what came of it."""

import copy
from typing import Any

import numpy as np

from plusphase.arrays import Floats, Ints
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import (
    CURSOR_SIZE,
    CYCLE,
    CYCLES_RUN,
    LAST_CYCLE,
    LAST_PHASE,
    LAST_POSITION,
    PHASE,
    POSITION,
    Trials,
)
from plusphase.simulation.log import Log

MOST_ANSWERS = 500_000_000


class Outcome:
    """Rows are trials, in the order of presentation, which for a test is the events' own."""

    def __init__(
        self, network: Network[Any], events: Events, order: Ints, width: int, learn: bool
    ) -> None:
        if len(order) * width > MOST_ANSWERS:
            raise PlusphaseError(
                f"the answers of {width:,} units to {len(order):,} events are over the limit of "
                f"{MOST_ANSWERS:,} values. Use fewer events."
            )
        self.events = events
        self.order = order
        self.trials = Trials(
            events.patterns,
            events.starts,
            order,
            np.zeros(CURSOR_SIZE, np.int64),
            np.zeros((len(order), width), np.float32),
            np.zeros((len(order), len(network.measures)), np.float32),
            len(network.phases) if learn else network.test_phases,
            learn,
        )
        self.stats: dict[str, Floats] = {}
        """Each statistic's value for each trial."""
        self.totals: dict[str, float] = {}
        self.provenance: dict[str, object] = {}
        """For a test: how the network that took it was made."""

    def copy(self) -> "Outcome":
        twin, trials = copy.copy(self), self.trials
        twin.trials = trials._replace(
            cursor=trials.cursor.copy(),
            answers=trials.answers.copy(),
            measures=trials.measures.copy(),
        )
        twin.stats, twin.totals = dict(self.stats), dict(self.totals)
        return twin

    @property
    def finished(self) -> int:
        """How many trials are over."""
        return int(self.trials.cursor.item(POSITION))

    @property
    def names(self) -> list[str]:
        return [self.events.names[event] for event in self.order.tolist()]

    def act(self, layer: str) -> Floats:
        """A layer's answers, [trial, unit]."""
        return self.trials.answers[:, self.events.layout.span(layer)]

    def pattern(self, layer: str) -> Floats:
        """The patterns that a layer was given, [trial, unit]."""
        return self.events.pattern(layer)[self.order]

    def log(self) -> Log:
        trial = np.arange(1, len(self.order) + 1)
        columns = {"trial": trial, "name": np.array(self.names, object), **self.stats}
        return Log(columns, self.provenance)


def frame_of(network: Network[Any], outcome: Outcome | None, epoch: int) -> Frame:
    """The network as it stands in this pass."""
    moment: dict[str, Any] = {"epoch": epoch}
    if outcome is not None and (cursor := outcome.trials.cursor.tolist())[CYCLES_RUN]:
        event = outcome.order[cursor[LAST_POSITION]]
        moment |= {
            "training": outcome.trials.learn,
            "trial": cursor[LAST_POSITION] + 1,
            "phase": network.phases[cursor[LAST_PHASE]],
            "cycle": cursor[LAST_CYCLE],
            "trial_is_over": cursor[PHASE] == cursor[CYCLE] == 0,
            "event": str(outcome.events.names[event]),
            "labels": {name: str(each[event]) for name, each in outcome.events.labels.items()},
        }
    return Frame(
        network.layout,
        network.variables,
        network.side_by_side,
        network.unit_values(),
        network.weights.lesioned_units(),
        **moment,
    )
