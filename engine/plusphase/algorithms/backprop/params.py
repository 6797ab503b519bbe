"""Backpropagation's parameters."""

from typing import Literal

from plusphase.algorithms.feed_forward.params import Biases, FeedForward, Rates
from plusphase.project.params import param
from plusphase.project.plugins import MOST_CYCLES
from plusphase.project.spec import Spec
from plusphase.project.structure import Layer, Projection


class BackpropLayer(Biases):
    units: Literal["logistic", "linear", "softmax", "tanh", "rectified"] = param(
        "logistic", "The activation function of the net input."
    )
    tolerance: float = param(0.0, "A target unit that misses by less gives no error.", 0, 1)
    noise: float = param(0.0, "The sd of the noise in each cycle's net input.", 0, 100)
    step: float | None = param(
        None,
        "The share of the way to its new value that a unit goes in a cycle. Auto: 0.1 in a "
        "cascade, 1 through time.",
        0.0001,
        1,
    )
    averaging: Literal["net", "act"] = param("net", "What moves by `step`: net input or activity.")
    start_net: float = param(0.0, "Through time: the net input before a sequence.", -60, 60)


class Backprop(BackpropLayer, Rates, FeedForward[BackpropLayer, Rates]):
    """Gradient descent in a feed-forward network, or through time in a recurrent one."""

    network_path = "plusphase.algorithms.backprop.network:BackpropNetwork"
    per_layer = BackpropLayer
    per_projection = Rates

    error: Literal["squared", "cross_entropy"] = param(
        "squared", "What is minimised. Cross-entropy needs logistic or softmax outputs."
    )
    cascade: bool = param(
        False, "In tests, activity builds up from rest over cycles. Learning uses where it ends."
    )
    through_time: bool = param(
        False, "Build the feedback projections, and pass error back through cycles.", rebuilds=True
    )
    cycles: int | None = param(
        None, "The cycles in a trial. Auto: 100 in a cascade, 1 through time.", 1, MOST_CYCLES
    )
    synchronous: bool = param(
        False, "Through time: every projection takes a cycle, and not only feedback.", rebuilds=True
    )
    symmetric: bool = param(
        False, "Through time: projections that run both ways start alike.", rebuilds=True
    )
    target_cycles: int = param(
        1, "Through time: how many of a trial's last cycles have its target.", 1, MOST_CYCLES
    )
    window: int = param(
        100, "Through time: the most cycles that error passes back.", 1, 10_000, rebuilds=True
    )
    gap: int | None = param(
        None,
        "Through time: cycles between backward passes within a sequence. Auto: the window.",
        1,
        10_000,
    )
    layers: dict[str, BackpropLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, Rates] = param({}, "Exceptions for projections.", refers="projections")

    def wiring(self, spec: Spec) -> tuple[dict[str, Layer], dict[str, Projection]]:
        return (spec.layers, spec.projections) if self.through_time else super().wiring(spec)

    def delays(self, projection: Projection) -> bool:
        return self.through_time and (self.synchronous or projection.feedback)
