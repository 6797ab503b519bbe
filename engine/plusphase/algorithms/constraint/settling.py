"""One cycle of constraint satisfaction. a is activity, and σ(x) = 1/(1 + e^−x).

    net_j = bias_j + Σ o_i·w_ij + clamp_gain·ext_j      o_i is a_i, or 0 up to send_threshold
    n    ← n + step·(net − n)                           the gradual net input

    sigmoid            a = min + (max − min)·σ(gain·n); or a moves by `step` to that of net
    boltzmann          a = max with probability σ(gain·net/temperature), and otherwise min
    iac                a ← a + step·(net·(max − a if net > 0, else a − min) − decay·(a − rest))
    inverse_logistic   a ← a + step·(net − ln((a − min)/(max − a))/gain)
    linear             a = n;  threshold_linear: a = max(n − threshold, 0)

ext counts under a soft clamp only. Graded units then get √step·noise, and all are clipped. A unit's
drive is what `step` multiplies, or a Boltzmann unit's jump; it is 0 once the unit is clipped.
"""

import numpy as np

from plusphase.algorithms.constraint.state import (
    BOLTZMANN,
    CLOCK,
    IAC,
    INVERSE_LOGISTIC,
    LINEAR,
    PLUS,
    SIGMOID,
    State,
)
from plusphase.arrays import LANES
from plusphase.compiled.elementary import exp, log
from plusphase.compiled.jit import step
from plusphase.compiled.noise import draw_gaussians, uniform
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    largest,
    load,
    load_mask,
    lowest_bit,
    mask_of,
    maximum,
    minimum,
    store,
    vector,
    where,
)
from plusphase.network.clamping import FREE, HARD, SOFT
from plusphase.network.kernel_steps import (
    PHASE,
    Core,
    Record,
    Trials,
    clamp_of,
    keeps_activity,
    onset_of,
    send,
    send_word,
    starts_sequence,
)

TINY = 1e-12
"""Stands for a temperature or a gain of 0 in a division."""


@step
def _waits(core: Core, state: State, trials: Trials, index: int) -> bool:
    """Whether a layer's pattern has yet to show."""
    early = state.counters[CLOCK] < onset_of(core, trials, index)
    return bool(early and trials.cursor[PHASE] != PLUS)


@step
def _clamp(core: Core, state: State, trials: Trials, index: int) -> int:
    clamp = clamp_of(core, trials, index)
    if clamp == SOFT and _waits(core, state, trials, index):
        return FREE
    hardens = state.layers[index].soft_then_hard and trials.cursor[PHASE] == PLUS
    return HARD if clamp == SOFT and hardens else clamp


@step
def _is_noisy(core: Core, state: State, trials: Trials, index: int) -> bool:
    return bool(state.layers[index].noisy_clamp and not _waits(core, state, trials, index))


@step
def _draw(core: Core, state: State, first: int, lanes: Vector, gaussian: bool) -> Vector:
    """Standard normal numbers, or even ones from −1 to 1, in at least these lanes."""
    if gaussian:
        draw_gaussians(core.noise, state.chance, first, first + LANES)
    else:
        left = bits(lanes)
        while left:
            state.chance[first + lowest_bit(left)] = 2 * uniform(core.noise) - 1
            left &= left - 1
    return load(state.chance, first)


@step
def _clipped(own: Record, act: Vector) -> Vector:
    return minimum(maximum(act, own.clip_min), own.clip_max)


@step
def _set_activity(core: Core, state: State, own: Record, first: int, act: Vector) -> None:
    act = where(load_mask(core.live_units, first), act, 0)
    store(core.act, first, act)
    store(state.level, first, act)
    store(state.sent, first, where(act > own.send_threshold, act, 0))


@step
def begin_settling(core: Core, state: State, trials: Trials) -> None:
    """Put each unit at its start, or at its pattern under a hard clamp."""
    for index in range(len(core.layers)):
        layer, own = core.layers[index], state.layers[index]
        carry = np.float32(1) if keeps_activity(trials) else own.trial_carry
        carry = own.phase_carry if trials.cursor[PHASE] == PLUS else carry
        fresh = trials.cursor[PHASE] != PLUS and starts_sequence(trials)
        held = _clamp(core, state, trials, index) == HARD
        for first in range(layer.start, layer.stop, LANES):
            act, net = load(core.ext, first), vector(0)
            if _waits(core, state, trials, index):
                act = vector(0)
            if not held:
                act = vector(own.start)
                if own.start_spread:
                    live = load_mask(core.live_units, first)
                    act += own.start_spread * _draw(core, state, first, live, own.gaussian_start)
                if carry and not fresh:
                    act = _clipped(own, act)
                    act += carry * (load(state.level, first) - act)
                    net = carry * load(state.net, first)
            _set_activity(core, state, own, first, _clipped(own, act))
            store(state.net, first, net)


@step
def _logistic(x: Vector) -> Vector:
    return 1 / (1 + exp(-x))


@step
def _respond(own: Record, act: Vector, net: Vector, slow: Vector, gain: Vector) -> Vector:
    """A graded unit's new activity, its drive, and its net input as it is kept."""
    span = own.act_max - own.act_min
    if own.units == IAC:
        room = where(net > 0, own.act_max - act, act - own.act_min)
        drive = net * room - own.act_decay * (act - own.rest)
    elif own.units == INVERSE_LOGISTIC:
        drive = net - log((act - own.act_min) / (own.act_max - act)) / maximum(gain, TINY)
    elif own.units == SIGMOID and not own.averages_net:
        drive = own.act_min + span * _logistic(gain * net) - act
    else:
        drive = net - slow
        slow += own.step * drive
        if own.units == SIGMOID:
            return own.act_min + span * _logistic(gain * slow), drive, slow
        return slow if own.units == LINEAR else maximum(slow - own.threshold, 0), drive, slow
    return act + own.step * drive, drive, net


@step
def _update(core: Core, state: State, index: int, clamp: int, first: int, lanes: Vector) -> Vector:
    """Update these of the sixteen units from `first` on, and give the size of their drives."""
    own, clock = state.layers[index], min(state.counters[CLOCK], state.max_cycles - 1)
    heat, gain = state.annealing[index, clock], vector(own.gain * state.sharpening[index, clock])
    lanes = lanes & load_mask(core.live_units, first)
    before, slow = load(core.act, first), load(state.net, first)
    net = load(state.raw, first) + load(core.bias, first)
    if clamp == SOFT:
        net += own.clamp_gain * load(core.ext, first)
    binary = clamp != HARD and own.units == BOLTZMANN
    chance = vector(0)
    if binary or own.noise:
        chance = _draw(core, state, first, lanes, own.gaussian_noise and not binary)
    if binary:
        on = _logistic(gain * net / maximum(own.temperature * heat, TINY))
        act = _clipped(own, where((chance + 1) / 2 <= on, own.act_max, own.act_min))
        drive = act - before
    else:
        if clamp == HARD:
            act, drive, net = _clipped(own, load(core.ext, first)), vector(0), slow
        else:
            act, drive, net = _respond(own, before, net, slow, gain)
        free = act + own.noise * heat * chance
        act = _clipped(own, free)
        drive = where(act == free, drive, 0)
    _set_activity(core, state, own, first, where(lanes, act, before))
    store(state.net, first, where(lanes, net, slow))
    return where(lanes, abs(drive), 0)


@step
def _show_late_patterns(core: Core, state: State, trials: Trials) -> None:
    for index in range(len(core.layers)):
        due = 0 < onset_of(core, trials, index) == state.counters[CLOCK]
        if due and _clamp(core, state, trials, index) == HARD:
            own = state.layers[index]
            for first in range(core.layers[index].start, core.layers[index].stop, LANES):
                _set_activity(core, state, own, first, _clipped(own, load(core.ext, first)))


@step
def _gather_input(core: Core, state: State, trials: Trials) -> None:
    for first in range(0, len(state.raw), LANES):
        store(state.raw, first, 0)
        # A unit may have been lesioned since the last cycle.
        live = load_mask(core.live_units, first)
        store(state.sent, first, where(live, load(state.sent, first), 0))
        store(core.act, first, where(live, load(core.act, first), 0))
    for link in core.links:
        if _clamp(core, state, trials, link.receiver) != HARD:
            send(core, link, state.sent, state.raw)


@step
def _update_together(core: Core, state: State, trials: Trials) -> Vector:
    most = vector(0)
    for index in range(len(core.layers)):
        clamp = _clamp(core, state, trials, index)
        if clamp != HARD or _is_noisy(core, state, trials, index):
            for first in range(core.layers[index].start, core.layers[index].stop, LANES):
                most = maximum(most, _update(core, state, index, clamp, first, mask_of(-1)))
    return most


@step
def _update_at_random(core: Core, state: State, trials: Trials) -> Vector:
    """Each unit that is drawn sees the changes of those before it."""
    most = vector(0)
    for _ in range(state.updates):
        unit, index = min(int(uniform(core.noise) * state.unit_count), state.unit_count - 1), 0
        while unit >= core.layers[index].count:
            unit -= core.layers[index].count
            index += 1
        unit += core.layers[index].start
        clamp = _clamp(core, state, trials, index)
        if clamp == HARD and not _is_noisy(core, state, trials, index):
            continue
        before, lane = state.sent[unit], mask_of(1 << unit % LANES)
        most = maximum(most, _update(core, state, index, clamp, unit - unit % LANES, lane))
        if state.sent[unit] != before:
            state.change[unit] = state.sent[unit] - before
            for link in core.links:
                if link.sender == index:
                    send_word(core, link, unit, 1, state.change, np.float32(1), state.raw)
    return most


@step
def cycle(core: Core, state: State, trials: Trials) -> Scalar:
    """Run one cycle, and give the largest drive."""
    _show_late_patterns(core, state, trials)
    _gather_input(core, state, trials)
    if state.updates:
        return largest(_update_at_random(core, state, trials))
    return largest(_update_together(core, state, trials))
