"""The similarity matrix of a layer's patterns, sorted by a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from plusphase.analysis.activity import Groups
from plusphase.analysis.distances import METRICS, distances
from plusphase.arrays import Doubles, Floats, Ints
from plusphase.errors import PlusphaseError, choose


@dataclass(frozen=True, eq=False)
class Similarity:
    matrix: Floats
    """[place, place]: the cosine, the correlation, or 1 less the share of the greatest distance."""
    order: Ints
    """The event at each place."""


def similarity(
    activity: ArrayLike, labels: Sequence[object], metric: str = "euclidean"
) -> Similarity:
    """How alike each pair of patterns is, 1 being the same, with equal labels side by side."""
    return similarity_from_distances(distances(activity, metric), Groups.of(labels), metric)


def similarity_from_distances(pairs: Doubles, groups: Groups, metric: str) -> Similarity:
    """`similarity`, from condensed distances."""
    from scipy.spatial.distance import squareform

    square = squareform(pairs.astype(np.float32))
    if len(square) != len(groups.codes):
        raise PlusphaseError(f"{len(groups.codes)} labels are given for {len(square)} patterns.")
    if choose("metric", metric, METRICS) not in ("cosine", "correlation") and square.any():
        square /= square.max()
    order = np.argsort(groups.codes, kind="stable")
    return Similarity((1 - square[np.ix_(order, order)]).astype(np.float32), order)
