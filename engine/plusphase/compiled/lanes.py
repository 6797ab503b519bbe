"""The length of the kernels' vectors. It is apart from `simd` so that using it needs no Numba."""

LANES = 16
"""Kernels work on this many units at a time, so each layer is padded to a multiple."""


def padded(count: int) -> int:
    """The least multiple of LANES that holds this many."""
    return -(-count // LANES) * LANES
