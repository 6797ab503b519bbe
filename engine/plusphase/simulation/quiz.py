"""A multiple-choice quiz, answered by the likeness of a layer's patterns."""

import math
from typing import Any, NamedTuple

import numpy as np

from plusphase.arrays import Floats
from plusphase.errors import PlusphaseError
from plusphase.network.base import Network
from plusphase.project.params import param
from plusphase.project.plugins import Scorer
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.statistics import OnLayer

QUESTION, RIGHT = "question", "right"


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r, or NaN if a pattern is flat. Exact sums make it the same on every machine."""
    a, b = (each.astype(np.float64) - math.fsum(each) / len(each) for each in (first, second))
    spread = math.sqrt(math.fsum(a * a) * math.fsum(b * b))
    return math.fsum(a * b) / spread if spread > 1e-12 else math.nan


class Item(NamedTuple):
    """Trials are given by their numbers in the outcome."""

    question: int
    options: dict[int, float]
    """Each one's correlation with the question."""
    chosen: int | None
    """None if no option is better than all the others."""
    is_right: bool


class Quiz(OnLayer):
    """1 for a question whose pattern correlates best with that of a right option."""

    item: str = param("item", "The label that a question shares with its options.")
    part: str = param(
        "part", "The label that says `question`, `right`, or anything else for a wrong option."
    )

    def quantity(self) -> str:
        return "questions answered correctly"

    def needed_labels(self) -> list[str]:
        return [self.item, self.part]

    def items(self, outcome: Outcome) -> list[Item]:
        events, act, order = outcome.events, outcome.act(self.layer), outcome.order.tolist()
        if not order:  # as when a run compiles its statistics
            return []
        names, parts = events.label(self.item), events.label(self.part)
        parts = [parts[event].casefold() for event in order]
        grouped: dict[str, list[int]] = {}
        for trial, event in enumerate(order):
            grouped.setdefault(names[event], []).append(trial)
        items = []
        for name, trials in grouped.items():
            asked = [each for each in trials if parts[each] == QUESTION]
            if len(asked) != 1 or RIGHT not in (parts[each] for each in trials):
                raise PlusphaseError(
                    f"{self.item} '{name:.40}' needs one event whose {self.part} is {QUESTION}, "
                    f"and one that is {RIGHT}."
                )
            options = {t: correlation(act[asked[0]], act[t]) for t in trials if t not in asked}
            most = max((value for value in options.values() if not math.isnan(value)), default=None)
            best = [trial for trial, value in options.items() if value == most]
            chosen = best[0] if len(best) == 1 else None
            items.append(
                Item(asked[0], options, chosen, len(best) == 1 and parts[best[0]] == RIGHT)
            )
        return items

    def scorer(self, network: Network[Any]) -> Scorer:
        def score(outcome: Outcome) -> Floats:
            values = np.zeros(len(outcome.order), np.float32)
            values[[each.question for each in self.items(outcome) if each.is_right]] = 1
            return values

        return score
