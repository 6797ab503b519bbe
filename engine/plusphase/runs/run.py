"""Training one run, and its results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plusphase.files.weights.weight_set import WeightSet
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.progress import Group, StageRecord
from plusphase.simulation.simulation import Simulation

POLL_SECONDS = 0.02
"""The longest time between two checks for a cancellation."""


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run. `trials` and `cycles` count training; `seconds` includes periodic tests."""

    seed: int
    epochs: int
    first_zero: int | None
    met_criterion: bool
    trials: int
    cycles: int
    seconds: float
    final: dict[str, float]
    epoch_log: Log
    divergence: str = ""
    """If its weights grew without bound: a message that says so, and what to lower."""
    stages: Sequence[StageRecord] = ()
    groups: Sequence[Group] = ()
    """If it had stages: its statistics by label."""

    @property
    def diverged(self) -> bool:
        return bool(self.divergence)

    @classmethod
    def of(cls, sim: Simulation) -> "Run":
        return cls(
            sim.seed,
            sim.epoch,
            sim.progress.first_zero,
            sim.met_criterion,
            sim.trials,
            sim.cycles,
            sim.progress.seconds,
            sim.final,
            sim.epoch_log,
            sim.divergence,
            sim.progress.stages,
            tuple(sim.progress.groups),
        )


def train(
    project: Project,
    seed: int,
    weights: WeightSet | None = None,
    abandon: Callable[[int], bool] = lambda epoch: False,
) -> Run | None:
    """Train one run, or return None as soon as `abandon(epochs_done)` is true."""
    sim = Simulation(project, seed)
    sim.warns, sim.trials_kept = False, 0
    if weights is not None:
        sim.use_weights(weights)
    while not sim.done:
        if abandon(sim.epoch):
            return None
        sim.run_for(POLL_SECONDS)
    return Run.of(sim)
