"""The textbook's chapter 4: a few seeds quickly, and two blocks of twenty among the slow tests."""

from functools import cache

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.analysis.distances import distance_ratio
from tests.projects.test_self_org import lines_found
from tests.support.seeds import finals

BLOCKS = [pytest.param(range(first, first + 20), marks=pytest.mark.slow) for first in (0, 100)]
in_blocks = pytest.mark.parametrize("seeds", BLOCKS, ids=str)
also_quickly = pytest.mark.parametrize("seeds", [range(4), *BLOCKS], ids=str)


@cache
def runs(name, seeds, **settings):
    project = open_project(name).set(settings)
    return [Simulation(project, seed).run() for seed in seeds]


def epochs(sims):
    return np.array([len(sim.epoch_log["epoch"]) for sim in sims])


def learned(sims):
    """The share of runs that stopped before their last epoch."""
    return np.mean(epochs(sims) < sims[0].project.spec.most_epochs)


def lines(sims):
    return np.mean([lines_found(sim, 0.8) for sim in sims])


@also_quickly
def test_lines_are_found_with_homeostasis_or_with_noise(seeds):
    usual = runs("self_org_xcal", seeds)
    weak = runs("self_org_xcal", seeds, threshold_gain=1)
    noisy = runs("self_org_xcal", seeds, threshold_gain=1, input_noise=0.2)
    assert finals(usual, "unq_pats").min() > 5
    for good in (usual, noisy):
        assert finals(good, "unq_pats").mean() == pytest.approx(9.8, abs=0.6)
        assert finals(good, "unq_pats").mean() > finals(weak, "unq_pats").mean()
        assert lines(good) > 7 > 1 > lines(weak)


@also_quickly
@pytest.mark.parametrize(("rule", "solved"), [("PURE_HEBB", [1, 0, 0]), ("PURE_ERR", [1, 1, 0])])
def test_what_two_layers_solve(rule, solved, seeds):
    tasks = ("EASY", "HARD", "IMPOSSIBLE")
    assert [learned(runs("pat_assoc", seeds, learn_rule=rule, task=t)) for t in tasks] == solved


@also_quickly
def test_hidden_units_solve_the_impossible_task_through_feedback(seeds):
    assert learned(runs("err_driven_hidden", seeds)) >= 0.75
    assert learned(runs("err_driven_hidden", seeds, hidden_units=16)) == 1
    assert learned(runs("err_driven_hidden", seeds, feedback=0)) < 0.2


def test_the_stuck_run_of_the_lesson_has_the_same_two_winners_for_every_event():
    won, stuck = runs("err_driven_hidden", (4, 5))
    assert [learned([won]), learned([stuck])] == [1, 0]
    assert won.test().totals["cnt_err"] == 0
    winners = stuck.test().act("Hidden") > 0.5
    assert (winners == winners[0]).all()
    assert winners[0].sum() == 2


@also_quickly
def test_hebbian_features_under_an_error_driven_output_generalise(seeds):
    rules = ("PURE_HEBB", "PURE_ERR", "HEBB_AND_ERR")
    hebb, err, both = (runs("hebberr_combo", seeds, learn_rule=rule) for rule in rules)
    assert [len(both[0].events(part)) for part in ("Train", "Test")] == [38, 7]
    assert all(min(sim.epoch_log["pct_err"]) == 0 for sim in err)
    assert all(min(sim.epoch_log["pct_err"]) > 0.5 for sim in hebb)
    assert min(lines(hebb), lines(both)) > 9.5 > 1 > lines(err)
    assert finals(hebb, "gen_err").mean() > 0.9
    assert finals(err, "gen_err").mean() > 0.7
    assert finals(both, "gen_err").mean() == pytest.approx(0.35, abs=0.24)


@in_blocks
def test_family_trees_are_learned_and_hidden_patterns_group(seeds):
    sims = runs("family_trees_xcal", seeds)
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


@pytest.mark.slow
def test_hebb_alone_gets_about_a_quarter_of_the_family_trees():
    for sim in runs("family_trees_xcal", range(3), learn_rule="PURE_HEBB"):
        assert 0.5 < min(sim.epoch_log["pct_err"]) < 0.85


@pytest.mark.parametrize(("version", "algorithm"), [("MODERN", "xcal"), ("CLASSIC", "leabra")])
def test_both_leabras_learn_the_family_trees(version, algorithm):
    (sim,) = runs("family_trees_xcal", range(1), version=version)
    assert (sim.project.spec.algorithm, sim.final["pct_err"]) == (algorithm, 0)
