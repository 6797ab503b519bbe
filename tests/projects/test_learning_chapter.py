"""The textbook's chapter 4: a few seeds quickly, and two blocks of twenty among the slow tests."""

import numpy as np
import pytest

from plusphase import Simulation
from plusphase.analysis.distances import distance_ratio
from tests.projects.test_self_org import lines_found
from tests.support.seeds import (
    SEEDS,
    epochs,
    finals,
    finished,
    in_blocks,
    in_blocks_and_quickly,
    mean_and_sd,
    runs_of,
    shown,
)


def learned(sims):
    """The share of runs that stopped before their last epoch."""
    return np.mean(epochs(sims) < sims[0].project.spec.most_epochs)


def lines(sims):
    return np.mean([lines_found(sim, 0.8) for sim in sims])


@in_blocks_and_quickly(4)
def test_lines_are_found_with_homeostasis_or_with_noise(seeds, result):
    usual = finished("self_org_xcal", seeds)
    weak = finished("self_org_xcal", seeds, threshold_gain=1)
    noisy = finished("self_org_xcal", seeds, threshold_gain=1, input_noise=0.2)
    assert finals(usual, "unq_pats").min() > 5
    for good in (usual, noisy):
        assert finals(good, "unq_pats").mean() == pytest.approx(9.8, abs=0.6)
        assert finals(good, "unq_pats").mean() > finals(weak, "unq_pats").mean()
        assert lines(good) > 7 > 1 > lines(weak)
    ours = mean_and_sd(finals(usual, "unq_pats"), 1)
    claim = "Lines with a pattern of their own, of 10"
    result("self_org_xcal", claim, ours=ours, source="9.8 ± 0.6 (Go)")
    ours = shown([finals(each, "unq_pats").mean() for each in (weak, noisy)], 1)
    claim = "The same with a threshold gain of 1: without/with input noise of 0.2"
    result("self_org_xcal", claim, ours=ours)
    claim = "Lines that some unit's weights picture (r > 0.8), in those three cases"
    result("self_org_xcal", claim, ours=shown([lines(each) for each in (usual, weak, noisy)], 1))


@in_blocks_and_quickly(4)
def test_what_two_layers_solve(seeds, result):
    tasks, easy = ("EASY", "HARD", "IMPOSSIBLE"), []
    for rule, solved, source in (
        ("PURE_HEBB", [1, 0, 0], "the first only"),
        ("PURE_ERR", [1, 1, 0], "the first two"),
    ):
        sims = [finished("pat_assoc", seeds, learn_rule=rule, task=task) for task in tasks]
        assert list(map(learned, sims)) == solved
        ours = shown([learned(each) * len(seeds) for each in sims])
        result(
            "pat_assoc",
            f"Runs in which {rule} solves EASY/HARD/IMPOSSIBLE",
            ours=ours,
            source=source,
        )
        easy.append(epochs(sims[0]).mean())
    claim = "Epochs on EASY: PURE_HEBB/PURE_ERR"
    result("pat_assoc", claim, ours=shown(easy, 0), source="Hebb is quicker")


@in_blocks_and_quickly(4)
def test_hidden_units_solve_the_impossible_task_through_feedback(seeds, result):
    usual, wide, cut = (
        learned(finished("err_driven_hidden", seeds, **settings))
        for settings in ({}, {"hidden_units": 16}, {"feedback": 0})
    )
    assert usual >= 0.75
    assert wide == 1
    assert cut < 0.2
    result("err_driven_hidden", "Runs that learn, %", ours=shown(100 * usual), source="91 (Go)")
    claim = "The same with 16 hidden units/without feedback"
    result("err_driven_hidden", claim, ours=shown([100 * wide, 100 * cut]))


def test_the_stuck_run_of_the_lesson_has_the_same_two_winners_for_every_event():
    won, stuck = finished("err_driven_hidden", (4, 5))
    assert [learned([won]), learned([stuck])] == [1, 0]
    assert won.test().totals["cnt_err"] == 0
    winners = stuck.test().act("Hidden") > 0.5
    assert (winners == winners[0]).all()
    assert winners[0].sum() == 2


@in_blocks_and_quickly(4)
def test_hebbian_features_under_an_error_driven_output_generalise(seeds, result):
    rules = ("PURE_HEBB", "PURE_ERR", "HEBB_AND_ERR")
    hebb, err, both = (finished("hebberr_combo", seeds, learn_rule=rule) for rule in rules)
    assert [len(both[0].events(part)) for part in ("Train", "Test")] == [38, 7]
    assert all(min(sim.epoch_log["pct_err"]) == 0 for sim in err)
    assert all(min(sim.epoch_log["pct_err"]) > 0.5 for sim in hebb)
    assert min(lines(hebb), lines(both)) > 9.5 > 1 > lines(err)
    assert finals(hebb, "gen_err").mean() > 0.9
    assert finals(err, "gen_err").mean() > 0.7
    assert finals(both, "gen_err").mean() == pytest.approx(0.35, abs=0.24)
    sources = "1.0 (Go)", "0.90 ± 0.12 (Go)", "0.35 ± 0.24 (Go)"
    for rule, sims, source in zip(rules, (hebb, err, both), sources, strict=True):
        ours = mean_and_sd(finals(sims, "gen_err"))
        result("hebberr_combo", f"Share of new pairs wrong under {rule}", ours=ours, source=source)
    claim = "Lines that some unit's weights picture (r > 0.8), under those three rules"
    ours = shown([lines(each) for each in (hebb, err, both)], 1)
    result("hebberr_combo", claim, ours=ours, source="Hebb finds them")


@in_blocks
def test_family_trees_are_learned_and_hidden_patterns_group(seeds, result):
    sims = finished("family_trees_xcal", seeds)
    assert learned(sims) >= 0.95
    assert epochs(sims).mean() == pytest.approx(50, abs=16)
    labels = sims[0].events().labels
    before = Simulation(sims[0].project, seeds[0]).test().act("Hidden")
    hidden = [sim.test().act("Hidden") for sim in sims]
    relation, agent, patient = (
        np.mean([distance_ratio(each, labels[label]) for each in hidden])
        for label in ("Relation", "Agent", "Patient")
    )
    assert relation < agent < 0.9
    assert patient < 0.85 < 0.9 < distance_ratio(before, labels["Patient"])
    claim = "Epochs to the first clean one, at most 100"
    result("family_trees_xcal", claim, ours=mean_and_sd(epochs(sims), 0), source="50 ± 16 (Go)")
    result(
        "family_trees_xcal",
        "Runs that learn, %",
        ours=shown(100 * learned(sims)),
        source="100 (Go)",
    )
    claim = "Hidden's distance ratio by Relation/Agent/Patient"
    result("family_trees_xcal", claim, ours=shown([relation, agent, patient]), source="grouped")
    ours = shown([distance_ratio(before, labels[n]) for n in ("Relation", "Agent", "Patient")])
    claim = "The same untrained, for the block's first seed"
    result("family_trees_xcal", claim, ours=ours, source="grouped, even untrained")


@pytest.mark.slow
def test_hebb_alone_gets_about_a_quarter_of_the_family_trees(result):
    runs = runs_of("family_trees_xcal", SEEDS, learn_rule="PURE_HEBB")
    best = [1 - min(run.epoch_log["pct_err"]) for run in runs]
    assert 0.15 < min(best) <= max(best) < 0.5
    claim = "Share right at best under PURE_HEBB, on seeds 0–19"
    result("family_trees_xcal", claim, ours=mean_and_sd(best), source="about 0.25, at most 0.5")


@pytest.mark.parametrize(("version", "algorithm"), [("MODERN", "xcal"), ("CLASSIC", "leabra")])
def test_both_leabras_learn_the_family_trees(version, algorithm):
    (sim,) = finished("family_trees_xcal", range(1), version=version)
    assert (sim.project.spec.algorithm, sim.final["pct_err"]) == (algorithm, 0)
