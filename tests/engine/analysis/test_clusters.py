import numpy as np
import pytest
from scipy.cluster import hierarchy

from plusphase import PlusphaseError
from plusphase.analysis.activity import Groups, Stretch
from plusphase.analysis.clusters import LINKAGES, MIXED, dendrogram


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_tree_is_scipys(linkage):
    patterns = np.random.default_rng(0).random((15, 4))
    tree = dendrogram(patterns, linkage=linkage)
    assert tree.linkage == pytest.approx(hierarchy.linkage(patterns, linkage))
    drawn = hierarchy.dendrogram(tree.linkage, no_plot=True)
    assert tree.order.tolist() == drawn["leaves"]
    middles = sorted((np.mean(each) - 5) / 10 for each in drawn["icoord"])
    assert sorted(tree.places[15:]) == pytest.approx(middles)


def test_pure_branches_and_stretches_follow_the_labels():
    tree, groups = dendrogram([[0], [10], [1], [12]]), Groups.of("abab")
    assert tree.node_groups(groups.codes).tolist() == [0, 1, 0, 1, 0, 1, MIXED]
    assert groups.stretches(tree.order) == [Stretch(0, 0, 2), Stretch(1, 2, 4)]


def test_one_event_and_silent_events_make_trees():
    assert dendrogram([[1, 2]]).places.tolist() == [0]
    assert not dendrogram(np.zeros((1500, 3)), "cosine", "single").heights.any()


def test_ward_needs_euclidean_distances():
    with pytest.raises(PlusphaseError, match="needs the euclidean metric"):
        dendrogram(np.eye(3), "cosine", "Ward")
