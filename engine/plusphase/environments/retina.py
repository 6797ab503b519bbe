"""Photographs and pen strokes, moved, scaled and turned onto a sheet of pixels.

Lengths are in the retina's pixels at a scale of 1, from the picture's middle, with y upwards.
All arithmetic is element by element, so that it gives the same bits on every machine.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plusphase.arrays import Doubles, Floats
from plusphase.elementary import cos, sin

PORTRAIT = 128


class Placement(NamedTuple):
    """How a picture falls on the retina. Each is a number, or one for each event."""

    x: ArrayLike = 0.0
    y: ArrayLike = 0.0
    """The point of the picture that is looked at."""
    right: ArrayLike = 0.0
    up: ArrayLike = 0.0
    """How far from the retina's middle that point falls."""
    scale: ArrayLike = 1.0
    turn: ArrayLike = 0.0
    """In degrees, anticlockwise."""


class Figure:
    """A picture that has a brightness, from 0 to 1, at every point."""

    size: tuple[float, float]

    def light(self, x: Floats, y: Floats, scale: Floats) -> Floats:
        raise NotImplementedError

    def portrait(self) -> Floats:
        """[up, across]: all of it, in enough detail to look at."""
        placed = Placement(scale=PORTRAIT / max(self.size))
        return self.seen((PORTRAIT, PORTRAIT), placed).reshape(PORTRAIT, PORTRAIT)

    def seen(self, retina: tuple[int, int], placement: Placement = Placement()) -> Floats:  # noqa: B008
        """[event, up, across]"""
        x, y, right, up, scale, turn = (np.reshape(each, (-1, 1, 1)) for each in placement)
        across, above = (np.arange(side) - (side - 1) / 2 for side in retina)
        across, above = across - right, above[:, None] - up
        along, aside = cos(turn / 360) / scale, sin(turn / 360) / scale
        terms = x + across * along, above * aside, y - across * aside, above * along, scale
        a, b, c, d, scale = (each.astype(np.float32) for each in terms)
        return self.light(a + b, c + d, scale)


class Strokes(Figure):
    """Light lines on a dark ground. Each stroke is [point, 2], in shares of the square's side."""

    def __init__(self, strokes: Sequence[Doubles], side: float, pen: float) -> None:
        self.size, self._radius = (side, side), np.float32(pen * side / 2)
        placed = [((each - 0.5) * side).astype(np.float32) for each in strokes]
        self._lines = [ends for each in placed for ends in [*pairwise(each)] or [(*each, *each)]]

    def light(self, x: Floats, y: Floats, scale: Floats) -> Floats:
        nearest = np.full(x.shape, np.inf, np.float32)
        for start, stop in self._lines:
            (wide, high), across, up = stop - start, x - start[0], y - start[1]
            length = max(wide * wide + high * high, np.float32(1e-9))
            along = (across * (wide / length) + up * (high / length)).clip(0, 1)
            across -= along * wide
            up -= along * high
            np.minimum(nearest, across * across + up * up, out=nearest)
        inked: Floats = ((self._radius - np.sqrt(nearest)) * scale + np.float32(0.5)).clip(0, 1)
        return inked


class Photograph(Figure):
    """Pixels, [up, across], of which `step` span one of the retina's. Its edges go on for ever."""

    def __init__(self, pixels: NDArray[Any], step: float, white: float = 255) -> None:
        self._pixels, self._white = pixels, white
        self.size = pixels.shape[1] / step, pixels.shape[0] / step
        # Detail that is finer than the retina is averaged away, lest it come through as noise.
        block = max(min(int(step), *pixels.shape), 1)
        up, across = (side // block for side in pixels.shape)
        blocks = pixels[: up * block, : across * block].reshape(up, block, across, block)
        sums = blocks.sum(axis=(1, 3), dtype=np.float64) / (white * block * block)
        self._sheet = np.pad(sums.astype(np.float32), (0, 1), "edge")
        self._step = np.float32(step / block)

    def portrait(self) -> Floats:
        return np.asarray(self._pixels / self._white, np.float32)

    def light(self, x: Floats, y: Floats, scale: Floats) -> Floats:
        sheet, places, shares = self._sheet, [], []
        for at, side in zip((y, x), sheet.shape, strict=True):
            at = (at * self._step + np.float32(side / 2 - 1)).clip(0, side - 2)
            places.append(np.floor(at).astype(np.int64))
            shares.append(at - np.floor(at))
        (row, column), (up, across) = places, shares
        low, high = (
            sheet[at, column] * (1 - across) + sheet[at, column + 1] * across
            for at in (row, row + 1)
        )
        return np.asarray(low * (1 - up) + high * up, np.float32)
