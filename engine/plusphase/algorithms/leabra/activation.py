"""Noisy XX1: act = γx/(γx + 1) for x = v_m − θ > 0, blurred with exp(−x²/width²)."""

from functools import lru_cache

import numpy as np

from plusphase.arrays import Floats
from plusphase.elementary import exp

ROWS_PER_WIDTH = 5
BELOW, ABOVE, BLUR = 30, 200, 50
"""In rows: the table's reach either side of the threshold, and the blur's."""


@lru_cache(maxsize=64)
def activation_table(gain: float, width: float) -> Floats:
    """Rows of (value, slope to the next row)."""
    shifts = np.arange(-BLUR, BLUR + 1)
    drive = gain * np.maximum(np.arange(-BELOW, ABOVE + 1)[:, None] + shifts, 0)
    drive = drive * width / ROWS_PER_WIDTH
    blur = exp(-((shifts / ROWS_PER_WIDTH) ** 2))
    values = (drive / (drive + 1) * blur).sum(axis=1) / blur.sum()
    values[values < 1e-9] = 0  # products of smaller ones would be denormal, and slow
    return np.column_stack([values, np.diff(values, append=values[-1])]).astype(np.float32)
