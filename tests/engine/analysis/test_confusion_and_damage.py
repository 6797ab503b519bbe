import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.analysis.confusion import confusion
from plusphase.analysis.damage import damage_curve
from tests.support.building import project_of, same_weights


def wired(weights, targets):
    """Each event turns on one input, so a column of the weights decides its answer."""
    layers = {
        "In": {"size": len(targets), "role": "input"},
        "Out": {"size": len(weights), "role": "target"},
    }
    events = [{"In": on, "Out": t} for on, t in zip(np.eye(len(targets)), targets, strict=True)]
    projections = [("In", "Out", {"weights": weights})]
    return Simulation(project_of(layers, projections, events, algorithm="backprop"))


def test_rows_are_right_answers_and_columns_those_given():
    result = confusion(wired([[5, -5, -5, -5], [-5, 5, 5, 5]], [[1, 0], [1, 0], [1, 0], [0, 1]]))
    assert result.counts.tolist() == [[1, 2], [0, 1]]
    assert result.accuracy == 0.5


def test_a_lone_unit_is_off_or_on():
    result = confusion(wired([[5, 5, -5]], [[1], [0], [0]]))
    assert (result.classes, result.counts.tolist()) == (["off", "on"], [[1, 1], [0, 1]])


def test_confusion_needs_targets():
    with pytest.raises(PlusphaseError, match='role "target"'):
        confusion(plusphase.load("kohonen"))


def test_damage_is_what_lesioning_by_hand_gives_and_leaves_the_network_alone():
    sim = plusphase.load("autoassociator").run()
    before = sim.fork()
    damage = damage_curve(sim, "memory_to_memory", "wrong_units", draws=[3, 4], shares=[0, 0.9])
    assert same_weights(sim, before)
    assert damage.environment == "Recall"
    by_hand = sim.lesion("Memory_to_Memory", 0.9, 4).test("Recall").totals["wrong_units"]
    assert damage.values[1].tolist() == [0, by_hand]
    assert damage.values[0, 1] != by_hand
