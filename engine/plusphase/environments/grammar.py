"""Strings from a finite automaton, shown letter by letter, each with the next as its target."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.params import param
from plusphase.project.plugins import Environment
from plusphase.project.spec import Spec

MOST_EVENTS = 2_000_000
LOST = "?"
"""The node of a typed string that has left the automaton."""


class Grammar(Environment):
    """The letters are the input layer's unit names. A display layer shows the legal next ones."""

    order: Literal["shuffled", "sequential"] = param("sequential", "Strings are fresh anyway.")
    nodes: dict[str, dict[str, str]] = param(
        {},
        "Each node's exits, as letter = next node, all equally likely. A string ends at a node "
        "without exits.",
    )
    start: str | None = param(None, "The node where strings start; by default, the first.")
    positions: dict[str, tuple[float, float]] = param({}, "Where each node is drawn.")
    like: str | None = param(None, "Take the automaton from this grammar.", refers="environments")
    strings: int = param(25, "Fresh strings in an epoch.", 1, 100_000)
    longest: int = param(1000, "A string is cut off after this many letters.", 2, 100_000)

    def automaton(self, spec: Spec) -> "Grammar":
        """The grammar that holds the nodes: this one, or the one that it is like."""
        other = spec.environments[self.like] if self.like else self
        if not isinstance(other, Grammar) or not other.nodes:
            raise PlusphaseError("nodes: give the nodes, or be `like` a grammar that has them.")
        return other

    def source(self, scene: Scene) -> Source:
        speller = Speller(self.automaton(scene.project.spec), scene.layout)
        return lambda epoch, rng: speller.generate(self.strings, self.longest, rng)


class Speller:
    """A grammar's automaton in numbers, which turns paths through it into events."""

    def __init__(self, grammar: Grammar, layout: Layout) -> None:
        self._layout = layout
        self._input, self._target, self._legal = _letter_layers(layout)
        self.letters = layout.layers[self._input].units
        self._nodes = [*grammar.nodes, LOST]
        number = {name: i for i, name in enumerate(grammar.nodes)}
        self.start = number[choose("node", grammar.start or self._nodes[0], number)]
        self.exits = [
            [
                (self.letter(letter), number[choose("node", node, number)])
                for letter, node in exits.items()
            ]
            for exits in (*grammar.nodes.values(), {})
        ]
        """Each node's (letter, next node) pairs."""
        if not self.exits[self.start] or not all(self.exits[n] for _, n in self.exits[self.start]):
            raise PlusphaseError("nodes: every string needs at least two letters.")
        self._allowed = np.zeros((len(self._nodes), len(self.letters)), np.float32)
        for node, exits in enumerate(self.exits):
            self._allowed[node, [letter for letter, _ in exits]] = 1
        self._code = np.eye(len(self.letters), dtype=np.float32)

    def letter(self, written: str) -> int:
        return self.letters.index(choose("letter", written, self.letters))

    def generate(self, strings: int, longest: int, rng: np.random.Generator) -> Events:
        steps: list[int] = []
        draws = _draws(rng)
        for _ in range(strings):
            exits = self.exits[self.start]
            for place in range(longest):
                letter, node = exits[int(next(draws) * len(exits))]
                steps += (place, letter, node)
                if not (exits := self.exits[node]):
                    break
            if len(steps) > 3 * MOST_EVENTS:
                raise PlusphaseError(f"an epoch of this grammar has over {MOST_EVENTS:,} events.")
        return self._events(steps)

    def spell(self, letters: Sequence[int]) -> Events:
        """The events of any string of two letters or more, legal or not."""
        steps: list[int] = []
        node = self.start
        for place, letter in enumerate(letters):
            node = dict(self.exits[node]).get(letter, len(self._nodes) - 1)
            steps += (place, letter, node)
        return self._events(steps)

    def _events(self, steps: list[int]) -> Events:
        place, letter, node = np.array(steps).reshape(-1, 3).T
        followed = np.flatnonzero(place[1:] > 0)
        now, following, node = letter[followed], letter[followed + 1], node[followed]
        patterns = {self._input: self._code[now], self._target: self._code[following]}
        if self._legal:
            patterns[self._legal] = self._allowed[node]
        letters = np.array(self.letters, object)
        labels = {
            "node": np.array(self._nodes, object)[node].tolist(),
            "letter": letters[now].tolist(),
            "next": letters[following].tolist(),
        }
        names = ((letters + "→")[:, None] + letters)[now, following].tolist()
        return Events.of(self._layout, names, patterns, labels, place[followed] == 0)


def _draws(rng: np.random.Generator) -> Iterator[float]:
    while True:
        yield from rng.random(256).tolist()


def _letter_layers(layout: Layout) -> tuple[str, str, str | None]:
    inputs, targets, shown = (layout.named(role) for role in ("input", "target", "display"))
    if len(inputs) != 1 or len(targets) != 1 or not layout.layers[inputs[0]].units:
        raise PlusphaseError(
            "a grammar needs one input layer, whose `units` are the letters, and one target layer."
        )
    if layout.layers[inputs[0]].count > 1000:
        raise PlusphaseError("a grammar has at most 1,000 letters.")
    return inputs[0], targets[0], shown[0] if shown else None
