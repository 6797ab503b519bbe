"""What views draw: plain data that never changes, made on the worker thread."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.network.layout import Layout
    from plusphase.network.weights import Weights
    from plusphase.project.project import Project
    from plusphase.runs.batch import Batch, Run
    from plusphase.simulation.log import Log
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.provenance import Change

BatchKind = Literal["batch", "compare", "what_if"]


class Selection(NamedTuple):
    layer: str
    unit: int | None = None


@dataclass(frozen=True, eq=False)
class Moment:
    """The network at one cycle: one position of the scrubber."""

    frame: Frame
    cycles: tuple[Frame, ...]
    weights: Weights
    weights_before: Weights | None
    weights_version: int


@dataclass(frozen=True, eq=False)
class EarlierRun:
    """A run that Init or a rebuild ended."""

    project: Project
    run: Run


@dataclass(frozen=True, eq=False)
class BatchResults:
    """The runs of a Batch Run, a Compare or a What if that have arrived so far."""

    kind: BatchKind
    parameter: str
    """The name of what is varied; empty for a Batch Run."""
    batches: Mapping[str, Batch]
    """By label, such as "PURE_ERR" or "hebb = 0.05". A batch may have no runs yet."""
    planned: int
    finished: bool = False
    """Whether no more will come: all have arrived, or it was stopped."""
    earlier: tuple[Batch, ...] = ()
    """For a Batch Run: those just before it that had other settings, oldest first."""

    @property
    def arrived(self) -> int:
        return sum(len(batch.runs) for batch in self.batches.values())

    @property
    def provenance(self) -> dict[str, object]:
        """What was shared and varied, and how many runs each batch has. Some must have arrived."""
        batches = {label: batch for label, batch in self.batches.items() if batch.runs}
        longest = max(batches.values(), key=lambda batch: len(batch.runs))
        made = longest.provenance | {"seed": longest.runs[0].seed, "runs": len(longest.runs)}
        if not self.parameter:
            return made | {"outcome": longest.coverage}
        each = [json.loads(str(batch.provenance["settings"])) for batch in batches.values()]
        varied = longest.project.parameter(self.parameter).path
        shared = {
            path: value
            for path, value in each[0].items()
            if path != varied and all(other.get(path) == value for other in each)
        }
        values = ", ".join(str(batch.project[self.parameter]) for batch in batches.values())
        outcomes = [f"{label}: {batch.coverage}" for label, batch in batches.items()]
        even = all(batch.coverage == longest.coverage for batch in batches.values())
        return made | {
            "settings": json.dumps(shared, ensure_ascii=False),
            "varied": f"{self.parameter} = {values}",
            "outcome": f"{longest.coverage} each" if even else "; ".join(outcomes),
        }


@dataclass(frozen=True, eq=False)
class Tested:
    """The result of the Test button."""

    environment: str
    outcome: Outcome
    weights_version: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The moment on show: the present, one that was scrubbed back to, or a cycle of a test.

    Parts that have not changed are the same objects as in the snapshot before, so `is` tells a
    view what it can skip: `project`, `epoch_log`, `trial_log`, `earlier`, `batch_results`
    and `tested`.
    """

    project: Project
    seed: int
    moment: Moment
    epoch_log: Log
    """The whole run's, even while scrubbing: `epoch` says where to draw the cursor."""
    read_trial_log: Callable[..., Log]
    """Gives `trial_log` or, more quickly, its rows from a `first_epoch` on."""
    epoch: int
    """Epochs completed at the moment on show."""
    trials: int
    """Training trials completed at that moment."""
    seconds: float
    """The computing time that this run has taken."""
    run_id: int
    """Changes when another run takes this one's place: Init, a rebuild, or undoing those."""
    running: bool
    done: bool
    met_criterion: bool
    earlier: tuple[EarlierRun, ...] = ()
    """The last few runs, oldest first."""
    divergence: str = ""
    """If the weights grew without bound: a message that says so, and what to lower."""
    record: tuple[Change, ...] = ()
    """The run's start, and all that was changed from outside since."""
    batch_results: BatchResults | None = None
    """The latest batches, until a Step, Run or Init moves on from them."""
    last_batch_results: BatchResults | None = None
    """The latest batches, however old, for tables of runs."""
    tested: Tested | None = None
    showing: Literal["present", "past", "test"] = "present"

    @property
    def provenance(self) -> dict[str, object]:
        """How the network on show was made."""
        from plusphase.simulation.provenance import described

        record = [change for change in self.record if change["trial"] <= self.trials]
        made = described(self.project.name, self.seed, record) | {"epoch": self.epoch}
        diverged = self.divergence and self.epoch == self.epoch_log.rows
        return made | {"outcome": self.divergence} if diverged else made

    @cached_property
    def description(self) -> str:
        """What the network on show is: trained how and for how long, or loaded from which file."""
        from plusphase_app.session.description import describe

        return describe(
            self.project, self.seed, self.record, self.epoch, self.trials, self.frame.stage
        )

    @cached_property
    def has_changed(self) -> bool:
        """Whether settings, lesions or weights were changed since the last trial of training."""
        from plusphase_app.session.description import has_changed

        return has_changed([e for e in self.record if e["trial"] <= self.trials], self.trials)

    @property
    def starts_afresh(self) -> bool:
        """The one rule for Run and Step: they go on with this network, unless nothing is left.

        That is so if it diverged, or if its run is over and nothing has changed since.
        """
        return self.done and (bool(self.divergence) or not self.has_changed)

    @property
    def frame(self) -> Frame:
        return self.moment.frame

    @property
    def layout(self) -> Layout:
        return self.frame.layout

    @property
    def cycles(self) -> tuple[Frame, ...]:
        """The cycles of the trial on show, up to and with `frame`. At full speed, only that."""
        return self.moment.cycles

    @property
    def weights(self) -> Weights:
        """Read-only. Those of a very large network are no copy, and move on as it trains."""
        return self.moment.weights

    @property
    def weights_before(self) -> Weights | None:
        """The weights before the last trial that learned, where they are known."""
        return self.moment.weights_before

    @property
    def weights_version(self) -> int:
        """Differs whenever weights, lesions or settings do: the key for cached results."""
        return self.moment.weights_version

    @property
    def trial_log(self) -> Log:
        """The recent training trials, up to the epoch on show. Built when first read."""
        return self.read_trial_log()
