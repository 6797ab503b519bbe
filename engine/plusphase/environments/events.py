"""Events: what an environment gives to a network."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from plusphase.arrays import Doubles, Flags, Floats, Ints
from plusphase.display import Columns, Tabular
from plusphase.errors import PlusphaseError, choose, spelled, unknown
from plusphase.network.clamping import Treatment
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.project import Project
from plusphase.project.structure import Clamp, Role

MOST_VALUES = 50_000_000
"""An epoch's events times the units that they give patterns for."""
NAME = "name"
"""The label that every event has: its own name."""


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number, such as a column of masses, that some of a layer's units stand for."""

    name: str
    layer: str
    units: Ints
    """One unit whose activity is the number, or a row on which a bump's place is."""
    ends: tuple[float, float]
    values: Doubles
    """Each event's true value."""

    def read(self, activity: Floats) -> Doubles:
        """The numbers that the layer's activity, [event, unit], stands for."""
        part = activity[:, self.units].astype(np.float64)
        share = part[:, 0]
        if len(self.units) > 1:
            part += 1e-9  # a silent row answers with its middle
            share = (part * np.linspace(0, 1, len(self.units))).sum(axis=1) / part.sum(axis=1)
        return self.ends[0] + share * (self.ends[1] - self.ends[0])


@dataclass(frozen=True, eq=False, repr=False)
class Events(Tabular):
    """The events of one epoch. Make them with `Events.of`, and never change them."""

    layout: Layout
    names: Sequence[str]
    patterns: Floats
    """[event, unit], as the layout places the units."""
    given: frozenset[str]
    """The layers that have patterns; the others' are zero."""
    starts: Flags
    """True where a sequence starts. All False if the events form no sequences."""
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What else is known of each event, such as its agent or its node, to group and colour by."""
    quantities: Sequence[Quantity] = ()
    respond: "Respond | None" = None
    """For an environment that answers the network. All events but the first are then stand-ins,
    which fix the epoch's length, sequences and treatments. They run in order, made when due."""
    treatments: Sequence[Treatment] = ()
    """Each event's clamps and whether it learns; empty if all are as usual. See `treated`."""
    frequencies: Doubles | None = None
    """How often each comes in a training epoch, if not once. A sequence has its first event's."""
    draws: int = 0
    """If not 0, a training epoch draws this many, in proportion to the frequencies."""

    @classmethod
    def of(
        cls,
        layout: Layout,
        names: Sequence[str],
        patterns: Mapping[str, ArrayLike],
        labels: Mapping[str, Sequence[str]] | None = None,
        starts: ArrayLike | None = None,
    ) -> "Events":
        """Events from an [event, unit] array for each layer."""
        if not len(names):
            raise PlusphaseError("there are no events.")
        flat = np.zeros((len(names), layout.pattern_width), np.float32)
        for layer, pattern in patterns.items():
            if layer not in (allowed := layout.named(*PATTERNED)):
                raise PlusphaseError(unknown("input, target or display layer", layer, allowed))
            with np.errstate(over="ignore"):
                values = np.asarray(pattern, np.float32).reshape(len(names), -1)
            if values.shape[1] != (count := layout.layers[layer].count):
                raise PlusphaseError(
                    f"{layer} has {count} units, but its patterns have {values.shape[1]} values."
                )
            if not np.isfinite(values).all():
                raise PlusphaseError(f"a pattern for {layer} holds a value that is not finite.")
            flat[:, layout.units(layer)] = values
        flags = np.zeros(len(names), bool) if starts is None else np.array(starts, bool)
        return cls(layout, names, flat, frozenset(patterns), flags, labels or {})

    def __len__(self) -> int:
        return len(self.patterns)

    def __repr__(self) -> str:
        return f"<{len(self):,} events for {', '.join(sorted(self.given))}>"

    @property
    def table(self) -> Columns:
        """Names, labels, and a matrix column for each layer."""
        layers = (name for name in self.layout.layers if name in self.given)
        units = {f"{n}[{i}]": each for n in layers for i, each in enumerate(self.pattern(n).T)}
        return {NAME: self.names, **self.labels, **units}

    def pattern(self, layer: str) -> Floats:
        """One layer's patterns, [event, unit]."""
        return self.patterns[:, self.layout.units(layer)]

    def treated(
        self,
        which: ArrayLike = True,
        clamps: Mapping[str, Clamp | Mapping[str, Clamp]] = {},
        learn: bool = True,
    ) -> "Events":
        """These events, with the flagged ones given this `Treatment` in place of any they had."""
        new, flags = Treatment(clamps, learn), np.broadcast_to(which, len(self)).tolist()
        old = self.treatments or [Treatment()] * len(self)
        return replace(self, treatments=[new if f else e for f, e in zip(flags, old, strict=True)])

    def has_label(self, name: str) -> bool:
        return spelled(name, [*self.labels, NAME]) is not None

    def label(self, name: str) -> Sequence[str]:
        """Each event's value of a label."""
        known = {NAME: self.names, **self.labels}
        return known[choose("label", name, known)]

    def picked(self, which: Ints) -> "Events":
        """The events with these numbers, each once in an epoch."""
        rows = which.tolist()
        return Events(
            self.layout,
            [self.names[row] for row in rows],
            self.patterns[which],
            self.given,
            self.starts[which],
            {name: [each[row] for row in rows] for name, each in self.labels.items()},
            [replace(each, values=each.values[which]) for each in self.quantities],
            treatments=[self.treatments[row] for row in rows] if self.treatments else (),
        )

    def labelled(self, wanted: Mapping[str, str]) -> Flags:
        """Which events have all these labels."""
        chosen = np.ones(len(self), bool)
        for label, value in wanted.items():
            chosen &= [
                each == value for each in (self.label(label) if self.has_label(label) else [None])
            ]
        return chosen

    def _firsts(self) -> Ints:
        """Where each sequence starts. Without sequences, each event is one."""
        return np.flatnonzero(self.starts) if self.starts[0] else np.arange(len(self))

    def expected_trials(self) -> Doubles:
        """How often each event comes in a training epoch, on average."""
        firsts = self._firsts()
        often = np.ones(len(firsts)) if self.frequencies is None else self.frequencies[firsts]
        if not often.any():
            raise PlusphaseError("frequency: the first event of every sequence has 0.")
        if self.draws:
            often = often * (self.draws / math.fsum(often.tolist()))
        return often.repeat(np.diff(firsts, append=len(self)))

    def training_order(self, rng: np.random.Generator, in_order: bool) -> Ints:
        """The events of a training epoch, as often as their frequencies say."""
        if self.frequencies is None and not self.draws:
            return np.arange(len(self)) if in_order else self.shuffled(rng)
        firsts = self._firsts()
        often, chosen = self.expected_trials()[firsts], np.zeros(0, np.int64)
        if not self.draws:  # a fraction is the chance of one more
            counts = np.floor(often + rng.random(len(often))).astype(np.int64)
            chosen = np.arange(len(often)).repeat(counts)
        if not len(chosen):
            bounds = np.cumsum(often)
            chosen = np.searchsorted(bounds, rng.random(self.draws or 1) * bounds[-1], "right")
        chosen = np.sort(chosen) if in_order else rng.permutation(chosen)
        return self._events_of(chosen)

    def order_in_rounds(
        self, epoch: int, shuffler: Callable[[int], np.random.Generator] | None
    ) -> Ints:
        """The `draws` that follow those of so many epochs. `shuffler` serves a round by number."""
        count = len(self._firsts())
        first, skipped = divmod(epoch * self.draws, count)
        if shuffler is None or count == 1:
            return self._events_of((skipped + np.arange(self.draws)) % count)
        rounds = np.tile(np.arange(count), ((skipped + self.draws - 1) // count + 1, 1))
        # The first and the last are shared with other epochs, which must find the same order.
        rounds[1:-1] = shuffler(first + 1).permuted(rounds[1:-1], axis=1)
        for place in (0, len(rounds) - 1):
            rounds[place] = shuffler(first + place).permutation(count)
        return self._events_of(rounds.ravel()[skipped:][: self.draws])

    def _events_of(self, chosen: Ints) -> Ints:
        """The events of the sequences with these numbers."""
        firsts = self._firsts()
        lengths = np.diff(firsts, append=len(self))[chosen]
        if lengths.sum() > MOST_VALUES:
            raise PlusphaseError(
                f"an epoch of {lengths.sum():,} trials is too long. Lower `draws`."
            )
        order: Ints = (firsts[chosen] - lengths.cumsum() + lengths).repeat(lengths)
        return order + np.arange(len(order))

    def shuffled(self, rng: np.random.Generator) -> Ints:
        """A random order that keeps each sequence together."""
        if not self.starts[0]:
            return rng.permutation(len(self.patterns))
        sequence = np.cumsum(self.starts) - 1
        return np.argsort(rng.permutation(sequence[-1] + 1)[sequence], kind="stable")


Source = Callable[[int, np.random.Generator], Events]
"""Gives the events of an epoch, counted from 1. All its randomness comes from the generator."""

Respond = Callable[[Events, int, Mapping[str, Floats], np.random.Generator], Events]
"""Makes the next event from the events so far, the last one's index, and its answer by layer.

It must keep no state of its own, so that a run can be copied and saved: what the world has to
remember goes into the event's patterns or labels.
"""


@dataclass(frozen=True)
class Scene:
    """The project, network layout and run that an environment makes events for."""

    project: Project
    layout: Layout
    seed: int
    """The run's seed, for what is drawn once and then holds for the whole run."""
    within: tuple[str, ...] = ()
    """The environments that are being built, each from the next."""

    def only_layer(self, role: Role) -> tuple[str, int]:
        """The name and the number of units of the one layer that has a role."""
        names = self.layout.named(role)
        if len(names) != 1:
            raise PlusphaseError(f'this needs one layer with role "{role}", not {len(names)}.')
        return names[0], self.layout.layers[names[0]].count

    def check_size(self, events: int) -> None:
        if (values := events * self.layout.pattern_width) > MOST_VALUES:
            raise PlusphaseError(
                f"{events:,} events take {values:,} values, over the limit of {MOST_VALUES:,}."
            )
