"""The parameters of Kohonen's self-organising map. The equations are in `competition.py`."""

from plusphase.algorithms.competitive import Competition
from plusphase.project.params import param


class Kohonen(Competition):
    """Competitive learning in which the winner's neighbours on the sheet move with it."""

    radius: float = param(
        5.0, "The neighbourhood's first width σ, in units; 0 leaves the winner alone.", 0, 1000
    )
    radius_end: float = param(
        0.6, "Its width when annealing ends, if that is less than radius.", 0.01, 1000
    )

    def rates(self, epoch: int) -> dict[str, float]:
        radius = self.annealed(self.radius, min(self.radius, self.radius_end), epoch)
        return super().rates(epoch) | {"radius": radius}
