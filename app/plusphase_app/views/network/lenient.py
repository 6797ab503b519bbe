"""Statistics that forgive a few units, such as `closest`, applied to the trial on show."""

from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import cast

import numpy as np

from plusphase.arrays import Floats
from plusphase.project.plugins import Statistic
from plusphase.simulation.closest import Classes, Closest
from plusphase.simulation.evaluation import Score
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.settling_statistics import Recall
from plusphase.simulation.simulation import Simulation

ByLayer = Callable[[str], Floats]
Judges = Mapping[str, tuple[frozenset[str], Callable[[ByLayer, ByLayer, Mapping[str, str]], bool]]]
"""By statistic: the layers that it needs patterns for, and what says whether a trial is right,
given its answers, patterns and labels."""


def is_lenient(statistic: Statistic) -> bool:
    """Whether it calls each trial right or wrong, and may forgive a miss."""
    if isinstance(statistic, Closest):
        return statistic.gives == "match" and not statistic.has
    if isinstance(statistic, Classes):
        return not statistic.counts and "correct" in statistic.classes
    return isinstance(statistic, Recall) and statistic.gives in ("recalled", "forgotten")


def judges_of(sim: Simulation) -> Judges:
    scores = {n: s for n, s in sim.stage.evaluator.scores.items() if is_lenient(s.statistic)}
    for score in scores.values():  # so that its kernel is not compiled on the window's thread
        blank = dict.fromkeys(score.statistic.needed_labels(), "")
        _is_right(score, sim.frame().values, sim.frame().values, blank)
    return {name: (score.needs, partial(_is_right, score)) for name, score in scores.items()}


def _is_right(score: Score, answer: ByLayer, pattern: ByLayer, labels: Mapping[str, str]) -> bool:
    # As much of an outcome as these statistics read.
    trial = SimpleNamespace(
        act=lambda layer: answer(layer)[None].copy(),
        pattern=lambda layer: pattern(layer)[None].copy(),
        events=SimpleNamespace(label=lambda name: [labels.get(name, "")], has_label=bool),
        order=np.zeros(1, np.int64),
        labels={},
    )
    counts_right = getattr(score.statistic, "gives", "") == "recalled"
    return bool(score.by_trial(cast(Outcome, trial))[0]) == counts_right
