"""Temporal-difference learning (Sutton, 1988), in two phases as in Leabra. One tick is a trial.

                 minus phase              plus phase
    reward                                r(t)
    prediction   the last tick's, or 0    w·x(t), the prediction of V(t+1)
    integration  as the prediction        r(t) + γ·prediction⁺
    error                                 td = integration⁺ − integration⁻

    Δw = lrate·td·x(t−1)

An automatic lrate is 0.5, divided by Σx² if that is over 1, so that no step overshoots.

Only the projections to the prediction layer learn. The others start, and stay, at 1.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import load, load_mask, store, vector, where
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    learns,
    record,
    row_of,
    send,
    squared_length,
    starts_sequence,
)
from plusphase.network.variables import TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.params import param
from plusphase.project.plugins import Algorithm
from plusphase.project.spec import Spec

AUTO_LRATE = 0.5


class TemporalDifferences(Algorithm):
    """Learns to predict the sum of the rewards to come."""

    lrate: float | None = param(
        None, "The learning rate. Auto: 0.5, or less where so many inputs would overshoot.", 0, 1
    )
    discount: float = param(1.0, "γ: what a reward is worth for each tick of delay.", 0, 1)
    reward: str = param("ExtRew", "The layer that gets the reward.", rebuilds=True, refers="layers")
    prediction: str = param("TDRewPred", "The layer that predicts.", rebuilds=True, refers="layers")
    integration: str = param(
        "TDRewInteg", "The layer that adds reward and prediction.", rebuilds=True, refers="layers"
    )
    error: str = param("TD", "The layer that shows td.", rebuilds=True, refers="layers")

    def network_type(self) -> "type[TDNetwork]":
        return TDNetwork


class State(NamedTuple):
    reward: int
    """This and the next three are layers' indices."""
    prediction: int
    integration: int
    error: int
    lrate: float
    auto: bool
    discount: float
    act_m: Floats
    act_p: Floats
    before: Floats
    """The last tick's plus phase."""
    signal: Floats
    net: Floats


class TDNetwork(Network[TemporalDifferences]):
    supports = KERNEL_FEATURES
    variables: Mapping[str, Variable] = {
        "act": Variable("Activity now.", -1, 1),
        "act_m": Variable("The minus phase: what the last tick predicted.", -1, 1),
        "act_p": Variable("The plus phase: the reward, and the new prediction.", -1, 1),
        "act_dif": Variable("act_p − act_m.", -1, 1),
        "targ": TARG,
    }
    side_by_side = ("act_m", "act_p", "act_dif")
    phases = ("minus", "plus")
    plus_phases = ("plus",)
    test_phases = 2

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout, rule = self.layout, self.rule
        parts = rule.reward, rule.prediction, rule.integration, rule.error
        shapes = [(layout.layers[name].count, layout.layers[name].role) for name in parts]
        if shapes != [(1, "target"), *[(1, "hidden")] * 3] or len(set(parts)) != len(parts):
            raise PlusphaseError(
                f"td: {', '.join(parts)} should be four layers of one unit each, the first a "
                "target and the others hidden."
            )
        for sender, receiver in ((parts[0], parts[2]), (parts[1], parts[2]), (parts[2], parts[3])):
            if layout.between(sender, receiver) is None:
                raise PlusphaseError(f"td: a projection from {sender} to {receiver} is missing.")
        reward, prediction, integration, error = map(layout.index, parts)
        arrays = map(self.unit_array, ("act_m", "act_p", "before", "signal", "net"))
        rate = (AUTO_LRATE, True) if rule.lrate is None else (rule.lrate, False)
        self._arrays = State(reward, prediction, integration, error, *rate, rule.discount, *arrays)

    def randomize(self, rng: np.random.Generator) -> None:
        for name, projection in self.layout.projections.items():
            self.weights.randomize(name, float(projection.receiver != self.rule.prediction), 0, rng)

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self._arrays, trials, stop, stride)


@kernel
def _advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            _minus_phase(core, state, starts_sequence(trials))
        else:
            _plus_phase(core, state)
            record(trials, core.act)
            if learns(trials):
                _learn(core, state)
        if end_cycle(trials, True, stride):
            return


@step
def _minus_phase(core: Core, state: State, first_tick: bool) -> None:
    for unit in range(0, len(core.act), LANES):
        store(state.before, unit, vector(0) if first_tick else load(state.act_p, unit))
    predicted = state.before[core.layers[state.prediction].start]
    _set_act(core, state.prediction, predicted)
    _set_act(core, state.integration, predicted)
    for unit in range(0, len(core.act), LANES):
        store(state.act_m, unit, load(core.act, unit))
        store(state.act_p, unit, load(core.act, unit))


@step
def _plus_phase(core: Core, state: State) -> None:
    _set_act(core, state.reward, core.ext[core.layers[state.reward].start])
    for unit in range(0, len(core.act), LANES):
        store(state.signal, unit, load(core.act, unit))
    prediction = core.layers[state.prediction].start
    integration = core.layers[state.integration].start
    for layer in (state.prediction, state.integration, state.error):
        unit = core.layers[layer].start
        store(state.net, unit, 0)
        for link in core.links:
            if link.receiver == layer:
                send(core, link, state.signal, state.net)
        _set_act(core, layer, state.net[unit])
        # What each layer passes on: the discounted prediction, and the integration's change.
        state.signal[prediction] = state.discount * core.act[prediction]
        state.signal[integration] = core.act[integration] - state.act_m[integration]
    for unit in range(0, len(core.act), LANES):
        store(state.act_p, unit, load(core.act, unit))


@step
def _set_act(core: Core, layer: int, value: float) -> None:
    unit = core.layers[layer].start
    store(core.act, unit, where(load_mask(core.live_units, unit), value, 0))


@step
def _learn(core: Core, state: State) -> None:
    td = core.act[core.layers[state.error].start]
    squares = 0.0
    for link in core.links:
        if state.auto and link.receiver == state.prediction:
            squares += squared_length(core, link.sender, state.before)
    lrate = state.lrate / max(squares, 1.0)
    for link in core.links:
        if link.receiver == state.prediction:
            sender = core.layers[link.sender]
            for unit in range(sender.count):
                earlier = state.before[sender.start + unit]
                if earlier != 0:
                    place = row_of(core, link, unit)[0]
                    live = load_mask(core.live_connections, place)
                    change = where(live, lrate * td * earlier, 0)
                    store(core.weights, place, load(core.weights, place) + change)
