"""The textbook's chapter 7: a few seeds quickly, and two blocks of twenty among the slow tests."""

import numpy as np
import pytest

from plusphase import Simulation, experiment, open_project
from tests.support.seeds import (
    epochs,
    finals,
    finished,
    in_blocks,
    in_blocks_and_quickly,
    mean_and_sd,
    runs_of,
    shown,
)


def means(name, title, seeds, measure, factor):
    found = experiment(name, title, len(seeds), seeds[0], jobs=1).shown([measure])
    return {each.levels[factor]: each.mean for each in found}


@in_blocks_and_quickly(4)
def test_cortex_loses_ab_before_it_learns_ac(seeds, result):
    sims = finished("abac", seeds)
    assert finals(sims, "ab_err").mean() == pytest.approx(0.88, abs=0.15)
    assert finals(sims, "ac_err").mean() < 0.02
    assert epochs(sims).mean() == pytest.approx(23, abs=3)
    switches = [(sim.epoch_log, sim.progress.stages[1]["start"]) for sim in sims]
    before, soon = (np.mean([log["ab_err"][at + n] for log, at in switches]) for n in (-1, 2))
    assert before < 0.02
    assert soon > 0.3
    assert np.mean([log["ac_err"][at + 2] for log, at in switches]) > 0.9
    ours = mean_and_sd(finals(sims, "ab_err"))
    result("abac", "Share of AB wrong once AC is learned", ours=ours, source="0.88 ± 0.15 (Go)")
    claim = "The same at the switch to AC/three epochs on"
    result("abac", claim, ours=shown([before, soon]), source="it jumps")
    result("abac", "Epochs in all", ours=mean_and_sd(epochs(sims), 1), source="23 (Go)")


@in_blocks
def test_the_remedies_help_but_leave_over_half_lost(seeds, result):
    lost = means("abac", "Remedies", seeds, "ab_err", "remedy")
    assert lost["NONE"] > lost["SPARSE"] > lost["ALL_THREE"] > 0.5
    claim = "Share of AB wrong with more sparseness/with more context and Hebb too"
    result("abac", claim, ours=shown([lost["SPARSE"], lost["ALL_THREE"]]), source="a little lower")


@in_blocks
def test_the_hippocampus_learns_fast_and_keeps_much_of_ab(seeds, result):
    sims = runs_of("hip", seeds)
    assert finals(sims, "ab_mem").mean() == pytest.approx(0.63, abs=0.15)
    assert finals(sims, "ac_mem").mean() > 0.98
    assert finals(sims, "lure_mem").mean() < 0.02
    assert abs(epochs(sims).mean() - 7.6) < 1.2 * epochs(sims).std(ddof=1)
    ec, ca1, ca3, dg = (finals(sims, f"{n}_overlap").mean() for n in ("ec", "ca1", "ca3", "dg"))
    assert ec > max(ca1, ca3) > min(ca1, ca3) > dg
    ours = mean_and_sd(finals(sims, "ab_mem"))
    result("hip", "Share of AB recalled once AC is learned", ours=ours, source="0.63 ± 0.24 (Go)")
    ours = shown([finals(sims, name).mean() for name in ("ac_mem", "lure_mem")])
    result("hip", "Share of AC/of the lures recalled", ours=ours, source="1/0 (Go)")
    result("hip", "Epochs in all", ours=mean_and_sd(epochs(sims), 1), source="7.6 (Go)")
    claim = "Overlap in ECin/CA1/CA3/DG at the end"
    result("hip", claim, ours=shown([ec, ca1, ca3, dg]), source="falls in that order")


@pytest.mark.slow
def test_without_dg_both_lists_are_learned_but_slowly_and_less_is_kept():
    path = "xcal.projections.DG_to_CA3"
    intact = open_project("hip")
    removed = intact.set({"dg_lesion": 1, f"{path}.rel": 0, f"{path}.test_rel": 0})
    before, after = (
        [Simulation(project, seed=seed).run() for seed in range(20)]
        for project in (intact, removed)
    )
    assert finals(after, "ac_mem").mean() > 0.9
    assert finals(after, "ab_mem").mean() < finals(before, "ab_mem").mean() - 0.1
    assert epochs(after).mean() > 1.5 * epochs(before).mean()


def test_overlap_is_the_mean_cosine_between_different_trials():
    project = open_project("abac").edit(
        {"statistics.alike": {"kind": "overlap", "layer": "Input", "total": "mean"}}
    )
    tested = Simulation(project).test("AB")
    cues = tested.pattern("Input")
    shared = (cues @ cues.T)[~np.eye(10, dtype=bool)]
    assert tested.totals["alike"] == pytest.approx(shared.mean() / 6, abs=1e-5)


@in_blocks
def test_one_epoch_primes_by_weights(seeds, result):
    says_a = means("priming", "ByWeights", seeds, "says_a", "stage")
    assert says_a["baseline"] == pytest.approx(0.5, abs=0.15)
    assert says_a["b twice"] <= says_a["b once"] < 0.15
    assert says_a["a once"] > 0.8
    ours = shown([says_a[stage] for stage in ("baseline", "b once", "b twice")])
    claim = "Share of a answers: at first/after one/after two epochs of b"
    result("priming", claim, ours=ours, source="about half/fewer/almost none")


@in_blocks_and_quickly(4)
def test_leftover_activity_primes_until_it_is_all_cleared(seeds, result):
    tipped = {}
    for sim in finished("priming", seeds):
        for decay in (0, 0.98, 1):
            stage = {"test": "Both", "plus_phase": True, "set": {"decay": decay}}
            tested = Simulation(sim.project.edit({"stages.twice": stage}))
            tested.use_weights(sim.weight_set())
            groups = tested.run().progress.groups
            says = {by["showing"]: a for _, name, by, a in groups if name == "a_by_showing"}
            tipped.setdefault(decay, []).append(says["second"] - says["first"])
    assert np.mean(tipped[0]) > 0.3
    assert np.mean(tipped[0.98]) > 0.03
    assert not any(tipped[1])
    ours = shown([np.mean(each) for each in tipped.values()])
    claim = "Rise in that share from a word's first showing to its second, at decay 0/0.98/1"
    result("priming", claim, ours=ours, source="primed up to 0.98")
