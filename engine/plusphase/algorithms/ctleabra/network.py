"""The network: classic Leabra's arrays, and those of averages and consolidation."""

from collections.abc import Mapping

import numpy as np

from plusphase.algorithms.ctleabra.params import CtLeabra
from plusphase.algorithms.ctleabra.state import CLOCK, LAYER, LAYER_STATE, LINK, Ct
from plusphase.algorithms.ctleabra.trial import advance
from plusphase.algorithms.leabra.network import KwtaNetwork
from plusphase.arrays import Floats, records
from plusphase.elementary import sin
from plusphase.network.base import KERNEL_FEATURES
from plusphase.network.kernel_steps import Trials
from plusphase.network.variables import Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

AVERAGES_START = 0.15


class CtLeabraNetwork(KwtaNetwork[CtLeabra]):
    supports = (*KERNEL_FEATURES, "scales")
    variables: Mapping[str, Variable] = {
        **KwtaNetwork.variables,
        "avg_s": Variable("Mean activity at the end of the plus phase: the outcome."),
        "avg_m": Variable("Mean activity over the later part of the trial: the expectation."),
        "avg_l": Variable("Activity over many trials.", learned=True, start=AVERAGES_START),
        "mean_cos": Variable("The usual cosine of the layer's two phases.", learned=True),
    }

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        rule, state = self.rule, self.state
        layers = [rule.layer(name) for name in self.layout.layers]
        state["fffb"], state["clock"] = np.zeros(len(layers), LAYER_STATE), np.zeros(1, CLOCK)
        links = [vars(own) | {"slope_back": 1 - 1 / own.reversal} for own in self.links.values()]
        self._ct = Ct(
            records(LAYER, list(map(vars, layers))),
            records(LINK, links),
            state["fffb"],
            state["clock"],
            weights.plane("stable", weights.values),
            weights.plane("new_bias", weights.bias),
            self._wave(),
            self.unit_array("avg_s"),
            self.unit_array("avg_m"),
            self.unit_array("avg_l"),
            self.unit_array("mean_cos"),
            rule.minus_cycles,
            rule.plus_cycles,
            rule.avg_m_from,
            rule.avg_s_from,
            rule.stable_share,
        )
        for span in self.layout.spans.values():
            self._ct.avg_m[span] = AVERAGES_START
        if any(own.layer_inhibition for own in layers):
            self.lead_in = None

    def _wave(self) -> Floats:
        rule = self.rule
        turns = (
            np.arange(rule.minus_cycles + rule.plus_cycles) - rule.wave_from
        ) / rule.wave_cycles
        swing = np.where((turns >= 0) & (turns < 1), -sin(turns), 0)
        return np.array(1 + swing * np.where(swing < 0, rule.wave_low, rule.wave_high), np.float32)

    def weights_changed(self) -> None:
        super().weights_changed()
        self._ct.stable[:] = self.weights.values
        self._ct.new_bias[:] = 0

    def begin_epoch(self, epoch: int) -> None:
        every, clock = self.rule.consolidate_every, self._ct.clock
        clock["idle"] = epoch <= self.rule.idle_epochs
        clock["consolidates"] = every and (epoch - 1) % every == 0

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        advance(self.core, self._arrays, self._ct, trials, stop, stride)
