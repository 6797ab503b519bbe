"""How far apart patterns of activity lie."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from plusphase.analysis.activity import MOST_EVENTS, as_patterns, sample
from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError, choose

Metric = Literal["euclidean", "cityblock", "cosine", "correlation"]
METRICS: tuple[Metric, ...] = get_args(Metric)
NO_LENGTH = 1e-12


def distances(activity: ArrayLike, metric: str = "euclidean") -> Doubles:
    """The distance of each pair of rows, in SciPy's condensed order.

    A silent pattern has no direction, nor has a flat one under `correlation`. Such a pattern
    lies at 0 from its like and at 1, as if unrelated, from any other.
    """
    from scipy.spatial.distance import pdist, squareform

    metric, patterns = choose("metric", metric, METRICS), as_patterns(activity)
    if len(patterns) > MOST_EVENTS:
        raise PlusphaseError(f"{len(patterns):,} patterns are over the limit of {MOST_EVENTS:,}.")
    if metric in ("euclidean", "cityblock"):
        # Most units of a wide, sparse layer never change, and add nothing to these.
        varying = patterns.compress((patterns != patterns[0]).any(axis=0), axis=1)
        return pdist(varying) if metric == "euclidean" else pdist(varying, "cityblock")
    if metric == "correlation":
        patterns = patterns - patterns.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(patterns, axis=1)
    blank = lengths < NO_LENGTH
    directions = patterns / np.where(blank, np.inf, lengths)[:, None]
    apart = 1 - directions @ directions.T
    apart[np.ix_(blank, blank)] = 0
    apart[apart < NO_LENGTH] = 0  # rounding must not part equal patterns
    return np.asarray(squareform(apart, checks=False), np.float64)


def distance_ratio(
    activity: ArrayLike, labels: Sequence[object], metric: str = "euclidean"
) -> float | None:
    """The mean distance between events of one label, over that between events of different ones.

    Near 1, the layer ignores the label; near 0, it groups by it. None if no two events share a
    label, or all do. Of more than `MOST_EVENTS` events, a sample counts.
    """
    patterns = np.asarray(activity)
    if len(labels) != len(patterns):
        raise PlusphaseError(f"{len(labels)} labels are given for {len(patterns)} patterns.")
    kept = sample(len(patterns))
    return ratio_from_distances(
        distances(patterns[kept], metric), [labels[i] for i in kept.tolist()]
    )


def ratio_from_distances(pairs: Doubles, labels: Sequence[object]) -> float | None:
    """`distance_ratio`, from condensed distances."""
    codes = np.unique([str(label) for label in labels], return_inverse=True)[1]
    place = np.arange(len(codes))
    same = (codes[:, None] == codes)[place[:, None] < place]
    if same.all() or not same.any():
        return None
    between = pairs[~same].mean()
    return float(pairs[same].mean() / between) if between else 1.0
