"""Builds a feed-forward network's arrays from a project."""

from typing import Any, TypeVar

import numpy as np

from plusphase.algorithms.feed_forward.params import FeedForward, Rates
from plusphase.algorithms.feed_forward.state import LAYER, LINK, UNITS, State
from plusphase.arrays import records
from plusphase.network.base import Network, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec

Rule = TypeVar("Rule", bound=FeedForward)

NET = Variable("Net input, with the bias.", -5, 5)


class FeedForwardNetwork(Network[Rule]):
    side_by_side = ("act", "targ", "delta")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout, rule = self.layout, self.rule
        self._free = layout.feed_forward_order()
        self.arrays = State(
            records(LAYER, [self._layer_constants(name) for name in layout.layers]),
            records(LINK, [vars(rule.projection(name)) for name in layout.projections]),
            np.array([layout.index(name) for name in self._free], np.int64),
            self.unit_array("net"),
            self.unit_array("delta"),
            weights.plane("slope", weights.values),
            weights.plane("velocity", weights.values),
            weights.plane("bias_slope", weights.bias),
            weights.plane("bias_velocity", weights.bias),
            rule.update == "batch",
        )

    def _for_biases(self, layer: str) -> Rates:
        return self.rule.projection(next(iter(self.layout.incoming(layer)), ""))

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own = {"threshold": 0} | vars(self._for_biases(name)) | vars(self.rule.layer(name))
        coded = {"units": UNITS.index(own["units"]), "free": name in self._free}
        return own | coded | ({} if own["biases"] else {"lrate": 0})

    def randomize(self, rng: np.random.Generator) -> None:
        for name in self.layout.projections:
            own = self.rule.projection(name)
            self.weights.randomize(name, own.wt_mean, own.wt_spread, rng)
        for name in self._free:
            if self.rule.layer(name).biases:
                own, count = self._for_biases(name), self.layout.layers[name].count
                drawn = own.wt_mean + own.wt_spread * rng.uniform(-1, 1, count)
                self.weights.bias[self.layout.spans[name]] = drawn

    def weights_changed(self) -> None:
        for plane in self.weights.planes.values():
            plane[:] = 0
