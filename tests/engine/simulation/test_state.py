"""A saved simulation goes on exactly as the original does."""

import copy
import json
import pickle

import numpy as np
import pytest

import plusphase
from plusphase.simulation.state import State, resumed, state_of
from tests.support.building import same_weights
from tests.support.shipped import ONE_OF_A_KIND, every_project

CASES = [
    *every_project(*ONE_OF_A_KIND, more=[{}]),
    ("fsa", {"algorithm": "markov"}),
    ("xor", {"update": "batch"}),
    ("competitive", {"conscience": 1}),
    ("genrec", {"noise": 0.005}),
]


def stored_and_read(sim):
    notes, arrays = state_of(sim)
    return resumed(sim.project, State(json.loads(json.dumps(notes)), arrays))


def check_same(one, other):
    assert same_weights(one, other)
    assert (one.trials, one.cycles, one.done) == (other.trials, other.cycles, other.done)
    assert one.provenance == other.provenance
    np.testing.assert_equal(vars(one.frame()), vars(other.frame()))
    np.testing.assert_equal(dict(one.epoch_log), dict(other.epoch_log))
    np.testing.assert_equal(dict(one.trial_log), dict(other.trial_log))


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_a_run_saved_in_mid_trial_with_lesions_goes_on_bit_for_bit(name, settings, bounded):
    sim = plusphase.load(name, 2, **settings).set({"training.epochs": 9, "training.stop_after": 0})
    sim.step("epoch")
    for projection in list(sim.layout.projections)[:1]:
        sim.lesion(projection, 0.3)
    sim.lesion(next(iter(sim.layout.layers)), 0.1).step("trial").step("cycle")
    twin = stored_and_read(sim)
    check_same(twin, sim)
    for each in (sim, twin):
        each.step("epoch").run_trials(2).restore().run_trials(2)
    check_same(twin, sim)


def test_a_counter_that_only_an_earlier_release_kept_is_passed_over():
    sim = plusphase.load("xor").step("epoch")
    notes, arrays = state_of(sim)
    notes["progress"]["altered_at"] = None
    check_same(resumed(sim.project, State(notes, arrays)), sim)


def test_the_stop_rule_goes_on_counting():
    sim = plusphase.load("model_and_task", learn_rule="HEBB_AND_ERR", stop_after=4)
    while sim.progress.streak < 2:
        sim.step("epoch")
    twin = stored_and_read(sim)
    check_same(twin.run(), sim.run())
    assert twin.progress.first_zero == sim.progress.first_zero


def test_a_network_whose_tables_were_reordered_keeps_its_places():
    sim = plusphase.load("xor").run_trials(9)
    sim.apply(sim.project.edit({"layers": dict(reversed(sim.project.data["layers"].items()))}))
    check_same(stored_and_read(sim).run_trials(9), sim.run_trials(9))


def test_a_simulation_with_a_table_can_be_pickled_and_copied():
    sim = plusphase.load("model_and_task").run_trials(50)
    twins = pickle.loads(pickle.dumps(sim)), copy.deepcopy(sim)
    sim.run_trials(50)
    for twin in twins:
        check_same(twin.run_trials(50), sim)


def test_another_network_s_run_is_refused():
    sim = plusphase.load("model_and_task").run_trials(3)
    larger = sim.project.set({"layers.Hidden.size": [9, 9]})
    with pytest.raises(plusphase.PlusphaseError, match="does not fit model_and_task"):
        resumed(larger, state_of(sim))
