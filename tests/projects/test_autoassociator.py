import numpy as np
import pytest

from plusphase.analysis.damage import damage_curve
from tests.support.seeds import (
    SEEDS,
    also_quickly,
    ends,
    finals,
    finished,
    quick_and_slow,
    runs_of,
    shown,
)

RANDOM_ONLY = {"environments.Study.first": "auto"}


def recalled(statistic, **settings):
    """The mean over ten trained networks, with other cues."""
    runs = finished("autoassociator", SEEDS)[:10]
    return np.mean([run.fork().set(settings).test("Recall").totals[statistic] for run in runs])


@also_quickly
def test_at_five_patterns_to_a_hundred_units_noisy_cues_are_restored(seeds, result):
    failed = [ends("autoassociator", "failed", seeds, **each).mean() for each in ({}, RANDOM_ONLY)]
    assert max(failed) <= 1
    claim = "Noisy cues not restored, %, with 5 pictures/5 random patterns in 100 units"
    result("autoassociator", claim, ours=shown(failed, 1))


@also_quickly
def test_at_thirty_recall_breaks_down_unless_the_delta_rule_stores_them(seeds, result):
    failed = []
    for patterns in {}, RANDOM_ONLY:
        runs = runs_of("autoassociator", seeds, memories="OVERLOAD", **patterns)
        assert finals(runs, "failed").min() > 80
        assert finals(runs, "wrong_units").mean() > 10  # worse than the cues
        failed.append(finals(runs, "failed").mean())
    delta = ends("autoassociator", "failed", seeds, memories="OVERLOAD", learn_rule="DELTA").mean()
    assert delta < 20
    claim = "The same with 30 patterns, under Hebb's rule/the delta rule"
    result("autoassociator", claim, ours=shown([failed[0], delta], 0))


def test_overloaded_the_first_picture_nearly_survives_but_most_cues_get_worse():
    (run,) = finished("autoassociator", range(14, 15), memories="OVERLOAD")
    wrong = run.test("Recall").stats["wrong_units"]
    assert wrong[0] <= 2
    assert np.median(wrong) > 10


def test_half_a_picture_is_completed():
    assert recalled("failed", noise=0, missing=0.5) == 0


@quick_and_slow
def test_settling_takes_longer_with_noise_and_less_with_practice(result):
    times = [recalled("cycles", noise=noise) for noise in (0.05, 0.2, 0.3)]
    assert times == pytest.approx([12, 16, 21], rel=0.15)
    assert 35 < recalled("failed", noise=0.4) < 65
    for run in finished("autoassociator", SEEDS):
        assert (np.diff(run.epoch_log["cycles"]) < 0).all()
        assert run.epoch_log["failed"][2] == 0
    claim = "Cycles to settle with 5%/20%/30% of the cue flipped, on seeds 0–9"
    result("autoassociator", claim, ours=shown(times, 0))


def test_a_mostly_flipped_cue_recalls_the_negative():
    assert recalled("wrong_units", noise=0.9) == 100


def test_exemplars_settle_into_prototypes_that_were_never_seen():
    runs = finished("autoassociator", range(5), memories="EXEMPLARS")
    assert finals(runs, "wrong_units").mean() < 0.5  # an exemplar has 15
    prototypes = runs[0].events("Pictures").pattern("Cue")
    studied = runs[0].events("Study").pattern("Memory")
    assert np.abs(studied[:, None] - prototypes).sum(axis=2).min() == 15


def test_recall_outlasts_the_loss_of_half_the_connections():
    run = finished("autoassociator", SEEDS)[0]
    half, whole = damage_curve(run, "Memory_to_Memory", "failed", shares=[0.5, 1]).values.mean(0)
    assert half < 10
    assert whole == 100
