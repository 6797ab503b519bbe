import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from plusphase import PlusphaseError
from plusphase.analysis.activity import MOST_EVENTS
from plusphase.analysis.distances import METRICS, distance_ratio, distances
from plusphase.analysis.similarity import similarity


@pytest.mark.parametrize("metric", METRICS)
def test_distances_match_scipy(metric):
    patterns = np.random.default_rng(0).random((12, 7))
    assert distances(patterns, metric) == pytest.approx(pdist(patterns, metric))


def test_patterns_without_direction_are_like_each_other_and_unlike_the_rest():
    apart = squareform(distances([[0, 0, 0], [0.3, 0.3, 0.3], [1, 0, 0]], "correlation"))
    assert apart.tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert distances([[0, 0], [0, 0], [1, 0]], "cosine").tolist() == [0, 1, 1]


def test_the_ratio_of_a_worked_example():
    # Within: 1 and 3. Between: 10, 13, 9 and 12.
    assert distance_ratio([[0], [1], [10], [13]], "aabb") == pytest.approx(2 / 11)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("level", [0, 0.7])
def test_a_constant_layer_groups_nothing(metric, level):
    patterns = np.full((4, 3), level, np.float32)
    assert distance_ratio(patterns, "aabb", metric) == 1
    assert (similarity(patterns, "aabb", metric).matrix == 1).all()


@pytest.mark.parametrize("labels", ["abc", "aaa"])
def test_there_is_no_ratio_without_both_kinds_of_pair(labels):
    assert distance_ratio(np.eye(3), labels) is None


def test_very_many_events_are_sampled_for_the_ratio_and_refused_for_all_pairs():
    rng = np.random.default_rng(1)
    labels = rng.integers(2, size=50 * MOST_EVENTS)
    patterns = (labels + rng.random(len(labels)) / 10)[:, None]
    assert distance_ratio(patterns, labels) == pytest.approx(1 / 30, rel=0.1)
    with pytest.raises(PlusphaseError, match="over the limit"):
        distances(patterns)


def test_similarity_is_sorted_by_label_with_numbers_in_order():
    found = similarity([[0], [4], [1], [4]], ["n10", "n2", "n10", "n2"])
    assert found.order.tolist() == [1, 3, 0, 2]
    assert found.matrix[0].tolist() == [1, 1, 0, 0.25]


def test_mistakes_are_named():
    with pytest.raises(PlusphaseError, match="not finite"):
        distances([[np.nan], [1]])
    with pytest.raises(PlusphaseError, match="Did you mean 'cosine'"):
        distances(np.eye(2), "cosin")
    with pytest.raises(PlusphaseError, match="3 labels are given for 2"):
        distance_ratio(np.eye(2), "abc")
