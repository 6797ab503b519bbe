"""What a run has done so far: its counters, its logs and the changes made from outside."""

import copy
import math
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Floats, Ints
from plusphase.project.project import Project
from plusphase.project.spec import Training
from plusphase.simulation.divergence import BOUND
from plusphase.simulation.log import Log, Origin
from plusphase.simulation.provenance import Change, settings_text

Describe = Callable[[Sequence[Change]], Mapping[str, object]]
"""Gives the provenance at the end of a record."""


class TrialRows(NamedTuple):
    """One epoch's rows of the trial log."""

    epoch: int
    names: Sequence[str]
    order: Ints
    stats: Mapping[str, Floats]
    before: int = 0
    """The run's trials before these."""


class StageRecord(TypedDict):
    """A stage that a run has begun, as plain data."""

    name: str
    start: int
    """Epochs completed before it."""
    met: bool | None
    """Whether it has met its stop rule; None if it has none."""


Group = tuple[int, str, dict[str, str], float]
"""An epoch, a statistic, some labels' values, and the total of the events that have them."""


@dataclass(repr=False)
class Progress:
    epoch: int = 0
    """Epochs completed. `trials` and `cycles` are theirs."""
    trials: int = 0
    cycles: int = 0
    seconds: float = 0.0
    first_zero: int | None = None
    streak: int = 0
    """Passing epochs in a row."""
    divergence: str = ""
    """Why the run stopped and what to lower, if its weights grew without bound."""
    bound: float = BOUND
    """The size of weight beyond which it has diverged, if the patterns are no larger than 1."""
    record: tuple[Change, ...] = ()
    """Its start, and all that was changed from outside since."""
    stages: tuple[StageRecord, ...] = ()
    """If the project has stages: those begun so far. The last is the present one."""
    stage_start: int = 0
    """Epochs completed before the present stage."""
    groups: list[Group] = field(default_factory=list)
    """If it has stages: the statistics by label."""
    latest: dict[str, float] = field(default_factory=dict)
    columns: dict[str, "array[float]"] = field(default_factory=dict)
    recent: deque[TrialRows] = field(default_factory=deque)
    recent_trials: int = 0

    def copy(self) -> "Progress":
        twin = copy.copy(self)
        twin.latest, twin.recent = dict(self.latest), self.recent.copy()
        twin.columns = {name: column[:] for name, column in self.columns.items()}
        twin.groups = self.groups[:]
        return twin

    def begin_stage(self, name: str, training: Training) -> None:
        record = StageRecord(
            name=name, start=self.epoch, met=False if training.stops_early else None
        )
        earlier = (each for each in self.stages if each["start"] < self.epoch)
        self.stages = (*earlier, record) if name else ()
        self.stage_start, self.streak = self.epoch if name else 0, 0

    def extend(self) -> None:
        """Give a run without stages its epochs and its stop rule anew, from here."""
        self.stage_start, self.streak = self.epoch, 0

    def restarted(self, trials: int, changes: str) -> "Progress":
        """The start of a new run with this one's network, after these trials and changes."""
        start = self.record[-1].copy()
        start.update({"epoch": 0, "trial": 0, "kind": "start", "subject": "", "words": ""})
        if trials or changes:
            start["words"] = f"took the network of an earlier run at its epoch {self.epoch}"
            start["words"] += f" [{changes}]" if changes else ""
        return Progress(bound=self.bound, record=(start,))

    def note(
        self, project: Project, trial: int, kind: str, words: str, subject: str, weights: str | None
    ) -> None:
        """Enter a change from outside in the run's record."""
        *earlier, last = self.record
        change = Change(
            epoch=self.epoch,
            trial=trial,
            kind=kind,
            subject=subject,
            words=words,
            settings=settings_text(project),
            weights=last["weights"] if weights is None else weights,
        )
        if not words and all(change[key] == last[key] for key in ("settings", "weights")):
            return
        # A drag sets one weight many times over.
        again = kind == "edit" and (last["subject"], last["trial"]) == (subject, trial)
        self.record = (*earlier, change) if again else (*earlier, last, change)

    def track(self, statistics: Sequence[str]) -> None:
        """Log these statistics from now on."""
        self.columns = {
            name: self.columns.get(name) or array("d", [math.nan]) * self.epoch
            for name in statistics
        }
        self.latest = {name: value for name, value in self.latest.items() if name in statistics}

    def add_epoch(self, rows: TrialRows, values: dict[str, float], training: Training) -> None:
        self.epoch += 1
        self.latest.update(values)
        for name, column in self.columns.items():
            column.append(values.get(name, math.nan))
        self.recent.append(rows)
        self.recent_trials += len(rows.order)
        if self.divergence:
            self.streak = 0
        elif training.criterion in values:
            passed = training.passes(values[training.criterion])
            self.streak = self.streak + 1 if passed else 0
            if passed and self.first_zero is None:
                self.first_zero = self.epoch
        if self.stages:
            met = self.streak >= training.stop_after if training.stops_early else None
            if met != (last := self.stages[-1])["met"]:
                self.stages = (*self.stages[:-1], {**last, "met": met})

    def keep_trials(self, most: float) -> None:
        """Drop the oldest epochs of the trial log, but never the last."""
        while self.recent_trials > most and len(self.recent) > 1:
            self.recent_trials -= len(self.recent.popleft().order)

    def epoch_log(self, describe: Describe) -> Log:
        """A row has the provenance that the run had when its epoch ended."""
        columns = {name: np.array(column) for name, column in self.columns.items()}
        starts = [change["epoch"] for change in self.record]
        epochs = np.arange(1, self.epoch + 1)
        return Log(
            {"epoch": epochs, **_stage_column(self.stages, epochs), **columns},
            describe(self.record),
            Origins(self.record, starts, describe),
        )


def _stage_column(stages: Sequence[StageRecord], epochs: Ints) -> dict[str, NDArray[Any]]:
    if not stages:
        return {}
    names = np.array(["", *(each["name"] for each in stages)], object)
    return {"stage": names[np.searchsorted([each["start"] for each in stages], epochs)]}


class Origins(Sequence[Origin]):
    """A log's origins, put into words only when read: the window makes a log for each frame."""

    def __init__(self, record: Sequence[Change], starts: Sequence[int], describe: Describe):
        self._record, self._starts, self._describe = record, starts, describe

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        return self._starts[index], self._describe(self._record[: index + 1])


def trial_log(
    rows: Callable[[], Sequence[TrialRows]],
    statistics: Sequence[str],
    record: Sequence[Change],
    describe: Describe,
    stages: Sequence[StageRecord],
    first_epoch: int = 0,
) -> Log:
    parts = rows()
    parts = parts[bisect_left(parts, first_epoch, key=lambda part: part.epoch) :]
    lengths = np.array([len(part.order) for part in parts], np.int64)
    epochs = np.repeat(np.array([part.epoch for part in parts], np.int64), lengths)
    columns = {
        "epoch": epochs,
        **_stage_column(stages, epochs),
        "trial": np.arange(1, lengths.sum() + 1) - np.repeat(lengths.cumsum() - lengths, lengths),
        "name": np.concatenate([np.zeros(0, object), *_names(parts)]),
    }
    for name in statistics:
        values = [
            p.stats[name] if name in p.stats else np.full(len(p.order), np.nan) for p in parts
        ]
        columns[name] = np.concatenate([np.zeros(0, np.float32), *values])
    counts = np.repeat(np.array([part.before for part in parts], np.int64), lengths)
    starts = np.searchsorted(counts + columns["trial"], [each["trial"] for each in record], "right")
    return Log(columns, describe(record), Origins(record, starts.tolist(), describe))


def _names(parts: Sequence[TrialRows]) -> Iterator[NDArray[Any]]:
    """The trials' names, looked up at once for all the epochs in a row that share their events."""
    for _, group in groupby(parts, key=lambda part: id(part.names)):
        same = list(group)
        yield np.array(same[0].names, object)[np.concatenate([part.order for part in same])]
