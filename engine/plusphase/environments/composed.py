"""Environments made of other environments' events: scripts and mixtures."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.rules import source_of
from plusphase.errors import PlusphaseError, choose
from plusphase.network.clamping import Treatment
from plusphase.project.params import KeyedError, Params, param
from plusphase.project.plugins import MOST_DRAWS, Environment

Count = Annotated[int, Field(ge=0, le=MOST_DRAWS)]


def _fixed(events: Events) -> Events:
    if events.respond:
        raise PlusphaseError("events that answer the network cannot be rearranged.")
    return events


class Block(Params):
    """A stretch of a script."""

    events: dict[str, Count] | list[str] = param(
        ..., "The events' names in order, as a list or each with how often it comes in a row."
    )
    times: int = param(1, "How often the block is repeated.", 0, MOST_DRAWS)

    @property
    def counted(self) -> list[tuple[str, int]]:
        events = self.events
        return list(events.items()) if isinstance(events, dict) else [(e, 1) for e in events]


class Script(Environment):
    """Another environment's events by name, in blocks. It labels their block and `repeat`."""

    environment: str = param(..., "The environment that has the events.", refers="environments")
    blocks: dict[str, Block] = param(..., "The blocks, in order.")
    label: str = param("block", "The label that gives each event its block's name.")
    sequences: Literal["block", "repeat", "script"] = param(
        "block", "What makes a sequence, at whose start activity and contexts are cleared."
    )
    order: Literal["shuffled", "sequential", "auto"] = param("sequential", "The sequences' order.")

    def source(self, scene: Scene) -> Source:
        count = sum(b.times * sum(n for _, n in b.counted) for b in self.blocks.values())
        if not 0 < count <= MOST_DRAWS:
            raise PlusphaseError(f"blocks: a script has 1 to {MOST_DRAWS:,} events, not {count:,}.")
        scene.check_size(count)
        steps = source_of(scene, self.environment)

        @lru_cache(maxsize=1)
        def scripted(events: Events) -> Events:
            places = {str(name): place for place, name in enumerate(events.names)}
            rows: list[tuple[int, str, str]] = []
            for name, block in self.blocks.items():
                with scene.project.blamed(f"blocks.{name}.events"):
                    once = [(places[choose("event", e, places)], n) for e, n in block.counted]
                picked = [place for place, times in once for _ in range(times)]
                rows += [(p, name, str(n + 1)) for n in range(block.times) for p in picked]
            depth = {"script": 1, "block": 2, "repeat": 3}[self.sequences]
            starts = [not i or row[1:depth] != rows[i - 1][1:depth] for i, row in enumerate(rows)]
            chosen, blocks, repeats = zip(*rows, strict=True)
            made = _fixed(events).picked(np.array(chosen))
            labels = {**made.labels, self.label: blocks, "repeat": repeats}
            return replace(made, labels=labels, starts=np.array(starts))

        return lambda epoch, rng: scripted(steps(epoch, rng))


class Mixture(Environment):
    """The events of several environments together. It adds the label `environment`."""

    environments: list[str] = param(..., "The environments to mix.", refers="environments")
    shares: list[Annotated[float, Field(ge=0, le=1e9)]] = param(
        [], "Each one's share of the training trials; by default, each gives its whole epoch."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.environments:
            raise KeyedError("environments", "name at least one.")
        if self.shares and (len(self.shares) != len(self.environments) or not any(self.shares)):
            raise KeyedError("shares", "give one for each environment, and not all 0.")
        return self

    def source(self, scene: Scene) -> Source:
        sources = [source_of(scene, name) for name in self.environments]

        @lru_cache(maxsize=1)
        def mixed(*parts: Events) -> Events:
            scene.check_size(sum(len(_fixed(each)) for each in parts))
            # What only some parts know of their events is empty for the others.
            names = dict.fromkeys(name for each in parts for name in each.labels)
            labels = {
                name: [value for each in parts for value in each.labels.get(name, [""] * len(each))]
                for name in names
            }
            named = zip(self.environments, parts, strict=True)
            labels["environment"] = [name for name, each in named for _ in range(len(each))]
            usual, sequences = Treatment(), any(each.starts[0] for each in parts)
            treatments = [t for each in parts for t in each.treatments or [usual] * len(each)]
            starts = [each.starts | (sequences and not each.starts[0]) for each in parts]
            events = Events(
                scene.layout,
                [name for each in parts for name in each.names],
                np.concatenate([each.patterns for each in parts]),
                frozenset.intersection(*(each.given for each in parts)),
                np.concatenate(starts),
                labels,
                treatments=treatments if any(each.treatments for each in parts) else (),
            )
            return self._weighted(events, parts)

        return lambda epoch, rng: mixed(*(source(epoch, rng) for source in sources))

    def _weighted(self, events: Events, parts: tuple[Events, ...]) -> Events:
        if not self.shares and all(e.frequencies is None and not e.draws for e in parts):
            return events
        expected = [each.expected_trials() for each in parts]
        if self.shares:
            totals = [math.fsum(each.tolist()) for each in expected]
            factor = math.fsum(totals) / math.fsum(self.shares)
            shared = zip(expected, self.shares, totals, strict=True)
            expected = [each * (share * factor / total) for each, share, total in shared]
        return replace(events, frequencies=np.concatenate(expected))
