"""What the plane shows, worked out off the window's thread."""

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
    decides: bool
    """Whether the unit is an output."""
    normal: Doubles
    offset: float


@dataclass(frozen=True, eq=False)
class Survey:
    environment: str
    box: Box
    axes: Sequence[str]
    class_names: Sequence[str]
    names: Sequence[str]
    points: Floats
    classes: NDArray[np.intp]
    wrong: Flags
    answers: Doubles
    """[row, column, unit] over the box."""
    boundaries: list[Boundary]
    earlier: list[Boundary]
    """The outputs' before the last weight change."""


def ends_of(layout: Layout) -> tuple[str, str]:
    """The input layer and the target layer."""
    inputs, targets = layout.named("input"), layout.named("target")
    if len(inputs) != 1 or layout.layers[inputs[0]].count != 2 or not targets:
        raise PlusphaseError("The plane needs one input layer, of two units, and a target layer.")
    return inputs[0], targets[0]


def class_names(layout: Layout) -> list[str]:
    layer = layout.layers[ends_of(layout)[1]]
    return ["0", "1"] if layer.count == 1 else unit_names(layer)


def survey(
    sim: Simulation, environment: str | None, box: Box | None, before: Weights | None
) -> Survey:
    """The box is kept if it holds the points, so that the axes stay still under a drag."""
    layout, (inputs, target) = sim.layout, ends_of(sim.layout)
    environment = environment or sim.project.spec.training_environment
    events = sim.events(environment)
    points, classes = events.pattern(inputs), classes_of(events.pattern(target))
    box = box if box and box.holds(points) else Box.around(points)
    side = min(max(math.isqrt(MOST_VALUES // layout.width), 8), MOST_SIDE)
    earlier = _boundaries(sim, before) if before and before.wiring is sim.weights.wiring else []
    return Survey(
        environment,
        box,
        layout.layers[inputs].units or [f"{inputs} 0", f"{inputs} 1"],
        class_names(layout),
        events.names,
        points,
        classes,
        classes_of(sim.bench.present(events).act(target)) != classes,
        answers_over(sim, inputs, target, box, side),
        _boundaries(sim, sim.weights),
        [each for each in earlier if each.decides],
    )


def _boundaries(sim: Simulation, weights: Weights) -> list[Boundary]:
    """Of the units that hear the inputs alone, in layers that are small enough to follow."""
    layout, (inputs, target) = sim.layout, ends_of(sim.layout)
    found = []
    for projection in layout.outgoing(inputs):
        name = layout.projections[projection].receiver
        layer = layout.layers[name]
        if layout.incoming(name) == [projection] and layer.count <= MOST_LINES:
            lines = zip(*zero_lines(sim.project, weights, projection), strict=True)
            for unit, (normal, offset) in enumerate(lines):
                decides = name == target and layer.count == 1
                title = layer.units[unit] if layer.units else f"{name} {unit}"
                found.append(Boundary("boundary" if decides else title, decides, normal, offset))
    return found
