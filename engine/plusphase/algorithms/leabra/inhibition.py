"""k-winners-take-all inhibition.

    gθ  = (net'·(E_e − θ) + g_l·(E_l − θ)) / (θ − E_i)
    g_i = lower + pt·(upper − lower), at least 0

gθ is the inhibition that would hold a unit at threshold, and net' its input without the bias.
`upper` and `lower` are the k-th and the next gθ, or the means of the top k and of the rest.
Since gθ rises linearly with net', the ranking and the means are taken on net', in `state.work`.
"""

import numpy as np

from plusphase.algorithms.leabra.state import AVERAGE, NO_INHIBITION, State
from plusphase.compiled.jit import step
from plusphase.compiled.lanes import LANES
from plusphase.compiled.simd import (
    Scalar,
    bits,
    count,
    largest,
    load,
    load_mask,
    mask_of,
    maximum,
    minimum,
    smallest,
    store_mask,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import Core, Record

INFINITY = np.float32("inf")


@step
def inhibition(core: Core, state: State, index: int) -> np.float32:
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if own.kwta == NO_INHIBITION or now.living < 2:
        return np.float32(0)
    # The winners seldom change from one cycle to the next, so the last ones are tried first.
    upper, lower, top_sum, rest_sum = _top_and_rest(core, state, layer)
    if upper < lower:
        _find_top(core, state, layer, now.winners, upper, lower)
        upper, lower, top_sum, rest_sum = _top_and_rest(core, state, layer)
    if own.kwta == AVERAGE:
        upper = top_sum / np.float32(now.winners)
        lower = rest_sum / np.float32(now.living - now.winners)
    net = lower + own.pt * (upper - lower)
    holding = net * (own.e_excite - own.threshold) + own.g_leak * (own.e_leak - own.threshold)
    return max(holding / (own.threshold - own.e_inhibit), np.float32(0))


@step
def _top_and_rest(core: Core, state: State, layer: Record) -> tuple[Scalar, Scalar, Scalar, Scalar]:
    """The least of the top units, the greatest of the rest, and the sum of each."""
    least, greatest = vector(INFINITY), vector(-INFINITY)
    top_sum = rest_sum = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        net, top = load(state.work, unit), load_mask(state.top, unit)
        rest = load_mask(core.live_units, unit) & ~top
        least = where(top, minimum(least, net), least)
        greatest = where(rest, maximum(greatest, net), greatest)
        top_sum = where(top, top_sum + net, top_sum)
        rest_sum = where(rest, rest_sum + net, rest_sum)
    return smallest(least), largest(greatest), total(top_sum), total(rest_sum)


@step
def _find_top(core: Core, state: State, layer: Record, k: int, low: Scalar, high: Scalar) -> None:
    """Mark the top k, by halving a range that holds both the k-th value and the next."""
    while True:
        middle = np.float32(0.5) * (low + high)
        middle = middle if middle < high else low
        above, least, greatest = 0, vector(INFINITY), vector(-INFINITY)
        for unit in range(layer.start, layer.stop, LANES):
            net, live = load(state.work, unit), load_mask(core.live_units, unit)
            top = live & (net > middle)
            store_mask(state.top, unit, top)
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
        add_to_top(core, state, layer, k - above, middle)


@step
def add_to_top(core: Core, state: State, layer: Record, wanted: int, tied_at: Scalar) -> None:
    """Mark the first few units whose value is exactly `tied_at`."""
    for unit in range(layer.start, layer.stop, LANES):
        tied = bits(load_mask(core.live_units, unit) & (load(state.work, unit) == tied_at))
        top = bits(load_mask(state.top, unit))
        while tied and wanted:
            top |= tied & -tied
            tied &= tied - 1
            wanted -= 1
        store_mask(state.top, unit, mask_of(top))
