"""The lesson's claims."""

import pytest

import plusphase
from tests.support.experiments import SEED_BLOCKS, means

PROJECT = plusphase.open_project("stroop")


@pytest.mark.parametrize("seeds", SEED_BLOCKS)
def test_conflict_slows_the_less_practised_task(seeds):
    rt = means(PROJECT, "Conditions", "rt", seeds, "task", "condition")
    go = {"colour": (120, 171, 114), "word": (102, 105, 105)}
    for task, times in go.items():
        own = [rt[task, each] for each in ("control", "conflict", "congruent")]
        assert own == pytest.approx(times, rel=0.05)
    rt = means(PROJECT.set({"practice": "COLOURS"}), "Conditions", "rt", seeds, "task", "condition")
    assert rt["word", "conflict"] > 1.5 * rt["colour", "conflict"]


@pytest.mark.parametrize("seeds", SEED_BLOCKS)
def test_a_weak_task_signal_raises_the_cost_of_conflict_and_slow_neurons_do_not(seeds):
    def ratio(**settings):
        rt = means(PROJECT.set(settings), "Conditions", "rt", seeds, "task", "condition")
        return rt["colour", "conflict"] / rt["colour", "control"]

    assert [ratio(), ratio(vm_tau=40)] == pytest.approx([1.43, 1.43], abs=0.04)
    assert ratio(task_strength=0.25) == pytest.approx(1.66, abs=0.08)
    weak = PROJECT.set({"task_strength": 0.1})
    wrong = means(weak, "Conditions", "wrong", seeds, "task", "condition")
    assert {key: share for key, share in wrong.items() if share} == {("colour", "conflict"): 1}


@pytest.mark.parametrize("seeds", SEED_BLOCKS)
def test_a_late_word_does_not_interfere_and_nor_does_an_early_ink(seeds):
    rt = means(PROJECT, "SOA", "rt", seeds, "lag", "task", "condition")
    for lag, task, cost in (-20, "colour", 76), (32, "colour", 0), (-20, "word", 0):
        assert rt[lag, task, "conflict"] - rt[lag, task, "congruent"] == pytest.approx(cost, abs=5)
