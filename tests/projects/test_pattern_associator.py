import numpy as np
import pytest

import plusphase
from tests.support.seeds import in_blocks_and_quickly, quick_and_slow, shown


def trained(seed=0, **settings):
    return plusphase.load("pattern_associator", seed, **settings).run()


def test_orthogonal_patterns_are_recalled_exactly_after_one_trial_each():
    sim = trained()
    outcome = sim.test()
    sights, smells = outcome.pattern("Sight"), outcome.pattern("Smell")
    assert sim.trials == 4
    assert np.array_equal(sights @ sights.T, 8 * np.eye(4))
    assert np.array_equal(sim.weights.matrix("Memory"), smells.T @ sights / 8)
    assert np.array_equal(outcome.act("Smell"), smells)


@quick_and_slow
def test_overlapping_patterns_interfere_and_the_delta_rule_mends_that(result):
    apart, overlapping = trained().final["sse"], trained(sights="OVERLAPPING").final["sse"]
    assert (apart, overlapping) == (0, 4)
    assert trained(sights="OVERLAPPING", epochs=5).final["sse"] > 4
    mended = trained(sights="OVERLAPPING", learn_rule="DELTA")
    outcome = mended.test()
    assert mended.epoch == 9
    assert outcome.act("Smell") == pytest.approx(outcome.pattern("Smell"), abs=0.01)
    claim = "Squared error after one epoch of Hebb, with orthogonal/overlapping sights"
    result("pattern_associator", claim, ours=shown([apart, overlapping]))
    result("pattern_associator", "Epochs in which the delta rule mends that", ours=mended.epoch)


@in_blocks_and_quickly(20)
def test_a_noisy_cue_gives_a_near_answer(seeds, result):
    errors = np.array([[trained(s, noise=sd).final["noisy_sse"] for sd in (0.5, 1)] for s in seeds])
    assert errors[:, 0].mean() == pytest.approx(1, abs=0.15)
    assert errors[:, 1] == pytest.approx(4 * errors[:, 0], rel=1e-4)
    claim = "Squared error with noise of sd 0.5/1; an empty memory scores 8"
    result("pattern_associator", claim, ours=shown(errors.mean(axis=0)))


@in_blocks_and_quickly(20)
def test_recall_fades_gradually_with_damage(seeds, result):
    sim, shares = trained(), np.linspace(0, 1, 11)
    errors = [
        [sim.restore().lesion("Memory", share, draw).test().totals["sse"] for share in shares]
        for draw in seeds
    ]
    mean = np.mean(errors, axis=0)
    assert (mean[0], mean[-1]) == (0, 8)
    assert (np.diff(mean) > 0).all()
    assert np.diff(mean).max() < 2
    assert mean[[2, 5]] == pytest.approx([1, 3], abs=0.3)
    claim = "The same with 20%/50%/80% of the connections cut"
    result("pattern_associator", claim, ours=shown(mean[[2, 5, 8]], 1))
