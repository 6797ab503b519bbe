"""k-winners-take-all inhibition, over a layer and within each of its pools.

    gθ  = (net'·(E_e − θ) + g_l·(E_l − θ)) / (θ − E_i)
    g_i = lower + pt·(upper − lower), at least 0

gθ is the inhibition that would hold a unit at threshold, and net' its input without the bias.
`upper` and `lower` are the k-th and the next gθ, the means of the top k and of the rest, or the
greatest and the mean of all. Since gθ rises linearly with net', all these are taken on net'.
"""

import numpy as np

from plusphase.algorithms.leabra.state import AVERAGE, NO_INHIBITION, PEAK, Pools, Rivals, State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    count,
    largest,
    load,
    load_mask,
    mask_of,
    maximum,
    minimum,
    smallest,
    store,
    store_mask,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, Record, is_live, pool_of

INFINITY, ZERO = np.float32("inf"), np.float32(0)


@step
def rivals_in(core: Core, state: State, index: int) -> Rivals:
    """A whole layer, whose net' is in `state.work`."""
    layer = core.layers[index]
    return Rivals(state.work, core.live_units, state.top, layer.start, layer.stop)


@step
def winners_among(own: Record, k: int, living: int) -> int:
    return 1 if own.kwta == PEAK else int(min(k, living - 1 + own.all_may_win))


@step
def inhibit(core: Core, state: State, pools: Pools | None, index: int) -> None:
    own, now = state.layers[index], state.now[index]
    now.g_i = _level(own, rivals_in(core, state, index), now.winners, now.living)
    if pools is not None:  # noqa: SIM102
        if own.pool_k:
            _inhibit_pools(core, state, pools, index)


@step
def inhibition_at(pools: Pools | None, own: Record, g_i: Scalar, unit: int) -> Vector:
    """What sixteen units get, where their layer's is `g_i`."""
    if pools is None:
        return vector(g_i)
    return load(pools.g_i, unit) if own.pool_k else vector(g_i)


@step
def _inhibit_pools(core: Core, state: State, pools: Pools, index: int) -> None:
    """Pools do not start on a vector's edge, so each in turn is copied to a place that does."""
    layer, own = core.layers[index], state.layers[index]
    rivals = Rivals(pools.nets, pools.live, pools.top, 0, layer.pool_size)
    least = state.now[index].g_i if own.layer_inhibits else ZERO
    for pool in range(layer.pools):
        start, stop = pool_of(layer, pool)
        living = on = 0
        for unit in range(0, layer.pool_size, LANES):
            store(pools.nets, unit, 0)
            store_mask(pools.top, unit, mask_of(0))
        for unit in range(start, stop):
            on += core.ext[unit] >= 0.5
            living += is_live(core, unit)
        for unit in range(0, layer.pool_size, LANES):
            store_mask(pools.live, unit, mask_of((1 << min(max(living - unit, 0), LANES)) - 1))
        winners = winners_among(own, max(on, 1) if own.k_from_pattern else own.pool_k, living)
        add_to_top(rivals, max(winners, 0), ZERO)
        place = 0
        for unit in range(start, stop):
            if is_live(core, unit):
                pools.nets[place] = state.work[unit]
                place += 1
        g_i = _level(own, rivals, winners, living)
        least = max(least, own.pool_spread * g_i)
        for unit in range(start, stop):
            pools.g_i[unit] = g_i
    for unit in range(layer.start, layer.stop, LANES):
        store(pools.g_i, unit, maximum(load(pools.g_i, unit), least))


@step
def _level(own: Record, rivals: Rivals, winners: int, living: int) -> np.float32:
    if own.kwta == NO_INHIBITION or living < 2:
        return own.pt if own.lone_inhibition else ZERO
    # The winners seldom change from one cycle to the next, so the last ones are tried first.
    upper, lower, top_sum, rest_sum = _top_and_rest(rivals)
    if upper < lower:
        _find_top(rivals, winners, upper, lower)
        upper, lower, top_sum, rest_sum = _top_and_rest(rivals)
    if own.kwta == AVERAGE:
        upper = top_sum / np.float32(winners)
        if winners < living:
            lower = rest_sum / np.float32(living - winners)
        else:  # the input at which gθ is 0
            lower = own.g_leak * (own.threshold - own.e_leak) / (own.e_excite - own.threshold)
    elif own.kwta == PEAK:
        lower = (top_sum + rest_sum) / np.float32(living)
    net = lower + own.pt * (upper - lower)
    holding = net * (own.e_excite - own.threshold) + own.g_leak * (own.e_leak - own.threshold)
    return max(holding / (own.threshold - own.e_inhibit), ZERO)


@step
def _top_and_rest(rivals: Rivals) -> tuple[Scalar, Scalar, Scalar, Scalar]:
    """The least of the top units, the greatest of the rest, and the sum of each."""
    least, greatest = vector(INFINITY), vector(-INFINITY)
    top_sum = rest_sum = vector(0)
    for unit in range(rivals.start, rivals.stop, LANES):
        net, top = load(rivals.nets, unit), load_mask(rivals.top, unit)
        rest = load_mask(rivals.live, unit) & ~top
        least = where(top, minimum(least, net), least)
        greatest = where(rest, maximum(greatest, net), greatest)
        top_sum = where(top, top_sum + net, top_sum)
        rest_sum = where(rest, rest_sum + net, rest_sum)
    return smallest(least), largest(greatest), total(top_sum), total(rest_sum)


@step
def _find_top(rivals: Rivals, k: int, low: Scalar, high: Scalar) -> None:
    """Mark the top k, by halving a range that holds both the k-th value and the next."""
    while True:
        middle = np.float32(0.5) * (low + high)
        middle = middle if middle < high else low
        above, least, greatest = 0, vector(INFINITY), vector(-INFINITY)
        for unit in range(rivals.start, rivals.stop, LANES):
            net, live = load(rivals.nets, unit), load_mask(rivals.live, unit)
            top = live & (net > middle)
            store_mask(rivals.top, unit, top)
            above += count(top)
            least = where(top, minimum(least, net), least)
            greatest = where(live & ~top, maximum(greatest, net), greatest)
        if above == k or not low < high:
            break
        if above > k:
            low = smallest(least)
        else:
            high = largest(greatest)
    if above < k:
        add_to_top(rivals, k - above, middle)


@step
def add_to_top(rivals: Rivals, wanted: int, tied_at: Scalar) -> None:
    """Mark the first few units whose value is exactly `tied_at`."""
    for unit in range(rivals.start, rivals.stop, LANES):
        tied = bits(load_mask(rivals.live, unit) & (load(rivals.nets, unit) == tied_at))
        top = bits(load_mask(rivals.top, unit))
        while tied and wanted:
            top |= tied & -tied
            tied &= tied - 1
            wanted -= 1
        store_mask(rivals.top, unit, mask_of(top))
