"""Patterns to remember, and corrupted cues to recall them from."""

from typing import Literal

import numpy as np

from plusphase.arrays import Flags
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError
from plusphase.network.random_streams import SCENE, stream
from plusphase.project.params import param
from plusphase.project.plugins import Environment

UNKNOWN = 0.5


class RandomPatterns(Environment):
    """Each target is a pattern with about half its units on, and its input is a cue for it.

    The run's seed fixes the patterns, and a larger `count` keeps those of a smaller one.
    """

    like: str | None = param(
        None,
        "Another such environment, whose keys hold where this has none.",
        refers="environments",
    )
    count: int = param(5, "How many patterns there are.", 1, 10_000)
    first: str | None = param(
        None, "An environment whose inputs serve as the first patterns.", refers="environments"
    )
    exemplars: int = param(
        0, "If not 0, each pattern is a prototype, seen only through so many exemplars.", 0, 1000
    )
    distortion: float = param(
        0.15, "The share of its prototype's units that an exemplar flips.", 0, 1
    )
    target: Literal["exemplar", "prototype"] = param(
        "exemplar", "Which is the right answer to a cue made from an exemplar."
    )
    cues: int = param(1, "Cues for each pattern or exemplar in an epoch.", 1, 1000)
    noise: float = param(0.1, "The share of a cue's units that are flipped.", 0, 1)
    missing: float = param(0.0, "The share of a cue, from the bottom up, left blank at 0.5.", 0, 1)

    def source(self, scene: Scene) -> Source:
        if self.like is not None:
            return self.in_full(scene.project.spec).source(scene)
        (cue_layer, units), (target_layer, _) = (scene.only_layer(r) for r in ("input", "target"))
        each = max(self.exemplars, 1)
        scene.check_size(self.count * each * self.cues)
        titles, prototypes = self._prototypes(scene, cue_layer, units)
        family = np.repeat(np.arange(self.count), each)
        studied, names = prototypes, titles
        if self.exemplars:
            studied = _flipped(prototypes[family], self.distortion, stream(scene.seed, SCENE, 1))
            names = [f"{title}.{number + 1}" for title in titles for number in range(each)]
        # Neighbouring events then belong to different patterns, which is how one browses them.
        rows = np.tile(np.arange(len(family)).reshape(self.count, each).T.ravel(), self.cues)
        targets = prototypes[family[rows]] if self.target == "prototype" else studied[rows]
        labels = {"pattern": [titles[index] for index in family[rows].tolist()]}
        names = [names[row] for row in rows.tolist()]

        def draw(epoch: int, rng: np.random.Generator) -> Events:
            cues = _flipped(studied[rows], self.noise, rng).astype(np.float32)
            cues[:, : round(self.missing * units)] = UNKNOWN
            return Events.of(scene.layout, names, {cue_layer: cues, target_layer: targets}, labels)

        return draw

    def _prototypes(self, scene: Scene, layer: str, units: int) -> tuple[list[str], Flags]:
        names = [f"P{number + 1}" for number in range(self.count)]
        patterns = stream(scene.seed, SCENE).random((self.count, units)) < 0.5
        if self.first is not None:
            environment = scene.project.spec.environments[self.first]
            if environment.kind.casefold() not in ("table", "patterns"):
                raise PlusphaseError(f"first: {self.first} should be a table or written patterns.")
            events = environment.source(scene)(1, stream(scene.seed, SCENE))
            if layer not in events.given:
                raise PlusphaseError(f"first: {self.first} has no patterns for the layer {layer}.")
            given = min(len(events), self.count)
            names[:given] = events.names[:given]
            patterns[:given] = events.pattern(layer)[:given] >= 0.5
        return names, patterns


def _flipped(patterns: Flags, share: float, rng: np.random.Generator) -> Flags:
    """Each pattern with just this share of its units, chosen at random, flipped."""
    flips = np.arange(patterns.shape[1]) < round(share * patterns.shape[1])
    flipped: Flags = patterns ^ rng.permuted(np.broadcast_to(flips, patterns.shape), axis=1)
    return flipped
