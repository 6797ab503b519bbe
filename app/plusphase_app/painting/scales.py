"""The range of some data, and round steps to divide it by."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np


def extent(arrays: Sequence[Any]) -> tuple[float, float]:
    """The least and the greatest finite value in some arrays; infinities if there is none."""
    low, high = math.inf, -math.inf
    for each in arrays:
        values = np.asarray(each, float)
        finite = True if (flags := np.isfinite(values)).all() else flags
        low = values.min(initial=low, where=finite)
        high = values.max(initial=high, where=finite)
    return float(low), float(high)


def round_step(span: float, most: float, whole: bool = False) -> float:
    """The least of 1, 2, 5, 10, ... that cuts the span into no more than `most` parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    step = next(each * power for each in (1, 2, 5, 10, 20) if each * power * most >= span)
    return max(step, 1) if whole else step
