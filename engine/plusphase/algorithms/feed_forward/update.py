"""The weight change, from the sender's activity x and the δ that a rule gives the receiver.

    Δw = lrate·(Σ x·δ − decay·w) + momentum·Δw_before, summed over the trial or the epoch

A bias is a weight whose x is always 1.

A trial moves a unit's net input by δ·Σx²·lrate/(1 − momentum) in the end, which overshoots if many
inputs are on. Where lrate is automatic, x·δ is scaled by a `pace` of at most 1 that keeps that move
within δ times the layer's `reach`. The trials of a batch share the reach.
"""

import numpy as np

from plusphase.algorithms.feed_forward.state import State
from plusphase.arrays import Floats
from plusphase.compiled.jit import step
from plusphase.compiled.lanes import LANES
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    load,
    load_mask,
    multiply_add,
    store,
    vector,
    where,
)
from plusphase.network.kernel_steps import (
    POSITION,
    Core,
    Record,
    Trials,
    at_receivers,
    learns,
    row_of,
    squared_length,
)


@step
def change_weights(core: Core, state: State, trials: Trials) -> None:
    now = not state.batch or trials.cursor[POSITION] == len(trials.order) - 1
    if not learns(trials):
        if not (trials.learn and state.batch and now):
            return
        # This trial adds nothing, but the batch that it ends is still due.
        for unit in range(0, len(state.delta), LANES):
            store(state.delta, unit, 0)
    for index in state.sequence:
        if state.layers[index].reach > 0:
            _set_pace(core, state, index, len(trials.order) if state.batch else 1)
    for number in range(len(core.links)):
        _change_link(core, state, core.links[number], state.links[number], now)
    planes = core.bias, state.bias_slope, state.bias_velocity
    for index in state.sequence:
        layer, rates = core.layers[index], state.layers[index]
        pace = rates.pace if rates.auto else np.float32(1)
        for unit in range(layer.start, layer.stop, LANES):
            _descend(planes, unit, pace * load(state.delta, unit), rates, state.batch, now)


@step
def _set_pace(core: Core, state: State, index: int, trials: int) -> None:
    own = state.layers[index]
    moved = _full_rate(own) * own.auto
    for number in range(len(core.links)):
        link, rates = core.links[number], state.links[number]
        if link.receiver == index and rates.auto:
            moved += _full_rate(rates) * rates.density * squared_length(core, link.sender, core.act)
    own.pace = own.reach / max(moved * trials, own.reach)


@step
def _full_rate(rates: Record) -> Scalar:
    return rates.lrate / max(1 - rates.momentum, 0.01)


@step
def _change_link(core: Core, state: State, link: Record, rates: Record, now: bool) -> None:
    sender = core.layers[link.sender]
    planes = core.weights, state.slope, state.velocity
    plain = not state.batch and rates.momentum == 0 and rates.decay == 0
    pace = state.layers[link.receiver].pace if rates.auto else np.float32(1)
    for unit in range(sender.count):
        x = pace * core.act[sender.start + unit]
        if x == 0 and (plain or not now):
            continue
        row, stop = row_of(core, link, unit)
        for place in range(row, stop, LANES):
            slope = x * at_receivers(core, link, state.delta, row, place)
            slope = where(load_mask(core.live_connections, place), slope, 0)
            if plain:
                store(core.weights, place, load(core.weights, place) + rates.lrate * slope)
            else:
                _descend(planes, place, slope, rates, state.batch, now)


@step
def _descend(
    planes: tuple[Floats, Floats, Floats],
    place: int,
    slope: Vector,
    rates: Record,
    batch: bool,
    now: bool,
) -> None:
    weights, slopes, velocity = planes
    if batch:
        slope += load(slopes, place)
        store(slopes, place, vector(0) if now else slope)
    if now:
        weight = load(weights, place)
        change = rates.lrate * (slope - rates.decay * weight)
        change = flushed(multiply_add(rates.momentum, load(velocity, place), change))
        store(velocity, place, change)
        store(weights, place, weight + change)


@step
def flushed(value: Vector) -> Vector:
    """Fading values would become denormal, and processors crawl through those."""
    return where(abs(value) < 1e-18, 0, value)
