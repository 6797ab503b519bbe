"""The network for constraint satisfaction: its arrays, built from a project, and its trial."""

import math
from itertools import pairwise
from typing import Any, cast, get_args

import numpy as np

from plusphase.algorithms.constraint.learning import change_weights, sample
from plusphase.algorithms.constraint.params import UNBOUNDED, Constraint, Schedule, Units
from plusphase.algorithms.constraint.settling import begin_settling, cycle
from plusphase.algorithms.constraint.state import (
    CLOCK,
    LAYER,
    LINK,
    MINUS,
    PLUS,
    SAMPLE,
    SUMMED,
    State,
)
from plusphase.arrays import LANES, Floats, records
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import load, store, vector
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.kernel_steps import (
    CYCLE,
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    cycles_of,
    end_cycle,
    last_onset,
    learns,
    reacted,
    record,
)
from plusphase.network.variables import ACT, BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

UNIT_ARRAYS = ("level", "act_m", "act_p", "act_avg", "net", "raw", "sent", "change", "chance")


class ConstraintNetwork(Network[Constraint]):
    clamps = ("none", "hard", "soft")
    measures = ("cycles",)

    def __init__(self, spec: Spec, weights: Weights) -> None:
        rule, layout = cast(Constraint, spec.rule), weights.layout
        self._layers = {name: rule.layer(name) for name in layout.layers}
        self._declare(rule)
        super().__init__(spec, weights)
        count = sum(layer.count for layer in layout.layers.values())
        self.state["counters"] = np.zeros(3, np.int64)
        self._arrays = State(
            records(LAYER, [self._layer_constants(name) for name in layout.layers]),
            records(LINK, [self._link_constants(name) for name in layout.projections]),
            np.array([factors(own.annealing, rule.max_cycles) for own in self._layers.values()]),
            np.array([factors(own.sharpening, rule.max_cycles) for own in self._layers.values()]),
            self.state["counters"],
            products=weights.plane("products", weights.values),
            bias_products=weights.plane("bias_products", weights.bias),
            last_change=weights.plane("last_change", weights.values),
            last_bias_change=weights.plane("last_bias_change", weights.bias),
            bias_momentum=rule.momentum,
            updates=(rule.updates or count) if rule.update == "asynchronous" else 0,
            unit_count=count,
            min_cycles=rule.min_cycles,
            max_cycles=rule.max_cycles,
            settled=rule.settled if rule.sample_from is None else 0.0,
            sample_from=-1 if rule.sample_from is None else rule.sample_from,
            samples=rule.samples,
            batch_size=rule.batch_size,
            **{name: self.unit_array(name) for name in UNIT_ARRAYS},
        )

    def _declare(self, rule: Constraint) -> None:
        low = min(own.limits["act_min"] for own in self._layers.values())
        high = max(own.act_max for own in self._layers.values())
        # A scale that has negative values is centred on 0.
        ends = (-max(high, -low), max(high, -low)) if low < 0 else (0, high)
        variables = {
            "act": Variable(ACT.help, *ends),
            "act_avg": Variable("Mean activity over the phase's sampled cycles.", *ends),
            "net": Variable("Net input.", -2, 2),
            "ext": Variable("The event's pattern.", *ends),
            "targ": Variable(TARG.help, *ends),
            "bias": BIAS,
        }
        self.phases, self.side_by_side = ("settle",), ("ext", "act", "net")
        if rule.learning == "contrastive":
            self.phases, self.plus_phases = ("minus", "plus"), ("plus",)
            self.side_by_side = ("act_m", "act_p", "act_dif")
            variables |= {
                "act_m": Variable("Activity at the end of the minus phase.", *ends),
                "act_p": Variable("Activity at the end of the plus phase.", *ends),
                "act_dif": Variable("act_p − act_m: the error signal.", -1, 1),
            }
        self.variables = variables
        # Sampling needs as many cycles in one phase as in the other.
        timed = rule.sample_from is None and rule.samples == 1
        self.supports = (*KERNEL_FEATURES, "timing") if timed else KERNEL_FEATURES

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own = self._layers[name]
        lrate = self.rule.lrate if own.bias_lrate is None else own.bias_lrate
        return {
            **dict(own),
            **own.limits,
            "units": get_args(Units).index(own.units),
            "averages_net": own.averaging == "net",
            "gaussian_noise": own.noise_kind == "gaussian",
            "gaussian_start": own.start_kind == "gaussian",
            "noise": own.noise * math.sqrt(own.step),
            "bias_lrate": lrate,
        }

    def _link_constants(self, name: str) -> dict[str, Any]:
        own = self.rule.projection(name)
        return dict(own) | {
            "eliminates": own.decay_kind == "elimination",
            "wt_min": -UNBOUNDED if own.wt_min is None else own.wt_min,
            "wt_max": UNBOUNDED if own.wt_max is None else own.wt_max,
        }

    def randomize(self, rng: np.random.Generator) -> None:
        drawn = set()
        for name, projection in self.layout.projections.items():
            own = self.rule.projection(name)
            within = own.wt_within if projection.within_layer else None
            mean = own.wt_mean if within is None else within
            self.weights.randomize(name, mean, own.wt_spread, rng)
            drawn.add(name)
            back = self.layout.between(projection.receiver, projection.sender)
            if back and back in drawn and own.symmetric:
                self.weights.mirror(name, back)
        for name, layer in self._layers.items():
            offsets = 2 * rng.random(self.layout.layers[name].count) - 1
            biases = layer.bias_mean + layer.bias_spread * offsets
            self.weights.bias[self.layout.units(name)] = biases

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self._arrays, trials, stop, stride)


def factors(points: Schedule, cycles: int) -> Floats:
    """A schedule's factor in each cycle. It is level before the first point and after the last."""
    values, at = np.full(cycles, points[0][1] if points else 1, float), np.arange(cycles)
    # Not np.interp, whose multiplication and addition some processors fuse.
    for (start, before), (stop, after) in pairwise(points):
        values[start:stop] = before + (after - before) * (at[start:stop] - start) / (stop - start)
        values[stop:] = after
    return values.astype(np.float32)


@kernel
def _advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    counters = state.counters
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[CYCLE] == 0:
            counters[CLOCK] = counters[SAMPLE] = counters[SUMMED] = 0
        if counters[CLOCK] == 0:
            begin_settling(core, state, trials)
        drive = cycle(core, state, trials)
        counters[CLOCK] += 1
        ended = _has_ended(core, state, trials, drive)
        if ended or 0 <= state.sample_from < counters[CLOCK]:
            _average(core, state)
            if trials.phases > 1 and learns(trials):
                sample(core, state, trials.cursor[PHASE])
        if ended:
            counters[CLOCK] = 0
            counters[SAMPLE] += 1
        over = ended and counters[SAMPLE] >= state.samples
        if over:
            _end_phase(core, state, trials)
        if end_cycle(trials, over, stride):
            return


@step
def _has_ended(core: Core, state: State, trials: Trials, drive: float) -> bool:
    first, clock = trials.cursor[PHASE] == MINUS, state.counters[CLOCK]
    onset, length = (last_onset(trials), cycles_of(trials, 0)) if first else (0, 0)
    longest = length if length else onset + state.max_cycles
    calm = not length and clock > onset + state.min_cycles and drive < state.settled
    return bool((first and reacted(core, trials, longest)) or calm or clock >= longest)


@step
def _average(core: Core, state: State) -> None:
    state.counters[SUMMED] += 1
    count = state.counters[SUMMED]
    for unit in range(0, len(core.act), LANES):
        mean = load(state.act_avg, unit) if count > 1 else vector(0)
        store(state.act_avg, unit, mean + (load(core.act, unit) - mean) / count)


@step
def _end_phase(core: Core, state: State, trials: Trials) -> None:
    phase, trial = trials.cursor[PHASE], trials.cursor[POSITION]
    for unit in range(0, len(core.act), LANES):
        store(state.act_p, unit, load(core.act, unit))
        if phase == MINUS:
            store(state.act_m, unit, load(core.act, unit))
    if phase == MINUS:
        record(trials, core.act)
        trials.measures[trial, 0] = (trials.cursor[CYCLE] + 1) / state.samples
    if phase == PLUS and trials.learn:
        full = state.batch_size > 0 and (trial + 1) % state.batch_size == 0
        due = full or trial + 1 == len(trials.order)
        if due and (state.batch_size != 1 or learns(trials)):
            change_weights(core, state)
