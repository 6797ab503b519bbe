"""From pen strokes to a picture like those that a network was trained on.

Data sets of handwriting give every character the same box and about the same amount of ink. So a
drawing is moved and stretched to the training pictures' box, then inked with a pen just wide enough
to match them. Its own place, size and pen no longer matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.environments.pictures import Eye

FINE_SIDE = 48
"""About how many pixels a side has while the strokes are inked."""
MOST_STRETCH = 1.6
"""A narrow drawing is widened by no more than this, lest a stroke's wobble become a shape."""
MOST_POINTS = 400
FAINT = 0.1
"""A row or column whose strongest pixel is under this share of full ink counts as empty."""


@dataclass(frozen=True)
class WritingStyle:
    """What the training pictures have in common. Lengths are in their pixels."""

    size: tuple[int, int]
    width: float
    height: float
    ink: float
    """The share of a picture that is inked."""
    blank: float
    full: float

    @classmethod
    def of(cls, pictures: Floats, size: tuple[int, int]) -> "WritingStyle":
        """From [picture, unit], with ink as the higher value."""
        blank, full = float(pictures.min()), float(pictures.max())
        shares = ((pictures - blank) / (full - blank or 1)).reshape(-1, size[1], size[0])
        width, height = (_extent(shares.max(axis=axis)) for axis in (1, 2))
        return cls(size, width, height, float(shares.mean()), blank, full)

    def picture(self, strokes: Sequence[Doubles]) -> Floats:
        """A value for each unit, from strokes of [point, 2] whose y runs upwards."""
        columns, rows = self.size
        if not strokes or not self.ink:
            return np.full(columns * rows, self.blank, np.float32)
        fine = max(FINE_SIDE // max(self.size), 1)
        x, y = ((np.arange(n * fine) + 0.5) / fine - n / 2 for n in self.size)
        widest = min(self.width, self.height) / 3
        radius = widest / 3
        # The pen's width takes from the room for the strokes, which in turn sets the width.
        for _ in range(3):
            points = self._placed(strokes, radius).astype(np.float32)
            across = np.subtract.outer(points[:, 0], x.astype(np.float32)) ** 2
            up = np.subtract.outer(points[:, 1], y.astype(np.float32)) ** 2
            distance = np.sqrt((up[:, :, None] + across[:, None, :]).min(axis=0))
            radius = min(float(np.quantile(distance, self.ink)), widest)
        inked = ((radius - distance) * fine + 0.5).clip(0, 1)
        shares = inked.reshape(rows, fine, columns, fine).mean(axis=(1, 3)).ravel()
        return np.asarray(self.blank + (self.full - self.blank) * shares, np.float32)

    def _placed(self, strokes: Sequence[Doubles], radius: float) -> Doubles:
        """Evenly spaced points of the strokes, in pixels from the picture's middle."""
        placed = _fitted(strokes, np.array([self.width, self.height]) - 2 * radius)
        lengths = [np.append(0, np.hypot(*np.diff(each, axis=0).T).cumsum()) for each in placed]
        gap = max(sum(along[-1] for along in lengths) / MOST_POINTS, radius / 4)
        points = []
        for stroke, along in zip(placed, lengths, strict=True):
            stops = np.linspace(0, along[-1], int(along[-1] / gap) + 2)
            points.append(np.stack([np.interp(stops, along, each) for each in stroke.T], axis=1))
        spaced = np.concatenate(points)
        return spaced[:: len(spaced) // (2 * MOST_POINTS) + 1]


def _fitted(strokes: Sequence[Doubles], box: Doubles) -> list[Doubles]:
    """The strokes, stretched to a width and height about (0, 0)."""
    every = np.concatenate(strokes)
    low, high = every.min(axis=0), every.max(axis=0)
    scales = box / np.maximum(high - low, 1e-9)
    scales = np.minimum(scales, MOST_STRETCH * scales.min())
    return [(stroke - (low + high) / 2) * scales for stroke in strokes]


def on_retina(eye: Eye, strokes: Sequence[Doubles], fit: bool) -> dict[str, Floats]:
    """The patterns by layer for strokes within the unit square, in an environment's own pen.

    With `fit`, they are first centred and given the usual size of its pictures.
    """
    if fit and strokes:
        own = [np.concatenate(each.strokes) for each in eye.table.pictures.values() if each.strokes]
        box = np.median([np.ptp(each, axis=0) for each in own] or [(0.8, 0.8)], axis=0)
        box = np.maximum(box, box.max() / MOST_STRETCH) * np.mean(eye.table.scale)
        strokes = [each + 0.5 for each in _fitted(strokes, box)]
    skip = sum(map(len, strokes)) // MOST_POINTS + 1
    figure = eye.strokes([np.vstack([each[::skip], each[-1]]) for each in strokes])
    return {layer: each[0] for layer, each in eye.patterns(figure.seen(eye.size)).items()}


def _extent(strongest: Floats) -> float:
    """The median length from first ink to last, given each picture's rows or columns."""
    inked = strongest >= FAINT
    first, last = inked.argmax(axis=1), inked.shape[1] - 1 - inked[:, ::-1].argmax(axis=1)
    pictures = np.arange(len(strongest))
    # The outermost pixels are only partly covered.
    lengths = last - first - 1 + strongest[pictures, first] + strongest[pictures, last]
    return max(float(np.median(lengths)), 1.0)
