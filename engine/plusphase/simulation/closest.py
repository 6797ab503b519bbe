"""Statistics that name an answer: its closest pattern, and its class of error."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from plusphase.arrays import Doubles, Flags, Floats, Ints
from plusphase.compiled.jit import kernel
from plusphase.environments.events import NAME, Events
from plusphase.errors import PlusphaseError, choose, unknown
from plusphase.network.base import Network
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.params import KeyedError, Params, param
from plusphase.project.plugins import Statistic
from plusphase.simulation.outcome import Outcome

Namer = Callable[[Outcome], tuple[Floats, Sequence[str]]]
"""Gives each trial's value, and a word for its answer."""


@kernel
def _closest(answers: Floats, known: Floats, tolerance: float, found: Ints, apart: Floats) -> None:
    """Where the tolerance makes patterns equally near, the distance without it decides."""
    for trial in range(len(answers)):
        least = least_exact = np.inf
        for row in range(len(known)):
            counted = exact = 0.0
            for unit in range(known.shape[1]):
                miss = np.float64(answers[trial, unit] - known[row, unit])
                whole = np.float64(answers[trial, unit]) - known[row, unit]  # faint answers count
                exact += whole * whole
                counted += 0.0 if abs(miss) < tolerance else miss * miss
                if counted > least:
                    break
            if counted < least or (counted == least and exact < least_exact):
                least, least_exact, found[trial] = counted, exact, row
        apart[trial] = least


def matcher(patterns: Floats, tolerance: float) -> Callable[[Floats], tuple[Ints, Floats]]:
    """What gives each answer's closest row, the first of equal ones, and its distance."""
    # As bytes, rows sort many times faster. Adding 0 turns −0 into 0.
    whole = np.ascontiguousarray(patterns + 0).view(f"V{patterns.shape[1] * patterns.itemsize}")
    rows = np.sort(np.unique(whole, return_index=True)[1])
    distinct = np.ascontiguousarray(patterns[rows])

    def match(answers: Floats) -> tuple[Ints, Floats]:
        found, apart = np.zeros(len(answers), np.int64), np.zeros(len(answers), np.float32)
        _closest(np.ascontiguousarray(answers), distinct, tolerance, found, apart)
        return rows[found], apart

    return match


class Naming(Statistic):
    """A statistic that matches each answer with the patterns of an environment."""

    layer: str = param(..., "The layer whose answer is matched.", refers="layers")
    among: str = param(..., "The environment with the patterns to match.", refers="environments")
    tolerance: float = param(
        0.5, "The distance is the sum of squared differences of at least this size.", 0
    )

    def reads(self, network: Network[Any]) -> list[str]:
        return [choose("layer with patterns", self.layer, network.layout.named(*PATTERNED))]

    @property
    def words(self) -> list[str]:
        """If there are any, groups count the trials with each, under one more label."""
        return []

    def namer(self, known: Events) -> Namer:
        """It stands in for `scorer`. `known` holds the events of `among`."""
        raise NotImplementedError

    def patterns(self, known: Events, layer: str) -> Floats:
        if layer not in known.given:
            raise PlusphaseError(f"among: {self.among} has no patterns for the layer {layer}.")
        return known.pattern(layer)


class Closest(Naming):
    """Names the pattern closest to the answer, and gives 1 if that is not the target's."""

    label: str = param(NAME, "The label that names the closest pattern.")
    has: dict[str, str] = param({}, "Give 1 if the closest pattern has these labels, instead.")
    gives: Literal["match", "distance"] = param("match", "That 1 or 0, or the distance.")
    by_pool: bool = param(
        False, "Match each pool apart. A label with a letter or word for each pool is spelt out."
    )
    also: str | None = param(
        None,
        "A label that lists an event's other right answers, with | between them, if it has any.",
    )

    def quantity(self) -> str:
        if self.gives == "distance":
            return "distance to the closest pattern"
        wanted = ", ".join(f"{label} {value}" for label, value in self.has.items())
        return f"answers with {wanted}" if wanted else "wrong answers"

    def needs(self, network: Network[Any]) -> list[str]:
        return [] if self.has or self.gives == "distance" else [self.layer]

    def namer(self, known: Events) -> Namer:
        patterns, layer = self.patterns(known, self.layer), known.layout.layers[self.layer]
        pools = layer.pool_units if self.by_pool else np.arange(layer.count)[None]
        matchers = [matcher(patterns[:, pool], self.tolerance) for pool in pools]
        names = [str(each) for each in known.label(self.label)]
        spelt = all(len(name) == len(pools) and " " not in name for name in names)
        parts = [list(name) if spelt else name.split() for name in names]
        parts = [
            p if len(p) == len(pools) else [n] * len(pools)
            for p, n in zip(parts, names, strict=True)
        ]
        for label, value in self.has.items():
            if value not in (values := known.label(label)):
                raise PlusphaseError(f"has: {unknown(label, value, dict.fromkeys(values))}")
        wanted = known.labelled(self.has)

        def matched(answers: Floats) -> tuple[Ints, Floats]:
            """Each is [pool, trial]."""
            found = [match(answers[:, pool]) for match, pool in zip(matchers, pools, strict=True)]
            return np.array([each[0] for each in found]), np.array([each[1] for each in found])

        def name(outcome: Outcome) -> tuple[Floats, Sequence[str]]:
            rows, apart = matched(outcome.act(self.layer))
            if self.gives == "distance":
                values = apart.sum(axis=0)
            elif self.has:
                values = wanted[rows].all(axis=0)
            else:
                # A target that is not among the patterns cannot be the closest of them.
                targets, off = matched(outcome.pattern(self.layer))
                values = ((rows != targets) | (off > 0) | ~np.isfinite(apart)).any(axis=0)
            words = [
                ("" if spelt else " ").join(parts[row][pool] for pool, row in enumerate(each))
                for each in rows.T.tolist()
            ]
            if self.also and self.gives == "match" and not self.has:
                values = values & ~_listed(outcome, self.also, words)
            return values.astype(np.float32), words

        return name


def _listed(outcome: Outcome, label: str, answers: list[str]) -> Flags:
    """Whether each trial's answer is among those that its event has under a label."""
    if not outcome.events.has_label(label):
        return np.zeros(len(answers), bool)
    listed, pairs = outcome.events.label(label), zip(answers, outcome.order.tolist(), strict=True)
    return np.array([a.split() in map(str.split, listed[event].split("|")) for a, event in pairs])


class Nearness(Params):
    """One way in which the closest pattern's event may resemble the one that was shown."""

    layer: str = param(..., "The layer on which their patterns are compared.", refers="layers")
    shared: int = param(0, "The least number of units that are on in both.", 0)
    cosine: float = param(-1.0, "The least cosine between them.", -1, 1)
    without: list[str] = param([], "The names of units that are left out of the comparison.")

    def compared(self, layout: Layout) -> Flags:
        layer = layout.layers[self.layer]
        kept = np.ones(layer.count, bool)
        kept[[layer.units.index(choose("unit", each, layer.units)) for each in self.without]] = 0
        return kept

    def holds(self, shown: Doubles, said: Doubles) -> Flags:
        lengths = np.sqrt((shown * shown).sum(axis=1) * (said * said).sum(axis=1))
        cosine = (shown * said).sum(axis=1) / np.maximum(lengths, 1e-30)
        shared = ((shown >= 0.5) & (said >= 0.5)).sum(axis=1)
        near: Flags = (shared >= self.shared) & (cosine >= self.cosine - 1e-9)
        return near


class AnswerClass(Params):
    """The conditions of one class, which must all hold."""

    distance_over: float | None = param(None, "The closest pattern is farther than this.", 0)
    same: str | None = param(None, "Its event and the one shown have the same value of this label.")
    near: list[str] = param([], "They are near in each of these ways.")


class Classes(Naming):
    """Sorts each answer into the first class that fits, and gives 1 for one that counts."""

    near: dict[str, Nearness] = param({}, "The ways of being near, by name.")
    classes: dict[str, AnswerClass] = param(..., "The classes in order. The rest are `other`.")
    counts: list[str] = param([], "The classes that count; by default, all but `correct`.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, each in self.classes.items():
            for way in set(each.near) - self.near.keys():
                raise KeyedError(f"classes.{name}.near", unknown("nearness", way, self.near))
        for name in set(self.counts) - set(self.words):
            raise KeyedError("counts", unknown("class", name, self.words))
        return self

    @property
    def words(self) -> list[str]:
        complete = any(each == AnswerClass.model_construct() for each in self.classes.values())
        return list(dict.fromkeys([*self.classes, *([] if complete else ["other"])]))

    def needs(self, network: Network[Any]) -> list[str]:
        return [each.layer for each in self.near.values()]

    def quantity(self) -> str:
        return f"{', '.join(self.counts)} answers" if self.counts else "errors"

    def group_labels(self) -> list[str]:
        return [*self.by, "class"]

    def needed_labels(self) -> list[str]:
        return [each.same for each in self.classes.values() if each.same]

    def namer(self, known: Events) -> Namer:
        match, words = matcher(self.patterns(known, self.layer), self.tolerance), self.words
        looks = {way: self.patterns(known, each.layer) for way, each in self.near.items()}
        kept = {way: each.compared(known.layout) for way, each in self.near.items()}
        labels = {label: np.array(known.label(label), object) for label in self.needed_labels()}
        counted = np.array([w in self.counts if self.counts else w != "correct" for w in words])

        def name(outcome: Outcome) -> tuple[Floats, Sequence[str]]:
            rows, apart = match(outcome.act(self.layer))
            near = {
                way: each.holds(
                    outcome.pattern(each.layer)[:, kept[way]].astype(float),
                    looks[way][rows][:, kept[way]].astype(float),
                )
                for way, each in self.near.items()
            }
            chosen = np.full(len(rows), words.index("other") if "other" in words else 0)
            for number, each in reversed(list(enumerate(self.classes.values()))):
                fits = apart > (-1 if each.distance_over is None else each.distance_over)
                if each.same:
                    shown = np.array(outcome.events.label(each.same), object)[outcome.order]
                    fits &= labels[each.same][rows] == shown
                for way in each.near:
                    fits &= near[way]
                chosen[fits] = number
            return counted[chosen].astype(np.float32), [words[each] for each in chosen.tolist()]

        return name
