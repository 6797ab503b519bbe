"""Backpropagation's parameters."""

from typing import TYPE_CHECKING, Literal

from plusphase.project.params import Params, param
from plusphase.project.plugins import Algorithm

if TYPE_CHECKING:
    from plusphase.algorithms.backprop.network import BackpropNetwork

Units = Literal["logistic", "linear", "softmax"]


class BackpropLayer(Params):
    units: Units = param("logistic", "The activation function of the net input.")
    biases: bool = param(True, "Whether the units have bias weights, which learn.", rebuilds=True)


class BackpropProjection(Params):
    """A layer's biases start and learn as its first incoming projection does."""

    lrate: float = param(0.2, "The learning rate.", 0, 10)
    momentum: float = param(0.0, "The share of the last weight change that is added again.", 0, 1)
    decay: float = param(0.0, "Each update also takes lrate·decay·w from a weight.", 0, 1)
    wt_mean: float = param(0.0, "The mean of the starting weights.", -10, 10, rebuilds=True)
    wt_spread: float = param(
        0.5, "Starting weights lie this far either side.", 0, 10, rebuilds=True
    )


class Backprop(BackpropLayer, BackpropProjection, Algorithm):
    """Gradient descent in a feed-forward network, which may have context layers."""

    per_layer = BackpropLayer
    per_projection = BackpropProjection

    error: Literal["squared", "cross_entropy"] = param(
        "squared", "What is minimised. Cross-entropy needs logistic or softmax outputs."
    )
    update: Literal["online", "batch"] = param(
        "online", "Change the weights after each trial, or by the epoch's summed changes."
    )
    layers: dict[str, BackpropLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, BackpropProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )

    def layer(self, name: str) -> BackpropLayer:
        return self.inherited(BackpropLayer, self.layers.get(name))

    def projection(self, name: str) -> BackpropProjection:
        return self.inherited(BackpropProjection, self.projections.get(name))

    def network_type(self) -> "type[BackpropNetwork]":
        from plusphase.algorithms.backprop.network import BackpropNetwork

        return BackpropNetwork
