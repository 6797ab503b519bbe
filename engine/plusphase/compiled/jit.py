"""Compiles kernels and their steps, and keeps them on disk. A damaged cache costs a compilation.

Numba's own cache trusts its files, falls back on the installation's folders, and shares an index
between processes without a lock. Here each kernel has one file, which starts with a checksum.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from plusphase.compiled.folder import kernel_folder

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


IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)", re.MULTILINE)
CHECKSUM_BYTES = 32


@cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and file.endswith(".py") else b""


@cache
def _source_digest(module: str) -> str:
    """A hash of a module and of all that it imports from our packages.

    Numba watches only a kernel's own file, and would miss a change to a step that it calls.
    """
    ours, modules = ("plusphase", module.partition(".")[0]), [module]
    for each in modules:
        for imported in map(bytes.decode, IMPORT.findall(_source(each))):
            if imported.partition(".")[0] in ours and imported not in modules:
                modules.append(imported)
    return hashlib.sha256(b"".join(map(_source, modules))).hexdigest()


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


class KernelCache(NullCache):  # type: ignore[misc]
    """What Numba's dispatcher asks before it compiles a kernel, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        module = function.__module__
        self._name = function.__name__
        self._identity = module, function.__code__.co_firstlineno, _source_digest(module)
        # The source says nothing of a function typed at a prompt, or of the values in a closure.
        self._known_by_source = bool(_source(module)) and not function.__closure__

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = sys.version, numba.__version__, llvmlite.__version__
        key = repr((self._identity, signature, codegen.magic_tuple(), versions))
        name = f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.kernel"
        return kernel_folder() / name

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
            checksum, content = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == _checksum(path, content):
                # Readying the compiler takes a third of a second, and loading needs it only for
                # Numba's memory runtime, which a plug-in's kernel may have linked in.
                if b"NRT_" in content:
                    context.refresh()
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._known_by_source or compiled.library.has_dynamic_globals:
            return
        with suppress(OSError, RuntimeError):  # the second, for a user with no home folder
            path, content = self._path(signature, compiled.codegen), dumps(compiled._reduce())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(_checksum(path, content) + content)
