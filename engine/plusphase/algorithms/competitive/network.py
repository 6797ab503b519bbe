"""The network of competitive learning and of Kohonen's map. x is the input, n the units' count.

    d_j  = |x − w_j|
    c    = the unit with the least d_j² − conscience·bias_j; tests leave the conscience out
    h_j  = max(exp(−r²/2σ²), leak), where r is j's distance from c on the sheet
    Δw_j = lrate·h_j·(x − w_j)
    Δbias_j = 0.01·(1/n − act_j − bias_j): how far j lags behind its fair share of wins

With σ = 0 only the winner has h = 1, which is plain winner-take-all. Listed `neighbours` give h
themselves. With `softness`, h_j is exp(−d_j²/(2·softness)) over its sum, and is the activity too.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from plusphase.algorithms.competitive.params import Competition
from plusphase.arrays import LANES, Floats, Records, record_type, records
from plusphase.compiled.elementary import exp
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import (
    bits,
    load,
    load_mask,
    lowest_bit,
    maximum,
    minimum,
    multiply_add,
    smallest,
    store,
    total,
    vector,
    where,
)
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.kernel_steps import (
    PHASE,
    POSITION,
    Core,
    Record,
    Trials,
    begin_cycle,
    end_cycle,
    is_live,
    learns,
    record,
)
from plusphase.network.variables import ACT, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

RATES = record_type(
    ints="by_product shares_input", floats="lrate radius leak conscience softness wt_min wt_max"
)
DISTANCE, TOPOGRAPHIC_ERROR, FIRST_WIN, RADIUS = range(4)
FORGETTING = 0.01
"""The conscience remembers about the last hundred trials."""
LEAST_PULL = 1e-6
"""Less would not show in float32, and most of a large map can then be skipped."""
NO_WINNER = -1
LATEST_EPOCH = 2**40
"""Caps the epoch that a weights file states, which could otherwise overflow."""


class State(NamedTuple):
    rates: Records
    neighbours: Floats
    across: Floats
    up: Floats
    """Each unit's place on the sheet."""
    squared: Floats
    """Each unit's d²."""
    score: Floats
    pull: Floats
    wins: Floats


class CompetitionNetwork(Network[Competition]):
    supports = KERNEL_FEATURES
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "distance": Variable("How far a unit's weights lie from the input."),
        "pull": Variable("The share of lrate with which a unit moves towards the input."),
        "wins": Variable("Trials that a unit has won in this epoch.", 0, 20),
        "bias": Variable("The conscience: how far a unit lags behind its share of wins.", -1, 1),
    }
    side_by_side = ("distance", "act", "pull")
    phases = ("compete", "learn")
    measures = ("distance", "topographic_error", "first_win", "radius")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout = self.layout
        joined = [
            (layout.layers[each.sender].role, each.pattern, [each.receiver])
            for each in layout.projections.values()
        ]
        if joined != [("input", "full", layout.named("hidden", "target"))]:
            raise PlusphaseError(
                f"projections: {spec.algorithm} takes one full projection, from an input layer to "
                "the only hidden layer."
            )
        ((self._projection, projection),) = layout.projections.items()
        sheet, span = layout.layers[projection.receiver], layout.units(projection.receiver)
        up, across = self.unit_array("up"), self.unit_array("across")
        up[span], across[span] = np.divmod(np.arange(sheet.count), sheet.size[0])
        self.state["epoch"] = np.ones(1, np.int64)
        self.state["ahead"] = np.zeros(1, np.int64)
        self._side, self._rates_epoch = max(sheet.size), 0
        arrays = map(self.unit_array, State._fields[2:])
        rates = records(RATES, [self.rule.rates(1, self._side)])
        self._arrays = State(rates, self.rule.pulls(sheet.size), *arrays)

    def randomize(self, rng: np.random.Generator) -> None:
        self.weights.randomize(self._projection, self.rule.wt_mean, self.rule.wt_spread, rng)

    def begin_epoch(self, epoch: int) -> None:
        self.state["epoch"][0] = epoch

    def continue_schedule(self, ahead: int) -> None:
        self.state["ahead"][0] = min(ahead, LATEST_EPOCH)

    @property
    def epochs_ahead(self) -> int:
        return int(self.state["ahead"].item())

    def unit_values(self) -> dict[str, Floats]:
        values = super().unit_values() | {"distance": np.sqrt(self._arrays.squared)}
        # Inputs have neither of these, and without their activity the picture would say nothing.
        inputs = self.layout.spans[self.layout.projections[self._projection].sender]
        # The winner's share is known as soon as it has won, in a test too.
        values["pull"] = np.maximum(values["pull"], values["act"])
        values["distance"][inputs] = values["pull"][inputs] = values["act"][inputs]
        return values

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        # Worked out here, so that a setting changed in mid-epoch applies at once.
        if (epoch := max(self.state["epoch"].item() + self.epochs_ahead, 1)) != self._rates_epoch:
            self._arrays.rates[:] = records(RATES, [self.rule.rates(epoch, self._side)])
            self._rates_epoch = epoch
        _advance(self.core, self._arrays, trials, stop, stride)


@kernel
def _advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    inputs, sheet = core.layers[core.links[0].sender], core.layers[core.links[0].receiver]
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            _compare(core, state, inputs, sheet, state.rates[0].conscience * learns(trials))
            _compete(core, state, sheet, trials)
            record(trials, core.act)
        elif learns(trials):
            _learn(core, state, inputs, sheet)
        if end_cycle(trials, True, stride):
            return


@step
def _compare(core: Core, state: State, inputs: Record, sheet: Record, conscience: float) -> None:
    for unit in range(sheet.start, sheet.stop, LANES):
        store(state.squared, unit, 0)
        store(state.pull, unit, 0)
        store(state.score, unit, 0)
    place, by_product = 0, state.rates[0].by_product
    for sender in range(inputs.start, inputs.start + inputs.count):
        heard = is_live(core, sender)
        for unit in range(sheet.start, sheet.stop, LANES):
            if heard:
                apart = core.act[np.uint64(sender)] - load(core.weights, place)
                apart = where(load_mask(core.live_connections, place), apart, 0)
                store(state.squared, unit, multiply_add(apart, apart, load(state.squared, unit)))
                if by_product:
                    sent = core.act[np.uint64(sender)] * load(core.weights, place)
                    store(state.score, unit, load(state.score, unit) - sent)
            place += LANES
    for unit in range(sheet.start, sheet.stop, LANES):
        score = load(state.score, unit) if by_product else load(state.squared, unit)
        score -= conscience * load(core.bias, unit)
        store(state.score, unit, where(load_mask(core.live_units, unit), score, np.inf))


@step
def _take_best(score: Floats, sheet: Record) -> int:
    """The first unit with the least score. Its score becomes infinite, to find the runner-up."""
    lows = vector(np.inf)
    for unit in range(sheet.start, sheet.stop, LANES):
        lows = minimum(load(score, unit), lows)
    least = smallest(lows)
    if least < np.inf:
        for unit in range(sheet.start, sheet.stop, LANES):
            found = bits(load(score, unit) <= least)
            if found:
                best: int = unit + lowest_bit(found)
                score[best] = np.inf
                return best
    return NO_WINNER


@step
def _compete(core: Core, state: State, sheet: Record, trials: Trials) -> None:
    trial = trials.cursor[POSITION]
    if trial == 0:
        for unit in range(sheet.start, sheet.stop, LANES):
            store(state.wins, unit, 0)
    winner = _take_best(state.score, sheet)
    if winner == NO_WINNER:
        trials.measures[trial, DISTANCE] = np.nan
        return
    core.act[winner] = 1
    if state.rates[0].softness > 0:
        _share_activity(core, state, sheet, winner)
    state.wins[winner] += 1
    trials.measures[trial, DISTANCE] = math.sqrt(state.squared[winner])
    trials.measures[trial, FIRST_WIN] = state.wins[winner] == 1
    trials.measures[trial, RADIUS] = state.rates[0].radius
    second = _take_best(state.score, sheet)
    if second != NO_WINNER:
        across = state.across[winner] - state.across[second]
        up = state.up[winner] - state.up[second]
        trials.measures[trial, TOPOGRAPHIC_ERROR] = abs(across) > 1 or abs(up) > 1


@step
def _share_activity(core: Core, state: State, sheet: Record, winner: int) -> None:
    summed, falloff = vector(0), -0.5 / state.rates[0].softness
    for unit in range(sheet.start, sheet.stop, LANES):
        share = exp(falloff * (load(state.squared, unit) - state.squared[winner]))
        share = where(load_mask(core.live_units, unit), share, 0)
        store(core.act, unit, share)
        summed += share
    for unit in range(sheet.start, sheet.stop, LANES):
        store(core.act, unit, load(core.act, unit) / total(summed))


@step
def _list_pulls(state: State, sheet: Record, winner: int) -> None:
    rows, columns = state.neighbours.shape
    for unit in range(sheet.start, sheet.start + sheet.count):
        row = int(state.up[unit] - state.up[winner]) + rows // 2
        column = int(state.across[unit] - state.across[winner]) + columns // 2
        state.pull[unit] = state.neighbours[row, column]


@step
def _learn(core: Core, state: State, inputs: Record, sheet: Record) -> None:
    rates, winner = state.rates[0], NO_WINNER
    for unit in range(sheet.start, sheet.stop, LANES):
        found = bits(load(core.act, unit) > 0)
        if found:
            winner = unit + lowest_bit(found)
    if winner == NO_WINNER:
        return
    falloff = -0.5 / max(rates.radius * rates.radius, 1e-6)
    if state.neighbours.size:
        _list_pulls(state, sheet, winner)
    summed = vector(0)
    for unit in range(inputs.start, inputs.stop if rates.shares_input else 0, LANES):
        summed += load(core.act, unit)
    whole = total(summed) if total(summed) != 0 else np.float32(1)
    for unit in range(sheet.start, sheet.stop, LANES):
        live = load_mask(core.live_units, unit)
        across = load(state.across, unit) - state.across[winner]
        up = load(state.up, unit) - state.up[winner]
        pull = maximum(exp(falloff * (across * across + up * up)), rates.leak)
        if state.neighbours.size:
            pull = load(state.pull, unit)
        elif rates.softness > 0:
            pull = maximum(load(core.act, unit), rates.leak)
        pulled = live & (abs(pull) >= LEAST_PULL)
        store(state.pull, unit, where(pulled, pull, 0))
        if bits(pulled):
            place = unit - sheet.start
            for sender in range(inputs.start, inputs.start + inputs.count):
                if is_live(core, sender):
                    weight = load(core.weights, place)
                    way = core.act[np.uint64(sender)] / whole - weight
                    moved = multiply_add(rates.lrate * pull, way, weight)
                    moved = minimum(maximum(moved, rates.wt_min), rates.wt_max)
                    changing = pulled & load_mask(core.live_connections, place)
                    store(core.weights, place, where(changing, moved, weight))
                place += sheet.stop - sheet.start
        if rates.conscience > 0:
            bias = load(core.bias, unit)
            lag = 1 / sheet.count - load(core.act, unit)
            store(core.bias, unit, where(live, bias + FORGETTING * (lag - bias), bias))
