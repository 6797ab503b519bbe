"""The lesson's claims."""

import numpy as np
import pytest

import plusphase
from tests.support.experiments import means
from tests.support.seeds import in_blocks_and_quickly, shown

PROJECT = plusphase.open_project("attn")
CUES = "valid", "neutral", "invalid"


@in_blocks_and_quickly(2)
def test_a_valid_cue_helps_and_an_invalid_one_hinders(seeds, result):
    rt = means(PROJECT, "Posner", "rt", seeds, "cue")
    assert [rt[cue,] for cue in CUES] == pytest.approx([44, 57, 107], abs=2)
    ours = shown([rt[cue,] for cue in CUES], 1)
    result(
        "attn",
        "Cycles to react after a valid/neutral/invalid cue",
        ours=ours,
        source="43/55.7/106 (Go)",
    )
    rt = means(PROJECT, "Distance", "rt", seeds, "stage", "cue")
    assert 0 < rt["close", "invalid"] - rt["close", "valid"] < 6


@in_blocks_and_quickly(2)
def test_damage_to_one_side_raises_the_cost_and_to_both_lowers_it(seeds, result):
    rt = means(PROJECT, "Lesions", "rt", seeds, "lesion", "stage", "cue")

    def cost(lesion, stage="cue on the left"):
        return rt[lesion, stage, "invalid"] - rt[lesion, stage, "valid"]

    costs = [*map(cost, ("NONE", "PARTIAL", "BOTH_SIDES")), cost("PARTIAL", "cue on the right")]
    assert costs == pytest.approx([63, 96, 25, 25], abs=3)
    assert rt["FULL", "cue on the left", "invalid"] == 220
    assert rt["FULL", "cue on the right", "neutral"] < 60
    assert (
        means(PROJECT.set({"lesion": "FULL"}), "Scenes", "scene_rt", seeds, "scene")["apart",]
        == 220
    )
    claim = "Invalid minus valid: intact/one side partly cut/both sides"
    result("attn", claim, ours=shown(costs[:3], 0), source="63/96/25 (Go)")
    ours = shown(rt["FULL", "cue on the left", "invalid"])
    result("attn", "Invalid, with one side wholly cut; 220 is never", ours=ours, source="220 (Go)")


def test_cutting_a_units_inputs_leaves_the_unit_and_its_outputs():
    sim = plusphase.Simulation(PROJECT.set({"lesion": "PARTIAL"}))
    received = np.nansum(sim.weights.matrix("V1_to_Where1"), axis=1)
    assert np.flatnonzero(received == 0).tolist() == [8, 9]
    assert np.nansum(sim.weights.matrix("Where1_to_V1"), axis=0).all()
    assert np.nansum(sim.set({"lesion": "NONE"}).weights.matrix("V1_to_Where1"), axis=1).all()


@in_blocks_and_quickly(2)
def test_with_adaptation_a_long_valid_cue_is_worse_than_none(seeds, result):
    rt = means(PROJECT, "Durations", "rt", seeds, "cue_cycles", "cue")
    assert [rt[100, cue] for cue in CUES] == pytest.approx([40, 57, 76], abs=2)
    assert rt[600, "neutral"] < rt[600, "valid"] < rt[600, "invalid"]
    for cycles, source in (100, "39/55.9/75 (Go)"), (600, "66/55.8/72.1 (Go)"):
        claim = f"Valid/neutral/invalid with adaptation, after a cue of {cycles} cycles"
        result("attn", claim, ours=shown([rt[cycles, cue] for cue in CUES], 1), source=source)


@in_blocks_and_quickly(2)
def test_overlap_hides_the_target_and_a_cue_picks_the_fainter_shape(seeds):
    rt = means(PROJECT, "Scenes", "scene_rt", seeds, "scene")
    assert rt["two targets",] < rt["apart",] < 65 < 200 < rt["overlapping",]
    cue, target = (
        means(PROJECT, "Objects", n, seeds, "scene") for n in ("sees_cue", "sees_target")
    )
    assert cue["apart",] < target["apart",]
    assert all(cue[scene,] > target[scene,] for scene in ("cued, apart", "cued, overlapping"))


def test_the_display_is_what_a_plain_test_shows():
    sim = plusphase.Simulation(PROJECT.set({"display": "Pairs"}))
    assert sim.project.spec.training_environment == sim.test().environment == "Pairs"
