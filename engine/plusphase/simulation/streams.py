"""A run's separate streams of chance, so that no use of one can shift another."""

import numpy as np

WEIGHTS, EVENTS, NOISE, TEST_EVENTS, TEST_NOISE, LESIONS, SCENE = range(7)
"""SCENE is for what an environment draws once and keeps for the whole run."""


def stream(seed: int, purpose: int, *more: int) -> np.random.Generator:
    return np.random.default_rng([purpose, *more, seed])


def noise_state(seed: int, purpose: int) -> int:
    """The start of a stream for use inside kernels."""
    return int(np.random.SeedSequence([purpose, seed]).generate_state(1, np.uint64)[0])
