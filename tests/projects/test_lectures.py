"""The five Leabra projects show what the lectures show."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import plusphase
from plusphase.analysis.distances import distance_ratio
from plusphase.analysis.strings import run_string
from plusphase.runs.weight_recipes import trained
from tests.support.seeds import (
    SEEDS,
    also_quickly,
    ends,
    epochs,
    finals,
    finished,
    in_blocks,
    in_blocks_and_quickly,
    met,
    quick_and_slow,
    runs_of,
    shown,
)

LEGAL = ["BTXSE", "BPVPSE", "BTSXXTVVE", "BPTVPSE", "BTXXTTVVE"]
ILLEGAL = ["TSXSE", "VVSXE", "BSSXSE"]


def median_epochs(runs):
    return np.median(epochs(runs))


@in_blocks_and_quickly(20)
def test_model_and_task(seeds, result):
    rules = "PURE_ERR", "HEBB_AND_ERR", "PURE_HEBB"
    errors, both, hebb = (runs_of("model_and_task", seeds, learn_rule=rule) for rule in rules)
    assert finals(errors, "cnt_err").mean() < 0.5
    assert finals(errors, "gen_cnt").mean() >= 6
    assert finals(errors, "unq_pats").mean() < 9.5
    assert finals(both, "gen_cnt").mean() <= 1.5
    assert finals(both, "unq_pats").mean() >= 9.5
    assert finals(hebb, "cnt_err").min() == 0 < finals(hebb, "cnt_err").max()
    for name, claim, source in (
        ("gen_cnt", f"New pairs wrong, of 10, under {'/'.join(rules)}", "8 under PURE_ERR"),
        ("unq_pats", "Lines with a pattern of their own, of 10", "good with Hebb"),
        ("cnt_err", "Trained pairs wrong, of 35", "PURE_HEBB sometimes learns"),
    ):
        ours = shown([finals(each, name).mean() for each in (errors, both, hebb)])
        result("model_and_task", claim, ours=ours, source=source)


@also_quickly
def test_genrec(seeds, result):
    tasks, solved = ("EASY", "HARD", "IMPOSSIBLE"), {}
    for rule in ("CHL", "MIDPOINT", "GENEREC", "HEBB", "BACKPROP"):
        solved[rule] = [met(runs_of("genrec", seeds, learn_rule=rule, env_type=t)) for t in tasks]
        result("genrec", f"Runs in which {rule} solves {'/'.join(tasks)}", ours=shown(solved[rule]))
    assert min(*solved["CHL"], solved["HEBB"][0]) >= 0.9 * len(seeds)
    assert solved["HEBB"][2] <= 0.1 * len(seeds)
    times = [
        median_epochs(runs_of("genrec", seeds, learn_rule=rule, env_type="IMPOSSIBLE"))
        for rule in ("CHL", "MIDPOINT", "BACKPROP")
    ]
    result("genrec", "Median epochs on IMPOSSIBLE under CHL/MIDPOINT/BACKPROP", ours=shown(times))


@in_blocks
def test_family_trees_learns_faster_with_hebb(seeds, result):
    rules = "HEBB_AND_ERR", "PURE_ERR", "BACKPROP"
    every = both, errors, backprop = [runs_of("family_trees", seeds, learn_rule=r) for r in rules]
    assert met(both) >= 19
    assert median_epochs(both) <= 50
    assert median_epochs(both) < median_epochs(errors)
    assert met(backprop) >= 18
    ours = shown([met(each) for each in every])
    result("family_trees", f"Runs that learn under {'/'.join(rules)}", ours=ours)
    ours = shown([median_epochs(each) for each in every])
    result("family_trees", "Their median epochs", ours=ours, source="over 30/slower/almost 80")
    ours = shown(median_epochs(runs_of("family_trees", seeds, learn_rule="BACKPROP", wt_spread=1)))
    result("family_trees", "The same for BACKPROP with `wt_spread=1`", ours=ours)


@pytest.mark.slow
def test_family_trees_is_beyond_hebb_alone(result):
    learned = met(runs_of("family_trees", SEEDS, learn_rule="PURE_HEBB"))
    assert learned == 0
    claim = "Runs that learn under PURE_HEBB, on seeds 0–19"
    result("family_trees", claim, ours=learned, source="it fails")


@quick_and_slow
def test_family_trees_questions_and_shipped_weights(result):
    sim = plusphase.load("family_trees")
    events = sim.events()
    assert (len(events), (events.pattern("Patient").sum(axis=1) == 2).sum()) == (104, 8)
    untrained = distance_ratio(sim.test().act("Hidden"), events.labels["Patient"])
    tested = sim.load_weights("family_trees_hebb_and_err.wts").test()
    assert tested.totals["cnt_err"] == 0
    grouped = distance_ratio(tested.act("Hidden"), events.labels["Patient"])
    assert grouped < 0.75 < 0.9 < untrained
    claim = "Hidden's distance ratio by answer: untrained/with the shipped weights"
    result("family_trees", claim, ours=shown([untrained, grouped]))


def test_the_recipe_for_trained_weights_ends_in_a_clean_test():
    sim = trained(plusphase.open_project("fsa"), "fsa_trained")
    assert sim.test("Fresh").totals["cnt_err"] == 0


@also_quickly
def test_fsa_learns(seeds, result):
    rules = "HEBB_AND_ERR", "BACKPROP", "MARKOV"
    every = [runs_of("fsa", seeds, learn_rule=rule) for rule in rules]
    assert met(every[0]) >= 0.95 * len(seeds)
    assert median_epochs(every[0]) <= 100
    ours = shown([met(each) for each in every])
    result("fsa", f"Runs that learn under {'/'.join(rules)}", ours=ours)
    ours = shown([25 * median_epochs(each) for each in every], 0)
    result("fsa", "Their median number of strings", ours=ours, source="7,775 for Leabra")


@quick_and_slow
def test_fsa_shipped_weights(result):
    # The recipe tested on seed 0's strings, so these are other ones.
    sim = plusphase.load("fsa", seed=1).load_weights("fsa_trained.wts")
    fresh = sim.test("Fresh")
    assert fresh.stats["cnt_err"].mean() <= 0.01
    assert sim.test("Random").totals["missed"] > fresh.totals["missed"] + 30
    assert run_string(sim, "btxse").legal is None
    claim = "Illegal guesses by the shipped weights on fresh strings"
    result("fsa", claim, ours=f"{shown(fresh.totals['cnt_err'])} of {len(fresh.events):,}")


@pytest.mark.parametrize(
    ("rule", "file"), [("HEBB_AND_ERR", "fsa_trained"), ("BACKPROP", "fsa_backprop")]
)
def test_fsa_hidden_states_cluster_by_node(rule, file):
    sim = plusphase.load("fsa", seed=1, learn_rule=rule)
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
@also_quickly
def test_fsa_probabilities_judge_strings(settings, seeds):
    for sim in finished("fsa", seeds, **settings):
        assert [run_string(sim, text).legal for text in LEGAL + ILLEGAL] == [True] * 5 + [False] * 3
    assert [run_string(sim, text).fault for text in ("BSSXSE", "BTXS", "BTXSEBTXSE")] == [1, 3, 4]


def test_a_fixed_window_fails_on_the_embedded_grammar():
    sim = plusphase.load("fsa", learn_rule="MARKOV", grammar="EMBEDDED", order=4, epochs=100).run()
    assert not sim.met_criterion
    assert run_string(sim, "BTBTXSEPE").legal


def td_by_episode(**settings):
    return plusphase.load("rl_cond", **settings).run().trial_log["td"].reshape(-1, 20)


@quick_and_slow
def test_td_walks_back_and_is_extinguished(result):
    td = td_by_episode(schedule="EXTINCTION")
    assert td[0].tolist() == [float(t == 16) for t in range(20)]
    assert td[99, 2] > 0.9
    assert np.abs(np.delete(td[99], 2)).max() < 0.1
    assert (np.diff(td[:100].argmax(axis=1)) <= 0).all()
    assert td[100, 16] < -0.9
    assert np.abs(td[-1]).max() < 0.1
    claim = "`td` at the reward in the first episode/at the stimulus in episode 100"
    result("rl_cond", claim, ours=shown([td[0, 16], td[99, 2]]))
    claim = "The first episode in which `td` passes 0.9 at the stimulus"
    result("rl_cond", claim, ours=np.argmax(td[:, 2] > 0.9) + 1)
    result("rl_cond", "`td` when the reward is first left out", ours=shown(td[100, 16]))


@quick_and_slow
def test_second_order_conditioning_and_blocking(result):
    second = td_by_episode(schedule="SECOND_ORDER")
    assert second[50, 2] == 0
    assert second[50:, 2].max() > 0.7
    blocked, control = (td_by_episode(schedule=s)[-1, 2] for s in ("BLOCKING", "BLOCKING_CONTROL"))
    assert blocked < 0.05
    assert control > 0.4
    claim = "The highest `td` at CS2 in second-order conditioning"
    result("rl_cond", claim, ours=shown(second[50:, 2].max()))
    result("rl_cond", "`td` at CS2 alone: blocked/in the control", ours=shown([blocked, control]))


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


@in_blocks
def test_backpropagation_infers_more_held_out_answers_than_leabra(seeds, result):
    leabra, backprop = (
        ends("family_trees", "gen_cnt", seeds, questions="HOLD_OUT_4", learn_rule=rule).mean()
        for rule in ("HEBB_AND_ERR", "BACKPROP")
    )
    assert backprop < 2 < leabra
    claim = "Held-out questions wrong, of 4, under HEBB_AND_ERR/BACKPROP"
    result("family_trees", claim, ours=shown([leabra, backprop]))


@pytest.mark.slow
def test_three_hidden_units_can_learn_the_grammar_but_need_not():
    lucky, stuck = (
        plusphase.load("fsa", seed, learn_rule="BACKPROP_1989").run() for seed in (1, 2)
    )
    fresh = lucky.test("Fresh")
    assert lucky.layout.layers["Hidden"].count == 3
    assert ((fresh.act("Output") >= 0.3) == fresh.pattern("Targets")).all()
    assert stuck.test("Fresh").totals["cnt_err"] > 50
