"""Random numbers inside kernels, from a stream whose whole state is one integer."""

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import LANES, Floats
from plusphase.compiled.elementary import log
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import Vector, load, sqrt, store
from plusphase.elementary import sin_series

Stream = NDArray[np.uint64]

_sin_series = step(sin_series)


@step
def uniform(stream: Stream) -> float:
    """A number in (0, 1], by SplitMix64."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = stream[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) + 1.0) / 2.0**53


@step
def _uniforms(stream: Stream, room: Floats, first: int) -> Vector:
    for place in range(first, first + LANES):
        room[place] = uniform(stream)
    return load(room, first)


@step
def draw_gaussians(stream: Stream, values: Floats, start: int, stop: int) -> None:
    """Fill whole vectors with standard normal numbers, by Box and Muller."""
    for first in range(start, stop, LANES):
        radius = sqrt(-2 * log(_uniforms(stream, values, first)))
        store(values, first, radius * _sin_series(_uniforms(stream, values, first) / 2 - 0.25))


@kernel
def fill_with_gaussians(stream: Stream, values: Floats) -> None:
    draw_gaussians(stream, values, 0, len(values))
