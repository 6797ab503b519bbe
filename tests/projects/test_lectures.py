"""The five Leabra projects show what the lectures show, over seeds 0 to 19.

To check that this is typical, set FIRST_SEED to the start of any other block of 20.
"""

import os
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import plusphase
from plusphase.analysis.distances import distance_ratio
from plusphase.analysis.strings import run_string
from plusphase.runs.weight_recipes import trained

FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
LEGAL = ["BTXSE", "BPVPSE", "BTSXXTVVE", "BPTVPSE", "BTXXTTVVE"]
ILLEGAL = ["TSXSE", "VVSXE", "BSSXSE"]


@cache
def batch(name, **settings):
    return plusphase.batch(plusphase.open_project(name).set(settings), runs=20, seed=FIRST_SEED)


def met(name, **settings):
    return sum(run.met_criterion for run in batch(name, **settings).runs)


def median_epochs(name, **settings):
    return np.median([run.epochs for run in batch(name, **settings).runs])


def test_model_and_task():
    errors, both, hebb = (
        batch("model_and_task", learn_rule=rule).summary
        for rule in ("PURE_ERR", "HEBB_AND_ERR", "PURE_HEBB")
    )
    assert errors["cnt_err"]["mean"] < 0.5
    assert errors["gen_cnt"]["mean"] >= 6
    assert errors["unq_pats"]["mean"] < 9.5
    assert both["gen_cnt"]["mean"] <= 1.5
    assert both["unq_pats"]["mean"] >= 9.5
    assert hebb["cnt_err"]["min"] == 0 < hebb["cnt_err"]["max"]


def test_genrec():
    for task in ("EASY", "HARD", "IMPOSSIBLE"):
        assert met("genrec", env_type=task) >= 18
    assert met("genrec", learn_rule="HEBB", env_type="EASY") >= 18
    assert met("genrec", learn_rule="HEBB") <= 2


@pytest.mark.slow
def test_family_trees_learns_faster_with_hebb():
    assert met("family_trees") >= 19
    assert median_epochs("family_trees") <= 50
    assert median_epochs("family_trees") < median_epochs("family_trees", learn_rule="PURE_ERR")
    assert met("family_trees", learn_rule="BACKPROP") >= 18


@pytest.mark.slow
def test_family_trees_is_beyond_hebb_alone():
    assert met("family_trees", learn_rule="PURE_HEBB") == 0


def test_family_trees_questions_and_shipped_weights():
    sim = plusphase.load("family_trees")
    events = sim.events()
    assert (len(events), (events.pattern("Patient").sum(axis=1) == 2).sum()) == (104, 8)
    assert distance_ratio(sim.test().act("Hidden"), events.labels["Patient"]) > 0.9
    tested = sim.load_weights("family_trees_hebb_and_err.wts").test()
    assert tested.totals["cnt_err"] == 0
    assert distance_ratio(tested.act("Hidden"), events.labels["Patient"]) < 0.75


def test_the_recipe_for_trained_weights_ends_in_a_clean_test():
    sim = trained(plusphase.open_project("fsa"), "fsa_trained")
    assert sim.test("Fresh").totals["cnt_err"] == 0


def test_fsa_learns():
    assert met("fsa") >= 19
    assert median_epochs("fsa") <= 100


def test_fsa_shipped_weights():
    # The recipe tested on seed 0's strings, so these are other ones.
    sim = plusphase.load("fsa", seed=FIRST_SEED + 1).load_weights("fsa_trained.wts")
    fresh = sim.test("Fresh")
    assert fresh.stats["cnt_err"].mean() <= 0.01
    assert sim.test("Random").totals["missed"] > fresh.totals["missed"] + 30
    assert run_string(sim, "btxse").legal is None


@pytest.mark.parametrize(
    ("rule", "file"), [("HEBB_AND_ERR", "fsa_trained"), ("BACKPROP", "fsa_backprop")]
)
def test_fsa_hidden_states_cluster_by_node(rule, file):
    sim = plusphase.load("fsa", seed=FIRST_SEED + 1, learn_rule=rule)
    node, letter = (np.array(sim.events().labels[key]) for key in ("node", "letter"))
    # The letter alone hints at the node, so the telling pairs have one letter at two nodes.
    twins = (letter[:, None] == letter) & (node[:, None] != node)
    before, after = sim.test().act("Hidden"), sim.load_weights(file).test().act("Hidden")
    apart = [squareform(pdist(act))[twins].mean() / pdist(act).mean() for act in (before, after)]
    assert apart[1] > 1.3 * apart[0]
    assert distance_ratio(after, node) < min(distance_ratio(before, node), 0.55)


@pytest.mark.parametrize(
    "settings",
    [{"learn_rule": "MARKOV"}, {"learn_rule": "BACKPROP", "epochs": 100, "stop_after": 0}],
)
def test_fsa_probabilities_judge_strings(settings):
    for seed in range(FIRST_SEED, FIRST_SEED + 20):
        sim = plusphase.load("fsa", seed, **settings).run()
        assert [run_string(sim, text).legal for text in LEGAL + ILLEGAL] == [True] * 5 + [False] * 3
    assert [run_string(sim, text).fault for text in ("BSSXSE", "BTXS", "BTXSEBTXSE")] == [1, 3, 4]


def test_a_fixed_window_fails_on_the_embedded_grammar():
    sim = plusphase.load("fsa", learn_rule="MARKOV", grammar="EMBEDDED", order=4, epochs=100).run()
    assert not sim.met_criterion
    assert run_string(sim, "BTBTXSEPE").legal


def td_by_episode(**settings):
    return plusphase.load("rl_cond", FIRST_SEED, **settings).run().trial_log["td"].reshape(-1, 20)


def test_td_walks_back_and_is_extinguished():
    td = td_by_episode(schedule="EXTINCTION")
    assert td[0].tolist() == [float(t == 16) for t in range(20)]
    assert td[99, 2] > 0.9
    assert np.abs(np.delete(td[99], 2)).max() < 0.1
    assert (np.diff(td[:100].argmax(axis=1)) <= 0).all()
    assert td[100, 16] < -0.9
    assert np.abs(td[-1]).max() < 0.1


def test_second_order_conditioning_and_blocking():
    second = td_by_episode(schedule="SECOND_ORDER")
    assert second[50, 2] == 0
    assert second[50:, 2].max() > 0.7
    assert td_by_episode(schedule="BLOCKING")[-1, 2] < 0.05
    assert td_by_episode(schedule="BLOCKING_CONTROL")[-1, 2] > 0.4


def test_blurred_time_spreads_the_error_over_neighbouring_ticks():
    sharp, blurred = (td_by_episode(time_code=code) for code in ("SHARP", "BLURRED"))
    assert blurred[-1, 2] > 0.9
    assert (np.abs(blurred[1]) > 0.05).sum() > (np.abs(sharp[1]) > 0.05).sum()


def test_the_schedule_changes_in_mid_run_with_the_weights_kept():
    sim = plusphase.load("rl_cond").run().set(us_onset=18, epochs=101).run()
    assert sim.trial_log["td"][-20:][[2, 16, 18]] == pytest.approx([1, -1, 1], abs=0.01)
    chancy = plusphase.load("rl_cond", us_probability=0.5, us_jitter=1, epochs=400).run()
    rewarded = [name.split()[0] for name in chancy.trial_log["name"] if name.endswith("US")]
    assert set(rewarded) == {"t=15", "t=16", "t=17"}
    assert 160 < len(rewarded) < 240


def test_the_prediction_holds_from_the_stimulus_to_the_reward():
    value = plusphase.load("rl_cond").run().trial_log["value"].reshape(-1, 20)
    assert not value[0].any()
    assert value[-1] == pytest.approx([float(2 <= t < 16) for t in range(20)], abs=0.01)


def test_four_questions_are_held_out():
    sim = plusphase.load("family_trees", questions="HOLD_OUT_4", epochs=1).run()
    seen, unseen = (set(sim.events(each).names) for each in ("Questions", "Held_Out"))
    assert (len(seen), len(unseen), len(seen | unseen)) == (100, 4, 104)
    assert sim.final["gen_cnt"] == 4


@pytest.mark.slow
def test_backpropagation_infers_more_held_out_answers_than_leabra():
    leabra, backprop = (
        batch("family_trees", questions="HOLD_OUT_4", learn_rule=rule).summary["gen_cnt"]["mean"]
        for rule in ("HEBB_AND_ERR", "BACKPROP")
    )
    assert backprop < 2 < leabra


@pytest.mark.slow
def test_three_hidden_units_can_learn_the_grammar_but_need_not():
    lucky, stuck = (
        plusphase.load("fsa", seed, learn_rule="BACKPROP_1989").run() for seed in (1, 2)
    )
    fresh = lucky.test("Fresh")
    assert lucky.layout.layers["Hidden"].count == 3
    assert ((fresh.act("Output") >= 0.3) == fresh.pattern("Targets")).all()
    assert stuck.test("Fresh").totals["cnt_err"] > 50
