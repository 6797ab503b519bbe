"""The half of a `Simulation` that only reads: its parts, where its run stands, and its logs."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import CYCLE, CYCLES_RUN, POSITION
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.outcome import frame_of
from plusphase.simulation.progress import Progress, trial_log
from plusphase.simulation.provenance import described
from plusphase.simulation.stage import Stage
from plusphase.simulation.trainer import Trainer


class RunStatus:
    trainer: Trainer
    warns = True
    """Whether to warn of a divergence or a cut log. Not for callers that report it themselves."""

    # Its parts

    @property
    def stage(self) -> Stage:
        return self.trainer.stage

    @property
    def progress(self) -> Progress:
        return self.trainer.progress

    @property
    def project(self) -> Project:
        return self.trainer.project

    @property
    def seed(self) -> int:
        return self.trainer.stage.evaluator.seed

    @property
    def network(self) -> Network[Any]:
        return self.trainer.stage.network

    @property
    def weights(self) -> Weights:
        return self.trainer.stage.network.weights

    @property
    def layout(self) -> Layout:
        return self.weights.layout

    # Where the run stands

    @property
    def final(self) -> dict[str, float]:
        """The latest value of each statistic that has been measured."""
        latest = {name: self.progress.latest.get(name, np.nan) for name in self.progress.columns}
        return {name: value for name, value in latest.items() if not np.isnan(value)}

    @property
    def epoch(self) -> int:
        """Epochs completed."""
        return self.trainer.progress.epoch

    @property
    def trials(self) -> int:
        """Training trials completed in this run."""
        return self.trainer.progress.trials + self.trainer.under_way(POSITION)

    @property
    def cycles(self) -> int:
        return self.trainer.progress.cycles + self.trainer.under_way(CYCLES_RUN)

    @property
    def phase_is_over(self) -> bool:
        return self.trainer.under_way(CYCLE) == 0

    @property
    def met_criterion(self) -> bool:
        """With stop rules in its stages: whether it has met them all."""
        stages = self.trainer.stages
        if self.stage.name and (ruled := {s.name for s in stages if s.training.stops_early}):
            return ruled <= {each["name"] for each in self.progress.stages if each["met"]}
        return self.progress.streak >= max(self.stage.training.stop_after, 1)

    @property
    def divergence(self) -> str:
        """If the weights grew without bound: a message that says so, and what to lower."""
        return self.progress.divergence

    @property
    def diverged(self) -> bool:
        return bool(self.progress.divergence)

    @property
    def done(self) -> bool:
        """Whether the run has met its stop rule, used up its epochs or diverged."""
        return self.trainer.done

    def frame(self) -> Frame:
        """The units' values and the counters, now."""
        return frame_of(
            self.network, self.trainer.outcome, self.trainer.present_epoch, self.stage.name
        )

    @property
    def provenance(self) -> dict[str, object]:
        """What it takes to make this run again."""
        return self._describe(self.progress.record)

    @property
    def _describe(self) -> Callable[..., dict[str, object]]:
        return partial(described, self.project.name, self.seed)

    @property
    def epoch_log(self) -> Log:
        """Every statistic for every epoch."""
        return self.progress.epoch_log(self._describe)

    @property
    def trial_log(self) -> Log:
        """The training's statistics for each trial."""
        if (recent := self.progress.recent) and recent[0].epoch > 1 and self.warns:
            warnings.warn(
                f"The trial log starts at epoch {recent[0].epoch:,}. To keep every trial, set "
                "`trials_kept = math.inf` before training.",
                stacklevel=2,
            )
        return self.trial_log_maker()()

    def trial_log_maker(self) -> Callable[..., Log]:
        """A quick stand-in for `trial_log`: call it later, on any thread, for the log as of now."""
        trainer, progress = self.trainer, self.progress
        names = list({each.name: None for stage in trainer.stages for each in stage.scores})
        rows = trainer.trial_rows()
        return partial(trial_log, rows, names, progress.record, self._describe, progress.stages)
