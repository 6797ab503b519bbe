"""Context that learns to predict: bursts, delayed projections, and layers driven by what came.

burst       = act, but in a layer that bursts it is 0 unless act exceeds both burst_least and
              mean act + burst_share·(largest act − mean act)
delayed_net = Σ_prj scale·Σ_i burst_i·w_ij as a trial ends, which is in raw throughout the next
raw         = (1 − min(largest/drive_takeover, 1))·raw + drive_gain·burst/largest, in the plus
              phase of a layer that predicts. burst and the largest act are the other layer's

Each step takes None for a network without these, which then compiles none of it.
"""

from typing import NamedTuple

import numpy as np

from plusphase.algorithms.xcal.state import MINUS, ONE, ZERO, State
from plusphase.arrays import LANES, Floats, Ints, Records, record_type
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    largest,
    load,
    maximum,
    store,
    vector,
    where,
)
from plusphase.network.kernel_steps import PHASE, WORD, Core, Trials, send_word

CONTEXT_LAYER = record_type(
    ints="bursts predicts", floats="burst_share burst_least drive_gain drive_takeover"
)
"""`predicts` is a layer's index, or −1."""
WEAKEST_DRIVER = np.float32(0.1)
"""A driver whose largest activity is no more than this is not scaled up to 1."""


class Context(NamedTuple):
    layers: Records
    delayed: Ints
    """For each link, whether it is delayed."""
    burst: Floats
    last_burst: Floats
    """The burst with which the trial before ended: what delayed links sent, and learn from."""
    delayed_net: Floats
    undriven: Floats
    """A driven layer's raw input, which is put back after the cycle."""


@step
def carry_burst(
    core: Core, context: Context | None, index: int, kept: Scalar, afresh: bool
) -> None:
    """At a trial's start. What was sent is not subject to decay, but a new sequence clears it."""
    if context is not None:
        for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
            if afresh:
                store(context.burst, unit, 0)
                store(context.delayed_net, unit, 0)
            burst = load(context.burst, unit)
            store(context.last_burst, unit, burst)
            store(context.burst, unit, kept * burst)


@step
def starting_input(context: Context | None, unit: int) -> Vector:
    """Raw input before anything has been sent in this trial."""
    if context is None:
        return vector(0)
    return load(context.delayed_net, unit)


@step
def drive(core: Core, state: State, context: Context | None, trials: Trials) -> None:
    """Between sending and integrating: what came takes the place of each prediction."""
    if context is None:
        return
    if trials.cursor[PHASE] == MINUS:
        return
    for index in range(len(core.layers)):
        layer, own = core.layers[index], context.layers[index]
        if own.predicts >= 0:
            driver = context.burst if context.layers[own.predicts].bursts else core.act
            apart, most = core.layers[own.predicts].start - layer.start, _most(core, own.predicts)
            state.now[index].mean_net = ONE  # or a layer without projections would be skipped
            left = ONE - min(most / own.drive_takeover, ONE)
            for unit in range(layer.start, layer.stop, LANES):
                raw = load(state.raw, unit)
                came = load(driver, unit + apart) / (most if most > WEAKEST_DRIVER else ONE)
                store(context.undriven, unit, raw)
                store(state.raw, unit, left * raw + own.drive_gain * came)


@step
def follow_drive(core: Core, state: State, context: Context | None, trials: Trials) -> None:
    """After a cycle: senders send only changes, so raw must be their sum again."""
    if context is None:
        return
    if trials.cursor[PHASE] == MINUS:
        return
    for index in range(len(core.layers)):
        layer, driver = core.layers[index], context.layers[index].predicts
        if driver >= 0:
            _burst(core, state, context, driver)
            for unit in range(layer.start, layer.stop, LANES):
                store(state.raw, unit, load(context.undriven, unit))


@step
def send_context(core: Core, state: State, context: Context | None) -> None:
    """At a trial's end, before it learns."""
    if context is None:
        return
    for index in range(len(core.layers)):
        _burst(core, state, context, index)
        if context.layers[index].predicts >= 0:
            state.now[index].hebb_share = ZERO  # as in a target
    for unit in range(0, len(core.act), LANES):
        store(context.delayed_net, unit, 0)
    for number in range(len(core.links)):
        if context.delayed[number]:
            link, scale = core.links[number], state.scale[number]
            sender, least = core.layers[link.sender], state.layers[link.sender].send_threshold
            for first in range(sender.start, sender.stop, WORD):
                active = 0
                for unit in range(first, min(first + WORD, sender.stop), LANES):
                    active |= bits(load(context.burst, unit) > least) << (unit - first)
                send_word(core, link, first, active, context.burst, scale, context.delayed_net)


@step
def sender_averages(
    state: State, context: Context | None, number: int, unit: int
) -> tuple[Scalar, Scalar]:
    """A sender's outcome and expectation. For a delayed link both are what it last sent."""
    if context is not None:  # noqa: SIM102
        if context.delayed[number]:
            return context.last_burst[unit], context.last_burst[unit]
    return state.work[unit], state.avg_m[unit]


@step
def is_delayed(context: Context | None, number: int) -> bool:
    if context is None:
        return False
    return bool(context.delayed[number])


@step
def _most(core: Core, index: int) -> Scalar:
    most = vector(0)
    for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
        most = maximum(most, load(core.act, unit))
    return largest(most)


@step
def _burst(core: Core, state: State, context: Context, index: int) -> None:
    layer, own, mean = core.layers[index], context.layers[index], state.now[index].mean_act
    least = ZERO
    if own.bursts:
        least = max(mean + own.burst_share * (_most(core, index) - mean), own.burst_least)
    for unit in range(layer.start, layer.stop, LANES):
        act = load(core.act, unit)
        store(context.burst, unit, where(act > least, act, 0))
