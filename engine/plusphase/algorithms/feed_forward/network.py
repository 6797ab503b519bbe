"""A feed-forward network: its arrays, its forward pass and its weight change.

x is the sender's activity, y the receiver's, and δ what a rule gives the receiver.

    net = Σ x·w + bias,  y = f(net − threshold)
    Δw = lrate·(Σ x·δ − decay·w) + momentum·Δw_before, summed over the trial or the epoch

A bias is a weight whose x is always 1.

A trial moves a unit's net input by δ·Σx²·lrate/(1 − momentum) in the end, which overshoots if many
inputs are on. Where lrate is automatic, x·δ is scaled by a `pace` of at most 1 that keeps that move
within δ times the layer's `reach`. The trials of a batch share the reach.
"""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plusphase.algorithms.feed_forward.params import FeedForward
from plusphase.arrays import LANES, Floats, Ints, Records, record_type, records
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
from plusphase.network.base import KERNEL_FEATURES, Network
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
from plusphase.network.variables import Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

UNITS = ("logistic", "linear", "softmax", "threshold", "clipped")
LOGISTIC, LINEAR, SOFTMAX, THRESHOLD, CLIPPED = range(len(UNITS))

LAYER = record_type(ints="units free auto", floats="threshold lrate momentum decay reach pace")
"""The rates are the biases'. `reach` and `pace` are explained above; each trial sets `pace`."""
LINK = record_type(ints="auto", floats="lrate momentum decay density")
"""`auto` says that lrate is automatic. `density` is the share of senders that a receiver hears."""

Rule = TypeVar("Rule", bound=FeedForward)

NET = Variable("Net input, with the bias.", -5, 5)

LRATE, WT_SPREAD = 0.2, 0.5
"""What `auto` stands for in a small network."""
FEW_CONNECTIONS = 100
"""Beyond this many for a unit, starting weights shrink so that their sum does not saturate it."""
REACH = {"linear": 1, "clipped": 1, "logistic": 16, "softmax": 16, "threshold": 0}
"""The lrate·Σx² that just corrects an error, 1/f'² at the steepest. 0 is no limit."""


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
    batch: bool


class FeedForwardNetwork(Network[Rule]):
    supports = KERNEL_FEATURES
    side_by_side = ("act", "targ", "delta")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout, rule = self.layout, self.rule
        self._free_layers = layout.feed_forward_order()
        self.arrays = State(
            records(LAYER, [self._layer_constants(name) for name in layout.layers]),
            records(LINK, [self._link_constants(name) for name in layout.projections]),
            np.array([layout.index(name) for name in self._free_layers], np.int64),
            self.unit_array("net"),
            self.unit_array("delta"),
            weights.plane("slope", weights.values),
            weights.plane("velocity", weights.values),
            weights.plane("bias_slope", weights.bias),
            weights.plane("bias_velocity", weights.bias),
            rule.update == "batch",
        )

    def _first_incoming(self, layer: str) -> str:
        return next(iter(self.layout.incoming(layer)), "")

    def _rates(self, projection: str) -> dict[str, Any]:
        own = self.rule.projection(projection)
        if own.lrate is not None:
            return vars(own) | {"auto": False}
        return vars(own) | {"lrate": self._auto_lrate(projection), "auto": True}

    def _auto_lrate(self, projection: str) -> float:
        """The errors of very many outputs add up in a hidden unit, and would saturate it."""
        layout = self.layout
        if not (projection and self.rule.corrects_errors):
            return LRATE
        layer = layout.projections[projection].receiver
        to_targets = sum(
            self.weights.wiring.counts[each]
            for each in layout.outgoing(layer)
            if layout.layers[layout.projections[each].receiver].role == "target"
        )
        return LRATE / max(to_targets / layout.layers[layer].count / FEW_CONNECTIONS, 1)

    def _link_constants(self, name: str) -> dict[str, Any]:
        wiring = self.weights.wiring
        return self._rates(name) | {"density": wiring.counts[name] / math.prod(wiring.shapes[name])}

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own: dict[str, Any] = {"threshold": 0} | self._rates(self._first_incoming(name))
        own |= vars(self.rule.layer(name))
        paced = self.rule.corrects_errors and any(
            self._rates(each)["auto"] for each in self.layout.incoming(name)
        )
        coded = {"units": UNITS.index(own["units"]), "free": name in self._free_layers}
        pacing = {"reach": REACH[own["units"]] * paced, "pace": 1}
        return own | coded | pacing | ({} if own["biases"] else {"lrate": 0})

    def _spread(self, projection: str, receiver: str) -> float:
        if (given := self.rule.projection(projection).wt_spread) is not None:
            return given
        incoming = sum(self.weights.wiring.counts[each] for each in self.layout.incoming(receiver))
        per_unit = max(incoming / self.layout.layers[receiver].count, FEW_CONNECTIONS)
        return WT_SPREAD * math.sqrt(FEW_CONNECTIONS / per_unit)

    def randomize(self, rng: np.random.Generator) -> None:
        for name, ends in self.layout.projections.items():
            mean = self.rule.projection(name).wt_mean
            self.weights.randomize(name, mean, self._spread(name, ends.receiver), rng)
        for name in self._free_layers:
            if self.rule.layer(name).biases:
                first, count = self._first_incoming(name), self.layout.layers[name].count
                drawn = self._spread(first, name) * rng.uniform(-1, 1, count)
                drawn += self.rule.projection(first).wt_mean
                self.weights.bias[self.layout.units(name)] = drawn

    def weights_changed(self) -> None:
        self.weights.clear_planes()


@step
def forward(core: Core, state: State) -> None:
    """Give every free layer its activity, and clear its δ."""
    for index in state.sequence:
        layer, own = core.layers[index], state.layers[index]
        for unit in range(layer.start, layer.stop, LANES):
            store(state.net, unit, load(core.bias, unit))
            store(state.delta, unit, 0)
        for link in core.links:
            if link.receiver == index:
                send(core, link, core.act, state.net)
        if own.units == SOFTMAX:
            _softmax(core, state, layer)
            continue
        for unit in range(layer.start, layer.stop, LANES):
            act = output(own.units, load(state.net, unit) - own.threshold)
            store(core.act, unit, where(load_mask(core.live_units, unit), act, 0))


@step
def output(units: int, drive: Vector) -> Vector:
    """f, of the net input less the threshold."""
    if units == LOGISTIC:
        return 1 / (1 + exp(-drive))
    if units == THRESHOLD:
        return where(drive > 0, 1, 0)
    if units == CLIPPED:
        return minimum(maximum(drive, 0), 1)
    return drive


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
def change_weights(core: Core, state: State, trials: Trials) -> None:
    due = not state.batch or trials.cursor[POSITION] == len(trials.order) - 1
    if not learns(trials):
        if not (trials.learn and state.batch and due):
            return
        # This trial adds nothing, but the batch that it ends is still due.
        for unit in range(0, len(state.delta), LANES):
            store(state.delta, unit, 0)
    for index in state.sequence:
        if state.layers[index].reach > 0:
            _set_pace(core, state, index, len(trials.order) if state.batch else 1)
    for number in range(len(core.links)):
        _change_link(core, state, core.links[number], state.links[number], due)
    planes = core.bias, state.bias_slope, state.bias_velocity
    for index in state.sequence:
        layer, rates = core.layers[index], state.layers[index]
        pace = rates.pace if rates.auto else np.float32(1)
        for unit in range(layer.start, layer.stop, LANES):
            _descend(planes, unit, pace * load(state.delta, unit), rates, state.batch, due)


@step
def _set_pace(core: Core, state: State, index: int, trials: int) -> None:
    own = state.layers[index]
    moved = _rate_with_momentum(own) * own.auto
    for number in range(len(core.links)):
        link, rates = core.links[number], state.links[number]
        if link.receiver == index and rates.auto:
            squares = squared_length(core, link.sender, core.act)
            moved += _rate_with_momentum(rates) * rates.density * squares
    own.pace = own.reach / max(moved * trials, own.reach)


@step
def _rate_with_momentum(rates: Record) -> Scalar:
    return rates.lrate / max(1 - rates.momentum, 0.01)


@step
def _change_link(core: Core, state: State, link: Record, rates: Record, due: bool) -> None:
    sender = core.layers[link.sender]
    planes = core.weights, state.slope, state.velocity
    plain = not state.batch and rates.momentum == 0 and rates.decay == 0
    pace = state.layers[link.receiver].pace if rates.auto else np.float32(1)
    for unit in range(sender.count):
        x = pace * core.act[sender.start + unit]
        if x == 0 and (plain or not due):
            continue
        row, stop = row_of(core, link, unit)
        for place in range(row, stop, LANES):
            slope = x * at_receivers(core, link, state.delta, row, place)
            slope = where(load_mask(core.live_connections, place), slope, 0)
            if plain:
                store(core.weights, place, load(core.weights, place) + rates.lrate * slope)
            else:
                _descend(planes, place, slope, rates, state.batch, due)


@step
def _descend(
    planes: tuple[Floats, Floats, Floats],
    place: int,
    slope: Vector,
    rates: Record,
    batch: bool,
    due: bool,
) -> None:
    weights, slopes, velocity = planes
    if batch:
        slope += load(slopes, place)
        store(slopes, place, vector(0) if due else slope)
    if due:
        weight = load(weights, place)
        change = rates.lrate * (slope - rates.decay * weight)
        change = flush_to_zero(multiply_add(rates.momentum, load(velocity, place), change))
        store(velocity, place, change)
        store(weights, place, weight + change)


@step
def flush_to_zero(value: Vector) -> Vector:
    """Fading values would become denormal, and processors crawl through those."""
    return where(abs(value) < 1e-18, 0, value)
