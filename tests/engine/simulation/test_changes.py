"""Settings, weights files and lesions, applied to a network in training."""

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from tests.support.building import project_of, same_weights


@pytest.fixture
def sim():
    return plusphase.load("model_and_task", learn_rule="HEBB_AND_ERR").run_trials(120)


def test_a_rate_applies_at_once_and_a_size_rebuilds(sim):
    before = sim.fork()
    assert same_weights(sim.set(lrate=0, bias_lrate=0).step("epoch"), before)
    assert sim.set({"layers.Hidden.size": [6, 6]}).trials == 0
    assert sim.weights.matrix("Input_to_Hidden").shape == (36, 25)


def test_a_refused_change_changes_nothing(sim):
    before = sim.fork()
    with pytest.raises(PlusphaseError, match="k_from_pattern"):
        sim.set({"leabra.layers.Hidden.k_from_pattern": True})
    assert sim.project == before.project
    assert same_weights(sim.step("epoch"), before.step("epoch"))


@pytest.mark.parametrize("file", ["net.wts", "net.wts.gz"])
def test_reloaded_weights_test_the_same_and_go_on_learning(sim, tmp_path, file):
    sim.save_weights(tmp_path / file)
    other = Simulation(sim.project, seed=5).load_weights(tmp_path / file)
    assert same_weights(sim, other)
    assert np.array_equal(sim.test().trials.answers, other.test().trials.answers)
    assert other.test().totals["cnt_err"] > 0
    assert other.run().final["cnt_err"] == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"layers.Hidden.size": [4, 4]}, "layer Hidden has 16 units in the file, but 25"),
        ({"projections.Output_to_Hidden": None}, "no weights for projection Output_to_Hidden"),
        ({"projections.Skip": {"from": "Input", "to": "Output"}}, "from Input to Output"),
        ({"projections.Input_to_Hidden.pattern": "random"}, "Input_to_Hidden has 150 connections"),
        ({"layers.Extra": {"size": 2}}, "no layer 'Extra'"),
    ],
)
def test_weights_that_do_not_fit_say_why_and_change_nothing(sim, tmp_path, changes, message):
    Simulation(sim.project.edit(changes)).save_weights(tmp_path / "other.wts")
    before = sim.fork()
    with pytest.raises(PlusphaseError, match=f"other.wts does not fit.*{message}"):
        sim.load_weights(tmp_path / "other.wts")
    assert same_weights(sim, before)


def test_grouped_units_are_numbered_group_by_group_in_files():
    layers = {
        "In": {"size": [4, 2], "groups": [2, 1], "role": "input"},
        "Out": {"size": 1, "role": "target"},
    }
    weights = {"weights": [[0.0, 0.1, 0.4, 0.5, 0.2, 0.3, 0.6, 0.7]]}
    sim = Simulation(project_of(layers, [("In", "Out", weights)], [{"In": [0] * 8, "Out": [1]}]))
    saved = sim.weight_set()
    connections = saved.layers[1].incoming[0]
    assert np.allclose(connections.values, connections.senders / 10)
    assert same_weights(sim.fork().use_weights(saved), sim)


def test_random_wiring_is_the_same_in_every_run_and_release():
    layers = {"In": {"size": 40, "role": "input"}, "Out": {"size": 20, "role": "target"}}
    link = ("In", "Out", {"pattern": "random", "share": 0.075})
    project = project_of(layers, [link], [{"In": [0] * 40, "Out": [0] * 20}])
    for seed in (0, 1):
        exists = np.isfinite(Simulation(project, seed).weights.receiving("In_Out", 19))
        assert np.flatnonzero(exists).tolist() == [4, 15, 21]  # saved weights rely on it


@pytest.mark.parametrize("rule", ["HEBB_AND_ERR", "BACKPROP"])
def test_cut_connections_stay_cut_until_restored(rule):
    sim = plusphase.load("family_trees", learn_rule=rule)
    whole = sim.weights.matrix("Agent_to_Code")
    cut = sim.lesion("Agent_to_Code", 0.25).step("epoch").weights.matrix("Agent_to_Code") == 0
    assert cut.sum() == 294
    assert np.array_equal(sim.restore().weights.matrix("Agent_to_Code")[cut], whole[cut])


def test_lesions_hurt_and_restoring_heals():
    sim = plusphase.load("family_trees").load_weights("family_trees_hebb_and_err.wts")
    assert sim.lesion("Hidden", 0.5).test().totals["cnt_err"] > 10
    assert sim.restore().test().totals["cnt_err"] == 0


def test_a_painted_pattern_gets_the_answer_that_a_test_gives(sim):
    tested = sim.test("Test")
    frame = sim.probe({"Input": tested.pattern("Input")[3]})
    assert np.array_equal(frame.values("Output"), tested.act("Output")[3])


def test_what_would_exhaust_the_memory_is_refused(monkeypatch):
    project = plusphase.open_project("genrec")
    fan_out = {"layers.Wide": {"size": 900_000}}
    for i in range(10):
        fan_out |= {
            f"layers.L{i}": {"size": 1},
            f"projections.P{i}": {"from": "Wide", "to": f"L{i}"},
        }
    with pytest.raises(PlusphaseError, match="at least 16 for each sender"):
        Simulation(project.edit(fan_out))
    monkeypatch.setattr("plusphase.simulation.outcome.MOST_ANSWERS", 200)
    sim = Simulation(project).step("epoch")
    with pytest.raises(PlusphaseError, match="to 4 events are over the limit"):
        sim.test()
