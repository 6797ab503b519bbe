"""The confusion matrix: which answers a network gives to each class of event."""

from dataclasses import dataclass

import numpy as np

from plusphase.analysis.regions import classes_of
from plusphase.arrays import Ints
from plusphase.display import Columns, Tabular
from plusphase.errors import PlusphaseError, choose
from plusphase.network.unit_names import unit_names
from plusphase.simulation.simulation import Simulation

MOST_CLASSES = 200


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Tabular):
    environment: str
    classes: list[str]
    counts: Ints
    """[right class, answer]"""

    def __repr__(self) -> str:
        return f"<Confusion in {self.environment}: {self.accuracy:.1%} right>"

    @property
    def table(self) -> Columns:
        answers = zip(self.classes, self.counts.T, strict=True)
        return {"right class": self.classes, **dict(answers)}

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.counts) / self.counts.sum())


def confusion(
    sim: Simulation, layer: str | None = None, environment: str | None = None
) -> Confusion:
    """Test every event. A class is the most active unit, or a lone unit's off or on."""
    targets = sim.layout.named("target")
    if not targets:
        raise PlusphaseError('a confusion matrix needs a layer with role "target".')
    layer = choose("target layer", layer or targets[0], targets)
    sheet = sim.layout.layers[layer]
    if sheet.count > MOST_CLASSES:
        raise PlusphaseError(f"{layer} has more than the {MOST_CLASSES} classes that can be shown.")
    outcome = sim.test(environment, score=False)
    sim.stage.evaluator.require(outcome.events, [layer], outcome.environment)
    right, answered = classes_of(outcome.pattern(layer)), classes_of(outcome.act(layer))
    classes = ["off", "on"] if sheet.count == 1 else unit_names(sheet)
    counts = np.bincount(right * len(classes) + answered, minlength=len(classes) ** 2)
    return Confusion(outcome.environment, classes, counts.reshape(len(classes), -1))
