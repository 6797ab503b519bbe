"""The weight change after a trial. x sends, y receives, and w is the linear weight.

err  = x⁺y⁺ − x⁻y⁻ (CHL), x⁻(y⁺ − y⁻) (GeneRec) or ½(x⁺ + x⁻)(y⁺ − y⁻) (midpoint)
err *= 1 − w if positive, else w
Hebb = y⁺·(m·x⁺ − w), with m = 0.5/(0.5 + savg_cor·(k/n − 0.5)) for the sender's k and n
Δw   = lrate·(hebb·Hebb + (1 − hebb)·err), w kept in [0, 1]
ŵ    = 1/(1 + (wt_offset·(1 − w)/w)^wt_gain), times the wiring's scale: units send through it
Δb   = bias_lrate·(y⁺ − y⁻), where the difference is at least bias_threshold

No weight changes from a layer in which no unit sends in the plus phase, or whose mean activity is
then under least_mean, if given. Nor does a unit learn that stays at or under learn_threshold.
"""

import numpy as np

from plusphase.algorithms.leabra.state import State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.elementary import power
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    load,
    load_mask,
    maximum,
    minimum,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, Record, at_receivers, row_of

ONE, HALF = np.float32(1), np.float32(0.5)


@step
def learn(core: Core, state: State) -> None:
    # Settling is over, so `raw` and `work` can hold y⁻ and y⁺, with 0 for units that do not learn.
    for index in range(len(core.layers)):
        for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
            y_m, y_p = load(state.act_m, unit), load(state.act_p, unit)
            learning = maximum(abs(y_m), abs(y_p)) > state.layers[index].learn_threshold
            store(state.raw, unit, where(learning, y_m, 0))
            store(state.work, unit, where(learning, y_p, 0))
    for number in range(len(core.links)):
        rates = state.links[number]
        if rates.lrate > 0 and _is_active(core, state, core.links[number].sender, rates.least_mean):
            _learn_link(core, state, number)
    for index in range(len(core.layers)):
        layer, own = core.layers[index], state.layers[index]
        for unit in range(layer.start, layer.stop, LANES):
            difference = load(state.work, unit) - load(state.raw, unit)
            change = where(abs(difference) >= own.bias_threshold, own.bias_lrate * difference, 0)
            store(core.bias, unit, load(core.bias, unit) + change)


@step
def _is_active(core: Core, state: State, index: int, least_mean: float) -> bool:
    layer, threshold = core.layers[index], state.layers[index].send_threshold
    senders, summed = 0, vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        senders |= bits(load(state.act_p, unit) > threshold)
        summed += load(state.act_p, unit)
    return senders != 0 if least_mean < 0 else bool(total(summed) >= least_mean * layer.count)


@step
def _learn_link(core: Core, state: State, number: int) -> None:
    link, own = core.links[number], state.links[number]
    sender = core.layers[link.sender]
    share = np.float32(state.now[link.sender].k) / np.float32(sender.count)
    ceiling = HALF / (HALF + own.savg_cor * (share - HALF))
    hebb_rate, error_rate = own.lrate * own.hebb, own.lrate * (ONE - own.hebb)
    for unit in range(sender.count):
        x_m, x_p = state.act_m[sender.start + unit], state.act_p[sender.start + unit]
        silent = x_m == 0 and x_p == 0
        if silent and hebb_rate == 0:
            continue
        # The three rules differ only in the mix of x⁻ and x⁺ that multiplies y⁺, and y⁻.
        with_plus = error_rate * (own.plus_share * x_p + (ONE - own.plus_share) * x_m)
        with_minus = -error_rate * (own.minus_share * x_p + (ONE - own.minus_share) * x_m)
        row, stop = row_of(core, link, unit)
        for place in range(row, stop, LANES):
            y_p = at_receivers(core, link, state.work, row, place)
            w = load(state.linear, place)
            change = hebb_rate * y_p * (ceiling * x_p - w)
            if not silent:
                y_m = at_receivers(core, link, state.raw, row, place)
                error = with_plus * y_p + with_minus * y_m
                change += error * where(error > 0, 1 - w, w)
            live = load_mask(core.live_connections, place)
            w = where(live, minimum(maximum(w + change, 0), 1), w)
            store_weights(core, own, state.linear, state.scales, place, w, live)


def whole_gain(gain: float) -> int:
    """A `wt_gain` that multiplying can raise a weight to, or else 0."""
    return int(gain) if gain % 1 == 0 else 0


@step
def store_weights(
    core: Core,
    own: Record,
    linear: Floats,
    scales: Floats | None,
    place: int,
    w: Vector,
    live: Vector,
) -> None:
    """Keep sixteen linear weights, and the enhanced ones that units send through."""
    enhanced = _enhanced(w, own.wt_gain, own.wt_offset, own.whole_gain)
    store(linear, place, w)
    store(core.weights, place, where(live, _scaled(scales, place, enhanced), 0))


@step
def _scaled(scales: Floats | None, place: int, weight: Vector) -> Vector:
    if scales is None:
        return weight
    return weight * load(scales, place)


@step
def _enhanced(w: Vector, gain: Scalar, offset: Scalar, whole: int) -> Vector:
    # The floor keeps the powers out of the denormal range, where processors crawl.
    high = _gain_power(maximum(w, 1e-3 if whole > 6 else 1e-5), gain, whole)
    return high / (high + _gain_power(offset * (1 - w), gain, whole))


@step
def _gain_power(base: Vector, gain: Scalar, whole: int) -> Vector:
    if whole == 6:
        cube = base * base * base
        return cube * cube
    if whole == 0:
        return power(base, gain)
    raised = base
    for _ in range(whole - 1):
        raised *= base
    return raised


@kernel
def derive_linear(enhanced: Floats, linear: Floats, gain: float, offset: float) -> None:
    """Fill `linear` with the inverse of contrast enhancement."""
    for place in range(0, len(enhanced), LANES):
        weight = load(enhanced, place)
        odds_against = power((1 - weight) / weight, 1 / gain)
        store(linear, place, where(weight > 0, offset / (offset + odds_against), 0))
