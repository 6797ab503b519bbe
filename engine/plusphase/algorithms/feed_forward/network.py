"""A feed-forward network: its constants, its arrays and its starting weights."""

import math
from typing import Any, TypeVar

import numpy as np

from plusphase.algorithms.feed_forward.params import Biases, FeedForward, Rates
from plusphase.algorithms.feed_forward.steps import LAYER, LINK, UNITS, Planes, State
from plusphase.arrays import Floats, records
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.layout import Layout
from plusphase.network.variables import Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

Rule = TypeVar("Rule", bound="FeedForward[Biases, Rates]")

NET = Variable("Net input, with the bias.", -5, 5)

LRATE, WT_SPREAD = 0.2, 0.5
"""What `auto` stands for in a small network."""
FEW_CONNECTIONS = 100
"""Beyond this many for a unit, starting weights shrink so that their sum does not saturate it."""
REACH = dict.fromkeys(UNITS, 1) | {"logistic": 16, "softmax": 16, "threshold": 0}
"""The lrate·Σx² that just corrects an error, 1/f'² at the steepest. 0 is no limit."""


class FeedForwardNetwork(Network[Rule]):
    supports = KERNEL_FEATURES
    side_by_side = ("act", "targ", "delta")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout, rule = self.layout, self.rule
        prompt = {name: each for name, each in layout.projections.items() if not rule.delays(each)}
        self._free_layers = Layout(layout.layers, prompt).feed_forward_order()
        self.arrays = State(
            records(LAYER, [self._layer_constants(name) for name in layout.layers]),
            records(LINK, [self._link_constants(name) for name in layout.projections]),
            np.array([layout.index(name) for name in self._free_layers], np.int64),
            self.unit_array("net"),
            self.unit_array("delta"),
            self._planes("", weights.values),
            self._planes("bias_", weights.bias),
            rule.update == "batch",
            rule.batch_size,
        )

    def _planes(self, prefix: str, values: Floats) -> Planes:
        slope, velocity = (self.weights.plane(prefix + n, values) for n in ("slope", "velocity"))
        adapts = any(self.rule.projection(n).delta_bar_delta for n in self.layout.projections)
        boost = self.weights.plane(prefix + "boost", values) if adapts else velocity
        return Planes(values, slope, velocity, boost)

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
        return self._rates(name) | {
            "density": wiring.counts[name] / math.prod(wiring.shapes[name]),
            "delayed": self.rule.delays(self.layout.projections[name]),
        }

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own: dict[str, Any] = {"threshold": 0, "tolerance": 0}
        own |= self._rates(self._first_incoming(name)) | vars(self.rule.layer(name))
        if own["bias_lrate"] is not None:
            own |= {"lrate": own["bias_lrate"], "auto": False}
        paced = self.rule.corrects_errors and any(
            self._rates(each)["auto"] for each in self.layout.incoming(name)
        )
        coded = {"units": UNITS.index(own["units"]), "free": name in self._free_layers}
        pacing = {"reach": REACH[own["units"]] * paced, "pace": 1}
        own["delta_bar_delta"] &= bool(self.layout.incoming(name))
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
            if (own := self.rule.layer(name)).biases:
                first, count = self._first_incoming(name), self.layout.layers[name].count
                spread = self._spread(first, name) if own.bias_spread is None else own.bias_spread
                mean = (
                    self.rule.projection(first).wt_mean if own.bias_mean is None else own.bias_mean
                )
                self.weights.bias[self.layout.units(name)] = (
                    spread * rng.uniform(-1, 1, count) + mean
                )

    def learning_rates(self) -> list[Floats]:
        return [self.arrays.links["lrate"], self.arrays.layers["lrate"]]

    def weights_changed(self) -> None:
        self.weights.clear_planes()
