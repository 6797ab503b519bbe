"""The lesson's claims."""

import pytest

import plusphase
from tests.support.experiments import means
from tests.support.seeds import in_blocks_and_quickly, shown

PROJECT = plusphase.open_project("stroop")


@in_blocks_and_quickly(2)
def test_conflict_slows_the_less_practised_task(seeds, result):
    rt = means(PROJECT, "Conditions", "rt", seeds, "task", "condition")
    go = {"colour": (120, 171, 114), "word": (102, 105, 105)}
    for task, times in go.items():
        own = [rt[task, each] for each in ("control", "conflict", "congruent")]
        assert own == pytest.approx(times, rel=0.05)
        claim = f"Cycles to say the {task} of a control/conflict/congruent card"
        result("stroop", claim, ours=shown(own, 1), source=f"{shown(times)} (Go)")
    rt = means(PROJECT.set({"practice": "COLOURS"}), "Conditions", "rt", seeds, "task", "condition")
    assert rt["word", "conflict"] > 1.5 * rt["colour", "conflict"]


@in_blocks_and_quickly(2)
def test_a_weak_task_signal_raises_the_cost_of_conflict_and_slow_neurons_do_not(seeds, result):
    def ratio(**settings):
        rt = means(PROJECT.set(settings), "Conditions", "rt", seeds, "task", "condition")
        return rt["colour", "conflict"] / rt["colour", "control"]

    ratios = healthy, damaged, slowed = ratio(), ratio(task_strength=0.25), ratio(vm_tau=40)
    assert [healthy, slowed] == pytest.approx([1.43, 1.43], abs=0.04)
    assert damaged == pytest.approx(1.66, abs=0.08)
    weak = PROJECT.set({"task_strength": 0.1})
    wrong = means(weak, "Conditions", "wrong", seeds, "task", "condition")
    assert {key: share for key, share in wrong.items() if share} == {("colour", "conflict"): 1}
    claim = "Conflict over control in naming: healthy/`task_strength=0.25`/`vm_tau=40`"
    result("stroop", claim, ours=shown(ratios), source="1.4/1.6 for the first two (Go)")
    claim = "Conflict cards misnamed at `task_strength=0.1`, %"
    result("stroop", claim, ours=shown(100 * wrong["colour", "conflict"]), source="errors appear")


@in_blocks_and_quickly(2)
def test_a_late_word_does_not_interfere_and_nor_does_an_early_ink(seeds, result):
    rt = means(PROJECT, "SOA", "rt", seeds, "lag", "task", "condition")
    for lag, task, cost in (-20, "colour", 76), (32, "colour", 0), (-20, "word", 0):
        assert rt[lag, task, "conflict"] - rt[lag, task, "congruent"] == pytest.approx(cost, abs=5)
    costs = [rt[n, "colour", "conflict"] - rt[n, "colour", "congruent"] for n in (-20, 0, 32)]
    claim = "Conflict minus congruent in naming, at lags of −20/0/32"
    result("stroop", claim, ours=shown(costs, 0), source="gone after a long lead")
