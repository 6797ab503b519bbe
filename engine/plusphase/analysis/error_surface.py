"""The error surface: a statistic as a function of two weights, with the others fixed."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.errors import PlusphaseError, choose
from plusphase.network.weights import Weights
from plusphase.simulation.simulation import Simulation

MOST_WEIGHTS = 2000
FEWEST_STEPS, MOST_STEPS = 7, 25
SURFACE_SECONDS = 0.5
"""A slow network gets as many steps as fit into about this long."""


@dataclass(frozen=True)
class WeightAddress:
    """Where one weight is. A bias has no projection."""

    layer: str
    receiver: int
    projection: str | None = None
    sender: int = 0

    def read(self, weights: Weights) -> float:
        array, place = self.cell(weights)
        return float(array[place])

    def write(self, sim: Simulation, value: float) -> None:
        if self.projection is None:
            sim.set_bias(self.layer, self.receiver, value)
        else:
            sim.set_weight(self.projection, self.sender, self.receiver, value)

    def cell(self, weights: Weights) -> tuple[Floats, int]:
        if self.projection is None:
            return weights.bias, int(weights.layout.places(self.layer)[self.receiver])
        return weights.values, weights.place(self.projection, self.sender, self.receiver)


def weight_addresses(weights: Weights) -> dict[str, WeightAddress]:
    """The first few weights and biases of each part, by names such as "x1 → h1" or "bias → h1"."""
    layout = weights.layout
    own = [unit for layer in layout.layers.values() for unit in layer.units]
    distinct = len(set(own)) == len(own)

    def unit(layer: str, index: int) -> str:
        names = layout.layers[layer].units
        return names[index] if names and distinct else f"{layer}[{index}]"

    def connections(name: str) -> Iterator[tuple[int, int]]:
        for senders, receivers, _ in weights.wiring.chunks(name):
            yield from zip(senders[:most].tolist(), receivers[:most].tolist(), strict=True)

    found, most = {}, MOST_WEIGHTS // (len(layout.projections) + len(layout.layers)) + 1
    for name, ends in layout.projections.items():
        for sender, receiver in islice(connections(name), most):
            title = f"{unit(ends.sender, sender)} → {unit(ends.receiver, receiver)}"
            found[title] = WeightAddress(ends.receiver, receiver, name, sender)
    for layer in layout.named("hidden", "target"):
        for index in range(min(layout.layers[layer].count, most)):
            found[f"bias → {unit(layer, index)}"] = WeightAddress(layer, index)
    return found


def weight_named(name: str, known: dict[str, WeightAddress]) -> str:
    """The name that is meant, which may be typed with "->"."""
    return choose("weight", " → ".join(map(str.strip, name.replace("->", "→").split("→"))), known)


@dataclass(frozen=True, eq=False)
class Surface:
    across: Doubles
    up: Doubles
    heights: Doubles
    """[up, across]"""
    here: float
    """The height at the network's own weights."""


def error_surface(
    sim: Simulation,
    across: WeightAddress,
    up: WeightAddress,
    statistic: str,
    reach: float,
    steps: int | None = None,
) -> Surface:
    """The statistic on the training events, for each pair of values from −reach to reach."""
    if across == up:
        raise PlusphaseError("Choose two different weights.")
    statistic = choose("statistic", statistic, sim.project.spec.statistics)
    twin = sim.fork()
    for address in (across, up):  # writing refuses one that is lesioned or not finite
        address.write(twin, address.read(twin.weights))
    network, weights = twin.network, twin.weights
    events = twin.events(sim.project.spec.statistics[statistic].environment)
    cells = across.cell(weights), up.cell(weights)
    test = twin.stage.evaluator.repeatable_test(events, statistic)

    def height(*values: float) -> float:
        for (array, place), value in zip(cells, values, strict=False):
            array[place] = value
        network.weights_changed()
        return test()

    started = time.thread_time()
    here = height()
    if steps is None:
        affordable = math.sqrt(SURFACE_SECONDS / max(time.thread_time() - started, 1e-9))
        steps = min(max(int(affordable), FEWEST_STEPS), MOST_STEPS)
    low, high = network.weight_limits
    values = np.linspace(max(-reach, low), min(reach, high), steps)
    heights = [[height(x, y) for x in values.tolist()] for y in values.tolist()]
    return Surface(values, values, np.array(heights), here)
