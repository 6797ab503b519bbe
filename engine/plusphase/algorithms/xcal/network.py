"""Builds modern Leabra's arrays from a project."""

import math
from collections.abc import Mapping
from typing import Self, cast

import numpy as np

from plusphase.algorithms.leabra.two_phases import TwoPhaseNetwork
from plusphase.algorithms.xcal.constants import (
    context_constants,
    layer_constants,
    link_constants,
    strengths,
)
from plusphase.algorithms.xcal.context import CONTEXT_LAYER, Context
from plusphase.algorithms.xcal.ganglia.circuit import VARIABLES, Circuit
from plusphase.algorithms.xcal.ganglia.state import Ganglia
from plusphase.algorithms.xcal.ganglia.trial import MEASURES
from plusphase.algorithms.xcal.params import Xcal
from plusphase.algorithms.xcal.state import LAYER, LAYER_STATE, LINK, TRIAL_STATE, Special, State
from plusphase.algorithms.xcal.trial import advance
from plusphase.arrays import LANES, Floats, aligned_zeros, records, unpack
from plusphase.network.clamping import FREE, HARD, SOFT
from plusphase.network.kernel_steps import CYCLES_RUN, Trials
from plusphase.network.random_streams import standard_normal
from plusphase.network.variables import BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

AVERAGES_START = 0.15
QUARTERS = ("act_q1", "act_q2", "act_m", "act_p")
SHORT_AVERAGES = ("avg_ss", "avg_s", "avg_m")
UNIT_ARRAYS = (
    *("alive", "sent", "goal", "work", "net", "g_i", "v_m", "act_learn", *SHORT_AVERAGES),
    *("hebb_rate", "avg_l", "avg_act", "mean_act_m", "mean_act_p", "mean_cos"),
)
CONTEXT_VARIABLES = {
    "burst": Variable("The activity that delayed projections send as a trial ends."),
    "delayed_net": Variable("The input that delayed projections last sent, for the next trial."),
}


class XcalNetwork(TwoPhaseNetwork[Xcal]):
    clamps = ("none", "hard", "soft")
    variables: Mapping[str, Variable] = {
        **TwoPhaseNetwork.variables,
        "v_m": Variable("Membrane potential."),
        "targ": TARG,
        "ext": Variable("The event's pattern."),
        "harmony": Variable("Harmony: net times act. Its mean says how well constraints are met."),
        "g_e": Variable("Excitatory conductance: net times g_excite."),
        "g_i": Variable("Inhibitory conductance, before g_inhibit."),
        "g_k": Variable("The conductance of adaptation, before g_adapt."),
        "i_net": Variable("The net current into the unit.", -1, 1),
        "spike": Variable("1 in a cycle in which a spiking unit fires."),
        "act_q1": Variable("Activity at the end of the first quarter."),
        "act_q2": Variable("Activity at the end of the second quarter."),
        "avg_s": Variable("The short average of activity: the outcome."),
        "avg_m": Variable("The medium average of activity: the expectation."),
        "avg_l": Variable("The floating threshold of Hebbian learning.", 0, 2.5, learned=True),
        "avg_act": Variable("Activity over many trials.", learned=True, start=AVERAGES_START),
        "mean_act_m": Variable("The layer's usual activity in the minus phase.", learned=True),
        "mean_act_p": Variable("The layer's usual activity in the plus phase.", learned=True),
        "mean_cos": Variable("The usual correlation of the layer's two phases.", -1, 1, True),
    }

    def __init__(self, spec: Spec, weights: Weights) -> None:
        layout, rule = weights.layout, cast(Xcal, spec.rule)
        self._layers = {name: rule.layer(name) for name in layout.layers}
        self._circuit = circuit = Circuit(layout, self._layers)
        settings = {n: circuit.settings(n, rule.projection(n)) for n in layout.projections}
        super().__init__(spec, weights, settings)
        wiring, state = weights.wiring, self.state
        self.test_phases = 2 if rule.test_plus_phase or circuit else 1
        delayed = [name for name, own in self.links.items() if own.delayed]
        outgoing, sends = self.grouped_links("outgoing", without=delayed)
        incoming, receives = self.grouped_links("incoming")
        layers = [
            layer_constants(layout, name, own, self.links)
            | circuit.layer_constants(name)
            | sends[name]
            | receives[name]
            | {"bias_share": self.bias_share(name, own.bias_scale)}
            for name, own in self._layers.items()
        ]
        links = [link_constants(wiring, n, own, self._layers) for n, own in self.links.items()]
        table = strengths(layout, self.links)
        table *= np.array([circuit.strength(*each) for each in self.links.items()], np.float32)
        state["now"] = np.zeros(len(layers), LAYER_STATE)
        state["trial"] = np.zeros(1, TRIAL_STATE)
        state["scale"] = np.zeros(len(links), np.float32)
        state["quarters"] = aligned_zeros(len(QUARTERS), layout.width)
        state["raw"] = aligned_zeros(2, layout.width)
        state["norm"] = np.zeros(len(wiring.rows), np.float32)
        ranks = max((each["rank"] for each in links), default=0) + 1
        state["tilt"] = aligned_zeros(ranks, layout.width)
        momentum = any(own.momentum for own in self.links.values())
        self._arrays = State(
            records(LAYER, layers),
            records(LINK, links),
            outgoing,
            incoming,
            table,
            linear=self.linear,
            moment=weights.plane("moment", weights.values) if momentum else aligned_zeros(0),
            minus_cycles=rule.minus_cycles,
            plus_cycles=rule.plus_cycles,
            input_lingers=rule.input_lingers,
            by_quarter=bool((table != table[:, :1]).any()),
            **{n: state[n] for n in ("now", "trial", "scale", "quarters", "norm", "tilt", "raw")},
            **{name: self.unit_array(name) for name in UNIT_ARRAYS},
        )
        by_connection = any(own.normalize_each for own in self.links.values())
        arrays = {
            "lanes": np.arange(LANES, dtype=np.float32),
            "norms": weights.plane("norms", weights.values) if by_connection else aligned_zeros(0),
        }
        by_unit = (name for name in Special._fields if name not in arrays)
        self._special = Special(**arrays, **{name: self.unit_array(name) for name in by_unit})
        self._ganglia = self._ganglia_arrays() if circuit else None
        self._is_plain = not (
            circuit
            or any(each["special"] or each["by_unit"] or each["ff_max_share"] for each in layers)
            or by_connection
            or any(own.bias_scale for own in self._layers.values())
            or any(own.rule != "XCAL" for own in self.links.values())
            or any(layer.clamp == "soft" for layer in spec.layers.values())
        )
        predicts = any(own.predicts for own in self._layers.values())
        self._context = self._context_arrays() if delayed or predicts else None
        if any(own.bias_scale for own in self._layers.values()):
            self.variables = {**self.variables, "bias": BIAS}
        lasts = any(own.act_decay < 1 or own.adaptation for own in self._layers.values())
        self.lead_in = None if lasts or self._context or circuit else int(rule.input_lingers)
        self._spread: dict[str, Floats] = {}
        self.rest()

    def _context_arrays(self) -> Context:
        self.variables = {**self.variables, **CONTEXT_VARIABLES}
        layers = [context_constants(self.layout, *each) for each in self._layers.items()]
        return Context(
            records(CONTEXT_LAYER, layers),
            np.array([own.delayed for own in self.links.values()], np.int64),
            *map(self.unit_array, Context._fields[2:]),
        )

    def _ganglia_arrays(self) -> Ganglia:
        self.variables = {**self.variables, **VARIABLES}
        self.measures = (*self.measures, *MEASURES)
        ganglia = self._circuit.arrays(self.weights, self.links, self.unit_array)
        self._arrays.links["lrate"][ganglia.links["number"]] = 0  # they learn from dopamine alone
        clamps, earned = self.core.layers["clamps"], ganglia.parts["answer"] >= 0
        clamps[earned] = clamps[earned] & ~3 | FREE  # in the minus phase
        return ganglia

    def limits_of(self, projection: str) -> tuple[float, float]:
        unbounded = self._circuit.is_unbounded(projection)
        return (-math.inf, math.inf) if unbounded else self.weight_limits

    def _derive_linear(self, name: str) -> None:
        if not self._circuit.is_unbounded(name):
            # An edit may have brought weights from a layer that acted as a prediction.
            values = self.weights.values[self.weights.wiring.span(name)]
            np.clip(values, *self.weight_limits, out=values)
            super()._derive_linear(name)

    def draw_weights(self, name: str, rng: np.random.Generator) -> None:
        own, wiring = self.links[name], self.weights.wiring
        if own.wt_shape == "uniform":
            super().draw_weights(name, rng)
        else:
            for _, _, places in wiring.chunks(name):
                drawn = standard_normal(rng, places.shape)
                self.weights.values[places] = own.wt_mean + own.wt_spread * drawn

    def carry_on_from(self, earlier: Self) -> None:
        super().carry_on_from(earlier)
        if not self._arrays.moment.size and "moment" in self.weights.planes:
            self.weights.planes["moment"].fill(0)  # or it would be stale when next turned on

    def _by_unit(self, key: str) -> Floats:
        """A parameter of layers, for each of their units."""
        if key not in self._spread:
            self._spread[key] = values = np.zeros(self.layout.width, np.float32)
            for name, own in self._layers.items():
                values[self.layout.spans[name]] = getattr(own, key)
        return self._spread[key]

    def rest(self) -> None:
        """Forget every trial, but not what was learned in it."""
        for name, array in self.state.items():
            if name != "noise":
                array.fill(AVERAGES_START if name in SHORT_AVERAGES else 0)
        self.state["v_m"][:] = self._by_unit("v_rest")

    def unit_values(self) -> dict[str, Floats]:
        values, own = super().unit_values(), self._by_unit
        values |= dict(zip(QUARTERS, self.state["quarters"].copy(), strict=True))
        values["act_dif"] = values["act_p"] - values["act_m"]
        values["g_k"] *= own("adaptation")
        values["spike"] *= own("spiking")
        values["g_e"] = own("g_excite") * values["net"]
        values["harmony"] = values["net"] * values["act"]
        held = np.zeros(self.layout.width, bool)
        for index, name in enumerate(self._layers):
            now, span = self.state["now"][index], self.layout.spans[name]
            held[span] = now["clamp"] == HARD
            if not self._arrays.layers[index]["by_unit"]:
                values["g_i"][span] = now["g_i"]
        conductances = {
            "e_excite": values["g_e"],
            "e_leak": own("g_leak"),
            "e_inhibit": own("g_inhibit") * values["g_i"],
            "e_adapt": own("g_adapt") * values["g_k"],
        }
        current = sum(g * (own(key) - values["v_m"]) for key, g in conductances.items())
        values["i_net"] = np.where(held, np.float32(0), current)
        starts = {
            "avg_l": "avg_l_start",
            "mean_act_m": "expected_activity",
            "mean_act_p": "expected_activity",
        }
        for name, key in starts.items():
            values[name] = np.where(values[name] == 0, own(key), values[name])
        for name in ("avg_s", "avg_m"):
            values[name][~unpack(self.weights.live_units)] = 0
        if self._ganglia:
            self._circuit.add_values(values)
        return values

    def _asks_for_soft(self, trials: Trials) -> bool:
        """Whether any event has a soft clamp."""
        if trials.treatments is None:
            return False
        clamps = trials.treatments[:, : len(self._layers)]
        return bool(((clamps & 3 == SOFT) | (clamps >> 2 == SOFT)).any())

    def learning_rates(self) -> list[Floats]:
        of_ganglia = [self._ganglia.links["lrate"]] if self._ganglia else []
        return super().learning_rates() + of_ganglia

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        if not trials.learn and trials.cursor[CYCLES_RUN] == 0:
            self.rest()  # so that no test depends on the one before
        special = None if self._is_plain and not self._asks_for_soft(trials) else self._special
        optional = special, self.weights.wiring.scales, self._context, self._ganglia
        advance(self.core, self._arrays, *optional, trials, stop, stride)
