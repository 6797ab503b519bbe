"""Colour scales."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from plusphase_app.painting.scales import extent, round_step
from plusphase_app.painting.text import number
from plusphase_app.theme.theme import Pixels, Theme


@dataclass(frozen=True)
class ColorScale:
    """One that reaches below zero shows sign, and should reach as far above."""

    low: float = 0.0
    high: float = 1.0

    @classmethod
    def around(cls, *arrays: ArrayLike, low: float = 0.0, high: float = 0.0) -> "ColorScale":
        """The round scale that holds these values, and at least `low` to `high`."""
        least, most = extent([*arrays, low, high])
        reach = max(-least, most) or 1.0
        if reach > max(-low, high):
            step = round_step(reach, 3)
            reach = math.ceil(reach / step - 1e-3) * step
        return cls(-reach if least < 0 else 0.0, reach)

    def pixels(self, values: ArrayLike, theme: Theme) -> Pixels:
        return theme.colorize(values, self.low, self.high)

    @property
    def labels(self) -> list[str]:
        return [number(value) for value in (self.low, (self.low + self.high) / 2, self.high)]
