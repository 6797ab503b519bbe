"""The weight change after a trial. x sends, y receives, and w is the linear weight.

outcome = (1 − avg_m_share)·x_s·y_s + avg_m_share·x_m·y_m
θ       = min((1 − hebb)·x_m·y_m + hebb·x_m·y_l, 1)
d       = lrate·(outcome − θ), but back to 0 in a straight line below reversal·θ
w      += d·(1 − w) if d is positive, else d·w

Units send through a mix of the enhanced w and of what that was when last consolidated.
"""

import numpy as np

from plusphase.algorithms.ctleabra.state import Ct
from plusphase.algorithms.leabra.learning import ONE, store_weights
from plusphase.algorithms.leabra.state import State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Vector,
    load,
    load_mask,
    maximum,
    minimum,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import (
    Core,
    add_at_receivers,
    at_receivers,
    is_live,
    row_of,
    squared_length,
)

LEAST_COS, MOST_COS = np.float32(0.01), np.float32(0.99)


@step
def move_avg_l(core: Core, state: State, ct: Ct, index: int) -> None:
    """Take in the trial before."""
    layer, own = core.layers[index], ct.layers[index]
    share = np.float32(state.now[index].k) / np.float32(layer.count)
    fall = min(own.avg_l_fall * (share if own.avg_l_falls_by_k else ONE), ONE)
    for unit in range(layer.start, layer.stop, LANES):
        avg_m, avg_l = load(ct.avg_m, unit), load(ct.avg_l, unit)
        if own.avg_l_adds:
            rises, gap = avg_m > state.layers[index].send_threshold, avg_m
        else:
            rises, gap = avg_m > avg_l, avg_m - avg_l
        moved = avg_l + where(rises, own.avg_l_rise * gap, fall * (avg_m - avg_l))
        store(ct.avg_l, unit, where(load_mask(core.live_units, unit), maximum(moved, 1e-12), avg_l))


@step
def follow_cosine(core: Core, state: State, ct: Ct, index: int) -> None:
    layer, products = core.layers[index], vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        products += load(state.act_m, unit) * load(state.act_p, unit)
    squares = squared_length(core, index, state.act_m) * squared_length(core, index, state.act_p)
    cos = total(products) / np.sqrt(squares) if squares > 0 else LEAST_COS
    cos, before = min(max(cos, LEAST_COS), MOST_COS), ct.mean_cos[layer.start]
    mean = before + ct.layers[index].cos_rate * (cos - before) if before else cos
    for unit in range(layer.start, layer.stop, LANES):
        store(ct.mean_cos, unit, mean)


@step
def learn(core: Core, state: State, ct: Ct) -> None:
    for number in range(len(core.links)):
        if state.links[number].lrate > 0:
            _mean_changes(core, state, ct, number)
            _learn_link(core, state, ct, number)
    for index in range(len(core.layers)):
        layer, own = core.layers[index], state.layers[index]
        for unit in range(layer.start, layer.stop, LANES):
            change = load(ct.avg_s, unit) - load(ct.avg_m, unit)
            change = where(abs(change) >= own.bias_threshold, own.bias_lrate * change, 0)
            store(ct.new_bias, unit, load(ct.new_bias, unit) + change)
            store(core.bias, unit, load(core.bias, unit) + (1 - ct.stable_share) * change)


@step
def _change(
    core: Core, state: State, ct: Ct, number: int, unit: int, row: int, place: int
) -> Vector:
    """d for sixteen of a sender's connections."""
    link, own, hebb = core.links[number], ct.links[number], state.links[number].hebb
    x_s, x_m = ct.avg_s[unit], ct.avg_m[unit]
    if max(x_s, x_m) < own.least_sender:
        return vector(0)
    if own.hebb_by_error:
        hebb *= ONE - ct.mean_cos[core.layers[link.receiver].start]
    medium = x_m * at_receivers(core, link, ct.avg_m, row, place)
    short = x_s * at_receivers(core, link, ct.avg_s, row, place)
    outcome = (ONE - own.avg_m_share) * short + own.avg_m_share * medium
    long = x_m * at_receivers(core, link, ct.avg_l, row, place)
    threshold = minimum((ONE - hebb) * medium + hebb * long, 1)
    change = state.links[number].lrate * maximum(outcome - threshold, own.slope_back * outcome)
    return where(outcome < own.least_product, 0, change)


@step
def _mean_changes(core: Core, state: State, ct: Ct, number: int) -> None:
    """Put in `state.work` what zero_sum takes from each receiver's changes. `raw` counts them."""
    link = core.links[number]
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    for unit in range(receiver.start, receiver.stop, LANES):
        store(state.work, unit, 0)
        store(state.raw, unit, 0)
    for unit in range(sender.count if ct.links[number].zero_sum else 0):
        row, stop = row_of(core, link, unit)
        for place in range(row, stop if is_live(core, sender.start + unit) else row, LANES):
            live = load_mask(core.live_connections, place)
            change = _change(core, state, ct, number, sender.start + unit, row, place)
            add_at_receivers(core, link, state.work, row, place, where(live, change, 0))
            add_at_receivers(core, link, state.raw, row, place, where(live, 1, 0))
    for unit in range(receiver.start, receiver.stop, LANES):
        counts = load(state.raw, unit)
        store(state.work, unit, where(counts > 1, load(state.work, unit) / maximum(counts, 1), 0))


@step
def _learn_link(core: Core, state: State, ct: Ct, number: int) -> None:
    link, own = core.links[number], state.links[number]
    sender = core.layers[link.sender]
    for unit in range(sender.count):
        row, stop = row_of(core, link, unit)
        for place in range(row, stop if is_live(core, sender.start + unit) else row, LANES):
            change = _change(core, state, ct, number, sender.start + unit, row, place)
            change -= at_receivers(core, link, state.work, row, place)
            w, live = load(state.linear, place), load_mask(core.live_connections, place)
            moved = minimum(maximum(w + change * where(change > 0, 1 - w, w), 0), 1)
            store_weights(core, own, state.linear, state.scales, place, where(live, moved, w), live)
            learned = load(core.weights, place)
            mixed = learned + ct.stable_share * (load(ct.stable, place) - learned)
            store(core.weights, place, where(live, mixed, 0))


@step
def consolidate(core: Core, state: State, ct: Ct) -> None:
    for number in range(len(core.links)):
        link, own = core.links[number], state.links[number]
        for unit in range(core.layers[link.sender].count if own.lrate > 0 else 0):
            row, stop = row_of(core, link, unit)
            for place in range(row, stop, LANES):
                w, live = load(state.linear, place), load_mask(core.live_connections, place)
                store_weights(core, own, state.linear, state.scales, place, w, live)
                learned = load(core.weights, place)
                store(ct.stable, place, where(live, learned, load(ct.stable, place)))
    for unit in range(0, len(core.bias), LANES):
        store(core.bias, unit, load(core.bias, unit) + ct.stable_share * load(ct.new_bias, unit))
        store(ct.new_bias, unit, 0)
