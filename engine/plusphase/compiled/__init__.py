"""Numba compilation and the vector operations that the kernels are written in."""
