"""Backpropagation's parameters."""

from typing import Literal

from plusphase.algorithms.feed_forward.params import Biases, FeedForward, Rates
from plusphase.project.params import param


class BackpropLayer(Biases):
    units: Literal["logistic", "linear", "softmax"] = param(
        "logistic", "The activation function of the net input."
    )


class Backprop(BackpropLayer, Rates, FeedForward):
    """Gradient descent in a feed-forward network, which may have context layers."""

    network_path = "plusphase.algorithms.backprop.network:BackpropNetwork"
    per_layer = BackpropLayer
    per_projection = Rates

    error: Literal["squared", "cross_entropy"] = param(
        "squared", "What is minimised. Cross-entropy needs logistic or softmax outputs."
    )
    layers: dict[str, BackpropLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, Rates] = param({}, "Exceptions for projections.", refers="projections")

    def layer(self, name: str) -> BackpropLayer:
        return self.inherited(BackpropLayer, self.layers.get(name))

    def projection(self, name: str) -> Rates:
        return self.inherited(Rates, self.projections.get(name))
