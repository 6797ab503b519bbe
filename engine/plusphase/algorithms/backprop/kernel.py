"""Backpropagation's backward pass. x sends, y receives, t is the target.

    δ = (t − y)·f'(net) at a target under squared error, t − y under cross-entropy
    δ = f'(net)·Σ w·δ_receiver elsewhere

With Δw = lrate·x·δ, this descends half the summed squared error, as Rumelhart, Hinton and Williams
define it.
"""

from plusphase.algorithms.feed_forward.forward import forward
from plusphase.algorithms.feed_forward.state import LOGISTIC, SOFTMAX, State
from plusphase.algorithms.feed_forward.update import change_weights, flushed
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.lanes import LANES
from plusphase.compiled.simd import load, load_mask, multiply_add, store, total, vector, where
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


@kernel
def advance(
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
                _gather_blame(core, state, link)
        _through_units(core, state, index, cross_entropy)


@step
def _gather_blame(core: Core, state: State, link: Record) -> None:
    sender = core.layers[link.sender]
    for unit in range(sender.count):
        row, stop = row_of(core, link, unit)
        blame = vector(0)
        for place in range(row, stop, LANES):
            delta = at_receivers(core, link, state.delta, row, place)
            blame = multiply_add(load(core.weights, place), delta, blame)
        state.delta[sender.start + unit] += total(blame)


@step
def _through_units(core: Core, state: State, index: int, cross_entropy: bool) -> None:
    """Turn the blame on a layer's activities, which `delta` holds, into that on its net inputs."""
    layer, units = core.layers[index], state.layers[index].units
    taught = layer.role == TARGET
    weighted = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        act, blame = load(core.act, unit), load(state.delta, unit)
        if taught and not cross_entropy:
            blame += load(core.ext, unit) - act
            store(state.delta, unit, blame)
        weighted = multiply_add(blame, act, weighted)
    mean_blame = total(weighted)
    for unit in range(layer.start, layer.stop, LANES):
        act, delta = load(core.act, unit), load(state.delta, unit)
        if units == LOGISTIC:
            delta *= act * (1 - act)
        elif units == SOFTMAX:
            delta = act * (delta - mean_blame)
        if taught and cross_entropy:
            delta += load(core.ext, unit) - act
        store(state.delta, unit, where(load_mask(core.live_units, unit), flushed(delta), 0))
