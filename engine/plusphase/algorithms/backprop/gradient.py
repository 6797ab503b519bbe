"""The backward pass. x sends, y receives, t is the target.

    δ = (t − y)·f'(net) at a target under squared error, t − y under cross-entropy
    δ = f'(net)·Σ w·δ_receiver elsewhere

With Δw = lrate·x·δ, this descends half the summed squared error, as Rumelhart, Hinton and Williams
define it.
"""

from plusphase.algorithms.feed_forward.steps import (
    LOGISTIC,
    RECTIFIED,
    SOFTMAX,
    TANH,
    State,
    flush_to_zero,
)
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    load,
    load_mask,
    multiply_add,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, at_receivers, row_of

UNTAUGHT, SQUARED, CROSS_ENTROPY = range(3)
"""The error of a layer's own."""


@step
def gather_error(core: Core, state: State, index: int, delta: Floats, later: Floats) -> None:
    """Add Σ w·δ_receiver to a layer's `delta`. Delayed links bring back the `later` cycle's δ."""
    sender = core.layers[index]
    for number in range(len(core.links)):
        link = core.links[number]
        if link.sender != index or not state.layers[link.receiver].free:
            continue
        theirs = later if state.links[number].delayed else delta
        for unit in range(sender.count):
            row, stop = row_of(core, link, unit)
            error = vector(0)
            for place in range(row, stop, LANES):
                sent_back = at_receivers(core, link, theirs, row, place)
                error = multiply_add(load(core.weights, place), sent_back, error)
            delta[sender.start + unit] += total(error)


@step
def apply_derivative(
    core: Core, state: State, index: int, error: int, act: Floats, target: Floats, delta: Floats
) -> None:
    """Turn the error at a layer's activities, which `delta` holds, into that at its net inputs."""
    layer, units = core.layers[index], state.layers[index].units
    if error == SQUARED:
        add_miss(core, state, index, act, target, delta)
    weighted = vector(0)
    if units == SOFTMAX:
        for unit in range(layer.start, layer.stop, LANES):
            weighted = multiply_add(load(delta, unit), load(act, unit), weighted)
        weighted = vector(total(weighted))
    for unit in range(layer.start, layer.stop, LANES):
        y, own = load(act, unit), load(delta, unit)
        if units == LOGISTIC:
            own *= y * (1 - y)
        elif units == SOFTMAX:
            own = y * (own - weighted)
        elif units == TANH:
            own *= 1 - y * y
        elif units == RECTIFIED:
            own = where(y > 0, own, 0)
        if error == CROSS_ENTROPY:
            own += _miss(load(target, unit) - y, state.layers[index].tolerance)
        store(delta, unit, where(load_mask(core.live_units, unit), flush_to_zero(own), 0))


@step
def add_miss(
    core: Core, state: State, index: int, act: Floats, target: Floats, delta: Floats
) -> None:
    for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
        miss = _miss(load(target, unit) - load(act, unit), state.layers[index].tolerance)
        store(delta, unit, load(delta, unit) + miss)


@step
def _miss(difference: Vector, tolerance: Scalar) -> Vector:
    return where(abs(difference) < tolerance, 0, difference)
