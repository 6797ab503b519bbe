"""One unit: the geometry of its input and weights, its output function and its tuning curve."""

import math
from typing import Literal

import numpy as np

from plusphase.analysis.activity import answers_to, as_patterns
from plusphase.arrays import Doubles
from plusphase.environments.stimuli import Stimulus
from plusphase.network.weights import Weights
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation

TINY = 1e-6
SWEEP = 241
Property = Literal["angle", "size", "x"]
TUNING_STEPS = 73


def weights_of(weights: Weights, projection: str, unit: int) -> Doubles:
    """A unit's weights, with 0 where there is no connection or no finite number."""
    own: Doubles = weights.receiving(projection, unit).astype(float)
    return np.nan_to_num(own, posinf=0, neginf=0)


def length(vector: Doubles) -> float:
    return float(np.linalg.norm(vector))


def angle_between(first: Doubles, second: Doubles) -> float:
    """In degrees; NaN if either has no length."""
    if (lengths := length(first) * length(second)) < TINY:
        return math.nan
    return math.degrees(math.acos(np.clip(first @ second / lengths, -1, 1)))


def plane_of(weights: Doubles, inputs: Doubles, before: Doubles | None = None) -> Doubles:
    """[2, unit]: axes for a plane that holds both vectors, and so shows their true angle.

    The plane `before` is kept for as long as it holds them. Two units have their own axes.
    """
    count, both = len(weights), np.array([weights, inputs])
    if count <= 2:
        return np.eye(2, count)
    fits = before is not None and before.shape == (2, count)
    if before is not None and fits and np.allclose(both @ before.T @ before, both, atol=1e-4):
        return before
    axes: list[Doubles] = []
    for vector in (*both, *np.eye(3, count)):
        rest = vector - sum((vector @ axis * axis for axis in axes), np.zeros(count))
        if len(axes) < 2 and length(rest) > 1e-4:
            axes.append(rest / length(rest))
    return np.array(axes)


def turned(inputs: Doubles, weights: Doubles, plane: Doubles, degrees: float) -> Doubles:
    """The input at its own length, turned within the plane to this angle from the weights."""
    across, up = plane @ weights
    angle = math.atan2(up, across) + math.radians(degrees)
    return np.asarray(length(inputs) * np.array([math.cos(angle), math.sin(angle)]) @ plane)


def responses(
    sim: Simulation, projection: str, unit: int, inputs: Doubles, reach: float
) -> tuple[float, Doubles, Doubles]:
    """A unit's answer to the inputs; then weighted sums from −reach to reach, and its answers.

    The sums are made by inputs that lie along the weights, so this holds for any algorithm.
    """
    ends = sim.layout.projections[projection]
    weights = weights_of(sim.weights, projection, unit)
    sums = np.linspace(-reach, reach, SWEEP if length(weights) > TINY else 0)
    patterns = np.vstack((inputs, np.outer(sums, weights / max(length(weights), TINY) ** 2)))
    answers = as_patterns(answers_to(sim, ends.sender, patterns).act(ends.receiver))[:, unit]
    return float(answers[0]), sums, answers[1:]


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
    values = np.linspace(*ends[varied], TUNING_STEPS)
    images = [stimulus.model_copy(update={varied: each}).image(size) for each in values.tolist()]
    return values, answers_to(sim, retina, images)
