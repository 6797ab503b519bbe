import numpy as np
import pytest

from plusphase import Simulation
from plusphase.analysis.fields import Responses, neighbour_correlation, orientations
from plusphase.environments.stimuli import offsets
from tests.support.building import project_of


def test_a_field_is_the_mean_of_what_was_on_show_weighted_by_activity():
    layers = {"In": {"size": 3, "role": "input"}, "Out": {"size": 2, "role": "target"}}
    link = {"weights": [[30, -30, 0], [-30, -30, 0]]}
    events = [{"In": [1, 0, x], "Out": [1, 0]} for x in (0, 1)] + [{"In": [0, 1, 0], "Out": [0, 1]}]
    project = project_of(layers, [("In", "Out", link)], events, algorithm="backprop")
    found = Responses.of(Simulation(project))
    assert found.fields("Out", "In")[0] == pytest.approx([1, 0, 0.5], abs=1e-4)
    assert found.fields("Out", "In", True)[0] == pytest.approx([1 / 3, -1 / 3, 1 / 6], abs=1e-4)
    assert np.isnan(found.fields("Out", "In")[1]).all()
    assert found.tuning("Out", "Out") == pytest.approx(np.array([[1, 0], [0, 0]]), abs=1e-4)


def test_stripes_have_their_angle_and_a_blob_has_none():
    angles = [10, 45, 90, 150]
    fields = [np.sin(offsets((12, 12), angle=each)[1] / 2) for each in angles]
    blob = np.exp(-np.square(offsets((12, 12))).sum(axis=0) / 9)
    found, straightness = orientations(np.array([*fields, blob]), (12, 12))
    assert found[:4] == pytest.approx(angles, abs=2)
    assert straightness == pytest.approx([1, 1, 1, 1, 0], abs=0.01)


def test_neighbour_correlation_is_a_mean_of_correlations():
    fields = np.random.default_rng(0).random((6, 9))
    pairs, beside = np.corrcoef(fields), ([0, 1, 3, 4, 0, 1, 2], [1, 2, 4, 5, 3, 4, 5])
    expected = pairs[beside].mean(), pairs[np.triu_indices(6, 1)].mean()
    assert neighbour_correlation(fields, (3, 2)) == pytest.approx(expected)
