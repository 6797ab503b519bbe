"""The lesson's claims. Nothing here is random, so one seed stands for all, as a test shows."""

import pytest

import plusphase
from tests.support.seeds import shown

PROJECT = plusphase.open_project("a_not_b")


def last_trial(seed=0, **settings):
    log = plusphase.Simulation(PROJECT.set(settings), seed=seed).run().epoch_log
    return {name: float(log[name][-1]) for name in PROJECT.spec.statistics}


@pytest.mark.slow
def test_every_seed_gives_the_same_run():
    first = last_trial()
    assert all(last_trial(seed) == first for seed in (*range(1, 20), *range(100, 120)))


@pytest.mark.parametrize(
    ("case", "settings", "errs", "source"),
    [
        ("as shipped", {}, True, "to A"),
        ("without learning", {"lrate": 0}, False, ""),
        ("after a delay of 1", {"delay": 1}, False, ""),
        ("with recurrence 0.7", {"recurrence": 0.7}, False, "to B"),
        ("with recurrence 0.7 and a delay of 5", {"recurrence": 0.7, "delay": 5}, True, "to A"),
    ],
)
def test_the_error_needs_a_habit_a_weak_memory_and_a_delay(case, settings, errs, source, result):
    found = last_trial(**settings)
    assert found["wrong"] == errs
    assert (found["reach_a"] - found["reach_b"]) * (1 if errs else -1) > 0.4
    ours = shown([found["reach_a"], found["reach_b"]])
    result("a_not_b", f"Reach for A/B with the toy at B, {case}", ours=ours, source=source)


def test_the_gaze_knows_better_than_the_hand(result):
    split, apart = last_trial(recurrence=0.58), last_trial(recurrence=0.6)
    assert abs(split["gaze_a"] - split["gaze_b"]) < 0.05 < 0.4 < split["reach_a"] - split["reach_b"]
    assert apart["gaze_b"] > apart["gaze_a"]
    assert apart["reach_a"] > apart["reach_b"]
    for recurrence, found, source in (0.58, split, "they part slightly"), (0.6, apart, ""):
        ours = shown([found[name] for name in ("reach_a", "reach_b", "gaze_a", "gaze_b")])
        claim = f"Reach for A/B, then gaze at A/B, with recurrence {recurrence}"
        result("a_not_b", claim, ours=ours, source=source)


def test_the_youngest_errs_less_strongly(result):
    reaches = [last_trial(recurrence=each)["reach_a"] for each in (0.1, 0.4)]
    assert reaches == pytest.approx([0.58, 0.62], abs=0.01)
    result(
        "a_not_b",
        "Reach for A with recurrence 0.1/0.4",
        ours=shown(reaches),
        source="weaker at 0.1",
    )
