"""Compiling kernels and their steps."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from plusphase.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counting, which would cost more
# than their arithmetic. Without fastmath, no result depends on how a loop was arranged.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result. Python calls it without the GIL."""
    compiled = numba.njit(**OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel, which only compiled code calls."""
    return cast(
        Function, numba.njit(**OPTIONS, forceinline=True, no_cpython_wrapper=True)(function)
    )
