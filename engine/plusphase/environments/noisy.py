"""Another environment's events, with noise on their inputs."""

from dataclasses import replace

import numpy as np

from plusphase.arrays import Floats
from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.rules import source_of
from plusphase.errors import PlusphaseError
from plusphase.network.random_streams import standard_normal
from plusphase.project.params import param
from plusphase.project.plugins import Environment


class Noisy(Environment):
    """Training draws fresh noise each epoch; every test of a run gets the same. Targets stay."""

    environment: str = param(..., "The environment with the clean events.", refers="environments")
    sd: float = param(0.0, "The standard deviation of Gaussian noise on each input.", 0, 10)
    flip: float = param(
        0.0, "The share of an event's inputs that swap between the lowest and highest value.", 0, 1
    )
    erase: int = param(0, "How many of an event's active inputs are set to 0, in each layer.", 0)
    copies: int = param(1, "How many noisy versions each event has in an epoch.", 1, 10_000)

    def source(self, scene: Scene) -> Source:
        original = scene.project.spec.environments[self.environment]
        if isinstance(original, Noisy):
            raise PlusphaseError(f"environment: {self.environment} should be one without noise.")
        clean = source_of(scene, self.environment)

        def noisy(epoch: int, rng: np.random.Generator) -> Events:
            events = clean(epoch, rng)
            scene.check_size(len(events) * self.copies)
            events = self._repeated(events)
            for layer in scene.layout.named("input"):
                patterns = events.pattern(layer)
                self._add_noise(patterns, rng)
                events.patterns[:, scene.layout.units(layer)] = patterns
            return events

        return noisy

    def _repeated(self, events: Events) -> Events:
        """The copies follow one another, which keeps sequences whole."""
        return replace(
            events,
            names=[*events.names] * self.copies,
            patterns=np.tile(events.patterns, (self.copies, 1)),
            treatments=[*events.treatments] * self.copies,
            frequencies=None
            if events.frequencies is None
            else np.tile(events.frequencies, self.copies),
            draws=events.draws * self.copies,
            starts=np.tile(events.starts, self.copies),
            labels={name: [*each] * self.copies for name, each in events.labels.items()},
        )

    def _add_noise(self, patterns: Floats, rng: np.random.Generator) -> None:
        units = patterns.shape[1]
        if self.erase:
            lots = np.where(patterns > 0, rng.random(patterns.shape), np.inf)
            turns = lots.argsort(axis=1, kind="stable").argsort(axis=1)
            patterns[(turns < self.erase) & (patterns > 0)] = 0
        if count := round(self.flip * units):
            chosen = np.broadcast_to(np.arange(units) < count, patterns.shape)
            flipped = rng.permuted(chosen, axis=1)
            patterns[flipped] = patterns.min() + patterns.max() - patterns[flipped]
        if self.sd:
            patterns += self.sd * standard_normal(rng, patterns.shape)
