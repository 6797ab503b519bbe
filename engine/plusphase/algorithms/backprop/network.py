"""Backpropagation's network, and its kernel for trials of one forward and one backward pass."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from plusphase.algorithms.backprop.blocks import Block, block_for, gather_slopes
from plusphase.algorithms.backprop.cycles import TIMING, Time, advance_in_cycles
from plusphase.algorithms.backprop.gradient import (
    CROSS_ENTROPY,
    SQUARED,
    UNTAUGHT,
    apply_derivative,
    gather_error,
)
from plusphase.algorithms.backprop.params import Backprop
from plusphase.algorithms.feed_forward.network import NET, FeedForwardNetwork
from plusphase.algorithms.feed_forward.steps import State, change_weights, forward
from plusphase.arrays import Floats, aligned_zeros, records
from plusphase.compiled.jit import kernel
from plusphase.errors import PlusphaseError
from plusphase.network.base import Feature
from plusphase.network.kernel_steps import (
    BY_TRIAL,
    PHASE,
    POSITION,
    TARGET,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    record,
)
from plusphase.network.variables import ACT, BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.network.wiring import DENSE
from plusphase.project.spec import Spec

FEWEST_IN_BLOCKS = 64
SPARSE = 0.15
"""With a smaller share of inputs on, skipping the silent ones gains more than blocks do."""
MOST_REMEMBERED = 50_000_000
"""Units times the cycles in the window."""


class BackpropNetwork(FeedForwardNetwork[Backprop]):
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "net": NET,
        "targ": TARG,
        "delta": Variable("The error signal that the backward pass brings to a unit.", -0.5, 0.5),
        "bias": BIAS,
    }
    phases = ("forward", "backward")
    _sampled: Floats | None = None
    _busy = False
    """Whether enough inputs are on in the `_sampled` patterns for blocks to pay."""

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        rule = self.rule
        outputs = [rule.layer(name) for name in self.layout.named("target")]
        self.gives_probabilities = all(each.units in ("logistic", "softmax") for each in outputs)
        self._error = CROSS_ENTROPY if rule.error == "cross_entropy" else SQUARED
        if self._error == CROSS_ENTROPY:
            if not self.gives_probabilities:
                raise PlusphaseError(
                    "backprop.error: cross_entropy needs logistic or softmax targets."
                )
            slow = any(each.averaging == "act" and (each.step or 1) < 1 for each in outputs)
            if rule.through_time and slow:
                raise PlusphaseError(
                    'backprop.error: through time, cross_entropy needs targets that average "net".'
                )
        if rule.cascade and rule.through_time:
            raise PlusphaseError(
                "backprop.cascade: a network that learns through time already takes cycles. "
                "Turn cascade off, and set cycles and step."
            )
        if any(rule.layer(name).units == "tanh" for name in self._free_layers):
            self.variables = {**self.variables, "act": replace(ACT, low=-1)}
        timed = rule.cascade or rule.through_time
        noisy = any(rule.layer(name).noise for name in self._free_layers)
        self._time = self._make_time(timed) if timed or noisy else None
        if timed:
            self.supports = (*self.supports, "timing")
        if rule.through_time:
            self.lead_in = None

    def require(self, feature: Feature, place: str) -> None:
        if feature == "timing" and feature not in self.supports:
            raise PlusphaseError(
                f"{place}: backprop takes cycles only with cascade or through_time."
            )
        super().require(feature, place)

    def randomize(self, rng: np.random.Generator) -> None:
        super().randomize(rng)
        for name, each in self.layout.projections.items() if self.rule.symmetric else ():
            if back := self.layout.between(each.receiver, each.sender):
                self.weights.mirror(name, back)

    def _make_time(self, timed: bool) -> Time:
        rule, width = self.rule, self.layout.width
        rows = 1 + (rule.window if rule.through_time else 1)
        if rows * width > MOST_REMEMBERED:
            most = MOST_REMEMBERED // width - 1
            raise PlusphaseError(f"backprop.window: this network has room for {most:,} cycles.")
        usual_step, usual_cycles = (0.1, 100) if rule.cascade else (1, 1)
        layers = [
            vars(own)
            | {"step": (timed and own.step) or usual_step, "averages_act": own.averaging == "act"}
            for own in map(rule.layer, self.layout.layers)
        ]
        kept = {name: aligned_zeros(rows, width) for name in ("acts", "outputs", "targets")}
        counts = {"taught": np.zeros(rows, np.int64), "clock": np.zeros(2, np.int64)}
        self.state |= kept | counts
        return Time(
            records(TIMING, layers),
            kept["acts"],
            kept["outputs"],
            kept["targets"],
            counts["taught"],
            counts["clock"],
            aligned_zeros(3, width),
            rule.cascade,
            rule.through_time,
            (timed and rule.cycles) or usual_cycles,
            rule.target_cycles,
            rule.gap or rule.window,
        )

    def carry_on_from(self, earlier: Self) -> None:
        """The record of cycles comes and goes with `cascade` and `noise`."""
        for name in self.state.keys() & earlier.state.keys():
            if self.state[name].shape == earlier.state[name].shape:
                self.state[name][...] = earlier.state[name]

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        if self._time:
            advance_in_cycles(self.core, self.arrays, self._time, self._error, trials, stop, stride)
            return
        if self.arrays.batch and stride == BY_TRIAL and self._suits_blocks(trials, stop):
            # The last trial is left over, to be shown and to bring the update.
            gather_slopes(self.core, self.arrays, self._block, self._error, trials, stop - 1)
        _advance(self.core, self.arrays, self._error, trials, stop, stride)

    def _suits_blocks(self, trials: Trials, stop: int) -> bool:
        if stop - trials.cursor.item(POSITION) < FEWEST_IN_BLOCKS or trials.cursor.item(PHASE):
            return False
        if not trials.learn or trials.treatments is not None or not self._is_dense:
            return False
        if 0 < self.arrays.batch_size < len(trials.order):  # the weights would change in a block
            return False
        if trials.patterns is not self._sampled:  # most environments give the same every epoch
            self._sampled = patterns = trials.patterns
            samples = [patterns[:8, self.layout.spans[n]] for n in self.layout.named("input")]
            self._busy = all(np.count_nonzero(each) >= SPARSE * each.size for each in samples)
        return self._busy

    @cached_property
    def _is_dense(self) -> bool:
        """Whether each link is a whole matrix, and no trial depends on the one before."""
        return bool((self.core.links["form"] == DENSE).all()) and not self.layout.named("context")

    @cached_property
    def _block(self) -> Block:
        return block_for(self.layout.width, len(self.layout.layers))


@kernel
def _advance(core: Core, state: State, error: int, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        if trials.cursor[PHASE] == 0:
            forward(core, state)
            record(trials, core.act)
        else:
            for place in range(len(state.sequence) - 1, -1, -1):
                index = state.sequence[place]
                gather_error(core, state, index, state.delta, state.delta)
                own = error if core.layers[index].role == TARGET else UNTAUGHT
                apply_derivative(core, state, index, own, core.act, core.ext, state.delta)
            change_weights(core, state, trials)
        if end_cycle(trials, True, stride):
            return
