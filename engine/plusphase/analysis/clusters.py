"""Hierarchical clustering, and the shape of its tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from plusphase.analysis.distances import METRICS, distances
from plusphase.arrays import Doubles, Ints
from plusphase.errors import PlusphaseError, choose

Linkage = Literal["average", "single", "complete", "ward"]
LINKAGES: tuple[Linkage, ...] = get_args(Linkage)
MIXED = -1


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Nodes are numbered as SciPy does: first the events, then each merge."""

    linkage: Doubles
    """SciPy's matrix. A row for each merge: two nodes, their distance, and the events in them."""
    order: Ints
    """The events as the leaves stand, so that no branches cross."""

    @cached_property
    def children(self) -> Ints:
        return self.linkage[:, :2].astype(np.int64)

    @cached_property
    def heights(self) -> Doubles:
        """Each node's distance from the leaves."""
        return np.concatenate([np.zeros(len(self.order)), self.linkage[:, 2]])

    @cached_property
    def places(self) -> Doubles:
        """Each node's place along the leaves: midway between its children."""
        places = np.argsort(self.order).tolist()
        for left, right in self.children.tolist():
            places.append((places[left] + places[right]) / 2)
        return np.array(places, np.float64)

    def node_groups(self, codes: Ints) -> Ints:
        """Each node's group if all its events are of that one, and otherwise `MIXED`."""
        groups = codes.tolist()
        for left, right in self.children.tolist():
            groups.append(groups[left] if groups[left] == groups[right] else MIXED)
        return np.array(groups, np.int64)


def dendrogram(
    activity: ArrayLike, metric: str = "euclidean", linkage: str = "average"
) -> Dendrogram:
    """Join the closest patterns, then the closest clusters, until one is left."""
    return dendrogram_from_distances(distances(activity, metric), checked_linkage(linkage, metric))


def checked_linkage(linkage: str, metric: str) -> Linkage:
    linkage, metric = choose("linkage", linkage, LINKAGES), choose("metric", metric, METRICS)
    if linkage == "ward" and metric != "euclidean":
        raise PlusphaseError(f"ward linkage needs the euclidean metric, not {metric}.")
    return cast(Linkage, linkage)


def dendrogram_from_distances(pairs: Doubles, linkage: Linkage) -> Dendrogram:
    """`dendrogram`, from condensed distances."""
    from scipy.cluster import hierarchy

    if not len(pairs):
        return Dendrogram(np.zeros((0, 4)), np.zeros(1, np.int64))
    matrix = np.asarray(hierarchy.linkage(pairs, linkage), np.float64)
    return Dendrogram(matrix, hierarchy.leaves_list(matrix).astype(np.int64))
