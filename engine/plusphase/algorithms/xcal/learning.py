"""The weight change after a trial. x sends, y receives, and w is the linear weight.

f(a, θ) = a − θ, but back to 0 in a straight line below a = reversal·θ
s       = avg_s, with avg_m_share of avg_m; m = avg_m. Under a delay, x_s and x_m are the last burst
XCAL      d = error_gain·f(x_s·y_s, x_m·y_m) + hebb·f(x_s·y_s, y's avg_l)
CHL_BCM   d = error_gain·(x⁺y⁺ − x⁻y⁻) + the same Hebbian term
CHL_CPCA  d = classic Leabra's change, which has its own bounds
DELTA     d = error_gain·x_s·(y_s − y_m) + hebb·x_s·f(y_s, avg_l); DELTA_BACK has y_s·(x_s − x_m)
normalize   d *= 0.15/max(the sender's largest |d| of late, 0.001)
momentum    d  = 0.1·(the sum of recent d, fading by momentum_tau)
w += lrate·d·(1 − w if d is positive, else w)·(1 ± tilt), and units send through enhanced w

Every tenth trial, weight balance tilts a unit by the mean of its weights from balance_from up.
"""

import numpy as np

from plusphase.algorithms.leabra.learning import store_weights
from plusphase.algorithms.xcal.averages import expected_activity
from plusphase.algorithms.xcal.context import Context, is_delayed, sender_averages
from plusphase.algorithms.xcal.state import (
    CHL_BCM,
    CHL_CPCA,
    DELTA,
    HALF,
    ONE,
    XCAL,
    Special,
    State,
)
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    largest,
    load,
    load_mask,
    maximum,
    minimum,
    store,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, Record, add_at_receivers, at_receivers, row_of

NORMAL_SIZE, LEAST_NORM, MOMENTUM_GAIN = 0.15, 0.001, 0.1
LEAST_CPCA_MEAN = np.float32(0.001)
"""CHL_CPCA does not learn from a layer with less mean activity."""
BALANCE_EVERY = 10


@step
def learn(
    core: Core,
    state: State,
    special: Special | None,
    scales: Floats | None,
    context: Context | None,
) -> None:
    for index in range(len(core.layers)):
        layer, share = core.layers[index], state.layers[index].avg_m_share
        for unit in range(layer.start, layer.stop, LANES):
            outcome = (ONE - share) * load(state.avg_s, unit) + share * load(state.avg_m, unit)
            store(state.work, unit, outcome * load(state.alive, unit))
    for number in range(len(core.links)):
        if state.links[number].lrate > 0:
            _learn_link(core, state, special, scales, context, number)
    if special is not None:
        for index in range(len(core.layers)):
            _learn_biases(core, state, index)
    trial = state.trial[0]
    trial.updates += 1
    if trial.updates == BALANCE_EVERY:
        trial.updates = 0
        for number in range(len(core.links)):
            if state.links[number].balance and state.links[number].lrate > 0:
                _balance(core, state, number)


@step
def _learn_biases(core: Core, state: State, index: int) -> None:
    layer, own = core.layers[index], state.layers[index]
    for unit in range(layer.start, layer.stop if own.bias_share > 0 else 0, LANES):
        change = (load(state.avg_s, unit) - load(state.avg_m, unit)) * load(state.alive, unit)
        change = where(abs(change) >= own.bias_threshold, own.bias_lrate * change, 0)
        store(core.bias, unit, load(core.bias, unit) + change)


@step
def _learn_link(
    core: Core,
    state: State,
    special: Special | None,
    scales: Floats | None,
    context: Context | None,
    number: int,
) -> None:
    link, own = core.links[number], state.links[number]
    sender, tilts = core.layers[link.sender], state.tilt[own.rank]
    if own.rule == CHL_CPCA and state.now[link.sender].mean_act_p < LEAST_CPCA_MEAN:
        return
    skips = own.rule != CHL_BCM and own.rule != CHL_CPCA and not is_delayed(context, number)
    for unit in range(sender.start, sender.start + sender.count):
        silent = max(state.avg_s[unit], state.avg_m[unit]) < own.least_sender
        if state.alive[unit] == 0 or (silent and skips):
            continue
        row, stop = row_of(core, link, unit - sender.start)
        x = sender_averages(state, context, number, unit)
        norm_at = link.first_row + unit - sender.start
        faded, norms = own.normalize_keep * state.norm[norm_at], vector(0)
        for place in range(row, stop, LANES):
            w, live = load(state.linear, place), load_mask(core.live_connections, place)
            change = where(live, _change(core, state, special, number, unit, x, row, place), 0)
            if own.normalize:
                norm = _norm(special, own, place, abs(change), faded)
                norms = maximum(norms, norm)
            if own.momentum:
                change += own.momentum_keep * load(state.moment, place)
                store(state.moment, place, where(abs(change) > 1e-20, change, 0))
                change *= MOMENTUM_GAIN
            if own.normalize:
                change *= NORMAL_SIZE / maximum(norm, LEAST_NORM)
            rising = change > 0
            change *= own.lrate
            if own.rule != CHL_CPCA:
                change *= where(rising, 1 - w, w)
            if own.balance:
                change += abs(change) * at_receivers(core, link, tilts, row, place)
            w = minimum(maximum(w + change, 0), 1)
            store_weights(core, own, state.linear, scales, place, w, live)
        if own.normalize:
            state.norm[norm_at] = largest(norms)


@step
def _norm(special: Special | None, own: Record, place: int, size: Vector, faded: Scalar) -> Vector:
    if special is not None:  # noqa: SIM102
        if own.normalize_each:
            norm = maximum(size, own.normalize_keep * load(special.norms, place))
            store(special.norms, place, where(norm > 1e-20, norm, 0))
            return norm
    return maximum(size, faded)


@step
def _change(
    core: Core,
    state: State,
    special: Special | None,
    number: int,
    unit: int,
    x: tuple[Scalar, Scalar],
    row: int,
    place: int,
) -> Vector:
    """d for sixteen of a sender's connections. `x` is its outcome and its expectation."""
    link, own = core.links[number], state.links[number]
    if special is not None:
        if own.rule >= DELTA:
            return _delta_change(core, state, number, unit, row, place)
        if own.rule != XCAL:
            return _chl_change(core, state, number, unit, row, place)
    outcome = x[0] * at_receivers(core, link, state.work, row, place)
    expected = x[1] * at_receivers(core, link, state.avg_m, row, place)
    change = own.error_gain * _xcal(own, outcome, expected)
    change += _hebbian(core, state, number, outcome, row, place)
    return where(outcome < own.least_product, 0, change)


@step
def _xcal(own: Record, outcome: Vector, threshold: Vector) -> Vector:
    return maximum(outcome - threshold, own.slope_back * outcome)


@step
def _hebbian(
    core: Core, state: State, number: int, outcome: Vector, row: int, place: int
) -> Vector:
    link, own = core.links[number], state.links[number]
    hebb = (
        at_receivers(core, link, state.hebb_rate, row, place) if own.auto_hebb else vector(own.hebb)
    )
    return hebb * _xcal(own, outcome, at_receivers(core, link, state.avg_l, row, place))


@step
def _delta_change(core: Core, state: State, number: int, unit: int, row: int, place: int) -> Vector:
    link, own = core.links[number], state.links[number]
    x, y = state.work[unit], at_receivers(core, link, state.work, row, place)
    if own.rule == DELTA:
        error = x * (y - at_receivers(core, link, state.avg_m, row, place))
    else:
        error = y * (x - state.avg_m[unit])
    hebbian = where(x * y < own.least_product, 0, x * _hebbian(core, state, number, y, row, place))
    return own.error_gain * error + hebbian


@step
def _chl_change(core: Core, state: State, number: int, unit: int, row: int, place: int) -> Vector:
    link, own = core.links[number], state.links[number]
    minus, x_p = state.quarters[own.minus_quarter - 1], core.act[unit]
    y_p = at_receivers(core, link, core.act, row, place)
    error = own.error_gain * (x_p * y_p - minus[unit] * at_receivers(core, link, minus, row, place))
    if own.rule == CHL_CPCA:
        w, share = load(state.linear, place), expected_activity(core, state, link.sender)
        ceiling = HALF / max(HALF + own.savg_cor * (share - HALF), LEAST_CPCA_MEAN)
        error *= where(error > 0, 1 - w, w)
        return own.hebb * y_p * (ceiling * x_p - w) + (ONE - own.hebb) * error
    outcome = state.work[unit] * at_receivers(core, link, state.work, row, place)
    return error + where(
        outcome < own.least_product, 0, _hebbian(core, state, number, outcome, row, place)
    )


@step
def _balance(core: Core, state: State, number: int) -> None:
    link, own = core.links[number], state.links[number]
    receiver, sums, counts = core.layers[link.receiver], state.tilt[own.rank], state.work
    for unit in range(receiver.start, receiver.stop, LANES):
        store(sums, unit, 0)
        store(counts, unit, 0)
    for sender in range(core.layers[link.sender].count):
        row, stop = row_of(core, link, sender)
        for place in range(row, stop, LANES):
            weight = load(core.weights, place)
            counted = (weight >= own.balance_from) & load_mask(core.live_connections, place)
            add_at_receivers(core, link, sums, row, place, where(counted, weight, 0))
            add_at_receivers(core, link, counts, row, place, where(counted, 1, 0))
    for unit in range(receiver.start, receiver.stop, LANES):
        mean = maximum(load(sums, unit) / maximum(load(counts, unit), 1), own.balance_from)
        high = 1 / (1 + own.balance_high_gain * maximum(mean - own.balance_high, 0))
        low = 1 / (1 + own.balance_low_gain * maximum(own.balance_low - mean, 0))
        if own.balance_early:
            high, low = maximum(2 - 1 / high, 0), maximum(2 - 1 / low, 0)
        store(sums, unit, where(mean > own.balance_high, high - 1, 1 - low))
