"""Compiling kernels, with a cache that is never stale and never inside the installation."""

import hashlib
import os
import re
import sys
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
IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)", re.MULTILINE)


@cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and file.endswith(".py") else b""


@cache
def cache_folder(module: str) -> Path:
    """A folder named after the source of a module and of all that it imports from our packages.

    Numba watches only a kernel's own file, and would miss a change to a step that it calls.
    """
    ours, modules = ("plusphase", module.partition(".")[0]), [module]
    for each in modules:
        for imported in map(bytes.decode, IMPORT.findall(_source(each))):
            if imported.partition(".")[0] in ours and imported not in modules:
                modules.append(imported)
    digest = hashlib.sha256(b"".join(map(_source, modules))).hexdigest()
    root = os.environ.get("PLUSPHASE_CACHE") or user_cache_path("plusphase", appauthor=False)
    return Path(root) / "kernels" / digest[:16]


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result. Python calls it without the GIL."""
    compiled = numba.njit(**OPTIONS)(function)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(function.__module__))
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
