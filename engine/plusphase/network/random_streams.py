"""A run's random number generators: one for each purpose, so that no use of one shifts another."""

import math

import numpy as np

from plusphase.arrays import Floats, padded

WEIGHTS, EVENTS, NOISE, TEST_EVENTS, TEST_NOISE, LESIONS, SCENE, ROUNDS = range(8)
"""SCENE is for what an environment draws once and keeps for the whole run."""


def stream(seed: int, purpose: int, *more: int) -> np.random.Generator:
    return np.random.default_rng([purpose, *more, seed])


def noise_state(seed: int, purpose: int) -> int:
    """The start of a stream for use inside kernels."""
    return int(np.random.SeedSequence([purpose, seed]).generate_state(1, np.uint64)[0])


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Normal numbers that are the same on every machine. NumPy's rest on the C library's log."""
    from plusphase.compiled.noise import fill_with_gaussians  # reading a project needs no Numba

    count = math.prod(shape)
    values = np.empty(padded(count), np.float32)
    fill_with_gaussians(rng.bit_generator.random_raw(1), values)
    return values[:count].reshape(shape)
