"""A feed-forward network's compiled steps: its forward pass and its weight change.

x is the sender's activity, y the receiver's, and δ what a rule gives the receiver.

    net = Σ x·w + bias,  y = f(net − threshold)
    Δw = lrate·(Σ x·δ − decay·w) + momentum·Δw_before, summed over the trial or the epoch

A bias is a weight whose x is always 1. Under delta-bar-delta, a weight's rate is lrate·(1 + boost).

A trial moves a unit's net input by δ·Σx²·lrate/(1 − momentum) in the end, which overshoots if many
inputs are on. Where lrate is automatic, x·δ is scaled by a `pace` of at most 1 that keeps that move
within δ times the layer's `reach`. The trials of a batch share the reach.
"""

from typing import NamedTuple

import numpy as np

from plusphase.arrays import LANES, Floats, Ints, Records, record_type
from plusphase.compiled.elementary import exp
from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    largest,
    load,
    load_mask,
    maximum,
    minimum,
    multiply_add,
    store,
    total,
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
    send,
    squared_length,
)

UNITS = ("logistic", "linear", "softmax", "threshold", "clipped", "tanh", "rectified")
LOGISTIC, LINEAR, SOFTMAX, THRESHOLD, CLIPPED, TANH, RECTIFIED = range(len(UNITS))

RATES = "lrate momentum decay lrate_rise lrate_fall wt_limit"
LAYER = record_type(
    ints="units free auto delta_bar_delta", floats=f"threshold tolerance reach pace {RATES}"
)
"""The rates are the biases'. `reach` and `pace` are explained above; each trial sets `pace`."""
LINK = record_type(ints="auto delta_bar_delta delayed", floats=f"density {RATES}")
"""`auto` says that lrate is automatic. `density` is the share of senders that a receiver hears."""


class Planes(NamedTuple):
    """The weights or the biases, and what learning keeps for each."""

    values: Floats
    slope: Floats
    """Σ x·δ, while a batch gathers it."""
    velocity: Floats
    """The last change."""
    boost: Floats
    """Only delta-bar-delta touches this."""


class State(NamedTuple):
    layers: Records
    links: Records
    sequence: Ints
    """The free layers, each after all that send to it without delay."""
    net: Floats
    delta: Floats
    weights: Planes
    biases: Planes
    batch: bool
    batch_size: int


@step
def forward(core: Core, state: State) -> None:
    """Give every free layer its activity, and clear its δ."""
    for index in state.sequence:
        sum_inputs(core, state, index, core.act, state.net)
        activate(core, state, index, state.net, core.act)


@step
def sum_inputs(core: Core, state: State, index: int, earlier: Floats, net: Floats) -> None:
    """A layer's net input. Delayed links bring the `earlier` activities."""
    layer = core.layers[index]
    for unit in range(layer.start, layer.stop, LANES):
        store(net, unit, load(core.bias, unit))
        store(state.delta, unit, 0)
    for number in range(len(core.links)):
        if core.links[number].receiver == index:
            signal = earlier if state.links[number].delayed else core.act
            send(core, core.links[number], signal, net)


@step
def activate(core: Core, state: State, index: int, net: Floats, act: Floats) -> None:
    layer, own = core.layers[index], state.layers[index]
    if own.units == SOFTMAX:
        _softmax(core, layer, net, act)
        return
    for unit in range(layer.start, layer.stop, LANES):
        value = output(own.units, load(net, unit) - own.threshold)
        store(act, unit, where(load_mask(core.live_units, unit), value, 0))


@step
def output(units: int, drive: Vector) -> Vector:
    """f, of the net input less the threshold."""
    if units == LOGISTIC:
        return 1 / (1 + exp(-drive))
    if units == TANH:
        return 2 / (1 + exp(-2 * drive)) - 1
    if units == RECTIFIED:
        return maximum(drive, 0)
    if units == THRESHOLD:
        return where(drive > 0, 1, 0)
    if units == CLIPPED:
        return minimum(maximum(drive, 0), 1)
    return drive


@step
def _softmax(core: Core, layer: Record, net: Floats, act: Floats) -> None:
    peaks, sums = vector(-np.inf), vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        live = load_mask(core.live_units, unit)
        peaks = where(live, maximum(peaks, load(net, unit)), peaks)
    peak = largest(peaks)
    for unit in range(layer.start, layer.stop, LANES):
        odds = where(load_mask(core.live_units, unit), exp(load(net, unit) - peak), 0)
        store(act, unit, odds)
        sums += odds
    whole = maximum(total(sums), 1e-30)
    for unit in range(layer.start, layer.stop, LANES):
        store(act, unit, load(act, unit) / whole)


@step
def ends_pass(trials: Trials) -> bool:
    return bool(trials.cursor[POSITION] == len(trials.order) - 1)


@step
def change_weights(core: Core, state: State, trials: Trials) -> None:
    due = not state.batch or ends_batch(state, trials)
    if not learns(trials):
        if not (trials.learn and state.batch and due):
            return
        # This trial adds nothing, but the batch that it ends is still due.
        for unit in range(0, len(state.delta), LANES):
            store(state.delta, unit, 0)
    learn(core, state, trials, (core.act, core.act), state.delta, state.batch, due)


@step
def learn(
    core: Core,
    state: State,
    trials: Trials,
    acts: tuple[Floats, Floats],
    delta: Floats,
    gathers: bool,
    due: bool,
) -> None:
    """Add x·δ to the slopes if it `gathers`, and change the weights if that is `due`.

    `acts` are the activities of this cycle and, for delayed links, of the one before.
    """
    for index in state.sequence:
        set_pace(core, state, trials, index, acts)
    for number in range(len(core.links)):
        act = acts[1] if state.links[number].delayed else acts[0]
        _change_link(core, state, number, act, delta, gathers, due)
    for index in state.sequence:
        change_biases(core, state, index, delta, gathers, due)


@step
def ends_batch(state: State, trials: Trials) -> bool:
    full = state.batch_size > 0 and (trials.cursor[POSITION] + 1) % state.batch_size == 0
    return bool(full or ends_pass(trials))


@step
def change_biases(
    core: Core, state: State, index: int, delta: Floats, gathers: bool, due: bool
) -> None:
    layer, rates = core.layers[index], state.layers[index]
    pace = rates.pace if rates.auto else np.float32(1)
    for unit in range(layer.start, layer.stop, LANES):
        _descend(state.biases, unit, pace * load(delta, unit), rates, gathers, due)


@step
def set_pace(
    core: Core, state: State, trials: Trials, index: int, acts: tuple[Floats, Floats]
) -> None:
    own = state.layers[index]
    if own.reach == 0:
        return
    moved = _rate_with_momentum(own) * own.auto
    for number in range(len(core.links)):
        link, rates = core.links[number], state.links[number]
        if link.receiver == index and rates.auto:
            squares = squared_length(core, link.sender, acts[1] if rates.delayed else acts[0])
            moved += _rate_with_momentum(rates) * rates.density * squares
    own.pace = own.reach / max(moved * (len(trials.order) if state.batch else 1), own.reach)


@step
def _rate_with_momentum(rates: Record) -> Scalar:
    return rates.lrate / max(1 - rates.momentum, 0.01)


@step
def _change_link(
    core: Core, state: State, number: int, act: Floats, delta: Floats, gathers: bool, due: bool
) -> None:
    link, rates = core.links[number], state.links[number]
    sender = core.layers[link.sender]
    plain = not (gathers or rates.delta_bar_delta) and rates.momentum == 0 and rates.decay == 0
    plain &= rates.wt_limit == 0
    pace = state.layers[link.receiver].pace if rates.auto else np.float32(1)
    for unit in range(sender.count):
        x = pace * act[sender.start + unit]
        if x == 0 and (plain or not due):
            continue
        row, stop = row_of(core, link, unit)
        for place in range(row, stop, LANES):
            slope = x * at_receivers(core, link, delta, row, place)
            slope = where(load_mask(core.live_connections, place), slope, 0)
            if plain:
                store(core.weights, place, load(core.weights, place) + rates.lrate * slope)
            else:
                _descend(state.weights, place, slope, rates, gathers, due)


@step
def _descend(
    planes: Planes, place: int, slope: Vector, rates: Record, gathers: bool, due: bool
) -> None:
    if gathers:
        slope += load(planes.slope, place)
        store(planes.slope, place, vector(0) if due else slope)
    if due:
        weight, before = load(planes.values, place), load(planes.velocity, place)
        slope -= rates.decay * weight
        if rates.delta_bar_delta:
            boost, agreement = load(planes.boost, place), slope * before
            boost = where(agreement < 0, (1 + boost) * rates.lrate_fall - 1, boost)
            boost = where(agreement > 0, boost + rates.lrate_rise, boost)
            store(planes.boost, place, boost)
            slope *= 1 + boost
        change = flush_to_zero(multiply_add(rates.momentum, before, rates.lrate * slope))
        store(planes.velocity, place, change)
        weight += change
        if rates.wt_limit > 0:
            weight = minimum(maximum(weight, -rates.wt_limit), rates.wt_limit)
        store(planes.values, place, weight)


@step
def flush_to_zero(value: Vector) -> Vector:
    """Fading values would become denormal, and processors crawl through those."""
    return where(abs(value) < 1e-18, 0, value)
