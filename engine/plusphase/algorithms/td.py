"""Temporal-difference learning (Sutton, 1988), in two phases as in Leabra. One tick is a trial.

                 minus phase              plus phase
    reward                                r(t)
    prediction   the last tick's, or 0    w·x(t), the prediction of V(t+1)
    integration  as the prediction        r(t) + γ·prediction⁺
    error                                 td = integration⁺ − integration⁻

    Δw = lrate·td·x(t−1)

An automatic lrate is 0.5, divided by Σx² if that is over 1, so that no step overshoots.

An actor (Barto, Sutton and Anderson, 1983) turns on one of its units in each plus phase, by chance,
and learns from the next tick's td. With a for its activity:

    prob = softmax(v·x(t))
    Δv = actor_lrate·td·x(t−1)·(a(t−1) − prob(t−1))

Only the projections to the prediction and the actor learn, from 0. The others stay at 1.
"""

from collections.abc import Mapping
from typing import NamedTuple, cast

import numpy as np

from plusphase.arrays import LANES, Floats
from plusphase.compiled.elementary import exp
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.noise import uniform
from plusphase.compiled.simd import load, load_mask, store, total, vector, where
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.hebbian import add_products
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    is_live,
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
NO_ACTOR = -1
PROB = Variable("The chance that the actor gave each of its actions.")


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
    actor: str | None = param(
        None, "A layer with a unit for each action, to choose one.", rebuilds=True, refers="layers"
    )
    actor_lrate: float = param(1.0, "The actor's learning rate.", 0, 10)

    def network_type(self) -> "type[TDNetwork]":
        return TDNetwork


class State(NamedTuple):
    reward: int
    """This and the next four are layers' indices."""
    prediction: int
    integration: int
    error: int
    actor: int
    lrate: float
    auto: bool
    discount: float
    actor_lrate: float
    act_m: Floats
    act_p: Floats
    before: Floats
    """The last tick's plus phase."""
    signal: Floats
    net: Floats
    prob: Floats
    credit: Floats
    """The last tick's a − prob."""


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
        if cast(TemporalDifferences, spec.rule).actor:
            self.variables = {**self.variables, "prob": PROB}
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
        if rule.actor and (rule.actor in parts or layout.layers[rule.actor].role != "hidden"):
            raise PlusphaseError(f"td.actor: {rule.actor} should be a hidden layer of its own.")
        reward, prediction, integration, error = map(layout.index, parts)
        actor = layout.index(rule.actor) if rule.actor else NO_ACTOR
        layers = reward, prediction, integration, error, actor
        names = "act_m", "act_p", "before", "signal", "net", "prob", "credit"
        rate = (AUTO_LRATE, True) if rule.lrate is None else (rule.lrate, False)
        self._arrays = State(
            *layers, *rate, rule.discount, rule.actor_lrate, *map(self.unit_array, names)
        )

    def randomize(self, rng: np.random.Generator) -> None:
        for name, projection in self.layout.projections.items():
            fixed = projection.receiver not in (self.rule.prediction, self.rule.actor)
            self.weights.randomize(name, float(fixed), 0, rng)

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
                _teach_actor(core, state)
        if end_cycle(trials, True, stride):
            return


@step
def _minus_phase(core: Core, state: State, first_tick: bool) -> None:
    for unit in range(0, len(core.act), LANES):
        store(state.before, unit, vector(0) if first_tick else load(state.act_p, unit))
        store(state.credit, unit, load(state.before, unit) - load(state.prob, unit))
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
    if state.actor != NO_ACTOR:
        _choose_action(core, state)
    for unit in range(0, len(core.act), LANES):
        store(state.act_p, unit, load(core.act, unit))


@step
def _choose_action(core: Core, state: State) -> None:
    actor = core.layers[state.actor]
    for unit in range(actor.start, actor.stop, LANES):
        store(state.net, unit, 0)
    for link in core.links:
        if link.receiver == state.actor:
            send(core, link, state.signal, state.net)
    most = np.float32(-np.inf)
    for unit in range(actor.start, actor.start + actor.count):
        if is_live(core, unit):
            most = max(most, state.net[unit])
    summed = vector(0)
    for unit in range(actor.start, actor.stop, LANES):
        odds = where(load_mask(core.live_units, unit), exp(load(state.net, unit) - most), 0)
        store(state.prob, unit, odds)
        summed += odds
    for unit in range(actor.start, actor.stop, LANES):
        store(state.prob, unit, load(state.prob, unit) / max(total(summed), np.float32(1)))
    left, chosen = uniform(core.noise), -1
    for unit in range(actor.start, actor.start + actor.count):
        if left > 0 and state.prob[unit] > 0:
            left, chosen = left - state.prob[unit], unit
    if chosen >= 0:
        core.act[chosen] = 1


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


@step
def _teach_actor(core: Core, state: State) -> None:
    rate = state.actor_lrate * core.act[core.layers[state.error].start]
    for link in core.links:
        if link.receiver == state.actor:
            add_products(core, link, rate, state.before, state.credit, core.weights)
