"""Points in the unit square, or in a cube of as many dimensions as the input has units."""

from typing import Literal

import numpy as np

from plusphase.arrays import Doubles
from plusphase.elementary import cos, sin
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError
from plusphase.network.random_streams import SCENE, standard_normal, stream
from plusphase.project.params import param
from plusphase.project.plugins import Environment

MARGIN = 0.15
"""Clusters' centres keep this far from the edges."""
CANDIDATES = 30
RING = 0.3, 0.5
"""The inner and the outer radius."""


class Cloud(Environment):
    """Points without targets. Three input units named red, green and blue make them colours."""

    shape: Literal["square", "ring", "clusters"] = param(
        "square", "Points fill the square or a ring evenly, or gather round a few centres."
    )
    points: int = param(200, "Points in an epoch.", 1, 1_000_000)
    fresh: bool = param(False, "Draw new points for each epoch, and not once for the run.")
    clusters: int = param(4, "How many centres there are. The run's seed places them.", 1, 100)
    spread: float = param(0.04, "The sd of a cluster's points about its centre.", 0, 1)

    def centres(self, seed: int, dimensions: int) -> Doubles:
        """[cluster, dimension]. Each is the farthest of a few candidates from those before it."""
        rng = stream(seed, SCENE)
        # Not rng.uniform, whose product and sum are fused on some processors.
        candidates = MARGIN + (1 - 2 * MARGIN) * rng.random((self.clusters, CANDIDATES, dimensions))
        centres = candidates[:, 0].copy()
        for index in range(1, self.clusters):
            room = np.full(CANDIDATES, np.inf)
            for centre in centres[:index]:
                room = np.minimum(room, np.linalg.norm(candidates[index] - centre, axis=1))
            centres[index] = candidates[index, room.argmax()]
        return centres

    def source(self, scene: Scene) -> Source:
        layer, dimensions = scene.only_layer("input")
        scene.check_size(max(self.points, self.clusters * CANDIDATES * (self.shape == "clusters")))
        if self.shape == "ring" and dimensions != 2:
            raise PlusphaseError(
                f"shape: a ring needs 2 input units, but {layer} has {dimensions}."
            )
        names = [f"point {number + 1}" for number in range(self.points)]
        labels = {}
        if self.shape == "clusters":
            members = np.arange(self.points) % self.clusters
            middles = self.centres(scene.seed, dimensions)[members]
            labels["cluster"] = [str(member + 1) for member in members.tolist()]

        def draw(epoch: int, rng: np.random.Generator) -> Events:
            if self.shape == "clusters":
                points = middles + self.spread * standard_normal(rng, middles.shape)
            else:
                points = rng.random((self.points, dimensions))
            if self.shape == "ring":
                points = _bent_to_ring(points)
            return Events.of(scene.layout, names, {layer: points}, labels)

        if self.fresh:
            return draw
        events = draw(1, stream(scene.seed, SCENE, 1))
        return lambda epoch, rng: events


def _bent_to_ring(square: Doubles) -> Doubles:
    """The unit square, mapped onto the ring so that even density stays even."""
    inner, outer = RING
    radius = np.sqrt(inner * inner + square[:, :1] * (outer * outer - inner * inner))
    turns = square[:, 1]
    ring: Doubles = 0.5 + radius * np.column_stack([cos(turns), sin(turns)])
    return ring
