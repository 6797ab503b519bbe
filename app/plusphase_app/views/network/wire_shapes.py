"""One wire's path, width and colour."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPolygonF

from plusphase.arrays import Doubles
from plusphase_app.theme import Theme

DIM = 0.27
"""How much colour a wire has that carries nothing."""
HALF_WIDTH_AT = 1.5
"""For weights without limits. The scale is fixed, so that a wire only grows if its weight does."""


def strength(weights: Doubles, limits: tuple[float, float]) -> Doubles:
    """From 0 to 1, by the size of the weight."""
    size, most = np.nan_to_num(abs(weights)).clip(0, 1e6), max(map(abs, limits))
    return np.array(size / most if math.isfinite(most) else size / (size + HALF_WIDTH_AT))


def wire_colors(signed: Doubles, lit: Doubles, theme: Theme) -> list[QColor]:
    """Opaque, because Qt draws those much faster."""
    hues = theme.colorize(np.copysign(0.55 + 0.33 * abs(signed) ** 0.7, signed), -1, 1)
    dim = DIM * (1.4 if theme.projector else 1)
    share = (dim + (1 - dim) * lit)[:, None]
    colors = share * hues + (1 - share) * np.array(theme.surface.getRgb())
    return [QColor(*each) for each in colors.round().astype(int).tolist()]


def segments(path: Doubles) -> Doubles:
    return np.hstack((path[:-1], path[1:]))


def passes_behind(start: Doubles, stop: Doubles, centers: Doubles, radius: float) -> bool:
    """Whether a straight wire would meet a unit between its ends, and so seem to join that."""
    step, offsets = stop - start, centers - start
    along = offsets @ step / max(float(step @ step), 1e-9)
    apart = np.hypot(*(offsets - along[:, None] * step).T)
    return bool(((along > 0.01) & (along < 0.99) & (apart < radius)).any())


def wire_path(start: Doubles, stop: Doubles, radius: float, lane: float, bow: float) -> Doubles:
    """From rim to rim. It keeps `lane` radii to one side, and its middle bows out by `bow`."""
    length = float(np.hypot(*(stop - start)))
    if length < 1:  # a unit's connection to itself
        turns = np.linspace(0.8 * math.pi, 2.2 * math.pi, 12)
        return np.array(
            start + radius * (np.stack((np.cos(turns), np.sin(turns)), 1) / 2 - (0, 1.2))
        )
    along = (stop - start) / length
    aside = np.array([along[1], -along[0]]) * radius
    if not bow:
        rim = along * radius * math.sqrt(1 - lane**2)
        return np.array([start + rim + aside * lane, stop - rim + aside * lane])
    control = (start + stop) / 2 + aside * bow * (1.2 + length / radius / 12)
    start, stop = (
        end + (control - end) * radius / np.hypot(*(control - end)) for end in (start, stop)
    )
    t = np.linspace(0, 1, 11)[:, None]
    return np.array(start * (1 - t) ** 2 + control * 2 * t * (1 - t) + stop * t**2)


def arrow(lines: list[QLineF], head: float, dash: float) -> tuple[list[QLineF], QPolygonF]:
    """A path's strokes, about `dash` apart unless that is 0, and a head for its end."""
    last = lines[-1]
    back = (last.p1() - last.p2()) * (head / max(last.length(), 1e-6))
    neck, wing = last.p2() + back, QPointF(back.y(), -back.x()) * 0.42
    strokes = [*lines[:-1], QLineF(last.p1(), neck)]
    if dash:
        counts = [max(round(each.length() / dash), 1) for each in strokes]
        strokes = [
            QLineF(each.pointAt(n / count), each.pointAt((n + 0.65) / count))
            for each, count in zip(strokes, counts, strict=True)
            for n in range(count)
        ]
    return strokes, QPolygonF([last.p2(), neck + wing, neck - wing])
