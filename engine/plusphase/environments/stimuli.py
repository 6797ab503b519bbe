"""Spots and bars of light on a sheet of input units."""

from typing import Literal

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.elementary import cos, sin
from plusphase.environments.events import Events, Scene, Source
from plusphase.project.params import Params, param
from plusphase.project.plugins import Environment

Shape = Literal["spot", "bar", "edge", "even"]


def offsets(
    size: tuple[int, int], centre: tuple[float, float] = (0, 0), angle: float = 0
) -> tuple[Doubles, Doubles]:
    """Each unit's distance from a centre, along a direction and across it.

    The centre is counted from the sheet's middle, and the angle anticlockwise from horizontal.
    """
    rows, columns = np.divmod(np.arange(size[0] * size[1]), size[0])
    x, y = columns - (size[0] - 1) / 2 - centre[0], rows - (size[1] - 1) / 2 - centre[1]
    right, up = cos(angle / 360), sin(angle / 360)
    return x * right + y * up, y * right - x * up


class Stimulus(Params):
    """Light on a dark ground, or the reverse."""

    shape: Shape = param("spot", "A disc, a stripe, half of the sheet, or all of it.")
    x: float = param(0.0, "Units to the right of the sheet's middle.")
    y: float = param(0.0, "Units above the sheet's middle.")
    size: float = param(3.0, "A spot's diameter or a bar's width, in units.", 0, 10_000)
    angle: float = param(0.0, "A bar's or an edge's degrees, anticlockwise from horizontal.")
    dark: bool = param(False, "Dark on a light ground.")

    def image(self, size: tuple[int, int]) -> Floats:
        """The light on each unit of a sheet. One that the border crosses gets a part."""
        along, across = offsets(size, (self.x, self.y), self.angle)
        depth = {
            "spot": self.size / 2 - np.sqrt(along**2 + across**2),
            "bar": self.size / 2 - abs(across),
            "edge": across,
            "even": np.ones_like(along),
        }[self.shape]
        most = min(self.size, 1) if self.shape in ("spot", "bar") else 1
        light = (depth + 0.5).clip(0, most).astype(np.float32)
        return 1 - light if self.dark else light


class Stimuli(Environment):
    """Named stimuli, each shown on every input layer."""

    events: dict[str, Stimulus] = param(..., "The stimuli, by name.")

    def source(self, scene: Scene) -> Source:
        layout = scene.layout
        scene.check_size(len(self.events))
        patterns = {
            name: [each.image(layout.layers[name].size) for each in self.events.values()]
            for name in layout.named("input")
        }
        labels = {"shape": [each.shape for each in self.events.values()]}
        events = Events.of(layout, list(self.events), patterns, labels)
        return lambda epoch, rng: events
