"""What the thalamus and the primary visual cortex make of pictures, [event, up, across].

Sums are taken term by term in a fixed order, so that they give the same bits on every machine.
"""

import math
from functools import cache

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.elementary import cos, exp, log, sin

ALONG = ((1, 0), (1, 1), (0, 1), (-1, 1))
"""A step along each orientation, across and up: 0°, 45°, 90° and 135°."""
POOL = (len(ALONG), 5)
"""The oriented features of one place, across and up."""
FAINT = 0.01
"""A picture with less contrast than this is not turned up to full strength."""
RIVAL_SHARE, NEIGHBOUR_SHARE, PICTURE_SHARE = 0.85, 0.6, 0.3
"""A simple cell must beat these shares of the strongest at its place, of its like to either side,
and of the strongest in the picture."""
SHARPNESS = 40
LEAST_END = 0.2


def _grid(size: int) -> tuple[Doubles, Doubles]:
    steps = np.arange(size) - (size - 1) / 2
    return np.broadcast_to(steps, (size, size)), np.broadcast_to(steps[:, None], (size, size))


def _balanced(taps: Doubles) -> Floats:
    """A round filter whose positive taps add up to 1, and whose negative ones to −1."""
    x, y = _grid(len(taps))
    taps = np.where(4 * (x * x + y * y) <= len(taps) * len(taps), taps, 0)
    plus, minus = (math.fsum(each[each > 0].tolist()) for each in (taps, -taps))
    return (taps / np.where(taps > 0, plus, minus)).astype(np.float32)


@cache
def _difference_of_gaussians(size: int) -> Floats:
    x, y = _grid(size)
    apart = (x * x + y * y) / (size * size)
    return _balanced(2 * exp(-32 * apart) - exp(-8 * apart))


@cache
def _gabor(size: int, orientation: int) -> Floats:
    (x, y), right, up = _grid(size), cos(orientation / 8), sin(orientation / 8)
    along, across = (x * right + y * up) / size, (y * right - x * up) / size
    return _balanced(exp(-along * along / 0.18 - across * across / 0.08) * sin(across))


def _filtered(pictures: Floats, filters: list[Floats], grid: tuple[int, int], step: int) -> Floats:
    """[filter, up, across, event], at a grid of places about the middle. Edges are carried on."""
    sheet, size = np.moveaxis(pictures, 0, -1), len(filters[0])
    for axis, count in enumerate(grid[::-1]):
        reach, side = (count - 1) * step + size, sheet.shape[axis]
        sheet = sheet.take((np.arange(reach) + (side - reach) // 2).clip(0, side - 1), axis)
    sums = np.zeros((len(filters), grid[1], grid[0], len(pictures)), np.float32)
    for row, column in np.ndindex(size, size):
        under = np.ascontiguousarray(sheet[row::step, column::step][: grid[1], : grid[0]])
        for total, taps in zip(sums, filters, strict=True):
            if taps[row, column]:
                total += under * taps[row, column]
    return sums


def centre_surround(pictures: Floats, grid: tuple[int, int], size: int, step: int) -> list[Floats]:
    """The on-centre and the off-centre sheet. A picture's strongest response is 1."""
    (contrast,) = _filtered(pictures, [_difference_of_gaussians(size)], grid, step)
    strength = log(1 + 8 * abs(contrast))
    strength /= np.maximum(strength.max(axis=(0, 1)), 8 * FAINT)
    signed = np.moveaxis(np.copysign(strength, contrast), -1, 0).astype(np.float32)
    return [np.maximum(signed, 0), np.maximum(-signed, 0)]


def _beside(sheet: Floats, across: int, up: int) -> Floats:
    """What each place of [up, across, event] has at this step from it; 0 beyond the edge."""
    moved, (rows, columns) = np.zeros_like(sheet), sheet.shape[:2]
    moved[max(-up, 0) : rows - max(up, 0), max(-across, 0) : columns - max(across, 0)] = sheet[
        max(up, 0) : rows + min(up, 0), max(across, 0) : columns + min(across, 0)
    ]
    return moved


def _simple_cells(pictures: Floats, grid: tuple[int, int], size: int, step: int) -> Floats:
    """[polarity, orientation, up, across, event], after competition."""
    edges = _filtered(pictures, [_gabor(size, each) for each in range(len(ALONG))], grid, step)
    strongest = abs(edges).max(axis=0)
    contrast = np.maximum(strongest.max(axis=(0, 1)), 10 * FAINT)
    least = np.maximum(RIVAL_SHARE * strongest, PICTURE_SHARE * contrast)
    cells = np.stack([edges, -edges])
    for polarity in cells:
        for sheet, (across, up) in zip(polarity, ALONG, strict=True):
            flanks = np.maximum(_beside(sheet, -up, across), _beside(sheet, up, -across))
            sheet -= np.maximum(least, NEIGHBOUR_SHARE * flanks)
    lead = np.maximum(cells, 0) * (SHARPNESS / contrast)
    return np.asarray(lead / (lead + 1), np.float32)


def oriented(pictures: Floats, pools: tuple[int, int], size: int, step: int) -> list[Floats]:
    """One sheet of pools, each of which covers two by two simple cells.

    A pool has a column for each orientation. From the bottom, its rows are: a line of some
    length, a line's end in either direction, and an edge of either polarity.
    """
    simple = _simple_cells(pictures, (2 * pools[0], 2 * pools[1]), size, step)
    simple = np.maximum(simple[:, :, ::2], simple[:, :, 1::2])
    simple = np.maximum(simple[:, :, :, ::2], simple[:, :, :, 1::2])
    features = np.zeros((POOL[1], *simple.shape[1:]), np.float32)
    features[3:] = simple
    for column, (sheet, (x, y)) in enumerate(zip(simple.max(axis=0), ALONG, strict=True)):
        line = features[0, column] = (_beside(sheet, -x, -y) + sheet + _beside(sheet, x, y)) / 3
        ahead = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a * x + b * y > 0]
        for row, sign in ((1, 1), (2, -1)):
            goes_on = np.max([_beside(sheet, sign * a, sign * b) for a, b in ahead], axis=0)
            end = _beside(line, -sign * x, -sign * y) - goes_on
            features[row, column] = np.where(end < LEAST_END, 0, end)
    return [features.transpose(4, 2, 0, 3, 1).reshape(len(pictures), POOL[1] * pools[1], -1)]
