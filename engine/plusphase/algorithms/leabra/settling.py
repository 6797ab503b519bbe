"""A phase: from rest, cycle by cycle, until nothing moves.

raw = Σ_prj abs·rel/Σrel · (Σ_i act_i·w_ij)/k_sender + bias/n_incoming
net += dt_net·(raw − net)
I   = net·(E_e − v_m) + g_l·(E_l − v_m) + g_i·(E_i − v_m)
v_m += dt_vm·I, by no more than max_vm_step
act = γx/(γx + 1) for x = v_m − θ > 0, blurred with exp(−x²/width²): noisy XX1

g_i is k-winners-take-all inhibition:

    gθ  = (net'·(E_e − θ) + g_l·(E_l − θ)) / (θ − E_i)
    g_i = lower + pt·(upper − lower), at least 0

gθ is the inhibition that would hold a unit at threshold, and net' its input without the bias.
`upper` and `lower` are the k-th and the next gθ, or the means of the top k and of the rest.
Since gθ rises linearly with net', the ranking and the means are taken on net', in `state.work`.
"""

from functools import lru_cache

import numpy as np

from plusphase.algorithms.leabra.state import AVERAGE, NO_INHIBITION, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.noise import draw_gaussians
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    count,
    interpolate,
    largest,
    load,
    load_mask,
    mask_of,
    maximum,
    minimum,
    multiply_add,
    smallest,
    store,
    store_mask,
    total,
    vector,
    where,
)
from plusphase.elementary import exp
from plusphase.network.clamping import FREE
from plusphase.network.kernel_steps import (
    CYCLE,
    PHASE,
    WORD,
    Core,
    Record,
    Trials,
    clamp_of,
    keeps_activity,
    onset_of,
    send_word,
)

ROWS_PER_WIDTH = 5
BELOW, ABOVE, BLUR = 30, 200, 50
"""In rows: the table's reach either side of the threshold, and the blur's."""
UNITS_PER_WINNER = 25
"""The most that count towards a layer's mean, or a large sparse layer would always seem silent."""
INFINITY = np.float32("inf")


@lru_cache(maxsize=64)
def activation_table(gain: float, width: float) -> Floats:
    """Noisy XX1, as rows of (value, slope to the next row)."""
    shifts = np.arange(-BLUR, BLUR + 1)
    drive = gain * np.maximum(np.arange(-BELOW, ABOVE + 1)[:, None] + shifts, 0)
    drive = drive * width / ROWS_PER_WIDTH
    blur = exp(-((shifts / ROWS_PER_WIDTH) ** 2))
    values = (drive / (drive + 1) * blur).sum(axis=1) / blur.sum()
    values[values < 1e-9] = 0  # products of smaller ones would be denormal, and slow
    return np.column_stack([values, np.diff(values, append=values[-1])]).astype(np.float32)


@step
def begin_phase(core: Core, state: State, trials: Trials) -> None:
    """Put the free layers at rest, unless the event keeps activity, and clamp the others."""
    first = trials.cursor[PHASE] == 0
    for index in range(len(core.layers)):
        layer, own, now = core.layers[index], state.layers[index], state.now[index]
        now.free = clamp_of(core, trials, index) == FREE
        kept = first and now.free and keeps_activity(trials)
        shown = not now.free and not (first and onset_of(core, trials, index))
        on = living = 0
        for unit in range(layer.start, layer.stop, LANES):
            pattern, live = load(core.ext, unit), load_mask(core.live_units, unit)
            on += count(pattern >= 0.5)
            living += count(live)
            clamped = where(live, minimum(pattern, own.clamp_max), 0)
            if kept:
                store(core.act, unit, where(live, load(state.act_p, unit), 0))
            else:
                store(core.act, unit, clamped if shown else vector(0))
                store(state.v_m, unit, own.v_rest)
                store(state.net, unit, 0)
            for cleared in (state.raw, state.sent, state.work):
                store(cleared, unit, 0)
            store_mask(state.top, unit, mask_of(0))
        now.k = max(min(on if own.k_from_pattern else own.k, layer.count - 1 + own.all_may_win), 1)
        now.living, now.winners = living, min(now.k, living - 1 + own.all_may_win)
        if now.free and living > 1:
            _add_to_top(core, state, layer, now.winners, 0)


@step
def show_late_patterns(core: Core, state: State, trials: Trials) -> None:
    """Clamp the layers whose onset is this cycle."""
    for index in range(len(core.layers)):
        if not state.now[index].free and onset_of(core, trials, index) == trials.cursor[CYCLE]:
            for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
                pattern = minimum(load(core.ext, unit), state.layers[index].clamp_max)
                store(core.act, unit, where(load_mask(core.live_units, unit), pattern, 0))


@step
def cycle(core: Core, state: State, clamps_changed: bool) -> bool:
    """Run one cycle, and say whether any layer is still moving."""
    for index in range(len(core.layers)):
        if state.now[index].free or clamps_changed:
            _send_changes(core, state, index)
    for index in range(len(core.layers)):
        if state.now[index].free:
            _integrate_net(core, state, index)
    for index in range(len(core.layers)):
        if state.now[index].free:
            state.now[index].g_i = _inhibition(core, state, index)
    moving = False
    for index in range(len(core.layers)):
        if state.now[index].free:
            moving |= _update_units(core, state, index)
    return moving


@step
def _send_changes(core: Core, state: State, index: int) -> None:
    """Tell the receivers only what has changed, which after the first cycles is little."""
    layer, own = core.layers[index], state.layers[index]
    per_winner = np.float32(1) / np.float32(state.now[index].k)
    for first in range(layer.start, layer.stop, WORD):
        senders = changed_senders(core, layer, own, first, state.sent, state.work)
        if senders:
            for number in state.outgoing[own.first_outgoing : own.stop_outgoing]:
                link = core.links[number]
                if state.now[link.receiver].free:
                    scale = state.links[number].strength * per_winner
                    send_word(core, link, first, senders, state.work, scale, state.raw)


@step
def changed_senders(
    core: Core, layer: Record, own: Record, first: int, sent: Floats, changes: Floats
) -> int:
    """A bit for each of a word of units that has a change to send, which is put in `changes`."""
    senders = 0
    for unit in range(first, min(first + WORD, layer.stop), LANES):
        act, before = load(core.act, unit), load(sent, unit)
        signal = where(act > own.send_threshold, act, 0)
        changed = abs(signal - before) > where(signal == 0, 0, own.send_delta)
        store(changes, unit, signal - before)
        store(sent, unit, where(changed, signal, before))
        senders |= bits(changed) << (unit - first)
    return senders


@step
def _integrate_net(core: Core, state: State, index: int) -> None:
    layer, own = core.layers[index], state.layers[index]
    for unit in range(layer.start, layer.stop, LANES):
        bias, net = own.bias_share * load(core.bias, unit), load(state.net, unit)
        net = multiply_add(own.dt_net, load(state.raw, unit) + (bias - net), net)
        store(state.net, unit, net)
        store(state.work, unit, net - bias)


@step
def _update_units(core: Core, state: State, index: int) -> bool:
    """Move the membranes and the activities on, and say whether the layer is still moving."""
    layer, own, g_i = core.layers[index], state.layers[index], state.now[index].g_i
    if own.noise > 0:
        draw_gaussians(core.noise, state.work, layer.start, layer.stop)
    act_sum, moved, flowing = vector(0), mask_of(0), mask_of(0)
    for unit in range(layer.start, layer.stop, LANES):
        v_m, live = load(state.v_m, unit), load_mask(core.live_units, unit)
        current = load(state.net, unit) * (own.e_excite - v_m) + own.g_leak * (own.e_leak - v_m)
        current = multiply_add(g_i, own.e_inhibit - v_m, current)
        v_m += minimum(maximum(own.dt_vm * current, -own.max_vm_step), own.max_vm_step)
        if own.noise > 0:
            v_m += own.noise * load(state.work, unit)
        v_m = minimum(maximum(v_m, own.vm_min), own.vm_max)
        act = where(live, _noisy_xx1(state, own, v_m - own.threshold), 0)
        act_sum += act
        moved = moved | (abs(act - load(core.act, unit)) >= state.settled)
        flowing = flowing | (live & (abs(current) >= state.settled))
        store(state.v_m, unit, v_m)
        store(core.act, unit, act)
    # Activity says nothing about a layer that is still below threshold, but its current does.
    awake = total(act_sum) > state.quiet * min(layer.count, UNITS_PER_WINNER * state.now[index].k)
    return bool(bits(moved if awake else flowing) != 0)


@step
def _noisy_xx1(state: State, own: Record, above: Vector) -> Vector:
    """The table near the threshold, and plain XX1 beyond it, where the blur no longer shows."""
    position = multiply_add(above, own.table_scale, BELOW)
    drive, near = own.gain * above, position < BELOW + ABOVE
    act = where(near, 0, drive / (drive + 1))
    if not bits(near & (position > 0)):
        return act
    within = minimum(maximum(position, 0), BELOW + ABOVE)
    return where(near, interpolate(state.activation, own.table_first, within), act)


@step
def _inhibition(core: Core, state: State, index: int) -> np.float32:
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    if own.kwta == NO_INHIBITION or now.living < 2:
        return own.pt if own.lone_inhibition else np.float32(0)
    # The winners seldom change from one cycle to the next, so the last ones are tried first.
    upper, lower, top_sum, rest_sum = _top_and_rest(core, state, layer)
    if upper < lower:
        _find_top(core, state, layer, now.winners, upper, lower)
        upper, lower, top_sum, rest_sum = _top_and_rest(core, state, layer)
    if own.kwta == AVERAGE:
        upper = top_sum / np.float32(now.winners)
        if now.winners < now.living:
            lower = rest_sum / np.float32(now.living - now.winners)
        else:  # the input at which gθ is 0
            lower = own.g_leak * (own.threshold - own.e_leak) / (own.e_excite - own.threshold)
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
        _add_to_top(core, state, layer, k - above, middle)


@step
def _add_to_top(core: Core, state: State, layer: Record, wanted: int, tied_at: Scalar) -> None:
    """Mark the first few units whose value is exactly `tied_at`."""
    for unit in range(layer.start, layer.stop, LANES):
        tied = bits(load_mask(core.live_units, unit) & (load(state.work, unit) == tied_at))
        top = bits(load_mask(state.top, unit))
        while tied and wanted:
            top |= tied & -tied
            tied &= tied - 1
            wanted -= 1
        store_mask(state.top, unit, mask_of(top))
