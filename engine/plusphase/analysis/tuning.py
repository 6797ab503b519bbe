"""Tuning curves: the units' answers as one property of a stimulus varies."""

from typing import Literal

import numpy as np

from plusphase.analysis.activity import answers_to
from plusphase.arrays import Doubles
from plusphase.environments.stimuli import Stimulus
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation

Property = Literal["angle", "size", "x"]
STEPS = 73


def tuning_curve(
    sim: Simulation, retina: str, stimulus: Stimulus, varied: Property
) -> tuple[Doubles, Outcome]:
    """The values tried, over all that the sheet has room for, and the answers to them."""
    size = sim.layout.layers[retina].size
    ends = {
        "angle": (0, 360 if stimulus.shape == "edge" else 180),
        "size": (0, max(size)),
        "x": (-size[0] / 2, size[0] / 2),
    }
    values = np.linspace(*ends[varied], STEPS)
    images = [stimulus.model_copy(update={varied: each}).image(size) for each in values.tolist()]
    return values, answers_to(sim, retina, images)
