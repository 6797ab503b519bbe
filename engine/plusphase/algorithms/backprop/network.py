"""The network that backpropagation builds."""

from collections.abc import Mapping

from plusphase.algorithms.backprop.kernel import advance
from plusphase.algorithms.backprop.params import Backprop
from plusphase.algorithms.feed_forward.network import NET, FeedForwardNetwork
from plusphase.errors import PlusphaseError
from plusphase.network.kernel_steps import Trials
from plusphase.network.variables import ACT, BIAS, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec


class BackpropNetwork(FeedForwardNetwork[Backprop]):
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "net": NET,
        "targ": TARG,
        "delta": Variable("The error signal that the backward pass brings to a unit.", -0.5, 0.5),
        "bias": BIAS,
    }
    phases = ("forward", "backward")

    def __init__(self, spec: Spec, weights: Weights) -> None:
        super().__init__(spec, weights)
        outputs = [self.rule.layer(name).units for name in self.layout.named("target")]
        self.gives_probabilities = "linear" not in outputs
        self._cross_entropy = self.rule.error == "cross_entropy"
        if self._cross_entropy and not self.gives_probabilities:
            raise PlusphaseError("backprop.error: cross_entropy needs logistic or softmax targets.")

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        advance(self.core, self.arrays, self._cross_entropy, trials, stop, stride)
