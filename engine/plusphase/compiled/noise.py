"""Random numbers inside kernels, from a stream whose whole state is one integer."""

import math

import numpy as np
from numpy.typing import NDArray

from plusphase.compiled.jit import step

Stream = NDArray[np.uint64]


@step
def uniform(stream: Stream) -> float:
    """A number in (0, 1], by SplitMix64."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = stream[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) + 1.0) / 2.0**53


@step
def gaussian(stream: Stream) -> float:
    """A standard normal number, by Box and Muller."""
    return math.sqrt(-2.0 * math.log(uniform(stream))) * math.cos(math.tau * uniform(stream))
