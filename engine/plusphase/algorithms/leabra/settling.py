"""A phase: cycle by cycle, until nothing moves.

raw = Σ_prj abs·rel/Σrel · (Σ_i act_i·w_ij)/k_sender + bias/n_incoming
net += dt_net·(raw − net)
I   = net·(E_e − v_m) + g_l·(E_l − v_m) + g_i·(E_i − v_m)
v_m += dt_vm·I, by no more than max_vm_step
act = γx/(γx + 1) for x = v_m − θ > 0, blurred with exp(−x²/width²): noisy XX1

Driven by net, x above θ is net less what would hold v_m at θ, and act moves by dt_vm.
A soft clamp adds clamp_gain·pattern to raw. `inhibition.py` gives g_i.
"""

from functools import lru_cache

import numpy as np

from plusphase.algorithms.leabra.inhibition import (
    add_to_top,
    inhibit,
    inhibition_at,
    rivals_in,
    winners_among,
)
from plusphase.algorithms.leabra.state import State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.noise import draw_gaussians
from plusphase.compiled.simd import (
    Vector,
    bits,
    count,
    interpolate,
    load,
    load_mask,
    mask_of,
    maximum,
    minimum,
    multiply_add,
    store,
    store_mask,
    total,
    vector,
    where,
)
from plusphase.elementary import exp
from plusphase.network.clamping import HARD, SOFT
from plusphase.network.kernel_steps import (
    CYCLE,
    PHASE,
    POSITION,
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
def starts_afresh(trials: Trials) -> bool:
    """Whether a sequence or a test starts. Training goes on from epoch to epoch."""
    position = trials.cursor[POSITION]
    return bool(trials.starts[trials.order[position]] or not (position or trials.learn))


@step
def show_phases(core: Core, state: State, minus: bool) -> None:
    for unit in range(0, len(core.act), LANES):
        # Until the plus phase has run, the two phases do not differ.
        store(state.act_p, unit, load(core.act, unit))
        if minus:
            store(state.act_m, unit, load(core.act, unit))


@step
def begin_phase(core: Core, state: State, trials: Trials) -> None:
    """Let the free layers decay, as a rule to rest, and clamp the others."""
    first = trials.cursor[PHASE] == 0
    afresh = first and starts_afresh(trials)
    for index in range(len(core.layers)):
        layer, own, now = core.layers[index], state.layers[index], state.now[index]
        now.clamp = clamp_of(core, trials, index)
        now.free = now.clamp != HARD
        kept = first and now.free and keeps_activity(trials)
        left = np.float32(0) if afresh else own.trial_left if first else own.phase_left
        on = living = 0
        for unit in range(layer.start, layer.stop, LANES):
            live = load_mask(core.live_units, unit)
            on += count(load(core.ext, unit) >= 0.5)
            living += count(live)
            if kept:
                store(core.act, unit, where(live, load(state.act_p, unit), 0))
            elif left > 0 and now.free:
                store(core.act, unit, where(live, left * load(state.act_p, unit), 0))
                store(state.v_m, unit, own.v_rest + left * (load(state.v_m, unit) - own.v_rest))
                store(state.net, unit, left * load(state.net, unit))
            else:
                store(core.act, unit, 0)
                store(state.v_m, unit, own.v_rest)
                store(state.net, unit, 0)
            for cleared in (state.raw, state.sent, state.work):
                store(cleared, unit, 0)
            store_mask(state.top, unit, mask_of(0))
        if not (first and onset_of(core, trials, index)):
            _show_pattern(core, state, index)
        now.k = max(min(on if own.k_from_pattern else own.k, layer.count - 1 + own.all_may_win), 1)
        now.living, now.winners = living, winners_among(own, now.k, living)
        if now.free and living > 1:
            add_to_top(rivals_in(core, state, index), now.winners, np.float32(0))


@step
def show_late_patterns(core: Core, state: State, trials: Trials) -> None:
    """Clamp the layers whose onset is this cycle."""
    for index in range(len(core.layers)):
        if onset_of(core, trials, index) == trials.cursor[CYCLE]:
            _show_pattern(core, state, index)


@step
def _show_pattern(core: Core, state: State, index: int) -> None:
    layer, own, clamp = core.layers[index], state.layers[index], state.now[index].clamp
    if clamp == SOFT:
        for unit in range(layer.start, layer.stop, LANES):
            store(state.raw, unit, load(state.raw, unit) + own.clamp_gain * load(core.ext, unit))
    elif clamp == HARD:
        for unit in range(layer.start, layer.stop, LANES):
            pattern = load(core.ext, unit)
            act = where(load_mask(core.live_units, unit), minimum(pattern, own.clamp_max), 0)
            store(core.act, unit, act)
            if own.trial_left > 0 or own.phase_left > 0:  # what it goes on from, once free
                store(state.v_m, unit, where(act == 0, own.e_leak, own.threshold + act / own.gain))
                store(state.net, unit, own.clamp_gain * pattern)


@step
def cycle(core: Core, state: State, clamps_changed: bool) -> bool:
    """Run one cycle, and say whether any layer is still moving."""
    for index in range(len(core.layers)):
        if state.now[index].free or clamps_changed:
            send_changes(core, state, index)
    for index in range(len(core.layers)):
        if state.now[index].free:
            integrate_net(core, state, index)
    for index in range(len(core.layers)):
        if state.now[index].free:
            inhibit(core, state, state.pools, index)
    moving = False
    for index in range(len(core.layers)):
        if state.now[index].free:
            moving |= update_units(core, state, index)
    return moving


@step
def send_changes(core: Core, state: State, index: int) -> None:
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
def integrate_net(core: Core, state: State, index: int) -> None:
    layer, own = core.layers[index], state.layers[index]
    for unit in range(layer.start, layer.stop, LANES):
        bias, net = own.bias_share * load(core.bias, unit), load(state.net, unit)
        net = multiply_add(own.dt_net, load(state.raw, unit) + (bias - net), net)
        store(state.net, unit, net)
        store(state.work, unit, net - bias)


@step
def update_units(core: Core, state: State, index: int) -> bool:
    """Move the membranes and the activities on, and say whether the layer is still moving."""
    layer, own, g_i = core.layers[index], state.layers[index], state.now[index].g_i
    if own.noise > 0:
        draw_gaussians(core.noise, state.work, layer.start, layer.stop)
    act_sum, moved, flowing = vector(0), mask_of(0), mask_of(0)
    for unit in range(layer.start, layer.stop, LANES):
        v_m, live = load(state.v_m, unit), load_mask(core.live_units, unit)
        current = load(state.net, unit) * (own.e_excite - v_m) + own.g_leak * (own.e_leak - v_m)
        inhibition = inhibition_at(state.pools, own, g_i, unit)
        current = multiply_add(inhibition, own.e_inhibit - v_m, current)
        v_m += minimum(maximum(own.dt_vm * current, -own.max_vm_step), own.max_vm_step)
        if own.noise > 0:
            v_m += own.noise * load(state.work, unit)
        v_m = minimum(maximum(v_m, own.vm_min), own.vm_max)
        above = v_m - own.threshold
        if own.by_net:
            above = where(above > 0, load(state.net, unit) - _holding(own, inhibition), above)
        act = _noisy_xx1(state, own, above)
        if own.by_net:
            act = load(core.act, unit) + own.dt_vm * (act - load(core.act, unit))
            act = where(act > 1e-12, act, 0)  # or it would fade to a denormal, and be slow
        act = where(live, act, 0)
        act_sum += act
        moved = moved | (abs(act - load(core.act, unit)) >= state.settled)
        flowing = flowing | (live & (abs(current) >= state.settled))
        store(state.v_m, unit, v_m)
        store(core.act, unit, act)
    # Activity says nothing about a layer that is still below threshold, but its current does.
    awake = total(act_sum) > state.quiet * min(layer.count, UNITS_PER_WINNER * state.now[index].k)
    return bool(bits(moved if awake else flowing) != 0)


@step
def _holding(own: Record, g_i: Vector) -> Vector:
    """The net input that would hold v_m at the threshold."""
    pull = g_i * (own.threshold - own.e_inhibit) + own.g_leak * (own.threshold - own.e_leak)
    return pull / (own.e_excite - own.threshold)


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
