"""The parameters of Kohonen's self-organising map. The equations are in `competition.py`."""

from plusphase.algorithms.competitive.params import Competition
from plusphase.project.params import param


class Kohonen(Competition):
    """Competitive learning in which the winner's neighbours on the sheet move with it."""

    radius: float | None = param(
        None,
        "The neighbourhood's first width σ, in units; 0 leaves the winner alone. Auto: half the "
        "map's longer side, and at least 5.",
        0,
        1000,
    )
    radius_end: float = param(
        0.6, "Its width when annealing ends, if that is less than radius.", 0.01, 1000
    )

    def rates(self, epoch: int, side: int) -> dict[str, float]:
        first = max(side / 2, 5) if self.radius is None else self.radius
        radius = self.annealed(first, min(first, self.radius_end), epoch)
        return super().rates(epoch, side) | {"radius": radius}
