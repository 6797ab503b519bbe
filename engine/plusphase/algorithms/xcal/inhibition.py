"""FFFB inhibition: feed-forward from the net input, and feedback from the activity.

ff  = ff_gain·max(mean net + ff_max_share·(largest net − mean net) − ff_offset, 0)
fb += (fb_gain·mean act − fb)/fb_tau
g_i = max(layer_inhibition·(ff + fb), the same within the unit's pool) + g_self + g_synaptic
"""

from plusphase.algorithms.xcal.state import ZERO, Special, State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import Scalar, largest, load, maximum, store, total, vector, where
from plusphase.network.kernel_steps import Core, Record, pool_of


@step
def inhibit_layer(own: Record, now: Record, net: Scalar) -> None:
    now.feedback += own.fb_dt * (own.fb_gain * now.mean_act - now.feedback)
    now.g_i = own.layer_inhibition * (own.ff_gain * max(net - own.ff_offset, ZERO) + now.feedback)


@step
def towards_largest(state: State, special: Special, own: Record, start: int, stop: int) -> Scalar:
    """The largest net input's part in what drives feed-forward inhibition."""
    most = vector(0)
    for unit in range(start, stop, LANES):
        within = load(special.lanes, 0) < stop - unit
        most = maximum(most, where(within, load(state.net, unit), 0))
    return own.ff_max_share * largest(most)


@step
def inhibit_units(core: Core, state: State, special: Special, index: int) -> None:
    """Give each unit its own g_i, in a layer with pools, self-inhibition or interneurons."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if own.pool_inhibition > 0:
        _inhibit_pools(core, state, special, index)
    for unit in range(layer.start, layer.stop, LANES):
        g_i = load(state.work, unit) if own.pool_inhibition > 0 else vector(now.g_i)
        if own.self_inhibition > 0:
            g_self = load(special.g_self, unit)
            g_self += own.self_dt * (own.self_inhibition * load(core.act, unit) - g_self)
            store(special.g_self, unit, g_self)
            g_i += g_self
        if own.inhibited:
            g_synaptic = load(special.g_synaptic, unit)
            g_synaptic = maximum(
                g_synaptic + own.net_dt * (load(state.raw[1], unit) - g_synaptic), 0
            )
            store(special.g_synaptic, unit, g_synaptic)
            g_i += g_synaptic
        store(state.g_i, unit, g_i)


@step
def _inhibit_pools(core: Core, state: State, special: Special, index: int) -> None:
    """Put each pool's inhibition in `work`. What spills past a pool is written over by the next."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    for pool in range(layer.pools):
        start, stop = pool_of(layer, pool)
        nets = acts = vector(0)
        for unit in range(start, stop, LANES):
            within = load(special.lanes, 0) < stop - unit
            nets += where(within, load(state.net, unit), 0)
            acts += where(within, load(core.act, unit), 0)
        per_unit, feedback = special.pool_per_unit[start], special.pool_feedback[start]
        net = total(nets) * per_unit
        if own.ff_max_share > 0:
            net += towards_largest(state, special, own, start, stop) - own.ff_max_share * net
        feedback += own.pool_fb_dt * (own.pool_fb_gain * total(acts) * per_unit - feedback)
        special.pool_feedback[start] = feedback
        g_i = own.pool_inhibition * (own.pool_ff_gain * max(net - own.ff_offset, ZERO) + feedback)
        for unit in range(start, stop, LANES):
            store(state.work, unit, max(g_i, now.g_i))
