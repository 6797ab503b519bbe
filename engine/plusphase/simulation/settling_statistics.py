"""Statistics of networks that settle: reaction time, harmony and recall from a cue."""

from typing import Any, Literal

import numpy as np

from plusphase.arrays import Flags, Floats
from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import Watch
from plusphase.network.layout import PATTERNED
from plusphase.project.params import param
from plusphase.project.plugins import Scorer, Statistic
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.statistics import OnTargets


class ReactionTime(Statistic):
    """Cycles from the last onset until a unit passes a threshold; if none does, all there are."""

    layer: str = param(..., "The layer that answers.", refers="layers")
    unit: str | None = param(None, "The one unit to watch, by name or number; by default, all.")
    pool: int | None = param(None, "The number of the one pool to watch, if no unit is given.", 0)
    threshold: float = param(0.5, "The activity that a unit must exceed.")
    ends_trial: bool = param(
        False, "In a test, stop settling then. The test's other statistics see that moment too."
    )

    def quantity(self) -> str:
        return "cycles to react"

    def watches(self, network: Network[Any]) -> list[Watch]:
        network.require("timing", "a reaction time")
        span, layer = network.layout.span(self.layer), network.layout.layers[self.layer]
        start, stop = span.start, span.stop
        if self.unit is not None:
            start = int(network.layout.places(self.layer)[layer.unit_number(self.unit)])
            stop = start + 1
        elif self.pool is not None:
            units = network.layout.units_of_pool(self.layer, self.pool)
            start = int(network.layout.places(self.layer)[units].min())
            stop = start + len(units)
        return [Watch(start, stop, self.threshold, self.ends_trial)]

    def scorer(self, network: Network[Any]) -> Scorer:
        (watch,) = self.watches(network)
        return lambda outcome: outcome.reaction_times(watch)


class Harmony(Statistic):
    """How well activity meets the weights' constraints: the mean of net input × activity."""

    layers: list[str] = param([], "The layers to take; by default, all.", refers="layers")

    def reads(self, network: Network[Any]) -> list[str]:
        return [
            choose("layer", n, network.layout.layers) for n in self.layers or network.layout.layers
        ]

    def variables(self) -> list[str]:
        return ["act", "net"]

    def scorer(self, network: Network[Any]) -> Scorer:
        layers = self.reads(network)
        return lambda outcome: np.hstack(
            [outcome.values(name, "net") * outcome.values(name, "act") for name in layers]
        ).mean(axis=1)

    def of_frame(self, frame: Frame) -> float:
        layers = self.layers or frame.layout.layers
        return float(np.hstack([frame.values(n, "net") * frame.values(n) for n in layers]).mean())


class Recall(OnTargets):
    """Whether a pattern is completed from a cue, with few misses and few false alarms."""

    cue: str | None = param(
        None,
        "The layer with the cue. Misses are then counted in the part that it lacks, if any.",
        refers="layers",
    )
    gives: Literal["recalled", "forgotten", "misses", "false_alarms"] = param(
        "recalled",
        "1 for a pattern recalled, or for one that is not; the share of the target's active units "
        "that stay off; or the share of its silent ones that come on.",
    )
    criterion: float = param(0.34, "A pattern is recalled if both shares are below this.", 0, 1)
    threshold: float = param(0.5, "A unit is on above this.")

    def quantity(self) -> str:
        patterns = self.gives in ("recalled", "forgotten")
        return f"patterns {self.gives}" if patterns else f"share of {self.gives.replace('_', ' ')}"

    def needs(self, network: Network[Any]) -> list[str]:
        return self.reads(network) + ([self.cue] if self.cue else [])

    def scorer(self, network: Network[Any]) -> Scorer:
        layers, layout = self.reads(network), network.layout
        if self.cue:
            cue = layout.layers[choose("layer with patterns", self.cue, layout.named(*PATTERNED))]
            if cue.count != sum(layout.layers[name].count for name in layers):
                raise PlusphaseError(
                    f"{self.cue} should have as many units as {', '.join(layers)}."
                )

        def score(outcome: Outcome) -> Floats:
            on = np.hstack([outcome.act(name) for name in layers]) > self.threshold
            wanted = asked = np.hstack([outcome.pattern(name) for name in layers]) > self.threshold
            if self.cue:
                uncued = wanted & (outcome.pattern(self.cue) <= self.threshold)
                asked = np.where(uncued.any(axis=1, keepdims=True), uncued, wanted)
            misses, alarms = _share(~on, asked), _share(on, ~wanted)
            recalled = (misses < self.criterion) & (alarms < self.criterion)
            given = {"recalled": recalled, "forgotten": ~recalled, "misses": misses}
            return np.asarray(given.get(self.gives, alarms), np.float32)

        return score


def _share(flags: Flags, among: Flags) -> Floats:
    share: Floats = (flags & among).sum(axis=1) / np.maximum(among.sum(axis=1), 1)
    return share
