"""Compiling kernels, with a cache that is never stale and never inside the installation."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counting, which would cost more
# than their arithmetic. Without fastmath, no result depends on how a loop was arranged.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def cache_folder() -> Path:
    """A folder named after the engine's source.

    Numba watches only a kernel's own file, and would miss a change to a step that it calls.
    """
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"plusphase.compiled" in (text := source.read_bytes()):
            digest.update(text)
    root = os.environ.get("PLUSPHASE_CACHE") or user_cache_path("plusphase", appauthor=False)
    return Path(root) / "kernels" / digest.hexdigest()[:16]


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result. Python calls it without the GIL."""
    compiled = numba.njit(**OPTIONS)(function)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        with suppress(RuntimeError):  # with nowhere to write, each start compiles
            compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel, which only compiled code calls."""
    return cast(
        Function, numba.njit(**OPTIONS, forceinline=True, no_cpython_wrapper=True)(function)
    )
