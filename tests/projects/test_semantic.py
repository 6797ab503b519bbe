"""The lesson's claims."""

import numpy as np
import pytest

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.clusters import dendrogram

LEVELS = ("general", "middle", "specific")
BLOCKS = [(0, 2), *(pytest.param(first, 20, marks=pytest.mark.slow) for first in (0, 100))]


def splits_the_kingdoms(sim):
    concepts = layer_activity(sim, "Concept", average="item")
    kingdoms = np.array(concepts.labels["kingdom"])[dendrogram(concepts.values).order]
    return len(set(kingdoms[:4])) == 1


@pytest.mark.parametrize(("first", "runs"), BLOCKS)
def test_general_facts_come_first_and_plants_part_from_animals_early(first, runs):
    early = late = 0
    for seed in range(first, first + runs):
        sim = plusphase.load("semantic", seed)
        early += splits_the_kingdoms(sim.run_trials(100 * len(sim.events())))
        late += splits_the_kingdoms(sim.run())
        general, middle, specific = (np.flatnonzero(sim.epoch_log[n])[-1] for n in LEVELS)
        assert general < middle < specific < 500
    assert early >= 0.9 * runs
    assert late > runs / 2


@pytest.mark.slow
@pytest.mark.parametrize(("first", "at_half"), [(0, [20, 31, 57]), (100, [16, 36, 52])])
def test_specific_facts_are_lost_first(first, at_half):
    found = plusphase.experiment("semantic", "Damage", seed=first, jobs=1)
    wrong = np.array(
        [[m.mean for m in found.means(level) if m.levels["stage"] == "damaged"] for level in LEVELS]
    )
    assert not wrong[:, 0].any()
    assert (np.diff(wrong[:, 2:], axis=0) > 0).all()
    assert wrong[:, 4] == pytest.approx(at_half, abs=0.51)
