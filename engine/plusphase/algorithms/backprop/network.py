"""Builds backpropagation's arrays from a project."""

from typing import Any, ClassVar, get_args

import numpy as np

from plusphase.algorithms.backprop.kernel import LAYER, LINK, State, advance
from plusphase.algorithms.backprop.params import Backprop, BackpropProjection, Units
from plusphase.arrays import records
from plusphase.errors import PlusphaseError
from plusphase.network.base import ACT, BIAS, TARG, Network, Variable
from plusphase.network.core import Trials
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec


class BackpropNetwork(Network[Backprop]):
    variables: ClassVar = {
        "act": ACT,
        "net": Variable("Net input, with the bias.", -5, 5),
        "targ": TARG,
        "delta": Variable("The error signal that the backward pass brings to a unit.", -0.5, 0.5),
        "bias": BIAS,
    }
    side_by_side = ("act", "targ", "delta")
    phases = ("forward", "backward")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        layout, rule = self.layout, self.rule
        self._free = layout.feed_forward_order()
        outputs = {name: rule.layer(name).units for name in layout.named("target")}
        self.gives_probabilities = "linear" not in outputs.values()
        if rule.error == "cross_entropy" and not self.gives_probabilities:
            raise PlusphaseError("backprop.error: cross_entropy needs logistic or softmax targets.")
        self._arrays = State(
            records(LAYER, [self._layer_constants(name) for name in layout.layers]),
            records(LINK, [vars(rule.projection(name)) for name in layout.projections]),
            np.array([list(layout.layers).index(name) for name in self._free], np.int64),
            self.unit_array("net"),
            self.unit_array("delta"),
            weights.plane("slope", weights.values),
            weights.plane("velocity", weights.values),
            weights.plane("bias_slope", weights.bias),
            weights.plane("bias_velocity", weights.bias),
            rule.error == "cross_entropy",
            rule.update == "batch",
        )

    def _for_biases(self, layer: str) -> BackpropProjection:
        return self.rule.projection(next(iter(self.layout.incoming(layer)), ""))

    def _layer_constants(self, name: str) -> dict[str, Any]:
        own = self.rule.layer(name)
        constants = {"units": get_args(Units).index(own.units), "free": name in self._free}
        return vars(self._for_biases(name)) | constants | ({} if own.biases else {"lrate": 0})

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

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        advance(self.core, self._arrays, trials, stop, stride)
