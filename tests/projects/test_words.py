"""The lesson's claims."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.distances import distance_ratio
from plusphase.analysis.strings import run_string
from tests.support.seeds import finished, in_blocks_and_quickly, shown


def measures(sim):
    """Its surprise, its distance ratio by subclass, and the words astray of the first split."""
    words = layer_activity(sim, "Hidden", "Stream", average="letter")
    side = fcluster(linkage(words.values, "ward"), 2, "maxclust") == 1
    agrees = side == (np.array(words.labels["class"]) == "noun")
    astray = set(np.array(words.names)[agrees != (agrees.mean() > 0.5)])
    return sim.final["surprise"], distance_ratio(words.values, words.labels["subclass"]), astray


def trained(seeds, **settings):
    return zip(*map(measures, finished("words", seeds, **settings)), strict=True)


@in_blocks_and_quickly(1)
def test_prediction_parts_nouns_from_verbs(seeds, result):
    surprise, ratio, astray = trained(seeds)
    assert np.mean(surprise) == pytest.approx(2.14, abs=0.1)
    assert max(ratio) < 0.5
    assert set().union(*astray) <= {"bread", "cookie", "sandwich"}
    assert len(seeds) == 1 or astray.count(set()) == 8
    claim = "Surprise in the last epoch; the least possible is 2.01, and guessing gives 3.40"
    result("words", claim, ours=shown(np.mean(surprise)))
    claim = "Runs whose first split parts nouns from verbs exactly"
    result("words", claim, ours=astray.count(set()), source="they part")
    result(
        "words",
        "Distance ratio by subclass",
        ours=shown(np.mean(ratio)),
        source="finer classes form",
    )


@in_blocks_and_quickly(1)
def test_one_noun_ends_a_sentence_and_the_next_starts_one(seeds):
    for sim in finished("words", seeds):
        bets = run_string(sim, "plate break dog chase boy girl eat bread").outcome.act("Next")
        after_boy, after_girl = bets[-3:-1, :18].sum(axis=1)  # on the nouns
        assert after_boy > 0.5 > after_girl


def test_a_piece_of_an_endless_stream_is_not_called_illegal():
    assert run_string(plusphase.load("words"), "girl eat bread").legal is None


@in_blocks_and_quickly(1)
def test_the_classes_need_order_and_the_best_prediction_needs_memory(seeds, result):
    scrambled = np.mean([*trained(seeds, text="SCRAMBLED")][:2], axis=1)
    assert scrambled == pytest.approx((3.42, 1), abs=0.08)
    surprise, ratio, astray = trained(seeds, memory="NONE")
    assert min(surprise) > 2.4
    assert max(ratio) < 0.55
    assert all(astray)
    result("words", "Surprise/distance ratio with scrambled words", ours=shown(scrambled))
    claim = "The same without a context, when no first split is exact"
    result("words", claim, ours=shown([np.mean(surprise), np.mean(ratio)]))
