"""Decision regions: the answers of a network with two inputs, over the plane of its inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plusphase.analysis.activity import answers_to, as_patterns
from plusphase.arrays import Doubles, Floats
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation


@dataclass(frozen=True)
class Box:
    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, points: Floats) -> "Box":
        """The box that holds these points, [point, 2], and the unit square, with a margin."""
        low, high = np.minimum(points.min(0), 0), np.maximum(points.max(0), 1)
        (left, bottom), (right, top) = low - (high - low) / 4, high + (high - low) / 4
        return cls(float(left), float(right), float(bottom), float(top))

    def holds(self, points: Floats) -> bool:
        low, high = (self.left, self.bottom), (self.right, self.top)
        return bool(((points >= low) & (points <= high)).all())

    def cells(self, side: int) -> Doubles:
        """[cell, 2]: the centres of a grid over it, from the bottom left, with x first."""
        shares = (np.arange(side) + 0.5) / side
        x, y = np.meshgrid(shares * (self.right - self.left), shares * (self.top - self.bottom))
        return np.stack((self.left + x.ravel(), self.bottom + y.ravel()), axis=1)

    def crossing(self, normal: Doubles, offset: float) -> Doubles:
        """[0 or 2, 2]: where the line normal·p + offset = 0 enters and leaves."""
        xs, ys = (self.left, self.right), (self.bottom, self.top)
        corners = np.array([(xs[i], ys[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))])
        sides = corners @ normal + offset
        if not np.isfinite(sides).all():
            return np.zeros((0, 2))
        crossed = np.flatnonzero((sides[:-1] > 0) != (sides[1:] > 0))
        shares = sides[crossed] / (sides[crossed] - sides[crossed + 1])
        ends: Doubles = corners[crossed] + shares[:, None] * np.diff(corners, axis=0)[crossed]
        return ends


def answers_over(sim: Simulation, inputs: str, layer: str, box: Box, side: int) -> Doubles:
    """[row, column, unit]: a layer's answer to each cell of a grid over the box."""
    return as_patterns(answers_to(sim, inputs, box.cells(side)).act(layer)).reshape(side, side, -1)


def classes_of(patterns: Floats | Doubles) -> NDArray[np.intp]:
    """Along the last axis: whether a single unit is over ½, or which of several is most active."""
    if patterns.shape[-1] == 1:
        return (patterns[..., 0] > 0.5).astype(np.intp)
    return np.asarray(patterns.argmax(axis=-1))


def zero_lines(project: Project, weights: Weights, projection: str) -> tuple[Doubles, Doubles]:
    """Each receiver's normal and offset: its net input meets its threshold on that line."""
    receiver = weights.layout.projections[projection].receiver
    threshold = project.parameters.get(f"{project.spec.algorithm}.layers.{receiver}.threshold")
    offsets = weights.biases(receiver).astype(float) - (threshold.value if threshold else 0)
    return np.nan_to_num(weights.matrix(projection).astype(float)), offsets
