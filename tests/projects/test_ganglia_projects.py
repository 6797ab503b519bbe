"""The claims of the lessons of bg and sir."""

import numpy as np
import pytest

from tests.support.seeds import epochs, finals, finished, in_blocks, met, runs_of, shown

CHANCES = np.array([1, 0.8, 0.6, 0.4, 0.2, 0])


def taken(sims):
    """For each option, the runs that take it."""
    return sum(np.diag(sim.test("Options").act("Action")) > 0.5 for sim in sims)


def by_task(sims, statistic):
    groups = [sim.test("Test").groups[statistic] for sim in sims]
    return np.array([[each[task,] for task in ("store", "ignore", "recall")] for each in groups])


@in_blocks
def test_go_follows_the_chance_of_winning_and_the_better_options_are_taken(seeds, result):
    sims = finished("bg", seeds)
    go, nogo = (
        np.mean([np.diag(sim.weights.matrix(f"Option_to_{name}")) for sim in sims], axis=0)
        for name in ("Go", "NoGo")
    )
    assert go[:5] == pytest.approx(CHANCES[:5], abs=0.05)
    assert nogo[1:] == pytest.approx(1 - CHANCES[1:], abs=0.05)
    counts = taken(sims)
    assert counts[[0, 1, 4, 5]].tolist() == [20, 20, 0, 0]
    assert 6 * finals(sims, "taken").sum() == pytest.approx(counts.sum(), rel=0.03)
    assert counts[2] >= 15
    assert counts[3] <= 5
    result("bg", "Go's weights from options A to F", ours=shown(go), source="follow the chance")
    result("bg", "NoGo's weights", ours=shown(nogo), source="oppose it")
    result("bg", "Runs that take each option", ours=shown(counts), source="those above 50%")


@in_blocks
def test_weak_bursts_pass_fewer_options_and_weak_dips_more(seeds, result):
    ill, treated = (
        taken(finished("bg", seeds, condition=each, epochs=10))
        for each in ("PARKINSONS", "MEDICATED")
    )
    assert ill[0] == 20 > ill[1]
    assert not ill[2:].any()
    assert treated[:4].tolist() == [20] * 4
    assert treated[4] > 0 == treated[5]
    result("bg", "The same with weak bursts, at epoch 10", ours=shown(ill), source="fewer")
    result("bg", "The same with weak dips, at epoch 10", ours=shown(treated), source="more")


@in_blocks
def test_reward_teaches_when_to_load_and_when_to_read(seeds, result):
    sims, runs = finished("sir", seeds), runs_of("sir", seeds)
    assert met(runs) >= 12
    learned = np.array([run.met_criterion for run in runs])
    sims, took = np.array(sims)[learned], epochs(runs)[learned]
    load, read = (by_task(sims, name).mean(axis=0) for name in ("load", "read"))
    assert load[0] > 0.7 > 0.1 > load[1:].max()
    assert read[1:].min() > 0.7 > 0.1 > read[0]
    assert all(sim.final["expected"] > 0.8 > 0.2 > sim.final["surprise"] for sim in sims)
    result("sir", "Runs that reach five clean epochs", ours=str(met(runs)), source="7 of 10 (Go)")
    result("sir", "Their epochs", ours=f"{took.min()} to {took.max()}", source="9 to 84 (Go)")
    result("sir", "Their load gate on store/ignore/recall", ours=shown(load), source="store")
    result("sir", "Their read gate", ours=shown(read), source="recall")


@in_blocks
@pytest.mark.parametrize("lacking", ["bursts", "dips"])
def test_recall_alone_fails_without_bursts_or_dips(lacking, seeds, result):
    sims = finished("sir", seeds[:6], signal=f"NO_{lacking.upper()}", epochs=50)
    wrong = by_task(sims, "pct_err").mean(axis=0)
    assert wrong[2] > 40 > 2 > wrong[:2].max()
    claim = f"Per cent wrong on store/ignore/recall without {lacking}, six runs of 50 epochs"
    result("sir", claim, ours=shown(wrong, 0), source="recall alone fails")
