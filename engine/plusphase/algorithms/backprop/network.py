"""Backpropagation's network and its backward pass. x sends, y receives, t is the target.

    δ = (t − y)·f'(net) at a target under squared error, t − y under cross-entropy
    δ = f'(net)·Σ w·δ_receiver elsewhere

With Δw = lrate·x·δ, this descends half the summed squared error, as Rumelhart, Hinton and Williams
define it.
"""

from collections.abc import Mapping

from plusphase.algorithms.backprop.params import Backprop
from plusphase.algorithms.feed_forward.network import (
    LOGISTIC,
    NET,
    SOFTMAX,
    FeedForwardNetwork,
    State,
    change_weights,
    flush_to_zero,
    forward,
)
from plusphase.arrays import LANES
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import load, load_mask, multiply_add, store, total, vector, where
from plusphase.errors import PlusphaseError
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    TARGET,
    Core,
    Record,
    Trials,
    at_receivers,
    begin_cycle,
    end_cycle,
    record,
    row_of,
)
from plusphase.network.variables import ACT, BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec


class BackpropNetwork(FeedForwardNetwork[Backprop]):
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "net": NET,
        "targ": TARG,
        "delta": Variable("The error signal that the backward pass brings to a unit.", -0.5, 0.5),
        "bias": BIAS,
    }
    phases = ("forward", "backward")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        outputs = [self.rule.layer(name).units for name in self.layout.named("target")]
        self.gives_probabilities = "linear" not in outputs
        self._cross_entropy = self.rule.error == "cross_entropy"
        if self._cross_entropy and not self.gives_probabilities:
            raise PlusphaseError("backprop.error: cross_entropy needs logistic or softmax targets.")

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self.arrays, self._cross_entropy, trials, stop, stride)


@kernel
def _advance(
    core: Core, state: State, cross_entropy: bool, trials: Trials, stop: int, stride: int
) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            forward(core, state)
            record(trials, core.act)
        else:
            _backward(core, state, cross_entropy)
            change_weights(core, state, trials)
        if end_cycle(trials, True, stride):
            return


@step
def _backward(core: Core, state: State, cross_entropy: bool) -> None:
    for place in range(len(state.sequence) - 1, -1, -1):
        index = state.sequence[place]
        for link in core.links:
            if link.sender == index and state.layers[link.receiver].free:
                _propagate_error(core, state, link)
        _apply_derivative(core, state, index, cross_entropy)


@step
def _propagate_error(core: Core, state: State, link: Record) -> None:
    sender = core.layers[link.sender]
    for unit in range(sender.count):
        row, stop = row_of(core, link, unit)
        error = vector(0)
        for place in range(row, stop, LANES):
            delta = at_receivers(core, link, state.delta, row, place)
            error = multiply_add(load(core.weights, place), delta, error)
        state.delta[sender.start + unit] += total(error)


@step
def _apply_derivative(core: Core, state: State, index: int, cross_entropy: bool) -> None:
    """Turn the error at a layer's activities, which `delta` holds, into that at its net inputs."""
    layer, units = core.layers[index], state.layers[index].units
    taught = layer.role == TARGET
    weighted = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        act, error = load(core.act, unit), load(state.delta, unit)
        if taught and not cross_entropy:
            error += load(core.ext, unit) - act
            store(state.delta, unit, error)
        weighted = multiply_add(error, act, weighted)
    mean_error = total(weighted)
    for unit in range(layer.start, layer.stop, LANES):
        act, delta = load(core.act, unit), load(state.delta, unit)
        if units == LOGISTIC:
            delta *= act * (1 - act)
        elif units == SOFTMAX:
            delta = act * (delta - mean_error)
        if taught and cross_entropy:
            delta += load(core.ext, unit) - act
        store(state.delta, unit, where(load_mask(core.live_units, unit), flush_to_zero(delta), 0))
