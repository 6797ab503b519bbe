"""The forward pass. x sends and y receives.

net = Σ x·w + bias,  y = f(net − threshold)
"""

import numpy as np

from plusphase.algorithms.feed_forward.state import CLIPPED, LOGISTIC, SOFTMAX, THRESHOLD, State
from plusphase.compiled.elementary import exp
from plusphase.compiled.jit import step
from plusphase.compiled.lanes import LANES
from plusphase.compiled.simd import (
    Vector,
    largest,
    load,
    load_mask,
    maximum,
    minimum,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, Record, send


@step
def forward(core: Core, state: State) -> None:
    """Give every free layer its activity, and clear its δ."""
    for index in state.sequence:
        layer, own = core.layers[index], state.layers[index]
        for unit in range(layer.start, layer.stop, LANES):
            store(state.net, unit, load(core.bias, unit))
            store(state.delta, unit, 0)
        for link in core.links:
            if link.receiver == index:
                send(core, link, core.act, state.net)
        if own.units == SOFTMAX:
            _softmax(core, state, layer)
            continue
        for unit in range(layer.start, layer.stop, LANES):
            act = output(own.units, load(state.net, unit) - own.threshold)
            store(core.act, unit, where(load_mask(core.live_units, unit), act, 0))


@step
def output(units: int, drive: Vector) -> Vector:
    """f, of the net input less the threshold."""
    if units == LOGISTIC:
        return 1 / (1 + exp(-drive))
    if units == THRESHOLD:
        return where(drive > 0, 1, 0)
    if units == CLIPPED:
        return minimum(maximum(drive, 0), 1)
    return drive


@step
def _softmax(core: Core, state: State, layer: Record) -> None:
    peaks, sums = vector(-np.inf), vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        live = load_mask(core.live_units, unit)
        peaks = where(live, maximum(peaks, load(state.net, unit)), peaks)
    peak = largest(peaks)
    for unit in range(layer.start, layer.stop, LANES):
        odds = where(load_mask(core.live_units, unit), exp(load(state.net, unit) - peak), 0)
        store(core.act, unit, odds)
        sums += odds
    whole = maximum(total(sums), 1e-30)
    for unit in range(layer.start, layer.stop, LANES):
        store(core.act, unit, load(core.act, unit) / whole)
