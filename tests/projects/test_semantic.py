"""The lesson's claims."""

import numpy as np
import pytest

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.clusters import dendrogram
from tests.support.seeds import in_blocks_and_quickly, shown

LEVELS = ("general", "middle", "specific")


def splits_the_kingdoms(sim):
    concepts = layer_activity(sim, "Concept", average="item")
    kingdoms = np.array(concepts.labels["kingdom"])[dendrogram(concepts.values).order]
    return len(set(kingdoms[:4])) == 1


@in_blocks_and_quickly(2)
def test_general_facts_come_first_and_plants_part_from_animals_early(seeds, result):
    early, late, learned = 0, 0, []
    for seed in seeds:
        sim = plusphase.load("semantic", seed)
        early += splits_the_kingdoms(sim.run_trials(100 * len(sim.events())))
        late += splits_the_kingdoms(sim.run())
        general, middle, specific = (np.flatnonzero(sim.epoch_log[n])[-1] + 1 for n in LEVELS)
        assert general < middle < specific <= 500
        learned.append((general, middle, specific))
    assert early >= 0.9 * len(seeds)
    assert late > len(seeds) / 2
    claim = "Median last epoch with an error in general/middle/specific facts"
    result("semantic", claim, ours=shown(np.median(learned, axis=0), 0), source="in that order")
    claim = "Runs whose tree keeps plants from animals at epoch 100/at the end"
    result("semantic", claim, ours=shown([early, late]))


@pytest.mark.slow
@pytest.mark.parametrize(("first", "at_half"), [(0, [20, 31, 57]), (100, [16, 36, 52])])
def test_specific_facts_are_lost_first(first, at_half, result):
    found = plusphase.experiment("semantic", "Damage", seed=first, jobs=1)
    wrong = np.array(
        [[m.mean for m in found.means(level) if m.levels["stage"] == "damaged"] for level in LEVELS]
    )
    assert not wrong[:, 0].any()
    assert (np.diff(wrong[:, 2:], axis=0) > 0).all()
    assert wrong[:, 4] == pytest.approx(at_half, abs=0.51)
    claim = "General/middle/specific facts wrong, %, with half of Concept silenced"
    result("semantic", claim, ours=shown(wrong[:, 4], 0), source="specific facts are lost first")
