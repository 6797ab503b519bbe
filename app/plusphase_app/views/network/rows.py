"""Fitting layers into an area row by row, for looks in which a layer is more than a grid."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRectF

from plusphase_app.views.network.layer_order import Rows


class Extent(NamedTuple):
    """The room that a layer takes: its body, and the margins for its names."""

    width: float
    height: float
    left: float = 0.0
    right: float = 0.0
    above: float = 0.0
    below: float = 0.0


Extents = Callable[[str], Extent]


def largest(fits: Callable[[float], bool], low: float, high: float) -> float:
    """The most that fits, from `low` to `high`; `low` if nothing does."""
    if fits(high):
        return high
    for _ in range(9):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def _height(row: list[Extent]) -> float:
    return max(each.above + each.height for each in row) + max(each.below for each in row)


def _width(row: list[Extent]) -> float:
    return sum(each.left + each.width + each.right for each in row)


def fit(rows: Rows, extent: Extents, area: QRectF, across: float, up: float) -> bool:
    """Whether the rows fit, with these gaps between layers and between rows."""
    sizes = [[extent(name) for name in row] for row in rows]
    return sum(map(_height, sizes)) + up * (len(rows) - 1) <= area.height() and all(
        _width(row) + across * (len(row) - 1) <= area.width() for row in sizes
    )


def spread(
    rows: Rows, extent: Extents, area: QRectF, across: float, up: float
) -> dict[str, QRectF]:
    """Each layer's body, with gaps of up to these sizes. The first row is at the bottom."""
    sizes = [[extent(name) for name in row] for row in rows]
    tall = sum(map(_height, sizes))
    up = min((area.height() - tall) / max(len(rows) - 1, 1), up)
    bottom = area.center().y() + (tall + up * (len(rows) - 1)) / 2
    gaps = [min((area.width() - _width(row)) / max(len(row) - 1, 1), across) for row in sizes]
    bodies = [
        _width(row) + gap * (len(row) - 1) - row[0].left - row[-1].right
        for row, gap in zip(sizes, gaps, strict=True)
    ]
    # The bodies share one axis, placed so that the whole, names included, is centred.
    before = max(body / 2 + row[0].left for row, body in zip(sizes, bodies, strict=True))
    after = max(body / 2 + row[-1].right for row, body in zip(sizes, bodies, strict=True))
    axis, rects = area.center().x() + (before - after) / 2, {}
    for names, row, gap, body in zip(rows, sizes, gaps, bodies, strict=True):
        left = min(axis - body / 2, area.right() - body - row[-1].right)
        left = max(left - row[0].left, area.left())
        base = bottom - max(each.below for each in row)
        for name, each in zip(names, row, strict=True):
            corner = round(left + each.left), round(base - each.height)
            rects[name] = QRectF(*corner, each.width, each.height)
            left += each.left + each.width + each.right + gap
        bottom -= _height(row) + up
    return rects
