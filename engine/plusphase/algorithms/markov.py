"""A counted Markov model of order n: p(x_t | x_t−1, ..., x_t−n), the start padded.

It runs as a network, so that it can be watched and saved like any other: one History unit for
each n letters, whose weights to the outputs count what came next.
"""

from typing import NamedTuple

import numpy as np

from plusphase.arrays import LANES, Ints
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import load, load_mask, maximum, store, total, vector, where
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    Core,
    Record,
    Trials,
    begin_cycle,
    end_cycle,
    is_live,
    learns,
    record,
    row_of,
    starts_sequence,
)
from plusphase.network.layout import PATTERNED
from plusphase.network.weights import Weights
from plusphase.project.params import param
from plusphase.project.plugins import Algorithm
from plusphase.project.spec import Spec
from plusphase.project.structure import Layer, Projection

HISTORY = "History"
MOST_HISTORIES = 300_000


class Markov(Algorithm):
    """Predicts the next letter from counts of what followed the last few."""

    order: int = param(2, "How many letters back it looks.", 1, 12, rebuilds=True)

    def wiring(self, spec: Spec) -> tuple[dict[str, Layer], dict[str, Projection]]:
        layers = {name: each for name, each in spec.layers.items() if each.role in PATTERNED}
        inputs = [each for each in layers.values() if each.role == "input"]
        targets = [name for name, each in layers.items() if each.role == "target"]
        if len(inputs) != 1 or len(targets) != 1 or HISTORY in layers:
            raise PlusphaseError("markov: the model needs one input layer and one target layer.")
        symbols = inputs[0].count + 1
        if symbols**self.order > MOST_HISTORIES:
            raise PlusphaseError(
                f"markov.order: {symbols**self.order:,} histories are over the limit of "
                f"{MOST_HISTORIES:,}."
            )
        size = symbols ** (self.order - self.order // 2), symbols ** (self.order // 2)
        layers = {name: each.model_copy(update={"position": None}) for name, each in layers.items()}
        counts = Projection.model_validate({"from": HISTORY, "to": targets[0]})
        return layers | {HISTORY: Layer.model_validate({"size": size})}, {"Counts": counts}

    def network_type(self) -> "type[MarkovNetwork]":
        return MarkovNetwork


class Fragment(NamedTuple):
    """Some letters, the one that followed them, and how often."""

    history: tuple[str, ...]
    """Shorter than the order at a string's start."""
    letter: str
    times: float
    probability: float


class MarkovNetwork(Network[Markov]):
    supports = KERNEL_FEATURES
    phases = ("predict", "count")
    weight_limits = (0.0, np.inf)
    gives_probabilities = True

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        self.state["history"] = np.zeros(1, np.int64)
        self._input = self.layout.index(self.layout.named("input")[0])

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self._input, self.state["history"], trials, stop, stride)

    def fragments(self) -> list[Fragment]:
        """All that has been counted, the shorter histories first, then in the letters' order."""
        seen, told = (
            layer.units or [str(unit) for unit in range(layer.count)]
            for layer in (self.layout.layers[self.layout.named(r)[0]] for r in ("input", "target"))
        )
        counts, base = self.weights.matrix("Counts").T, len(seen) + 1
        found, totals = [], counts.sum(axis=1)
        for unit, letter in np.argwhere(counts > 0).tolist():
            digits = (unit // base**place % base for place in reversed(range(self.rule.order)))
            history, times = tuple(seen[d - 1] for d in digits if d), float(counts[unit, letter])
            found.append(Fragment(history, told[letter], times, times / float(totals[unit])))
        return found


@kernel
def _advance(core: Core, seen: int, history: Ints, trials: Trials, stop: int, stride: int) -> None:
    link, letters = core.links[0], core.layers[seen]
    histories, outputs = core.layers[link.sender], core.layers[link.receiver]
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            # The history is a number with a digit for each letter, and 0 for the padding.
            earlier = 0 if starts_sequence(trials) else history[0]
            digit = _active_letter(core, letters)
            history[0] = (earlier * (letters.count + 1) + digit) % histories.count
            unit = histories.start + history[0]
            if is_live(core, unit):
                core.act[unit] = 1
                _predict(core, outputs, row_of(core, link, history[0])[0])
            record(trials, core.act)
        elif learns(trials):
            row, end = row_of(core, link, history[0])
            for place in range(row, end, LANES):
                came = maximum(load(core.ext, outputs.start + place - row), 0)
                came = where(load_mask(core.live_connections, place), came, 0)
                store(core.weights, place, load(core.weights, place) + came)
        if end_cycle(trials, True, stride):
            return


@step
def _active_letter(core: Core, letters: Record) -> int:
    digit, strongest = 0, np.float32(0)
    for unit in range(letters.count):
        if core.act[letters.start + unit] > strongest:
            digit, strongest = unit + 1, core.act[letters.start + unit]
    return digit


@step
def _predict(core: Core, outputs: Record, row: int) -> None:
    counted = vector(0)
    for offset in range(0, outputs.stop - outputs.start, LANES):
        counted += load(core.weights, row + offset)
    for unit in range(outputs.start, outputs.stop, LANES):
        share = load(core.weights, row + unit - outputs.start) / maximum(total(counted), 1e-9)
        store(core.act, unit, where(load_mask(core.live_units, unit), share, 0))
