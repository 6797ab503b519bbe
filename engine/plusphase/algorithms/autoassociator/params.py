"""The recurrent autoassociator's parameters. The equations are in `network.py`."""

from typing import Literal

from plusphase.project.params import param
from plusphase.project.plugins import Algorithm


class Autoassociator(Algorithm):
    """One layer, joined to itself, that starts from a cue and settles into a stored pattern."""

    network_path = "plusphase.algorithms.autoassociator.network:AutoassociatorNetwork"
    recurrent = True

    rule: Literal["hebb", "delta"] = param(
        "hebb", "Store each pattern's correlations, or only what the weights do not yet predict."
    )
    lrate: float = param(0.1, "The learning rate, divided by how many units each one hears.", 0, 1)
    units: Literal["graded", "threshold"] = param(
        "graded", "A unit drifts the way its net input points, or jumps there as Hopfield's do."
    )
    rate: float = param(0.3, "How fast a graded unit follows its net input.", 0.001, 10)
    max_cycles: int = param(100, "The most cycles of settling.", 2, 1000)
    settled: float = param(0.001, "Settling ends once no unit moves by more than this.", 0, 1)
