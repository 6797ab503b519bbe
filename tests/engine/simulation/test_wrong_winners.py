import numpy as np
import pytest

import plusphase
from plusphase.simulation.statistics import _mark_wrong_winners


@pytest.mark.parametrize("count", [1, 10, 16, 37])
def test_winners_are_numpy_s_with_ties_nans_and_units_in_any_order(count):
    rng = np.random.default_rng(count)
    answers, patterns = (rng.integers(0, 3, (2, 300, 64)) / 2).astype(np.float32)
    answers[rng.random(answers.shape) < 0.01] = np.nan
    places, order = 16 + rng.permutation(count), rng.permutation(300)
    wrong, least = np.zeros(300, np.float32), np.float32(0.75)
    _mark_wrong_winners(answers, 16, np.argsort(places), patterns, places, order, least, wrong)
    acts = answers[:, places]
    right = (acts.max(axis=1) >= least) & (patterns[order, places[acts.argmax(axis=1)]] >= 0.5)
    assert wrong.tolist() == (~right).tolist()


@pytest.mark.parametrize(("total", "scale"), [("sum", 1348), ("mean", 1), ("percent", 100)])
def test_a_long_epoch_s_count_is_the_total_of_its_trials(total, scale):
    project = plusphase.open_project("digits").edit({"statistics.train_err.total": total})
    outcome = plusphase.Simulation(project).test(plusphase.load("digits").events())
    share = outcome.stats["train_err"].mean(dtype=float)
    assert 0 < share < 1
    assert outcome.totals["train_err"] == pytest.approx(scale * share)
