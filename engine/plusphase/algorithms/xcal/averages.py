"""What changes slowly, once a trial: the floating threshold, and each layer's expected activity.

avg_l    += (avg_l_gain·avg_m − avg_l)/avg_l_tau, but no lower than avg_l_min
auto hebb = auto_hebb_max·(avg_l − avg_l_min)/(avg_l_gain − avg_l_min)·max(1 − mean cos, 0.01)
scale     = abs·rel/Σrel, over the number of a unit's senders that are expected to be active

cos is the correlation of a layer's activity in the two phases. A learned average of 0 has not
been measured yet, and stands for its starting value, which is a setting.
"""

import numpy as np

from plusphase.algorithms.xcal.state import HALF, ONE, TINY, ZERO, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.simd import Scalar, load, maximum, store, total, vector, where
from plusphase.network.clamping import FREE
from plusphase.network.kernel_steps import TARGET, Core, Record

COS_DT, LEAST_HEBB_SHARE = np.float32(0.01), np.float32(0.01)
LEAST_MEAN = 0.0001
"""A trial with less mean activity than this leaves the expectation as it is."""
SPARE_SENDERS = 2
"""Under partial wiring, this many more than the mean are expected, for the units that get more."""


@step
def update_averages(core: Core, state: State, index: int) -> None:
    """Take in the trial before, at the start of one that learns."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    share = now.hebb_share if own.auto_hebb_by_error else ONE
    per_avg_l, least = own.hebb_per_avg_l * share, own.auto_hebb_min * share
    for unit in range(layer.start, layer.stop, LANES):
        before = load(state.avg_l, unit)
        avg_l = where(before == 0, own.avg_l_start, before)
        goal = own.avg_l_gain * load(state.avg_m, unit)
        if own.avg_l_active > 0:
            active = load(state.avg_m, unit) > own.avg_l_active
            goal = where(active, own.avg_l_gain, own.avg_l_min)
        avg_l += own.avg_l_dt * (goal - avg_l)
        avg_l = maximum(avg_l, max(own.avg_l_min, TINY))
        store(state.avg_l, unit, where(load(state.alive, unit) > 0, avg_l, before))
        store(state.hebb_rate, unit, per_avg_l * (avg_l - own.avg_l_min) + least)
    _follow_mean(layer, own, state.mean_act_m, now.mean_act_m)
    _follow_mean(layer, own, state.mean_act_p, now.mean_act_p)


@step
def _follow_mean(layer: Record, own: Record, means: Floats, latest: Scalar) -> None:
    if latest >= LEAST_MEAN:
        mean = means[layer.start] or own.expected_activity
        dt = HALF if own.expected_jumps and mean == own.expected_activity else own.expected_dt
        _fill(layer, means, mean + dt * (latest - mean))


@step
def _fill(layer: Record, values: Floats, value: Scalar) -> None:
    for unit in range(layer.start, layer.stop, LANES):
        store(values, unit, value)


@step
def expected_activity(core: Core, state: State, index: int) -> Scalar:
    layer, own = core.layers[index], state.layers[index]
    if own.expected_from_pattern:
        shown = vector(0)
        for unit in range(layer.start, layer.stop, LANES):
            shown += load(core.ext, unit)
        if total(shown) > 0:
            return total(shown) / np.float32(layer.count)
    mean = state.mean_act_p[layer.start]
    return own.expected_activity if own.expected_fixed or mean == 0 else mean


@step
def scale_inputs(core: Core, state: State, index: int, test: int, quarter: int) -> None:
    """Work out the scale of each link into a layer."""
    own = state.layers[index]
    for place in range(own.first_incoming, own.stop_incoming):
        number = state.incoming[place]
        sender, fan_in = core.links[number].sender, state.links[number].fan_in
        share, units = expected_activity(core, state, sender), core.layers[sender].count
        active = _at_least_one(share * np.float32(units))
        if fan_in != units:
            active = min(_at_least_one(share * fan_in) + SPARE_SENDERS, int(fan_in), active)
        state.scale[number] = state.strengths[test, quarter, number] / np.float32(active)


@step
def _at_least_one(count: Scalar) -> int:
    return max(int(float(count) + 0.5), 1)


@step
def compare_phases(core: Core, state: State, index: int, learning: bool) -> None:
    """After the plus phase: how alike the phases were, which sets the next Hebbian share."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    products = minus_squares = plus_squares = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        act, alive = load(core.act, unit), load(state.alive, unit)
        minus = (load(state.quarters[2], unit) - now.mean_act_m) * alive
        plus = (act - now.mean_act_p) * alive
        products += minus * plus
        minus_squares += minus * minus
        plus_squares += plus * plus
        if learning:
            mean = load(state.avg_act, unit)
            store(state.avg_act, unit, mean + own.avg_act_dt * (act - mean) * alive)
    lengths = np.sqrt(total(minus_squares) * total(plus_squares))
    cos, before = total(products) / lengths if lengths > 0 else ZERO, state.mean_cos[layer.start]
    now.mean_cos = before + COS_DT * (cos - before) if before else cos
    taught = layer.role == TARGET and now.clamp != FREE
    now.hebb_share = ZERO if taught else max(ONE - now.mean_cos, LEAST_HEBB_SHARE)
    if learning:
        _fill(layer, state.mean_cos, now.mean_cos)
