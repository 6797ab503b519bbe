import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation
from plusphase.editing.models import choose_algorithm
from tests.support import go_traces
from tests.support.building import project_of, random_pattern, same_weights
from tests.support.xcal_reference import Reference

SHARED = Path(__file__).parents[3].parent / "shared"
BARE = {"normalize": False, "momentum": False}
slow = pytest.mark.slow


def three_layers(xcal=(), hidden=(), up=(), more=(), inputs=(), **tables):
    rng = np.random.default_rng(0)
    layers = {
        "In": {"size": [6, 4], "role": "input", **dict(inputs)},
        "Hidden": {"size": [6, 6], **dict(hidden)},
        "Out": {"size": [6, 4], "role": "target"},
    }
    events = [{n: random_pattern(rng, 24, 5) for n in ("In", "Out")} for _ in range(6)]
    projections = [("In", "Hidden", up), ("Hidden", "Out"), ("Out", "Hidden"), *more]
    xcal = dict(xcal)
    xcal["projections"] = {"Out_Hidden": {"rel": 0.2}} | xcal.get("projections", {})
    return project_of(layers, projections, events, algorithm="xcal", xcal=xcal, **tables)


def neuron(**xcal):
    own = {"clamp_gain": 1, "net_tau": 1, "layer_inhibition": 0, "onset": 10, "offset": 160}
    own |= {"g_excite": 0.3, "g_leak": 0.3, "v_rest": 0.3, "gain": 30, "minus_cycles": 200}
    layers = {"Cell": {"size": 1, "role": "input", "clamp": "soft"}}
    tables = {"algorithm": "xcal", "xcal": own | xcal, "statistics": {}}
    sim = Simulation(project_of(layers, [], [{"Cell": [1]}], **tables))
    frames = sim.trace(sim.events(), 0)
    return {v: np.array([f.values("Cell", v)[0] for f in frames]) for v in frames[0].variables}


CASES = {
    "defaults": {},
    "bare": {"xcal": BARE | {"wt_gain": 3, "wt_offset": 1.25}},
    "hebbian, balanced": {"xcal": {"hebb": 1, "error_gain": 0, "balance": True, "lrate": 0.02}},
    "sparse, balanced": {"xcal": {"balance": True}, "up": {"pattern": "random", "share": 0.08}},
    "partial decay": {"xcal": {"act_decay": 0.5, "send_threshold": 0}},
    "pools": {
        "xcal": {"layers": {"Hidden": {"pool_inhibition": 1.6, "ff_max_share": 0.1}}},
        "hidden": {"pools": [2, 2]},
    },
    "soft, adapting, inhibited": {
        "xcal": {
            "adaptation": True,
            "self_inhibition": 0.2,
            "layer_inhibition": 1.2,
            "act_decay": 0.7,
            "layers": {"In": {"clamp_gain": 1, "clamp_share": 0.4}},
            "projections": {"Hidden_Hidden": {"inhibitory": True, "abs": 0.2}},
        },
        "inputs": {"clamp": "soft"},
        "more": [("Hidden", "Hidden")],
    },
    "hippocampal": {
        "xcal": BARE
        | {
            "balance": True,
            "layers": {"Out": {"target_from": "In"}},
            "projections": {
                "In_Hidden": {"rule": "CHL_CPCA", "hebb": 0.1, "abs_by_quarter": [1, 0.8, 0.8, 1]},
                "Hidden_Out": {"rule": "CHL_BCM", "minus_quarter": 1},
                "Out_Hidden": {"rel": 0.2, "rel_by_quarter": [0, 1, 1, 1]},
            },
        }
    },
}
TOPOGRAPHIC = {
    "up": {"pattern": "window", "size": [3, 3], "offset": [-1, -1], "wrap": True, "sigma": 3}
}


@pytest.mark.parametrize(
    "case", [*CASES.values(), pytest.param(TOPOGRAPHIC, marks=slow)], ids=[*CASES, "topographic"]
)
def test_it_follows_the_plain_equations(case):
    # Rounding can tip a send threshold, so all but the first case send every change.
    sim = Simulation(
        three_layers(**case).set({"xcal.send_delta": 0, "xcal.gain": 20} if case else {})
    )
    reference, events, start = Reference(sim), sim.events(), sim.weights.values.copy()
    for trial in range(12):
        reference.train({name: events.pattern(name)[trial % 6] for name in ("In", "Out")})
        frame = sim.step().frame()
        for name, layer in reference.layers.items():
            theirs = vars(layer) | {"act_m": layer.quarters[2], "act_q1": layer.quarters[0]}
            for variable in ("act", "act_m", "act_q1", "net", "g_i", "g_k", "v_m", "avg_l"):
                assert frame.values(name, variable) == pytest.approx(theirs[variable], abs=1e-4)
    for name, link in reference.links.items():
        assert np.nan_to_num(sim.weights.matrix(name)) == pytest.approx(link.w, abs=1e-4)
    assert abs(sim.weights.values - start).max() > 0.01


def test_a_gap_from_the_reference_is_a_tipped_send_threshold():
    project = three_layers({"act_decay": 0.5, "send_delta": 0, "gain": 20})
    gaps = []
    for threshold in (0.1, 0.1 - 3e-6):
        sim = Simulation(project)
        reference = Reference(Simulation(project.set({"xcal.send_threshold": threshold})))
        for trial in range(9):
            reference.train({n: sim.events().pattern(n)[trial % 6] for n in ("In", "Out")})
        answer = sim.run_trials(9).frame().values("Out", "act_m")
        gaps.append(abs(answer - reference.layers["Out"].quarters[2]).max())
    assert gaps[1] < 1e-4 < gaps[0]


@pytest.mark.parametrize(
    "name",
    [
        *("a_defaults", "a_plain", "b_norm_momentum_wtbal", "c_hebbian", "e_soft_inhib_kna"),
        *(pytest.param(each, marks=slow) for each in ("d_pools_topo", "f_hippocampus")),
    ],
)
def test_it_follows_go_emergent(name, monkeypatch):
    trace = go_traces.read(name)
    gaps = go_traces.replay(trace, go_traces.simulation_of(trace, monkeypatch))
    assert {"act", "net", "g_i", "v_m", "act_m", "act_p", "avg_l", "weights"} <= gaps.keys()
    assert max(gaps.values()) < 1e-4, gaps


@pytest.mark.parametrize("case", ["defaults", "soft, adapting, inhibited", "hippocampal", "pools"])
def test_stepping_copying_and_testing_leave_a_run_as_it_is(case):
    project = three_layers(**CASES[case])
    project = project if case == "defaults" else project.set({"xcal.noise": 0.01})
    stepped = Simulation(project)
    for _ in range(230):
        stepped.step("cycle")
    stepped.test()
    stepped = pickle.loads(pickle.dumps(stepped.fork())).step("phase").run_trials(10)
    assert same_weights(stepped, Simulation(project).run_trials(12))


def test_the_special_kernel_gives_a_plain_network_the_same_bits():
    plain, special = Simulation(three_layers()), Simulation(three_layers())
    special.network._is_plain = False
    assert same_weights(plain.run_trials(12), special.run_trials(12))


@pytest.mark.parametrize("decay", [1, 0.3])
def test_a_test_repeats_and_a_trace_ends_in_its_answer(decay):
    sim = Simulation(three_layers({"act_decay": decay})).run_trials(30)
    learned = sim.weights.copy()
    first, second = sim.test().act("Out"), sim.test().act("Out")
    assert np.array_equal(first, second)
    frames = sim.trace(sim.events(), 4)
    assert len(frames) == 75
    assert np.array_equal(frames[-1].values("Out"), first[4])
    assert all(np.array_equal(sim.weights.planes[n], each) for n, each in learned.planes.items())


def test_it_learns_and_a_lesion_takes_hold_at_once():
    sim = Simulation(three_layers(training={"epochs": 60})).run()
    assert sim.test().totals["cnt_err"] == 0
    sim.set({"training.epochs": 70, "xcal.momentum": False})
    for _ in range(40):
        sim.step("cycle")
    active = np.flatnonzero(sim.frame().values("Hidden") > 0.5)
    before = sim.lesion_units("Hidden", active).lesion("Hidden_Out", 0.5).weights.copy()
    assert len(active)
    assert not sim.step("cycle").frame().values("Hidden")[active].any()
    after = sim.run_trials(12).weights
    assert np.array_equal(after.matrix("Hidden_Out") == 0, before.matrix("Hidden_Out") == 0)
    assert after.matrix("In_Hidden")[active] == pytest.approx(
        before.matrix("In_Hidden")[active], abs=1e-5
    )


def test_tests_have_their_own_strengths():
    sim = Simulation(three_layers({"projections": {"Hidden_Out": {"test_abs": 0}}}))
    assert sim.test().act("Out").max() < 1e-6 < 0.3 < sim.step("phase").frame().values("Out").max()


def test_the_last_input_lingers_for_a_cycle_unless_told_not_to():
    for lingers in (True, False):
        sim = Simulation(three_layers({"input_lingers": lingers}))
        assert sim.trace(sim.events(), 1)[0].values("Hidden", "net").any() == lingers


def test_a_context_layer_holds_the_last_trial():
    project = three_layers().edit(
        {"layers.Context": {"size": [6, 6], "role": "context", "copies": "Hidden"}}
    )
    sim = Simulation(project)
    last = sim.step().frame().values("Hidden")
    assert sim.step().frame().values("Context") == pytest.approx(np.minimum(last, 0.95))


@slow
def test_onsets_delay_the_answer_and_a_reaction_ends_the_trial():
    timed = {"kind": "reaction_time", "layer": "Out", "threshold": 0.3, "ends_trial": True}
    cycles = {"kind": "measure", "measure": "cycles"}
    project = three_layers({"input_lingers": False}, statistics={"rt": timed, "cycles": cycles})
    late = Simulation(project.edit({"environments.Train.onsets": {"In": 20}})).test().stats
    assert ((late["rt"] > 3) & (late["rt"] < 40)).all()
    assert np.array_equal(late["cycles"], late["rt"] + 20)
    kept = Simulation(project.edit({"environments.Train.keep_activity": True})).test().stats
    assert (kept["rt"][1:] == 1).all()


@slow
def test_an_event_can_ask_for_a_soft_clamp():
    sim, soft = Simulation(three_layers()), Simulation(three_layers(inputs={"clamp": "soft"}))
    asked = sim.test(sim.events().treated(clamps={"In": "soft"})).act("In")
    assert np.array_equal(asked, soft.test().act("In"))
    assert not np.array_equal(asked, sim.test().act("In"))


def test_a_neuron_spikes_evenly_unless_it_adapts():
    even, adapting = (
        np.flatnonzero(neuron(spiking=True, adaptation=a)["spike"]) for a in (False, True)
    )
    assert 10 < even[0] < even[-1] < 160
    assert len(set(np.diff(even))) == 1
    assert np.diff(adapting)[-1] > np.diff(adapting)[0]
    assert neuron(spiking=True)["act"][159] == pytest.approx(
        1000 / 180 / np.diff(even)[0], abs=1e-3
    )
    assert not neuron(spiking=True, g_excite=0.11)["spike"].any()


@pytest.mark.parametrize(("shape", "sd"), [("gaussian", 0.1), ("uniform", 0.1 / 3**0.5)])
def test_noise_has_its_size_and_pace(shape, sd):
    long = {"noise": 0.1, "noise_shape": shape, "offset": 0, "minus_cycles": 600}
    assert neuron(**long)["net"].std() == pytest.approx(sd, rel=0.1)
    assert np.ptp(neuron(**long, noise_every="trial")["net"]) < 1e-6
    for place in ("v_m", "act"):
        noisy = neuron(**long | {"minus_cycles": 50}, noise_in=place)
        assert noisy[place].std() > 0.03
        assert not noisy["net"].any()


def test_gaussian_starting_weights():
    sim = Simulation(three_layers({"wt_shape": "gaussian", "wt_spread": 0.1}))
    weights = sim.weights.matrix("In_Hidden")
    assert (weights.mean(), weights.std()) == pytest.approx((0.5, 0.1), abs=0.01)
    assert np.array_equal(sim.weights.matrix("Hidden_Out"), sim.weights.matrix("Out_Hidden").T)


@pytest.mark.parametrize("file", ["w.wts", "w.json", "w.json.gz"])
def test_a_weights_file_answers_as_its_network_did(file, tmp_path):
    project = three_layers(hidden={"pools": [2, 2]})
    sim = Simulation(project.set({"xcal.gain": 60})).run_trials(30)
    sim.lesion("Hidden", 0.1).lesion("In_Hidden", 0.1)
    sim.save_weights(tmp_path / file).save_weights(tmp_path / file)
    loaded = Simulation(project, seed=1).load_weights(tmp_path / file)
    assert np.array_equal(loaded.test().act("Out"), sim.test().act("Out"))
    for variable in sim.weights.learned:
        assert np.array_equal(*(s.frame().values("Hidden", variable) for s in (sim, loaded)))
    assert same_weights(loaded.restore(), sim.restore())


def test_json_is_laid_out_as_go_reads_it(tmp_path):
    sim, path = Simulation(three_layers()).run_trials(3), tmp_path / "w.json"
    sim.save_weights(path)
    saved = json.loads(path.read_text())
    hidden = saved["Layers"][1]
    assert (
        np.float32(hidden["MetaData"]["ActPAvg"]) == sim.frame().values("Hidden", "mean_act_p")[0]
    )
    assert [each["From"] for each in hidden["Paths"]] == ["In", "Out"]
    row = hidden["Paths"][0]["Rs"][7]
    assert (row["Ri"], row["N"], row["Si"]) == (7, 24, list(range(24)))
    assert np.array_equal(np.float32(row["Wt"]), sim.weights.matrix("In_Hidden")[7])
    hidden["MetaData"]["ActPAvg"] = "7"
    path.write_text(json.dumps(saved))
    with pytest.raises(PlusphaseError, match="Hidden: its ActPAvg should lie between 0 and 1"):
        sim.load_weights(path)


def test_go_weights_bring_their_running_averages():
    if not (path := SHARED / "samples/weights/go_faces.wts").exists():
        pytest.skip("Go emergent's weights are not in ../shared/samples")
    sizes = {"Emotion": 2, "Gender": 2, "Identity": 10}
    layers = {"Input": {"size": [16, 16], "role": "input"}} | {
        n: {"size": s} for n, s in sizes.items()
    }
    projections = [pair for name in sizes for pair in (("Input", name), (name, "Input"))]
    project = project_of(
        layers, projections, [{"Input": np.zeros(256)}], algorithm="xcal", statistics={}
    )
    frame = Simulation(project).load_weights(path).frame()
    assert frame.values("Input", "mean_act_p") == pytest.approx(0.4857)


def test_build_can_choose_it():
    classic = Project(
        "small", {k: v for k, v in three_layers().data.items() if k not in ("xcal", "algorithm")}
    )
    assert "avg_l" in Simulation(choose_algorithm(classic, "xcal")).step().frame().variables


@pytest.mark.parametrize(
    ("xcal", "message"),
    [
        ({"layers": {"Out": {"target_from": "Hidden"}}}, "size and pools of Hidden"),
        ({"layers": {"Out": {"target_from": "Hiden"}}}, "Hiden"),
        ({"threshold": 0.2}, "should lie between e_inhibit"),
        ({"abs_by_quarter": [1, 0]}, "abs_by_quarter"),
    ],
)
def test_mistakes_are_named(xcal, message):
    with pytest.raises(PlusphaseError, match=message):
        Simulation(three_layers(xcal))
