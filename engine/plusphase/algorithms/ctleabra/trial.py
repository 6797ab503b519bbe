"""A trial of fixed length. Units send, integrate and compete as in classic Leabra, but:

g_i  += layer_inhibition·(ff_gain·max(mean net − ff_offset, 0) + feedback)
g_i  *= the wave of that cycle, which is 1 unless wave_low or wave_high is set
avg_m = the mean of act from avg_m_from on, and avg_s that over the end of the plus phase
"""

import numpy as np

from plusphase.algorithms.ctleabra.learning import consolidate, follow_cosine, learn, move_avg_l
from plusphase.algorithms.ctleabra.state import Ct
from plusphase.algorithms.leabra.inhibition import inhibit
from plusphase.algorithms.leabra.settling import (
    begin_phase,
    integrate_net,
    send_changes,
    show_phases,
    starts_afresh,
    update_units,
)
from plusphase.algorithms.leabra.state import MINUS, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import Scalar, load, load_mask, store, total, vector, where
from plusphase.network.kernel_steps import (
    CYCLE,
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    learns,
    reacted,
    record,
)


@kernel
def advance(core: Core, state: State, ct: Ct, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        minus, number = trials.cursor[PHASE] == MINUS, trials.cursor[CYCLE]
        if number == 0:
            begin_cycle(core, trials)
            begin_phase(core, state, trials)
            if minus:
                _begin_trial(core, state, ct, trials)
        elapsed = number + (0 if minus else ct.minus_cycles)
        _cycle(core, state, ct, number == 0, ct.wave[min(elapsed, len(ct.wave) - 1)])
        clock = ct.clock[0]
        if elapsed >= ct.avg_m_from:
            clock.m_cycles += 1
            _add_to_mean(core, ct.avg_m, clock.m_cycles)
        if not minus and number >= min(ct.avg_s_from, ct.plus_cycles - 1):
            clock.s_cycles += 1
            _add_to_mean(core, ct.avg_s, clock.s_cycles)
        show_phases(core, state, minus)
        over = number + 1 >= (ct.minus_cycles if minus else ct.plus_cycles)
        if minus:
            over |= reacted(core, trials, ct.minus_cycles)
        if over and minus:
            record(trials, core.act)
            trials.measures[trials.cursor[POSITION], 0] = number + 1
        elif over and trials.learn:
            _end_trial(core, state, ct, trials)
        if end_cycle(trials, over, stride):
            return


@step
def _begin_trial(core: Core, state: State, ct: Ct, trials: Trials) -> None:
    ct.clock[0].m_cycles = ct.clock[0].s_cycles = 0
    for index in range(len(core.layers)):
        if starts_afresh(trials):
            ct.now[index].mean_act = ct.now[index].feedback = 0
        if learns(trials):
            move_avg_l(core, state, ct, index)


@step
def _end_trial(core: Core, state: State, ct: Ct, trials: Trials) -> None:
    if learns(trials):
        for index in range(len(core.layers)):
            follow_cosine(core, state, ct, index)
        if not ct.clock[0].idle:
            learn(core, state, ct)
    if ct.clock[0].consolidates and trials.cursor[POSITION] == len(trials.order) - 1:
        consolidate(core, state, ct)


@step
def _cycle(core: Core, state: State, ct: Ct, clamps_changed: bool, wave: Scalar) -> None:
    for index in range(len(core.layers)):
        if state.now[index].free or clamps_changed:
            send_changes(core, state, index)
    for index in range(len(core.layers)):
        if state.now[index].free:
            integrate_net(core, state, index)
            inhibit(core, state, state.pools, index)
            _add_fffb(core, state, ct, index)
            state.now[index].g_i *= wave
            update_units(core, state, index)
        ct.now[index].mean_act = _mean(core, state, index, core.act)


@step
def _mean(core: Core, state: State, index: int, values: Floats) -> Scalar:
    summed = vector(0)
    for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
        summed += where(load_mask(core.live_units, unit), load(values, unit), 0)
    return total(summed) / np.float32(max(state.now[index].living, 1))


@step
def _add_fffb(core: Core, state: State, ct: Ct, index: int) -> None:
    own, now = ct.layers[index], ct.now[index]
    now.feedback += own.fb_rate * (own.fb_gain * now.mean_act - now.feedback)
    forward = own.ff_gain * max(_mean(core, state, index, state.net) - own.ff_offset, np.float32(0))
    state.now[index].g_i += own.layer_inhibition * (forward + now.feedback)


@step
def _add_to_mean(core: Core, means: Floats, count: int) -> None:
    for unit in range(0, len(core.act), LANES):
        earlier = load(means, unit) * np.float32(count - 1)
        store(means, unit, (load(core.act, unit) + earlier) / np.float32(count))
