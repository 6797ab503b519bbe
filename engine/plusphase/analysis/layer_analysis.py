"""Every analysis of one layer's activity, under one choice of metric, linkage and label."""

from functools import cached_property

from plusphase.analysis.activity import Activity, Groups
from plusphase.analysis.clusters import Dendrogram, checked_linkage, dendrogram_from_distances
from plusphase.analysis.components import Components, principal_components
from plusphase.analysis.distances import METRICS, distances, ratio_from_distances
from plusphase.analysis.similarity import Similarity, similarity_from_distances
from plusphase.errors import choose


class LayerAnalysis:
    """The analyses share one set of distances, and each is made when it is first asked for."""

    def __init__(
        self,
        activity: Activity,
        label: str | None = None,
        metric: str = "euclidean",
        linkage: str = "average",
    ) -> None:
        self.activity = activity
        self.label = activity.label_name(label)
        self.metric = choose("metric", metric, METRICS)
        self.linkage = checked_linkage(linkage, metric)
        self.groups = Groups.of(activity.labels[self.label])
        self._pairs = distances(activity.values, metric)
        self.ratio = self.ratio_by(self.label)

    def ratio_by(self, label: str) -> float | None:
        labels = self.activity.labels[self.activity.label_name(label)]
        return ratio_from_distances(self._pairs, labels)

    @cached_property
    def dendrogram(self) -> Dendrogram:
        return dendrogram_from_distances(self._pairs, self.linkage)

    @cached_property
    def similarity(self) -> Similarity:
        return similarity_from_distances(self._pairs, self.groups, self.metric)

    @cached_property
    def components(self) -> Components:
        return principal_components(self.activity.values)
