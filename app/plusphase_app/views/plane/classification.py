"""How a two-input network classifies its events and the plane around them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plusphase.analysis.one_unit import unit_names
from plusphase.analysis.regions import Box, answers_over, classes_of, zero_lines
from plusphase.arrays import Doubles, Flags, Floats
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.simulation.simulation import Simulation

MOST_SIDE, MOST_VALUES = 128, 1_500_000
MOST_LINES = 8


@dataclass(frozen=True, eq=False)
class Boundary:
    """Where one unit's net input meets its threshold."""

    name: str
    is_output: bool
    """Whether the unit is an output."""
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
    """The input layer and the target layer."""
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
