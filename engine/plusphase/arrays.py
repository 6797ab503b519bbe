"""The engine's array types, and how arrays are padded, aligned and packed for kernels."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint16]
"""One flag per unit or connection, sixteen to an element."""
Records = NDArray[Any]
"""A structured array, whose fields compiled code reads as attributes."""

LANES = 16
"""Kernels work on this many units at a time, so each layer is padded to a multiple."""
CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % CACHE_LINE // 4
    return spare[start : start + size].reshape(shape)


def aligned_copy(array: Floats) -> Floats:
    copy = aligned_zeros(*array.shape)
    copy[...] = array
    return copy


def pack(flags: Flags) -> Bits:
    return np.packbits(flags.ravel(), bitorder="little").view(np.uint16)


def unpack(bits: Bits) -> Flags:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def records(fields: np.dtype[Any], rows: Sequence[Mapping[str, Any]]) -> Records:
    """A structured array from a mapping per row, which may hold other keys too."""
    return np.array([tuple(row[name] for name in fields.names or ()) for row in rows], fields)


def record_type(ints: str = "", floats: str = "") -> np.dtype[Any]:
    """A structure of the named int64 and float32 fields."""
    fields = [(name, "i8") for name in ints.split()] + [(name, "f4") for name in floats.split()]
    return np.dtype(fields, align=True)


def padded(count: int) -> int:
    """The least multiple of LANES that holds this many."""
    return -(-count // LANES) * LANES
