import numpy as np
import pytest

from plusphase.analysis.components import principal_components


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
def test_components_match_the_svd(shape):
    patterns = np.random.default_rng(0).random(shape)
    patterns[:, 1] = 0.3
    left, lengths, _ = np.linalg.svd(patterns - patterns.mean(axis=0), full_matrices=False)
    found = principal_components(patterns, 3)
    assert np.abs(found.scores) == pytest.approx(np.abs(left * lengths)[:, :3])
    assert found.explained == pytest.approx((lengths**2 / (lengths**2).sum())[:3])
    assert found.project(patterns) == pytest.approx(found.scores)
    assert (found.axes.max(axis=1) > -found.axes.min(axis=1)).all()


@pytest.mark.parametrize("patterns", [np.zeros((4, 3)), np.full((3, 9), 0.1), [[1, 2]]])
def test_patterns_that_do_not_differ_have_no_components(patterns):
    found = principal_components(patterns)
    assert not found.scores.any()
    assert not found.explained.any()


def test_a_single_unit_has_one_component():
    found = principal_components([[0], [2]])
    assert found.scores.tolist() == [[-1, 0], [1, 0]]
    assert found.explained.tolist() == [1, 0]
