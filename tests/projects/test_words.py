"""The lesson's claims."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.distances import distance_ratio
from plusphase.analysis.strings import run_string

BLOCKS = [(0, 1), *(pytest.param(first, 20, marks=pytest.mark.slow) for first in (0, 100))]


def trained(seed, **settings):
    """Its surprise, its distance ratio by subclass, and the words astray of the first split."""
    sim = plusphase.Simulation(plusphase.open_project("words").set(settings), seed).run()
    words = layer_activity(sim, "Hidden", "Stream", average="letter")
    side = fcluster(linkage(words.values, "ward"), 2, "maxclust") == 1
    agrees = side == (np.array(words.labels["class"]) == "noun")
    astray = set(np.array(words.names)[agrees != (agrees.mean() > 0.5)])
    return sim.final["surprise"], distance_ratio(words.values, words.labels["subclass"]), astray


@pytest.mark.parametrize(("first", "runs"), BLOCKS)
def test_prediction_parts_nouns_from_verbs(first, runs):
    surprise, ratio, astray = zip(*map(trained, range(first, first + runs)), strict=True)
    assert np.mean(surprise) == pytest.approx(2.14, abs=0.1)
    assert max(ratio) < 0.5
    assert set().union(*astray) <= {"bread", "cookie", "sandwich"}
    assert runs == 1 or astray.count(set()) == 8


def test_a_piece_of_an_endless_stream_is_not_called_illegal():
    assert run_string(plusphase.load("words"), "girl eat bread").legal is None


@pytest.mark.parametrize("seed", [0, pytest.param(100, marks=pytest.mark.slow)])
def test_the_classes_need_order_and_the_best_prediction_needs_memory(seed):
    surprise, ratio, _ = trained(seed, text="SCRAMBLED")
    assert (surprise, ratio) == pytest.approx((3.42, 1), abs=0.08)
    surprise, ratio, astray = trained(seed, memory="NONE")
    assert surprise > 2.4
    assert ratio < 0.55
    assert astray
