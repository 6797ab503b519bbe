"""The autoassociator's network. A unit's state is s = 2·act − 1, so that act 0.5 is "unknown".

    net_j = Σ s_i·w_ij
    s_j  ← s_j + rate·net_j, kept from −1 to 1 (graded), or the sign of net_j (threshold)
    E     = −½ Σ s_j·net_j
    Δw_ij = lrate·t_i·t_j/n (Hebb), or lrate·t_i·(t_j − Σ t_k·w_kj)/n (delta); t is the target

The first cycle copies the cue. In each later one the units take turns, each seeing the changes
before it, so that E cannot rise while the weights are symmetric.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from plusphase.algorithms.autoassociator.params import Autoassociator
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import (
    count,
    load,
    load_mask,
    maximum,
    minimum,
    multiply_add,
    store,
    total,
    vector,
    where,
)
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.hebbian import add_products
from plusphase.network.kernel_steps import (
    CYCLE,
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
    send,
    send_word,
)
from plusphase.network.variables import ACT, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

ENERGY, CYCLES, WRONG_UNITS = range(3)
TIE = 1e-5
"""A net input smaller than this is the rounding of a sum that is 0."""


class State(NamedTuple):
    signed: Floats
    net: Floats
    signal: Floats
    """What is being sent: a change of state, the cue or the target."""
    error: Floats
    cue: int
    loop: int
    """These two are indices of links."""
    delta_rule: bool
    lrate: float
    """Already divided by n."""
    threshold: bool
    rate: float
    max_cycles: int
    settled: float


class AutoassociatorNetwork(Network[Autoassociator]):
    supports = KERNEL_FEATURES
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "net": Variable("Net input from the other units of the layer.", -1, 1),
        "targ": TARG,
        "energy": Variable("A unit's part of the energy: negative if it suits its input.", -1, 1),
    }
    side_by_side = ("act", "targ", "energy")
    phases = ("settle", "learn")
    measures = ("energy", "cycles", "wrong_units")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        rule, names = self.rule, list(self.layout.projections)
        self._cue, loop = self._projections()
        self._arrays = State(
            self.unit_array("signed"),
            self.unit_array("net"),
            self.unit_array("signal"),
            self.unit_array("error"),
            names.index(self._cue),
            names.index(loop),
            rule.rule == "delta",
            rule.lrate / self._fan_in(loop),
            rule.units == "threshold",
            rule.rate,
            rule.max_cycles,
            rule.settled,
        )

    def _projections(self) -> tuple[str, str]:
        """The projection that brings the cue, and the one that stores the patterns."""
        layout = self.layout
        free = layout.named("target", "hidden")
        if len(free) == 1 and free == layout.named("target") and len(layout.projections) == 2:
            loop = layout.between(free[0], free[0])
            cues = (layout.between(name, free[0]) for name in layout.named("input"))
            cue = next(filter(None, cues), None)
            if loop and cue and layout.projections[cue].pattern == "one_to_one":
                return cue, loop
        raise PlusphaseError(
            "projections: an autoassociator takes one target layer, with a projection to itself "
            "and a one_to_one projection from an input layer, and no hidden layer."
        )

    def _fan_in(self, loop: str) -> int:
        """n: the layer's size or, if it is not fully joined, each unit's number of connections."""
        wiring, full = self.weights.wiring, self.layout.projections[loop].pattern == "full"
        units = wiring.shapes[loop][0]
        return units if full else max(wiring.counts[loop] // units, 1)

    def randomize(self, rng: np.random.Generator) -> None:
        self.weights.randomize(self._cue, 1, 0, rng)

    def unit_values(self) -> dict[str, Floats]:
        return super().unit_values() | {"energy": -self._arrays.signed * self._arrays.net / 2}

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self._arrays, trials, stop, stride)


@kernel
def _advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    loop = core.links[state.loop]
    memory = core.layers[loop.receiver]
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        over = True
        if trials.cursor[PHASE] == 0:
            if trials.cursor[CYCLE] == 0:
                _take_cue(core, state, loop, memory)
                over = False
            else:
                moved = _update_units(core, state, loop, memory)
                over = moved <= state.settled or trials.cursor[CYCLE] + 1 >= state.max_cycles
            for unit in range(memory.start, memory.stop, LANES):
                act = (load(state.signed, unit) + 1) / 2
                store(core.act, unit, where(load_mask(core.live_units, unit), act, 0))
            if over:
                record(trials, core.act)
                _measure(core, state, memory, trials)
        elif learns(trials):
            _learn(core, state, loop, memory)
        if end_cycle(trials, over, stride):
            return


@step
def _send_pattern(core: Core, state: State, link: Record, net: Floats) -> None:
    """Set `net` to what the event's pattern for a link's sender brings to its receiver."""
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    for unit in range(sender.start, sender.stop, LANES):
        signed = 2 * load(core.ext, unit) - 1
        store(state.signal, unit, where(load_mask(core.live_units, unit), signed, 0))
    for unit in range(receiver.start, receiver.stop, LANES):
        store(net, unit, 0)
    send(core, link, state.signal, net)


@step
def _take_cue(core: Core, state: State, loop: Record, memory: Record) -> None:
    _send_pattern(core, state, core.links[state.cue], state.signed)
    for unit in range(memory.start, memory.stop, LANES):
        signed = minimum(maximum(load(state.signed, unit), -1), 1)
        store(state.signed, unit, where(load_mask(core.live_units, unit), signed, 0))
        store(state.net, unit, 0)
    send(core, loop, state.signed, state.net)


@step
def _update_units(core: Core, state: State, loop: Record, memory: Record) -> float:
    """Update every unit once, and give the largest move."""
    moved = 0.0
    for unit in range(memory.start, memory.start + memory.count):
        net, before = state.net[np.uint64(unit)], state.signed[np.uint64(unit)]
        if abs(net) < TIE or not is_live(core, unit):
            continue
        after = np.sign(net) if state.threshold else min(max(before + state.rate * net, -1), 1)
        if after != before:
            state.signed[unit] = after
            state.signal[unit] = change = state.signed[unit] - before
            send_word(core, loop, unit, 1, state.signal, 1.0, state.net)
            moved = max(moved, abs(change))
    return moved


@step
def _measure(core: Core, state: State, memory: Record, trials: Trials) -> None:
    harmony, wrong = vector(0), 0
    for unit in range(memory.start, memory.stop, LANES):
        signed = load(state.signed, unit)
        harmony = multiply_add(signed, load(state.net, unit), harmony)
        agrees = signed * (load(core.ext, unit) - 0.5) > 0
        wrong += count(load_mask(core.live_units, unit) & ~agrees)
    trial = trials.cursor[POSITION]
    trials.measures[trial, ENERGY] = -total(harmony) / 2
    trials.measures[trial, CYCLES] = trials.cursor[CYCLE] + 1
    trials.measures[trial, WRONG_UNITS] = wrong


@step
def _learn(core: Core, state: State, loop: Record, memory: Record) -> None:
    _send_pattern(core, state, loop, state.error)
    for unit in range(memory.start, memory.stop, LANES):
        target = load(state.signal, unit)
        error = target - load(state.error, unit) if state.delta_rule else target
        store(state.error, unit, where(load_mask(core.live_units, unit), error, 0))
    add_products(core, loop, state.lrate, state.signal, state.error, core.weights)
