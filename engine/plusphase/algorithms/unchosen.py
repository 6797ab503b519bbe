"""What stands in for an algorithm that we lack, so that a project can still be looked at."""

from typing import NoReturn

from plusphase.arrays import Floats
from plusphase.errors import PlusphaseError
from plusphase.network.base import KERNEL_FEATURES, Network
from plusphase.network.clamping import CLAMPS
from plusphase.network.kernel_steps import Trials
from plusphase.project.plugins import Algorithm


class Unchosen(Algorithm):
    """No algorithm: the layers, connections and events can be seen, but nothing runs."""

    network_path = "plusphase.algorithms.unchosen:IdleNetwork"
    recurrent = True


class IdleNetwork(Network[Unchosen]):
    supports = (*KERNEL_FEATURES, "scales", "timing")
    clamps = CLAMPS
    phases = ("minus", "plus")

    def begin_epoch(self, epoch: int) -> None:
        self._refuse()

    def learning_rates(self) -> list[Floats]:
        return [self.unit_array("act")[:0]]

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        if stop:
            self._refuse()

    def _refuse(self) -> NoReturn:
        raise PlusphaseError(
            "This project has no algorithm, so it cannot run. Choose one in Build, or set "
            "`algorithm`."
        )
