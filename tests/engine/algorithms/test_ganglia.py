"""Reward, dopamine and gates. Whatever runs a network is slow, since it compiles a kernel."""

import pickle

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation, open_project
from plusphase.algorithms.xcal import network as xcal_network
from plusphase.editing.models import set_value
from plusphase.simulation.stage import layout_of
from plusphase.simulation.state import resumed, state_of
from tests.support import go_ganglia, go_traces
from tests.support.building import project_of, same_weights

slow = pytest.mark.slow
ONE, INPUT = {"size": 1}, {"size": 1, "role": "input"}


def built(layers, projections, events, parts, links=(), **xcal):
    parts = {n: each if isinstance(each, dict) else {"acts_as": each} for n, each in parts.items()}
    xcal |= {"layers": parts, "projections": dict(links), "expected_fixed": True}
    return project_of(layers, projections, events, algorithm="xcal", xcal=xcal, statistics={})


def conditioning(rewards, predictor="prediction", **xcal):
    layers = {"Cue": {"size": len(rewards), "role": "input"}, "Rew": INPUT, "V": ONE, "DA": ONE}
    cues = np.eye(len(rewards))
    events = [{"Cue": cue, "Rew": [each]} for cue, each in zip(cues, rewards, strict=True)]
    parts = {"Rew": "reward", "V": predictor, "DA": "dopamine"}
    xcal = {"wt_mean": 0, "wt_spread": 0, "lrate": 0.3, "clamp_max": 1} | xcal
    return built(layers, [("Cue", "V")], events, parts, **xcal)


def gating(trials, holder="memory", **own):
    """Two pools, whose gates the event opens. A trial is the open gates and the units shown."""
    pooled, pair = {"size": 4, "pools": [2, 1]}, {"size": 2, "pools": [2, 1]}
    layers = {"Open": {"size": 2, "role": "input"}, "Item": pooled | {"role": "input"}, "DA": INPUT}
    layers |= {"Go": pair, "Gate": {"size": 2}, "Held": pooled}
    events = [{"Open": gates, "Item": shown, "DA": [0]} for gates, shown in trials]
    parts = {"DA": "dopamine", "Go": "go", "Gate": "gate"}
    parts["Held"] = {"acts_as": holder, "loads": "Item", **own}
    wiring = [(*ends, {"pattern": "one_to_one"}) for ends in (("Open", "Go"), ("Go", "Gate"))]
    xcal = {"wt_mean": 0.8, "wt_spread": 0, "layer_inhibition": 0, "input_lingers": False}
    return built(layers, wiring, events, parts, **xcal)


def by_trial(sim, count, layer, variable):
    return np.array([sim.step("trial").frame().values(layer, variable) for _ in range(count)])


@slow
@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("h_rescorla_wagner", set()),
        ("h_td", set()),
        ("i_pbwm", {"gate", "held", "age", "traces", "acetylcholine"}),
    ],
)
def test_it_follows_go_emergent(name, more, monkeypatch):
    trace = go_ganglia.adapted(go_traces.read(name))
    gaps = go_traces.replay(trace, go_traces.simulation_of(trace, monkeypatch))
    assert {"act", "net", "g_i", "v_m", "act_p", "dopamine", "weights"} | more <= gaps.keys()
    assert max(gaps.values()) < 1e-4, gaps


@slow
def test_a_prediction_learns_rewards_of_any_size_and_its_weights_are_saved(tmp_path):
    project = conditioning([2, -1, 0.5], prediction_min=-5, prediction_max=5)
    sim = Simulation(project).run_trials(150)
    assert sim.weights.matrix("Cue_V")[0] == pytest.approx([2, -1, 0.5], abs=1e-3)
    sim.save_weights(tmp_path / "w.wts")
    loaded = Simulation(project).load_weights(tmp_path / "w.wts")
    assert loaded.test().act("V")[:, 0] == pytest.approx([2, -1, 0.5], abs=1e-3)
    loaded.apply(project.set({"lesions": {"noisy": {"noise": 0.01}}}))
    assert loaded.weights.matrix("Cue_V")[0] == pytest.approx([2, -1, 0.5], abs=0.05)


@slow
def test_a_value_is_the_discounted_reward_to_come():
    project = conditioning([0, 0, 1], "value", discount=0.5)
    values = Simulation(project).run_trials(600).weights.matrix("Cue_V")[0]
    assert values == pytest.approx(np.array([0.5, 1, 0.25]) / (1 - 0.5**3), abs=1e-3)


@slow
def test_reward_depends_on_the_answer():
    two = {"size": 2, "role": "input"}
    layers = {"In": two, "Rew": INPUT, "Out": {"size": 2, "role": "target"}, "DA": ONE}
    trials = [([1, 0], 2), ([0, 1], 2), ([0, 1], 0)]
    events = [{"In": [1, 0], "Out": right, "Rew": [offer]} for right, offer in trials]
    parts = {"Rew": {"acts_as": "reward", "answer_from": "Out", "wrong_reward": -0.5}}
    wiring = [("In", "Out", {"pattern": "one_to_one"})]
    sim = Simulation(built(layers, wiring, events, parts | {"DA": "dopamine"}, lrate=0))
    tested = sim.test()
    assert not tested.act("DA").any(), "no dopamine comes before the answer"
    assert by_trial(sim, 3, "DA", "act")[:, 0].tolist() == [2, -0.5, 0]
    for measure, values in {"dopamine": [2, -0.5, 0], "surprise": [2, 0.5, 0]}.items():
        assert tested.trials.measures[:, sim.network.measures.index(measure)].tolist() == values


SHOWN = [([1, 1], [1, 0, 1, 0]), ([0, 1], [0, 1, 0, 1]), *[([0, 0], [1, 1, 1, 1])] * 2]


@slow
@pytest.mark.parametrize(
    ("holder", "own", "held"),
    [
        ("memory", {}, ["1010", "1001", "1001", "1001"]),
        ("memory", {"hold_trials": 2}, ["1010", "1001", "1001", "0001"]),
        ("release", {}, ["1010", "0001", "0000", "0000"]),
    ],
)
def test_each_gate_loads_holds_and_releases_its_own_pool(holder, own, held):
    values = by_trial(Simulation(gating(SHOWN, holder, **own)), 4, "Held", "act")
    assert ["".join(str(int(on)) for on in row) for row in values > 0.5] == held


@slow
def test_a_new_sequence_empties_the_memory():
    blocks = {"one": {"events": ["e0", "e2"]}, "two": {"events": ["e2"]}}
    script = {"kind": "script", "environment": "Train", "blocks": blocks}
    tables = gating(SHOWN).data
    project = Project(
        "steps", tables | {"environments": {"Steps": script} | tables["environments"]}
    )
    assert by_trial(Simulation(project), 3, "Held", "held").any(axis=1).tolist() == [1, 1, 0]


@slow
def test_stepping_testing_copying_and_recovery_leave_a_run_as_it_is():
    project = open_project("sir")
    sim = Simulation(project, 3).run_trials(130)
    while not sim.frame().values("Memory", "held").any():
        sim.step("trial")
    for cycles in (10, 12, 20, 15, 15, 10):  # before and after each gate, load and reward
        for _ in range(cycles):
            sim.step("cycle")
        sim.test()
        sim = resumed(project, state_of(pickle.loads(pickle.dumps(sim.fork()))))
        sim.apply(project.set({"dip_gain": 2})).apply(project)
    sim.step("trial").run_trials(60)
    straight = Simulation(project, 3).run_trials(sim.trials)
    assert same_weights(sim, straight)
    assert sim.weights.planes["traces"].any()
    for name, values in straight.frame().units.items():
        assert np.array_equal(sim.frame().units[name], values), name


@slow
def test_a_rate_schedule_reaches_dopamine_learning():
    project = conditioning([1]).set({"training.lrate_schedule": [[0, 0.5]]})
    learned = Simulation(project).run_trials(1).weights.matrix("Cue_V")
    assert learned == pytest.approx(0.5 * 0.3 * 0.99)


@slow
def test_the_parts_share_one_kernel_which_other_networks_do_without(monkeypatch):
    from numba import typeof

    calls = set()
    monkeypatch.setattr(xcal_network, "advance", lambda *given: calls.add(typeof(given)))
    for project in (open_project("bg"), open_project("sir"), conditioning([1], "value")):
        Simulation(project).trainer.compile()
    assert len(calls) == 1
    plain = Simulation(open_project("hebberr_combo"))
    assert plain.network._ganglia is None
    assert not {"dopamine", "gate"} & plain.frame().variables.keys()
    assert "traces" not in plain.weights.planes


@slow
def test_build_can_take_a_circuit_apart_and_make_it_again_part_by_part():
    order = ("Reward", "Dopamine", "Expected", "ACh", "Go", "NoGo", "Gate", "Memory", "Recalled")
    project = whole = open_project("sir")
    for name in reversed(order):
        project = set_value(project, f"xcal.layers.{name}.acts_as", "neurons")
    assert not layout_of(project).signals
    for path in (f"xcal.layers.{name}.acts_as" for name in order):
        project = set_value(project, path, whole.parameters[path].value)
    assert layout_of(project) == layout_of(whole)


def test_signals_without_weights_are_there_to_be_drawn():
    assert set(layout_of(open_project("bg")).signals) == {
        *(("Dopamine", name) for name in ("Go", "NoGo")),
        *((name, "Action") for name in ("Gate", "Plan")),
    }
    assert ("Expected", "Dopamine") in layout_of(open_project("sir")).signals
    assert not layout_of(open_project("stroop")).signals


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"Dopamine.acts_as": "neurons"}, "Expected.acts_as: first make a layer that acts as dop"),
        ({"Hidden.acts_as": "dopamine"}, "Expected.dopamine_from: choose one of Dopamine, Hidden"),
        ({"Hidden.acts_as": "acetylcholine"}, "acetylcholine is one unit, not 49"),
        ({"Item.acts_as": "memory"}, 'Item.acts_as: for memory, give Item the role "hidden"'),
        ({"Reward.answer_from": "Item"}, "Reward.answer_from: Item is no target"),
        ({"Go.gate_from": "Brake"}, "Go.gate_from: Brake does not act as gate"),
        ({"Go.acts_as": "nogo"}, "Gate.acts_as: a gate needs a projection from a go layer"),
        ({"Memory.loads": "Task"}, "Memory.loads: name another layer with Memory's size"),
        ({"Memory.loads": "auto"}, "Memory.loads: name another layer"),
        ({"Memory.first_gate": 2}, "first_gate: its pools need 3 gates, but Gate has 2"),
        ({"Expected.prediction_min": 2}, "should not be above prediction_max"),
    ],
)
def test_parts_that_do_not_fit_are_refused(settings, message):
    project = open_project("sir")
    with pytest.raises(PlusphaseError, match=message):
        Simulation(project.set({f"xcal.layers.{key}": each for key, each in settings.items()}))
