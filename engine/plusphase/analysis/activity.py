"""The input of most analyses: one layer's answers to events, and the events grouped by a label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plusphase.analysis.past import at_epoch
from plusphase.arrays import Doubles, Floats, Ints
from plusphase.display import Columns, Tabular
from plusphase.environments.events import NAME, Events
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation

MOST_EVENTS = 2000
"""Comparing all pairs grows with the square of this, so more events are sampled."""


@dataclass(frozen=True, eq=False, repr=False)
class Activity(Tabular):
    layer: str
    environment: str
    values: Floats
    """[event, unit]"""
    names: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    """The environment's labels for these events, and last their names."""
    total: int
    """How many events the environment has, of which these may be a sample."""
    averaged_by: str = ""
    """If set, each row is the mean of the events with one value of this label."""

    def __repr__(self) -> str:
        return f"<Activity of {self.layer} in {len(self.values):,} events>"

    @property
    def table(self) -> Columns:
        units = {f"{self.layer}[{unit}]": each for unit, each in enumerate(self.values.T)}
        return {NAME: self.names, **self.labels, **units}

    def label_name(self, wanted: str | None = None) -> str:
        """The label that `wanted` stands for; by default, the first that groups the events."""
        if wanted:
            return choose("label", wanted, self.labels)
        grouping = (name for name, each in self.labels.items() if 1 < len(set(each)) < len(each))
        return next(grouping, NAME)


def layer_activity(
    sim: Simulation,
    layer: str,
    environment: str | None = None,
    epoch: int | None = None,
    average: str | None = None,
    where: Mapping[str, str] | None = None,
) -> Activity:
    """Test every event, and keep the answers to at most `MOST_EVENTS` of them.

    `epoch` takes the weights and events of that epoch's end, in place of the present ones.
    `average` names a label, and gives the mean answer for each of its values.
    `where` keeps only the events with these labels, such as the last of each sequence.
    """
    layer = choose("layer", layer, sim.layout.layers)
    tested = sim if epoch is None else at_epoch(sim, epoch)
    return activity_in(tested.test(environment, score=False), layer, average, where)


def activity_in(
    outcome: Outcome, layer: str, average: str | None = None, where: Mapping[str, str] | None = None
) -> Activity:
    """A layer's answers in a test."""
    events = outcome.events
    layer = choose("layer", layer, events.layout.layers)
    values = outcome.act(layer)
    if where:
        if not len(rows := np.flatnonzero(events.labelled(where))):
            wanted = " and ".join(f"{label} = {value}" for label, value in where.items())
            raise PlusphaseError(f"where: no event has {wanted}.")
        events, values = events.picked(rows), values[rows]
    labels = {**events.labels, NAME: events.names}
    if average:
        known = averaging_labels(events)
        average = choose("label", average, known)
        values, labels = _averaged(values, labels | {average: known[average]}, average)
    kept = sample(len(values))
    picked = {name: [str(each[i]) for i in kept.tolist()] for name, each in labels.items()}
    about = picked[NAME], picked, len(values), average or ""
    return Activity(layer, outcome.environment, values[kept], *about)


def averaging_labels(events: Events) -> dict[str, Sequence[str]]:
    """The events' labels and names, and each input layer in which they turn on one named unit."""
    labels = dict(events.labels)
    for name in events.layout.named("input"):
        units, on = events.layout.layers[name].units, events.pattern(name) > 0
        if units and spelled(name, labels) is None and (on.sum(axis=1) == 1).all():
            labels[name] = [units[unit] for unit in on.argmax(axis=1).tolist()]
    return labels | {NAME: events.names}


def _averaged(
    values: Floats, labels: Mapping[str, Sequence[str]], by: str
) -> tuple[Floats, dict[str, Sequence[str]]]:
    """The means are named by the label's values, and keep the labels that their events agree on."""
    groups = Groups.of(labels[by])
    sums = np.zeros((len(groups.names), values.shape[1]))
    np.add.at(sums, groups.codes, values)
    firsts = np.unique(groups.codes, return_index=True)[1]
    columns = {name: np.array(each, object) for name, each in labels.items() if name != NAME}
    agreed: dict[str, Sequence[str]] = {
        name: each[firsts].tolist()
        for name, each in columns.items()
        if (each == each[firsts][groups.codes]).all()
    }
    means = sums / np.bincount(groups.codes)[:, None]
    return means.astype(np.float32), agreed | {NAME: groups.names}


def answers_to(sim: Simulation, layer: str, patterns: Doubles | list[Floats]) -> Outcome:
    """Test each of these patterns on one input layer, with no memory of the one before."""
    count = len(patterns)
    events = Events.of(sim.layout, [""] * count, {layer: patterns}, starts=np.ones(count))
    return sim.test(events, score=False)


def sample(count: int) -> Ints:
    """Which of so many events are analysed, in order: all, or always the same random ones."""
    if count <= MOST_EVENTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, MOST_EVENTS, replace=False))


def as_patterns(activity: ArrayLike) -> Doubles:
    """[event, unit] in double precision, checked."""
    patterns = np.asarray(activity, np.float64)
    if patterns.ndim != 2 or not patterns.size:
        raise PlusphaseError("an analysis needs a row of activity for each event.")
    if not np.isfinite(patterns).all():
        raise PlusphaseError("the activity is not finite: the weights have grown without bound.")
    return patterns


class Stretch(NamedTuple):
    """Consecutive events of one group, from `start` up to but not including `stop`."""

    group: int
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str]
    """The label's values, sorted as a person would: 2 before 10."""
    codes: Ints
    """Each event's place among those."""

    @classmethod
    def of(cls, labels: Sequence[object]) -> "Groups":
        texts = [str(label) for label in labels]
        names = sorted(sorted(set(texts)), key=_natural)  # 0 and 00 tie as numbers
        places = {name: place for place, name in enumerate(names)}
        return cls(names, np.array([places[text] for text in texts], np.int64))

    def stretches(self, order: Ints) -> list[Stretch]:
        """Where events of one group follow each other, when they stand in this order."""
        codes = self.codes[order]
        edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
        return [Stretch(int(codes[start]), start, stop) for start, stop in pairwise(edges)]


def _natural(text: str) -> list[str | float]:
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", text.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
