"""One cycle. Each g is scaled by its parameter: g_excite, g_inhibit or g_adapt.

raw  = Σ_prj scale·Σ_i act_i·w_ij, and a soft clamp adds clamp_gain·pattern
net += (raw − net)/net_tau
v_m += (net·(E_e − v_m) + g_l·(E_l − v_m) + g_i·(E_i − v_m) + g_k·(E_k − v_m))/vm_tau
net_θ = (g_l·(E_l − θ) + g_i·(E_i − θ) + g_k·(E_k − θ))/(θ − E_e), which would hold v_m at θ
act += (rate(net − net_θ) − act)/vm_tau, but a silent unit below θ has rate(v_m − θ)
avg_ss, avg_s and avg_m each follow the one before, and the first follows act
"""

from plusphase.algorithms.leabra.settling import changed_senders
from plusphase.algorithms.xcal.activation import rate
from plusphase.algorithms.xcal.channels import adapt, draw_noise, is_refractory, spike_rate
from plusphase.algorithms.xcal.ganglia.dopamine import inhibit_when_idle
from plusphase.algorithms.xcal.ganglia.state import Ganglia
from plusphase.algorithms.xcal.inhibition import inhibit_layer, inhibit_units, towards_largest
from plusphase.algorithms.xcal.state import IN_ACT, IN_NET, IN_V_M, TINY, ZERO, Special, State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    load,
    maximum,
    minimum,
    store,
    total,
    vector,
    where,
)
from plusphase.network.clamping import HARD, SOFT
from plusphase.network.kernel_steps import WORD, Core, Record, send_word

SILENT = 0.01
"""Below this activity, a unit waits for its potential to reach the threshold."""
MOST_V_M = 2.0


@step
def send_changes(core: Core, state: State) -> None:
    for index in range(len(core.layers)):
        # A new clamp takes hold in its first cycle and is sent in its second.
        if state.now[index].held_for < 2:
            _send_changes(core, state, index)


@step
def cycle(core: Core, state: State, special: Special | None, ganglia: Ganglia | None) -> None:
    """The rest of a cycle, once the changes have been sent."""
    for index in range(len(core.layers)):
        inhibit_layer(state.layers[index], state.now[index], _excite(core, state, special, index))
    # Short loops, so that the processor can work on several vectors at once.
    for index in range(len(core.layers)):
        _inhibit_specially(core, state, special, index)
        inhibit_when_idle(core, state, ganglia, index)
        if state.now[index].clamp == HARD:
            _hold(core, state, special, index)
        elif not _moved_specially(core, state, special, index):
            _charge(core, state, special, index)
    for index in range(len(core.layers)):
        if _is_usual(state, index):
            for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
                store(state.goal, unit, rate(state.layers[index], load(state.goal, unit)))
    for index in range(len(core.layers)):
        if _is_usual(state, index):
            _move(core, state, index)


@step
def _is_usual(state: State, index: int) -> bool:
    return bool(state.now[index].clamp != HARD and not state.layers[index].special)


@step
def _send_changes(core: Core, state: State, index: int) -> None:
    layer, own = core.layers[index], state.layers[index]
    for first in range(layer.start, layer.stop, WORD):
        senders = changed_senders(core, layer, own, first, state.sent, state.work)
        if senders:
            for place in range(own.first_outgoing, own.stop_outgoing):
                number = state.outgoing[place]
                scale = state.scale[number]
                if scale != 0:
                    sums = state.raw[state.links[number].inhibitory]
                    send_word(core, core.links[number], first, senders, state.work, scale, sums)


@step
def _excite(core: Core, state: State, special: Special | None, index: int) -> Scalar:
    """Move the net input on, and give what drives feed-forward inhibition."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if special is not None:  # noqa: SIM102
        if now.clamp == SOFT or own.noise > 0 or own.ff_max_share > 0 or own.bias_share > 0:
            return _excite_specially(core, state, special, index)
    if own.first_incoming == own.stop_incoming and now.mean_net == 0:
        return ZERO
    nets = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        net = load(state.net, unit)
        net = (net + own.net_dt * (load(state.raw, unit) - net)) * load(state.alive, unit)
        store(state.net, unit, net)
        nets += net
    now.mean_net = total(nets) * now.per_unit
    return now.mean_net


@step
def _excite_specially(core: Core, state: State, special: Special, index: int) -> Scalar:
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if own.noise > 0 and (not own.fixed_noise or state.trial[0].cycle == 0):
        draw_noise(core, state, special, index)
        now.held_for = 0
    nets = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        raw, net = load(state.raw, unit), load(state.net, unit)
        if now.clamp == SOFT:
            raw = own.soft_rest * raw + own.soft_gain * _pattern(core, now, unit)
        if own.bias_share > 0:
            raw += own.bias_share * load(core.bias, unit)
        net += own.net_dt * (raw - net)
        net = (net + _noise(special, own, unit, IN_NET)) * load(state.alive, unit)
        store(state.net, unit, net)
        nets += net
    now.mean_net = mean = total(nets) * now.per_unit
    if own.ff_max_share > 0:
        mean += (
            towards_largest(state, special, own, layer.start, layer.stop) - own.ff_max_share * mean
        )
    return mean


@step
def _pattern(core: Core, now: Record, unit: int) -> Vector:
    return load(core.ext, unit) if now.shown else vector(0)


@step
def _noise(special: Special | None, own: Record, unit: int, place: int) -> Vector:
    if special is None:
        return vector(0)
    return load(special.jitter, unit) if own.noise > 0 and own.noise_in == place else vector(0)


@step
def _inhibit_specially(core: Core, state: State, special: Special | None, index: int) -> None:
    if special is not None:  # noqa: SIM102
        if state.layers[index].by_unit:
            inhibit_units(core, state, special, index)


@step
def _hold(core: Core, state: State, special: Special | None, index: int) -> None:
    """A cycle of a hard-clamped layer."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if now.held_for == 0:
        now.mean_act = _clamp(core, state, special, index)
    now.held_for += 1
    for unit in range(layer.start, layer.stop, LANES):
        _average(state, own, unit, maximum(load(state.act_learn, unit), TINY))


@step
def _clamp(core: Core, state: State, special: Special | None, index: int) -> Scalar:
    """Give a layer its pattern as its activity, and return the mean."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    acts = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        noise = _noise(special, own, unit, IN_ACT)
        held = minimum(maximum(_pattern(core, now, unit) + noise, own.clamp_min), own.clamp_max)
        held *= load(state.alive, unit)
        act = held + noise  # a second time, as in Go
        store(core.act, unit, act)
        store(state.act_learn, unit, held)
        store(state.v_m, unit, own.threshold + act / own.gain)
        acts += act
    return total(acts) * now.per_unit


@step
def _charge(core: Core, state: State, special: Special | None, index: int) -> None:
    """Move the potentials on, and put each unit's excess over its threshold in `goal`."""
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    for unit in range(layer.start, layer.stop, LANES):
        g_e, g_i = own.g_excite * load(state.net, unit), _g_i(state, special, own, now, unit)
        v_m = load(state.v_m, unit)
        v_m = _bounded(v_m + own.vm_dt * _current(own, v_m, g_e, g_i))
        store(state.v_m, unit, v_m)
        above = g_e - _net_at_threshold(own, g_i)
        store(state.goal, unit, _excess(own, load(core.act, unit), v_m, above))


@step
def _g_i(state: State, special: Special | None, own: Record, now: Record, unit: int) -> Vector:
    if special is None:
        return vector(now.g_i)
    return load(state.g_i, unit) if own.by_unit else vector(now.g_i)


@step
def _move(core: Core, state: State, index: int) -> None:
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    acts = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        goal = load(state.goal, unit)
        acts += _follow(core, state, own, unit, goal, goal)
    now.mean_act = total(acts) * now.per_unit


@step
def _moved_specially(core: Core, state: State, special: Special | None, index: int) -> bool:
    """The rest of the cycle for a free layer with noise, adaptation or spikes, if it is one."""
    if special is None:
        return False
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if not own.special:
        return False
    acts = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        g_e, before = own.g_excite * load(state.net, unit), load(state.v_m, unit)
        g_i = _g_i(state, special, own, now, unit)
        g_k = load(special.g_k, unit) if own.adaptation else vector(0)
        v_m = before + own.vm_dt * _adapted_current(own, before, g_e, g_i, g_k)
        if own.spiking:  # by the midpoint method, since a spike's time depends on v_m's path
            v_m = before + own.vm_dt * _adapted_current(own, (before + v_m) / 2, g_e, g_i, g_k)
            v_m = where(is_refractory(special, own, unit), before, v_m)
        v_m = _bounded(v_m + _noise(special, own, unit, IN_V_M))
        if own.spiking:
            fires = (v_m > own.threshold) & (load(state.alive, unit) > 0)
            goal = unadapted = spike_rate(special, own, unit, fires)
            v_m = where(fires, own.v_reset, v_m)
        else:
            act, above = load(core.act, unit), g_e - _net_at_threshold(own, g_i)
            goal = unadapted = rate(own, _excess(own, act, v_m, above))
            if own.adaptation:
                goal = rate(own, _excess(own, act, v_m, above - own.threshold_per_g_k * g_k))
        store(state.v_m, unit, v_m)
        act = _follow(core, state, own, unit, goal, unadapted) + _noise(special, own, unit, IN_ACT)
        store(core.act, unit, act)
        acts += act
        if own.adaptation:
            opening = load(special.spike, unit) if own.spiking else own.adapt_rate * act
            adapt(special, own, unit, opening, 1 - opening if own.spiking else vector(1))
    now.mean_act = total(acts) * now.per_unit
    return True


@step
def _current(own: Record, v_m: Vector, g_e: Vector, g_i: Vector) -> Vector:
    current = g_e * (own.e_excite - v_m) + own.g_leak * (own.e_leak - v_m)
    return current + own.g_inhibit * g_i * (own.e_inhibit - v_m)


@step
def _adapted_current(own: Record, v_m: Vector, g_e: Vector, g_i: Vector, g_k: Vector) -> Vector:
    return _current(own, v_m, g_e, g_i) + own.g_adapt * g_k * (own.e_adapt - v_m)


@step
def _bounded(v_m: Vector) -> Vector:
    return minimum(maximum(v_m, 0), MOST_V_M)


@step
def _net_at_threshold(own: Record, g_i: Vector) -> Vector:
    return own.threshold_per_g_i * g_i + own.threshold_of_leak


@step
def _excess(own: Record, act: Vector, v_m: Vector, of_net: Vector) -> Vector:
    """How far a unit is above its threshold."""
    return where((act < SILENT) & (v_m <= own.threshold), v_m - own.threshold, of_net)


@step
def _follow(
    core: Core, state: State, own: Record, unit: int, goal: Vector, unadapted: Vector
) -> Vector:
    """Move the activity towards its goal, and return it."""
    act, learned, alive = load(core.act, unit), load(state.act_learn, unit), load(state.alive, unit)
    act = (act + own.vm_dt * (goal - act)) * alive
    learned += own.vm_dt * (unadapted - learned)
    store(core.act, unit, act)
    store(state.act_learn, unit, learned)
    _average(state, own, unit, learned)
    return act


@step
def _average(state: State, own: Record, unit: int, act: Vector) -> None:
    shortest, short, medium = (
        load(state.avg_ss, unit),
        load(state.avg_s, unit),
        load(state.avg_m, unit),
    )
    shortest += own.avg_ss_dt * (act - shortest)
    short += own.avg_s_dt * (shortest - short)
    store(state.avg_ss, unit, shortest)
    store(state.avg_s, unit, short)
    store(state.avg_m, unit, medium + own.avg_m_dt * (short - medium))
