"""Backpropagation whose trials take cycles: a cascade, noise, or a recurrent network.

In each cycle a unit moves by `step` towards its new net input, or towards its new activity:

    n ← n + step·(net + noise − n),  y = f(n)      or      y ← y + step·(f(net + noise) − y)

Through time, the cycles are kept in a ring, and error passes back through them. The averaging has
its mirror there: δ ← δ_later + step·(δ − δ_later). A cascade learns from one pass at its asymptote.
"""

from typing import NamedTuple

import numpy as np

from plusphase.algorithms.backprop.gradient import (
    UNTAUGHT,
    add_miss,
    apply_derivative,
    gather_error,
)
from plusphase.algorithms.feed_forward.steps import (
    State,
    activate,
    ends_batch,
    flush_to_zero,
    learn,
    sum_inputs,
)
from plusphase.arrays import LANES, Floats, Ints, Records, record_type
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.noise import draw_gaussians
from plusphase.compiled.simd import Scalar, load, load_mask, store, vector, where
from plusphase.network.kernel_steps import (
    CYCLE,
    INPUT,
    KEEPS_ACTIVITY,
    PHASE,
    POSITION,
    TARGET,
    Core,
    Record,
    Trials,
    begin_cycle,
    cycles_of,
    end_cycle,
    learns,
    onset_of,
    reacted,
    record,
)

TIMING = record_type(ints="averages_act", floats="step noise start_net")
NOW, WAITED = range(2)
"""In the clock: the cycles since the sequence began, and since the last backward pass."""


class Time(NamedTuple):
    layers: Records
    acts: Floats
    """[cycle, unit], as a ring. So are the next three."""
    outputs: Floats
    """f(net), before any averaging of activity."""
    targets: Floats
    taught: Ints
    """Whether a cycle has a target that no backward pass has used yet."""
    clock: Ints
    room: Floats
    """Three unit arrays to work in."""
    cascade: bool
    through_time: bool
    cycles: int
    target_cycles: int
    gap: int


@kernel
def advance_in_cycles(
    core: Core, state: State, time: Time, error: int, trials: Trials, stop: int, stride: int
) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        over = True
        if trials.cursor[PHASE] == 0:
            over = _forward(core, state, time, trials)
        elif trials.learn and _backward_is_due(state, time, trials):
            _backward(core, state, time, error, trials)
        if end_cycle(trials, over, stride):
            return


@step
def _forward(core: Core, state: State, time: Time, trials: Trials) -> bool:
    """One cycle, and whether it ends the phase."""
    cycle, length = trials.cursor[CYCLE], cycles_of(trials, time.cycles)
    to_asymptote = time.cascade and trials.learn
    over = True
    # In training, a cascade is run only if a statistic times it.
    if not to_asymptote or len(trials.watches):
        if cycle == 0:
            _begin_trial(core, state, time, trials)
        _show_inputs(core, trials, cycle)
        _cycle(core, state, time, False)
        over = reacted(core, trials, length) or cycle + 1 >= length
    if over and to_asymptote:
        _show_inputs(core, trials, 1 << 60)
        _cycle(core, state, time, True)
    now = time.clock[NOW] % len(time.acts)
    time.taught[now] = learns(trials) and (over or cycle + time.target_cycles >= length)
    _copy(core.ext, time.targets[now])
    if over:
        record(trials, core.act)
    return over


@step
def _carries_on(treatments: Ints | None, time: Time, trials: Trials, position: int) -> bool:
    """Whether a trial starts from the activity that the one before left."""
    if position == 0 or position == len(trials.order) or trials.starts[trials.order[position]]:
        return False
    if time.through_time and trials.starts[0]:
        return True
    if treatments is None:
        return False
    return bool(treatments[trials.order[position], KEEPS_ACTIVITY])


@step
def _begin_trial(core: Core, state: State, time: Time, trials: Trials) -> None:
    if _carries_on(trials.treatments, time, trials, trials.cursor[POSITION]):
        last = time.acts[time.clock[NOW] % len(time.acts)]
        for index in state.sequence:
            for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
                store(core.act, unit, load(last, unit))
        return
    time.clock[NOW] = time.clock[WAITED] = 0
    if time.cascade:
        _show_inputs(core, trials, -1)
        _cycle(core, state, time, True)
        return
    _show_inputs(core, trials, 0)
    for index in state.sequence:
        for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
            store(state.net, unit, time.layers[index].start_net)
        activate(core, state, index, state.net, core.act)
    _copy(core.act, time.acts[0])


@step
def _show_inputs(core: Core, trials: Trials, cycle: int) -> None:
    for index in range(len(core.layers)):
        layer, shown = core.layers[index], cycle >= onset_of(core, trials, index)
        if layer.role == INPUT:
            for unit in range(layer.start, layer.stop, LANES):
                pattern = where(load_mask(core.live_units, unit), load(core.ext, unit), 0)
                store(core.act, unit, pattern if shown else vector(0))


@step
def _cycle(core: Core, state: State, time: Time, at_once: bool) -> None:
    """`at_once` goes straight to the asymptote, without noise."""
    earlier = time.acts[time.clock[NOW] % len(time.acts)]
    time.clock[NOW] += 1
    time.clock[WAITED] += 1
    now, net, noise = time.clock[NOW] % len(time.acts), time.room[0], time.room[1]
    for index in state.sequence:
        layer, own = core.layers[index], time.layers[index]
        sum_inputs(core, state, index, earlier, net)
        if own.noise > 0 and not at_once:
            draw_gaussians(core.noise, noise, layer.start, layer.stop)
            for unit in range(layer.start, layer.stop, LANES):
                store(net, unit, load(net, unit) + own.noise * load(noise, unit))
        whole = np.float32(1)
        share = whole if at_once else own.step
        _move(layer, state.net, net, whole if own.averages_act else share)
        activate(core, state, index, state.net, time.outputs[now])
        _move(layer, core.act, time.outputs[now], share if own.averages_act else whole)
    _copy(core.act, time.acts[now])


@step
def _move(layer: Record, values: Floats, towards: Floats, share: Scalar) -> None:
    for unit in range(layer.start, layer.stop, LANES):
        old, new = load(values, unit), load(towards, unit)
        store(values, unit, new if share == 1 else flush_to_zero(old + share * (new - old)))


@step
def _copy(source: Floats, copy: Floats) -> None:
    for unit in range(0, len(source), LANES):
        store(copy, unit, load(source, unit))


@step
def _backward_is_due(state: State, time: Time, trials: Trials) -> bool:
    """It also comes before another such trial would push an unused target out of the window."""
    waited, following = time.clock[WAITED], trials.cursor[POSITION] + 1
    full = waited >= time.gap or waited + cycles_of(trials, time.cycles) >= len(time.acts)
    full |= state.batch and ends_batch(state, trials)
    return bool(full or not _carries_on(trials.treatments, time, trials, following))


@step
def _backward(core: Core, state: State, time: Time, error: int, trials: Trials) -> None:
    rows, last = len(time.acts), time.clock[NOW]
    first = last - max(min(last, rows - 1), 1) + 1
    time.clock[WAITED] = 0
    due = ends_batch(state, trials) if state.batch else True
    taught = False
    for cycle in range(first, last + 1):
        taught |= time.taught[cycle % rows] != 0
    if not (taught or (state.batch and due)):
        return
    delta, later, averaged = time.room[0], time.room[1], time.room[2]
    for unit in range(0, len(delta), LANES):
        store(delta, unit, 0)
        store(averaged, unit, 0)
    for cycle in range(last, first - 1, -1):
        now = cycle % rows
        for unit in range(0, len(delta), LANES):
            store(later, unit, load(delta, unit))
            store(delta, unit, 0)
        for place in range(len(state.sequence) - 1, -1, -1):
            index = state.sequence[place]
            gather_error(core, state, index, delta, later)
            has_target = time.taught[now] and core.layers[index].role == TARGET
            _through_units(core, state, time, index, error if has_target else UNTAUGHT, now)
        time.taught[now] = 0
        if cycle == last:
            _copy(delta, state.delta)
        acts = time.acts[now], time.acts[(cycle - 1) % rows]
        learn(core, state, trials, acts, delta, True, due and cycle == first)


@step
def _through_units(core: Core, state: State, time: Time, index: int, error: int, now: int) -> None:
    """Take a layer's error back through its averaging and its activation function."""
    layer, own = core.layers[index], time.layers[index]
    delta, averaged, target = time.room[0], time.room[2], time.targets[now]
    share = own.step if time.through_time else np.float32(1)
    averaging_first = own.averages_act and share < 1
    if averaging_first:
        if error != UNTAUGHT:
            add_miss(core, state, index, time.acts[now], target, delta)
        _move(layer, averaged, delta, share)
        _move(layer, delta, averaged, np.float32(1))
        error = UNTAUGHT
    apply_derivative(core, state, index, error, time.outputs[now], target, delta)
    if not averaging_first:
        _move(layer, averaged, delta, share)
        _move(layer, delta, averaged, np.float32(1))
