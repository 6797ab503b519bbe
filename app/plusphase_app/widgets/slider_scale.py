"""How a slider's positions map to a parameter's values."""

import math
from dataclasses import dataclass

from plusphase.project.listing import Parameter

STEPS = 200


def is_number(parameter: Parameter) -> bool:
    return parameter.type in (int, float) and not parameter.options


@dataclass(frozen=True)
class Scale:
    """A declared range may be vast, so a slider covers the part around the starting value."""

    low: float
    high: float
    whole: bool
    power: int
    """Above 1, small values get more of the slider, as a learning rate needs."""

    @classmethod
    def around(cls, parameter: Parameter) -> "Scale":
        value, whole = parameter.value or 0, parameter.type is int
        low = -math.inf if parameter.low is None else parameter.low
        high = math.inf if parameter.high is None else parameter.high
        reach = max(4 * abs(value), 10 if whole else 1)
        if high - low > 2 * reach:
            low, high = max(low, -reach), min(high, reach)
        is_small = not whole and low >= 0 and value - low < (high - low) / 10
        return cls(low, high, whole, 3 if is_small else 1)

    @property
    def steps(self) -> int:
        return min(round(self.high - self.low), STEPS) if self.whole else STEPS

    def value(self, position: int) -> float:
        value = self.low + (self.high - self.low) * (position / max(self.steps, 1)) ** self.power
        rounded = round(value) if self.whole else float(f"{value:.{4 - min(self.power, 2)}g}")
        return min(max(rounded, self.low), self.high)

    def position(self, value: float) -> int:
        share = min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1)
        return round(self.steps * math.pow(share, 1 / self.power))
