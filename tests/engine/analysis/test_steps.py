import numpy as np
import pytest

import plusphase
from plusphase.analysis.steps import mean_by_step


def test_means_are_taken_across_sequences():
    sim = plusphase.load("elman")
    expected = sim.test().stats["error"].reshape(100, 12).mean(axis=0)
    assert mean_by_step(sim, "error").means == pytest.approx(expected, rel=1e-5)


def test_sequences_may_differ_in_length():
    sim = plusphase.load("fsa", learn_rule="MARKOV")
    counts = mean_by_step(sim, "missed").counts
    assert counts[0] == 25 > counts[-1]
    assert counts.sum() == len(sim.events())


def test_steps_that_a_statistic_leaves_out_have_no_mean():
    means = mean_by_step(plusphase.load("elman"), "xor_bits").means
    assert np.flatnonzero(~np.isnan(means)).tolist() == [1, 4, 7, 10]
