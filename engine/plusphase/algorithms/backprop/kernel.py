"""Backpropagation's two passes. x sends, y receives, t is the target.

    net = Σ x·w + bias,  y = f(net)
    δ   = (t − y)·f'(net) at a target under squared error, t − y under cross-entropy
    δ   = f'(net)·Σ w·δ_receiver elsewhere
    Δw  = lrate·(Σ x·δ − decay·w) + momentum·Δw_before, summed over the trial or the epoch

This descends half the summed squared error, as Rumelhart, Hinton and Williams define it.
"""

from typing import NamedTuple

import numpy as np

from plusphase.arrays import Floats, Ints, Records, record_type
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import (
    Vector,
    exp,
    largest,
    load,
    load_mask,
    maximum,
    multiply_add,
    store,
    total,
    vector,
    where,
)
from plusphase.network.core import (
    PHASE,
    POSITION,
    TARGET,
    Core,
    Record,
    Trials,
    at_receivers,
    begin_cycle,
    end_cycle,
    record,
    row_of,
    send,
)
from plusphase.network.layout import LANES

LOGISTIC, LINEAR, SOFTMAX = range(3)
LAYER = record_type(ints="units free", floats="lrate momentum decay")
"""The rates are the biases'."""
LINK = record_type(floats="lrate momentum decay")


class State(NamedTuple):
    layers: Records
    links: Records
    sequence: Ints
    """The free layers, each after all that send to it."""
    net: Floats
    delta: Floats
    slope: Floats
    """Σ x·δ for each weight, while a batch gathers it."""
    velocity: Floats
    """Each weight's last change."""
    bias_slope: Floats
    bias_velocity: Floats
    cross_entropy: bool
    batch: bool


@kernel
def advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            _forward(core, state)
            record(trials, core.act)
        else:
            _backward(core, state)
            last = trials.cursor[POSITION] == len(trials.order) - 1
            _change_weights(core, state, last or not state.batch)
        if end_cycle(trials, True, stride):
            return


@step
def _forward(core: Core, state: State) -> None:
    for index in state.sequence:
        layer, units = core.layers[index], state.layers[index].units
        for unit in range(layer.start, layer.stop, LANES):
            store(state.net, unit, load(core.bias, unit))
            store(state.delta, unit, 0)
        for link in core.links:
            if link.receiver == index:
                send(core, link, core.act, state.net)
        if units == SOFTMAX:
            _softmax(core, state, layer)
            continue
        for unit in range(layer.start, layer.stop, LANES):
            net = load(state.net, unit)
            act = 1 / (1 + exp(-net)) if units == LOGISTIC else net
            store(core.act, unit, where(load_mask(core.live_units, unit), act, 0))


@step
def _softmax(core: Core, state: State, layer: Record) -> None:
    peaks, sums = vector(-np.inf), vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        live = load_mask(core.live_units, unit)
        peaks = where(live, maximum(peaks, load(state.net, unit)), peaks)
    peak = largest(peaks)
    for unit in range(layer.start, layer.stop, LANES):
        odds = where(load_mask(core.live_units, unit), exp(load(state.net, unit) - peak), 0)
        store(core.act, unit, odds)
        sums += odds
    whole = maximum(total(sums), 1e-30)
    for unit in range(layer.start, layer.stop, LANES):
        store(core.act, unit, load(core.act, unit) / whole)


@step
def _backward(core: Core, state: State) -> None:
    for place in range(len(state.sequence) - 1, -1, -1):
        index = state.sequence[place]
        for link in core.links:
            if link.sender == index and state.layers[link.receiver].free:
                _gather_blame(core, state, link)
        _through_units(core, state, index)


@step
def _gather_blame(core: Core, state: State, link: Record) -> None:
    sender = core.layers[link.sender]
    for unit in range(sender.count):
        row, stop = row_of(core, link, unit)
        blame = vector(0)
        for place in range(row, stop, LANES):
            delta = at_receivers(core, link, state.delta, row, place)
            blame = multiply_add(load(core.weights, place), delta, blame)
        state.delta[sender.start + unit] += total(blame)


@step
def _through_units(core: Core, state: State, index: int) -> None:
    """Turn the blame on a layer's activities, which `delta` holds, into that on its net inputs."""
    layer, units = core.layers[index], state.layers[index].units
    taught = layer.role == TARGET
    weighted = vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        act, blame = load(core.act, unit), load(state.delta, unit)
        if taught and not state.cross_entropy:
            blame += load(core.ext, unit) - act
            store(state.delta, unit, blame)
        weighted = multiply_add(blame, act, weighted)
    mean_blame = total(weighted)
    for unit in range(layer.start, layer.stop, LANES):
        act, delta = load(core.act, unit), load(state.delta, unit)
        if units == LOGISTIC:
            delta *= act * (1 - act)
        elif units == SOFTMAX:
            delta = act * (delta - mean_blame)
        if taught and state.cross_entropy:
            delta += load(core.ext, unit) - act
        store(state.delta, unit, where(load_mask(core.live_units, unit), _flushed(delta), 0))


@step
def _change_weights(core: Core, state: State, now: bool) -> None:
    for number in range(len(core.links)):
        link, rates = core.links[number], state.links[number]
        sender = core.layers[link.sender]
        plain = not state.batch and rates.momentum == 0 and rates.decay == 0
        for unit in range(sender.count):
            x = core.act[sender.start + unit]
            if x == 0 and (plain or not now):
                continue
            row, stop = row_of(core, link, unit)
            for place in range(row, stop, LANES):
                slope = x * at_receivers(core, link, state.delta, row, place)
                slope = where(load_mask(core.live_connections, place), slope, 0)
                if plain:
                    store(core.weights, place, load(core.weights, place) + rates.lrate * slope)
                else:
                    _descend(
                        core.weights,
                        state.slope,
                        state.velocity,
                        place,
                        slope,
                        rates,
                        state.batch,
                        now,
                    )
    for index in state.sequence:
        layer, rates = core.layers[index], state.layers[index]
        for unit in range(layer.start, layer.stop, LANES):
            delta = load(state.delta, unit)
            _descend(
                core.bias,
                state.bias_slope,
                state.bias_velocity,
                unit,
                delta,
                rates,
                state.batch,
                now,
            )


@step
def _descend(
    weights: Floats,
    slopes: Floats,
    velocity: Floats,
    place: int,
    slope: Vector,
    rates: Record,
    batch: bool,
    now: bool,
) -> None:
    if batch:
        slope += load(slopes, place)
        store(slopes, place, vector(0) if now else slope)
    if now:
        weight = load(weights, place)
        change = rates.lrate * (slope - rates.decay * weight)
        change = _flushed(multiply_add(rates.momentum, load(velocity, place), change))
        store(velocity, place, change)
        store(weights, place, weight + change)


@step
def _flushed(value: Vector) -> Vector:
    """Fading values would become denormal, and processors crawl through those."""
    return where(abs(value) < 1e-18, 0, value)
