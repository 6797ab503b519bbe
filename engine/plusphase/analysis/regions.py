"""Decision regions: the answers of a network with two inputs, over the plane of its inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plusphase.analysis.activity import answers_to, as_patterns
from plusphase.arrays import Doubles, Flags, Floats
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_names
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation

MOST_SIDE, MOST_VALUES = 128, 1_500_000
MOST_LINES = 8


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


@dataclass(frozen=True, eq=False)
class Boundary:
    """Where one unit's net input meets its threshold."""

    name: str
    is_output: bool
    normal: Doubles
    offset: float


@dataclass(frozen=True, eq=False)
class Classification:
    environment: str
    box: Box
    axes: Sequence[str]
    class_names: Sequence[str]
    names: Sequence[str]
    points: Floats
    classes: NDArray[np.intp]
    wrong: Flags
    answers: Doubles
    """The target layer's activity over the box, by [row, column, unit]."""
    boundaries: list[Boundary]
    earlier: list[Boundary]
    """The output units' boundaries before the last weight change."""


def input_and_target(layout: Layout) -> tuple[str, str]:
    inputs, targets = layout.named("input"), layout.named("target")
    if len(inputs) != 1 or layout.layers[inputs[0]].count != 2 or not targets:
        raise PlusphaseError("The plane needs one input layer, of two units, and a target layer.")
    return inputs[0], targets[0]


def class_names(layout: Layout) -> list[str]:
    layer = layout.layers[input_and_target(layout)[1]]
    return ["0", "1"] if layer.count == 1 else unit_names(layer)


def classify(
    sim: Simulation, environment: str | None, box: Box | None, before: Weights | None
) -> Classification:
    """The box is kept if it holds the points, so that the axes stay still under a drag."""
    layout, (inputs, target) = sim.layout, input_and_target(sim.layout)
    environment = environment or sim.project.spec.training_environment
    events = sim.events(environment)
    points, classes = events.pattern(inputs), classes_of(events.pattern(target))
    box = box if box and box.holds(points) else Box.around(points)
    side = min(max(math.isqrt(MOST_VALUES // layout.width), 8), MOST_SIDE)
    earlier = _boundaries(sim, before) if before and before.wiring is sim.weights.wiring else []
    return Classification(
        environment,
        box,
        layout.layers[inputs].units or [f"{inputs} 0", f"{inputs} 1"],
        class_names(layout),
        events.names,
        points,
        classes,
        classes_of(sim.test(events, score=False).act(target)) != classes,
        answers_over(sim, inputs, target, box, side),
        _boundaries(sim, sim.weights),
        [each for each in earlier if each.is_output],
    )


def _boundaries(sim: Simulation, weights: Weights) -> list[Boundary]:
    """The boundaries of units that receive only from the inputs, in layers of few units."""
    layout, (inputs, target) = sim.layout, input_and_target(sim.layout)
    found = []
    for projection in layout.outgoing(inputs):
        name = layout.projections[projection].receiver
        layer = layout.layers[name]
        if layout.incoming(name) == [projection] and layer.count <= MOST_LINES:
            lines = zip(*zero_lines(sim.project, weights, projection), strict=True)
            for unit, (normal, offset) in enumerate(lines):
                is_output = name == target and layer.count == 1
                title = layer.units[unit] if layer.units else f"{name} {unit}"
                found.append(
                    Boundary("boundary" if is_output else title, is_output, normal, offset)
                )
    return found
