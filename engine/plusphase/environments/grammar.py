"""Strings from a finite automaton, shown letter by letter, each with the next as its target."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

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
        "Each node's exits, as letter or class = next node. A string ends at a node without exits.",
    )
    classes: dict[str, list[str]] = param(
        {}, "Each class's letters or words, which are equally likely. It may list other classes."
    )
    chances: dict[str, dict[str, Annotated[float, Field(gt=0, le=1e9)]]] = param(
        {}, "By node: how likely its exits are, in proportion. An exit that is left out has 1."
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
        self._classes = _members(grammar.classes, self.letters)
        chances = {choose("node", node, number): own for node, own in grammar.chances.items()}
        self.exits: list[list[tuple[int, int]]] = []
        """Each node's (letter, next node) pairs."""
        self._bounds: list[list[float]] = []
        """The running sums of their chances."""
        self._exit_names = np.full((len(self._nodes), len(self.letters)), "", object)
        for name, written in (*grammar.nodes.items(), (LOST, {})):
            self._add_node(name, written, chances.get(name, {}), number)
        if not self.exits[self.start] or not all(self.exits[n] for _, n in self.exits[self.start]):
            raise PlusphaseError("nodes: every string needs at least two letters.")
        self._allowed = np.zeros((len(self._nodes), len(self.letters)), np.float32)
        for node, exits in enumerate(self.exits):
            self._allowed[node, [letter for letter, _ in exits]] = 1
        self._code = np.eye(len(self.letters), dtype=np.float32)

    def _add_node(
        self, name: str, written: dict[str, str], chances: dict[str, float], number: dict[str, int]
    ) -> None:
        chances = {choose(f"exit from {name} called", n, written): p for n, p in chances.items()}
        exits, shares, taken = [], [], self._exit_names[len(self.exits)]
        for way, node in written.items():
            known = way if way in self._classes else self._known(way)
            members = self._classes.get(known) or [known]
            for letter in map(self.letters.index, members):
                if taken[letter]:
                    raise PlusphaseError(
                        f"nodes.{name}: {self.letters[letter]} would leave by both {taken[letter]} "
                        f"and {way}. Give a node's exits classes that do not overlap."
                    )
                taken[letter] = way
                exits.append((letter, number[choose("node", node, number)]))
                shares.append(chances.get(way, 1) / len(members))
        self.exits.append(exits)
        self._bounds.append(list(accumulate(shares)))

    def _known(self, written: str) -> str:
        what = "letter or class" if self._classes else "letter"
        return choose(what, written, [*self.letters, *self._classes])

    def letter(self, written: str) -> int:
        return self.letters.index(choose("letter", written, self.letters))

    def generate(self, strings: int, longest: int, rng: np.random.Generator) -> Events:
        steps: list[int] = []
        draws = _draws(rng)
        for _ in range(strings):
            node = self.start
            for place in range(longest):
                bounds = self._bounds[node]
                letter, node = self.exits[node][bisect(bounds, next(draws) * bounds[-1])]
                steps += (place, letter, node)
                if not self.exits[node]:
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
        if self._classes:
            holding = [
                [name for name, members in self._classes.items() if each in members] or [each]
                for each in self.letters
            ]
            for label, which in (("class", 0), ("subclass", -1)):
                labels[label] = np.array([each[which] for each in holding], object)[now].tolist()
            labels["exit"] = self._exit_names[node, following].tolist()
        names = ((letters + "→")[:, None] + letters)[now, following].tolist()
        return Events.of(self._layout, names, patterns, labels, place[followed] == 0)


def _members(classes: dict[str, list[str]], letters: Sequence[str]) -> dict[str, list[str]]:
    """Each class's letters, with those of the classes that it lists."""
    known = [*letters, *classes]
    listed = {
        name: [n if n in known else choose("letter or class", n, known) for n in members]
        for name, members in classes.items()
    }
    found: dict[str, list[str]] = {}
    try:
        for name in filter(classes.__contains__, TopologicalSorter(listed).static_order()):
            if name in letters or not listed[name]:
                raise PlusphaseError(f"classes.{name}: give it members, and a name of its own.")
            found[name] = [
                *dict.fromkeys(n for each in listed[name] for n in found.get(each, [each]))
            ]
    except CycleError as error:
        raise PlusphaseError(f"classes: {error.args[1][0]} contains itself.") from None
    return {name: found[name] for name in classes}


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
