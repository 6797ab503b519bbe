"""Matching a layer's units across a resize, and writing its patterns as text or numbers."""

from contextlib import suppress

import numpy as np

from plusphase.arrays import Floats, Ints
from plusphase.environments.patterns import read_pattern
from plusphase.errors import PlusphaseError
from plusphase.project.structure import Layer


def origins(old: tuple[int, int], new: tuple[int, int]) -> Ints:
    """Each unit's number before a resize, or -1 if it is new.

    Units keep their places from the bottom left or, if there are as many as before, their order.
    """
    units = np.arange(new[0] * new[1])
    if old[0] * old[1] == len(units):
        return units
    up, across = np.divmod(units, new[0])
    return np.where((across < old[0]) & (up < old[1]), up * old[0] + across, -1)


def resized(values: Floats, old: tuple[int, int], new: tuple[int, int]) -> Floats:
    """Values along the last axis, with 0 for the new units."""
    places = origins(old, new)
    return np.where(places >= 0, values[..., places], np.float32(0))


def numbers(values: Floats) -> list[float]:
    """In the fewest digits that give the same values again."""
    return [int(each) if each % 1 == 0 else float(str(each)) for each in values]


def as_text(values: Floats, layer: Layer, by_name: bool) -> str | None:
    """A pattern as its units' names or as rows of digits, if either reads back the same."""
    if not ((values == 0) | (values == 1)).all():
        return None
    digits, width = (values.astype(np.uint8) + ord("0")).tobytes().decode(), layer.size[0]
    rows = " ".join(digits[start : start + width] for start in range(0, len(digits), width))
    if not layer.units:
        return rows
    names = " ".join(layer.units[unit] for unit in np.flatnonzero(values)) if by_name else ""
    for text in filter(None, (names, rows)):
        with suppress(PlusphaseError):
            if np.array_equal(read_pattern(text, layer), values):
                return text
    return None


def as_written(values: Floats, layer: Layer, like: object) -> str | list[float]:
    """A pattern for the project's file, in the style of the one that it replaces."""
    text = isinstance(like, str) and as_text(values, layer, any(map(str.isalpha, like)))
    return text or numbers(values)
