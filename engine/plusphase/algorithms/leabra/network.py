"""Leabra's network: its arrays, built from a project, and its trial."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from plusphase.algorithms.leabra.learning import learn, whole_gain
from plusphase.algorithms.leabra.params import KwtaLayer, KwtaProjection, Leabra
from plusphase.algorithms.leabra.settling import (
    ABOVE,
    BELOW,
    ROWS_PER_WIDTH,
    activation_table,
    begin_phase,
    cycle,
    show_late_patterns,
    show_phases,
)
from plusphase.algorithms.leabra.state import (
    AVERAGE,
    BASIC,
    LAYER,
    LINK,
    MINUS,
    NO_INHIBITION,
    PEAK,
    PHASE_STATE,
    Pools,
    State,
)
from plusphase.algorithms.leabra.two_phases import TwoPhaseNetwork
from plusphase.arrays import aligned_zeros, records
from plusphase.compiled.jit import kernel
from plusphase.errors import PlusphaseError
from plusphase.network.base import Rule
from plusphase.network.kernel_steps import (
    BY_CYCLE,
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
from plusphase.network.variables import BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

KWTA = {"basic": (BASIC, 0.25), "average": (AVERAGE, 0.6), "peak": (PEAK, 0.25)}
KWTA["none"] = NO_INHIBITION, 0.0
"""Each form's code and usual pt."""
SHARES = {"CHL": (1.0, 0.0), "GENEREC": (0.0, 0.0), "MIDPOINT": (0.5, 0.5)}
"""The share of x⁺, as against x⁻, in what multiplies y⁺ and in what multiplies y⁻."""
UNIT_ARRAYS = ("act_m", "act_p", "net", "v_m", "raw", "sent", "work")


class KwtaNetwork(TwoPhaseNetwork[Rule]):
    """Classic Leabra's units and inhibition, without its trial."""

    clamps = ("none", "hard", "soft")
    variables: Mapping[str, Variable] = {
        **TwoPhaseNetwork.variables,
        "v_m": Variable("Membrane potential.", 0, 0.5),
        "targ": TARG,
        "bias": BIAS,
    }

    def __init__(self, spec: Spec, weights: Weights) -> None:
        layout, rule = weights.layout, cast(Any, spec.rule)
        super().__init__(spec, weights, {n: rule.projection(n) for n in layout.projections})
        self._layers: dict[str, KwtaLayer] = {name: rule.layer(name) for name in layout.layers}
        self._curves = list(dict.fromkeys((p.gain, p.noise_width) for p in self._layers.values()))
        outgoing, sends = self.grouped_links("outgoing")
        layers = [self._layer_constants(name) | sends[name] for name in layout.layers]
        self.state["now"] = np.zeros(len(layers), PHASE_STATE)
        self.state["top"] = np.zeros_like(weights.live_units)
        by_unit: dict[str, Any] = {name: self.unit_array(name) for name in UNIT_ARRAYS}
        self._arrays = State(
            records(LAYER, layers),
            records(LINK, [self._link_constants(name) for name in layout.projections]),
            outgoing,
            self.state["now"],
            np.concatenate([activation_table(*curve) for curve in self._curves]),
            self.linear,
            top=self.state["top"],
            scales=weights.wiring.scales,
            pools=self._pools() if any(each["pool_k"] for each in layers) else None,
            **by_unit,
        )
        for name, own in self._layers.items():
            if own.act_decay < 1:
                self._arrays.v_m[layout.spans[name]] = own.v_rest
                self.lead_in = None

    def _pools(self) -> Pools:
        g_i, nets = aligned_zeros(2, self.layout.width)
        return Pools(g_i, nets, *(np.zeros_like(self.weights.live_units) for _ in range(2)))

    def _pool_k(self, name: str) -> int:
        pooled = math.prod(self.layout.layers[name].pools) > 1
        return (self._layers[name].pool_k or 0) if pooled else 0

    def _k(self, name: str) -> int:
        own, layer = self._layers[name], self.layout.layers[name]
        if own.k is None and layer.copies and not self.layout.layers[layer.copies].copies:
            return self._k(layer.copies)
        by_pool = self._pool_k(name) * math.prod(layer.pools)
        return own.k or by_pool or int(own.pct * layer.count + 1e-9)

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own, layer = self._layers[name], self.layout.layers[name]
        if own.k_from_pattern and layer.role == "hidden":
            raise PlusphaseError(f"leabra.layers.{name}.k_from_pattern: hidden layers have none.")
        counted = layer.role == "input" and own.k is None and not self._pool_k(name)
        first_row = self._curves.index((own.gain, own.noise_width)) * (BELOW + ABOVE + 1)
        return (
            {"learn_threshold": 0}
            | vars(own)
            | {
                "kwta": KWTA[own.kwta][0],
                "pt": KWTA[own.kwta][1] if own.pt is None else own.pt,
                "k": self._k(name),
                "k_from_pattern": counted if own.k_from_pattern is None else own.k_from_pattern,
                "pool_k": self._pool_k(name),
                "by_net": own.driven_by == "net",
                "layer_inhibits": own.k is not None,
                "trial_left": 1 - own.act_decay,
                "phase_left": 1 - own.phase_decay,
                "bias_share": self.bias_share(name, own.bias_scale),
                "vm_min": -np.inf if own.vm_min is None else own.vm_min,
                "vm_max": np.inf if own.vm_max is None else own.vm_max,
                "all_may_win": own.all_may_win and own.kwta == "average",
                "lone_inhibition": own.all_may_win and own.kwta != "none" and layer.count == 1,
                "table_scale": ROWS_PER_WIDTH / own.noise_width,
                "table_first": first_row,
            }
        )

    def _link_constants(self, name: str) -> dict[str, Any]:
        own: KwtaProjection = self.links[name]
        projection = self.layout.projections[name]
        rivals = sum(self.links[each].rel for each in self.layout.incoming(projection.receiver))
        strength = own.abs * own.rel / rivals if rivals else 0.0
        unused = dict.fromkeys(LINK.names or (), 0)
        return unused | vars(own) | {"strength": strength, "whole_gain": whole_gain(own.wt_gain)}


class LeabraNetwork(KwtaNetwork[Leabra]):
    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        limits = ("min_cycles", "max_cycles", "settled", "quiet")
        self._arrays = self._arrays._replace(**{key: getattr(self.rule, key) for key in limits})

    def _link_constants(self, name: str) -> dict[str, Any]:
        own = self.links[name]
        return super()._link_constants(name) | {
            "least_mean": -1 if own.least_mean is None else own.least_mean,
            "plus_share": SHARES[own.error_rule][0],
            "minus_share": SHARES[own.error_rule][1],
        }

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        _advance(self.core, self._arrays, trials, stop, stride)


@kernel
def _advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    """A trial: an expectation in the minus phase, the outcome in the plus phase, then learning."""
    while trials.cursor[POSITION] < stop:
        phase, number = trials.cursor[PHASE], trials.cursor[CYCLE]
        if number == 0:
            begin_cycle(core, trials)
            begin_phase(core, state, trials)
        onset = last_onset(trials) if phase == MINUS else 0
        if 0 < number <= onset:
            show_late_patterns(core, state, trials)
        moving = cycle(core, state, number <= onset)
        length = cycles_of(trials, 0) if phase == MINUS else 0
        longest = length if length else onset + state.max_cycles
        over = number + 1 >= longest or not (length or moving or number < onset + state.min_cycles)
        if phase == MINUS:
            over |= reacted(core, trials, longest)
        if over or stride == BY_CYCLE:  # only then can anyone look
            show_phases(core, state, phase == MINUS)
        if over:
            if phase == MINUS:
                record(trials, core.act)
                trials.measures[trials.cursor[POSITION], 0] = number + 1
            elif learns(trials):
                learn(core, state)
        if end_cycle(trials, over, stride):
            return
