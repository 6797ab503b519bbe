"""Rules that need no error to be passed back. x sends, y receives and t is y's target.

Each gives a unit a δ, and then Δw = lrate·x·δ:

    hebbian     δ = y, once each unit that has a target has been set to it
    perceptron  δ = +1 if the unit should have fired and did not, −1 the other way round, else 0
    delta       δ = t − y

A unit fires if its net input is over its threshold, and should fire if t is over ½. Under the
last two rules the weights into hidden layers stay as they are.
"""

from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np

from plusphase.algorithms.feed_forward.network import NET, FeedForwardNetwork
from plusphase.algorithms.feed_forward.params import Biases, FeedForward, Rates
from plusphase.algorithms.feed_forward.steps import (
    THRESHOLD,
    State,
    change_weights,
    forward,
    output,
)
from plusphase.algorithms.receptive_fields import Field, field_weights
from plusphase.arrays import LANES
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import load, load_mask, store, vector, where
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    TARGET,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    record,
)
from plusphase.network.variables import ACT, BIAS, TARG, Variable
from plusphase.project.params import param

Rule = Literal["none", "hebbian", "perceptron", "delta"]
NONE, HEBBIAN, PERCEPTRON, DELTA = range(4)


class SingleLayerUnits(Biases):
    units: Literal["threshold", "linear", "clipped", "logistic"] = param(
        "linear", "The output function: a step, the net input, that kept from 0 to 1, or an S."
    )
    threshold: float = param(0.0, "Taken from the net input before the output function.", -10, 10)


class SingleLayerProjection(Rates, Field):
    pass


class SingleLayer(
    SingleLayerUnits,
    SingleLayerProjection,
    FeedForward[SingleLayerUnits, SingleLayerProjection],
):
    """Units with fixed weights, or with the Hebbian, perceptron or delta rule."""

    per_layer = SingleLayerUnits
    per_projection = SingleLayerProjection

    rule: Rule = param("delta", "The learning rule.")
    layers: dict[str, SingleLayerUnits] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, SingleLayerProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )

    @property
    def learns(self) -> bool:
        return self.rule != "none"

    @property
    def corrects_errors(self) -> bool:
        return self.rule == "delta"

    def network_type(self) -> "type[SingleLayerNetwork]":
        return SingleLayerNetwork


class SingleLayerNetwork(FeedForwardNetwork[SingleLayer]):
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "net": NET,
        "targ": TARG,
        "delta": Variable("What the rule multiplies each sender's activity by.", -1, 1),
        "bias": BIAS,
    }

    def randomize(self, rng: np.random.Generator) -> None:
        super().randomize(rng)
        layers = self.layout.layers
        for name, ends in self.layout.projections.items():
            if (own := self.rule.projection(name)).field != "random":
                sizes = layers[ends.sender].size, layers[ends.receiver].size
                self.weights.assign(name, field_weights(own, *sizes))

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        rule = get_args(Rule).index(self.rule.rule)
        _advance(self.core, self.arrays, rule, trials, stop, stride)


@kernel
def _advance(core: Core, state: State, rule: int, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            forward(core, state)
            record(trials, core.act)
        elif rule != NONE:
            _set_deltas(core, state, rule)
            change_weights(core, state, trials)
        if end_cycle(trials, True, stride):
            return


@step
def _set_deltas(core: Core, state: State, rule: int) -> None:
    for index in state.sequence:
        layer, threshold = core.layers[index], state.layers[index].threshold
        for unit in range(layer.start, layer.stop, LANES):
            act, target = load(core.act, unit), load(core.ext, unit)
            if layer.role != TARGET:
                delta = act if rule == HEBBIAN else vector(0)
            elif rule == HEBBIAN:
                delta = target
                store(core.act, unit, where(load_mask(core.live_units, unit), target, 0))
            elif rule == PERCEPTRON:
                fired = output(THRESHOLD, load(state.net, unit) - threshold)
                delta = where(target > 0.5, 1, 0) - fired
            else:
                delta = target - act
            store(state.delta, unit, where(load_mask(core.live_units, unit), delta, 0))
