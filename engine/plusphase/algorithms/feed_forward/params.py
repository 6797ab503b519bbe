"""The parameters that every feed-forward algorithm has."""

from typing import Literal

from plusphase.project.params import Params, param
from plusphase.project.plugins import Algorithm, LayerTable, ProjectionTable, WithExceptions
from plusphase.project.structure import Projection


class Biases(Params):
    biases: bool = param(True, "Whether the units have bias weights, which learn.", rebuilds=True)
    bias_lrate: float | None = param(
        None, "The biases' learning rate. Auto: that of the first incoming projection.", 0, 10
    )
    bias_mean: float | None = param(
        None, "The mean of the starting biases. Auto: likewise.", -10, 10, rebuilds=True
    )
    bias_spread: float | None = param(
        None, "They lie this far either side. Auto: likewise.", 0, 10, rebuilds=True
    )


class Rates(Params):
    """By default, a layer's biases start and learn as its first incoming projection does."""

    lrate: float | None = param(
        None, "The learning rate. Auto: 0.2, or less where a large network would overshoot.", 0, 10
    )
    momentum: float = param(0.0, "The share of the last weight change that is added again.", 0, 1)
    decay: float = param(0.0, "Each update also takes lrate·decay·w from a weight.", 0, 1)
    wt_limit: float = param(0.0, "Learning keeps weights within this of 0; 0 is no limit.", 0, 1e6)
    delta_bar_delta: bool = param(
        False, "Each weight has its own rate, which starts at lrate. Best with batch updates."
    )
    lrate_rise: float = param(
        0.1, "That rate gains this times lrate while the slope agrees with the last change.", 0, 10
    )
    lrate_fall: float = param(0.9, "It is multiplied by this when the two disagree.", 0, 1)
    wt_mean: float = param(0.0, "The mean of the starting weights.", -10, 10, rebuilds=True)
    wt_spread: float | None = param(
        None,
        "Starting weights lie this far either side. Auto: 0.5, or less for units with over 100 "
        "connections.",
        0,
        10,
        rebuilds=True,
    )


class FeedForward(Algorithm, WithExceptions[LayerTable, ProjectionTable]):
    update: Literal["online", "batch"] = param(
        "online", "Change the weights after each trial, or by the epoch's summed changes."
    )
    batch_size: int = param(0, "The trials in a batch; 0 is the whole epoch.", 0, 1_000_000)

    @property
    def corrects_errors(self) -> bool:
        """Whether δ is the size of an error, so that a large step overshoots."""
        return True

    def delays(self, projection: Projection) -> bool:
        """Whether a projection brings its sender's activity of the cycle before."""
        return False
