"""exp, log, powers and sines that give the same bits on every machine.

Those of NumPy and of the C library differ in the last bit between processors and systems, and a
long run then takes another path. These use only arithmetic that IEEE 754 rounds exactly, in a
fixed order. They are good to about 1e-8, which is finer than the float32 that networks hold.

The series are plain arithmetic, so `compiled/elementary.py` runs the same ones on vectors.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plusphase.arrays import Doubles

Numbers = Any
"""A number, an array or a kernel's vector."""

LOG2_E, ROOT_OF_HALF = 1.4426950408889634, 0.7071067811865476
LN2_HEAD, LN2_TAIL = 0.693359375, -2.1219444005469057e-4
"""ln 2 in two parts. The head is so short that its multiples are exact."""


def exp_series(x: Numbers, doublings: Numbers) -> Numbers:
    """e^x/2^doublings, where `doublings` is the whole number nearest to x/ln 2."""
    x = x - doublings * LN2_HEAD - doublings * LN2_TAIL
    square = x * x
    # In pairs of terms, which the processor can work out side by side.
    high = (1 / 24 + x * (1 / 120)) + square * (1 / 720 + x * (1 / 5040))
    return 1 + ((x + square * (1 / 2 + x * (1 / 6))) + square * square * high)


def log_series(fraction: Numbers, doublings: Numbers) -> Numbers:
    """ln(fraction·2^doublings), for a fraction from √½ to √2."""
    ratio = (fraction - 1) / (fraction + 1)
    square = ratio * ratio
    rest = square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9))))
    return doublings * LN2_HEAD + (doublings * LN2_TAIL + ratio * (2 + rest))


def sin_series(turns: Numbers) -> Numbers:
    """The sine of an angle within a quarter of a turn of 0."""
    angle = turns * (2 * np.pi)
    square = angle * angle
    series = 1 - square * (1 / (20 * 21))
    for order in range(18, 0, -2):
        series = 1 - square * (1 / (order * (order + 1))) * series
    return angle * series


def exp(x: ArrayLike) -> Doubles:
    within = np.clip(np.asarray(x, np.float64), -750, 709)
    doublings = np.rint(np.nan_to_num(within) * LOG2_E)
    result: Doubles = np.ldexp(exp_series(within, doublings), doublings.astype(np.int32))
    return result


def log(x: ArrayLike) -> Doubles:
    """The natural logarithm of positive numbers."""
    values = np.asarray(x, np.float64)
    doublings = np.frexp(values * ROOT_OF_HALF)[1]
    result: Doubles = log_series(np.ldexp(values, -doublings), doublings)
    return result


def sin(turns: ArrayLike) -> Doubles:
    """The sine of an angle given in whole turns."""
    angle = np.asarray(turns, np.float64)
    angle = angle - np.rint(angle)
    result: Doubles = np.sign(angle) * sin_series(np.minimum(abs(angle), 0.5 - abs(angle)))
    return result


def cos(turns: ArrayLike) -> Doubles:
    return sin(np.add(turns, 0.25))
