"""Under its default parameters, each algorithm learns in tiny, large and sparse networks."""

from itertools import pairwise

import numpy as np
import pytest

from plusphase import Project, Simulation
from tests.support.building import project_of
from tests.support.oracle import Oracle

SPARSE = {"pattern": "random", "share": 0.05}
ONE_WINNER = {"layers": {"Out": {"k": 1, "kwta": "basic"}}}


def classifier(algorithm, sizes, inputs, wiring=(), **rule):
    """Up to four events, each with an output unit of its own."""
    rng, names = np.random.default_rng(0), ["In", *["Hidden"] * (len(sizes) - 2), "Out"]
    layers = {name: {"size": size} for name, size in zip(names, sizes, strict=True)}
    layers["In"]["role"], layers["Out"]["role"] = "input", "target"
    links = [(*pair, wiring) for pair in pairwise(names)]
    if algorithm == "leabra" and "Hidden" in names:
        links.append(("Out", "Hidden", wiring))
    events = [
        {
            "In": rng.random(sizes[0]) < 0.5 if inputs == "dense" else np.arange(sizes[0]) == i,
            "Out": np.arange(sizes[-1]) == i,
        }
        for i in range(min(sizes[0] + 1, 4))
    ]
    training = {"epochs": 1000, "criterion": "cnt_err", "stop_after": 1}
    tables = {"algorithm": algorithm, algorithm: rule, "training": training}
    return project_of(layers, links, events, **tables)


@pytest.mark.parametrize(
    ("algorithm", "sizes", "inputs", "wiring", "rule"),
    [
        ("leabra", [2, 4], "one-hot", {}, ONE_WINNER),
        ("leabra", [96, 4], "one-hot", {}, ONE_WINNER),
        ("leabra", [5000, 4], "one-hot", {}, ONE_WINNER),
        ("leabra", [5000, 20, 4], "dense", {}, ONE_WINNER),
        ("leabra", [20, 49, 2000], "one-hot", {}, ONE_WINNER),
        ("leabra", [400, 400, 4], "dense", {"pattern": "random"}, ONE_WINNER),
        ("backprop", [1, 1], "one-hot", {}, {}),
        ("backprop", [5000, 4], "dense", {}, {}),
        ("backprop", [5000, 20, 4], "one-hot", {}, {}),
        ("backprop", [5000, 20, 4], "dense", {}, {"momentum": 0.9}),
        ("backprop", [20, 5000, 4], "dense", {}, {}),
        ("backprop", [20, 20, 500], "one-hot", {}, {}),
        ("backprop", [1000, 1000, 4], "dense", SPARSE, {}),
        ("single_layer", [1, 1], "one-hot", {}, {}),
        ("single_layer", [30, 4], "dense", {}, {}),
        ("single_layer", [5000, 4], "one-hot", {}, {}),
        ("single_layer", [5000, 4], "dense", {}, {"momentum": 0.9}),
        ("single_layer", [5000, 4], "dense", {}, {"update": "batch"}),
        ("single_layer", [5000, 40], "dense", SPARSE, {}),
        ("single_layer", [5000, 4], "dense", {}, {"rule": "perceptron", "units": "threshold"}),
    ],
)
def test_a_classifier_learns(algorithm, sizes, inputs, wiring, rule):
    project = classifier(algorithm, sizes, inputs, wiring, **rule)
    assert [Simulation(project, seed).run().met_criterion for seed in range(3)] == [True] * 3


def test_auto_is_the_usual_value_in_a_small_network_and_a_given_rate_is_never_lowered():
    small = classifier("backprop", [10, 10, 4], "dense")
    runs = [Simulation(each).step("epoch") for each in (small, small.set(lrate=0.2, wt_spread=0.5))]
    assert np.array_equal(runs[0].weights.values, runs[1].weights.values)
    large = classifier("single_layer", [1000, 4], "dense", lrate=0.2, wt_spread=0)
    assert Simulation(large).step("trial").weights.values.max() == np.float32(0.2)


def test_leabra_learns_from_a_large_one_hot_layer_as_the_reference_does():
    sim = Simulation(classifier("leabra", [200, 4], "one-hot", send_delta=0, **ONE_WINNER))
    start, oracle = sim.weights.matrix("In_Out"), Oracle(sim)
    oracle.train(sim.events(), 0)
    learned = sim.step("trial").weights.matrix("In_Out")
    assert np.abs(learned - start).max() > 1e-3
    assert np.allclose(learned.T, oracle.projections["In_Out"].weight, atol=1e-5)


def test_a_large_sparse_leabra_layer_stops_only_once_its_activity_rests():
    project, last_moves = classifier("leabra", [20, 49, 500], "dense", **ONE_WINNER), []
    for seed in range(40):
        sim, acts = Simulation(project, seed), []
        while (frame := sim.step("cycle").frame()).phase == "minus":
            acts.append(frame.values("Out"))
        if len(acts) < project["max_cycles"] and acts[-1].sum() > 0.25:
            last_moves.append(np.abs(acts[-1] - acts[-2]).max())
    assert max(last_moves) < 0.005


@pytest.mark.parametrize("units", [1, 20, 2000])
def test_td_predicts_a_reward_from_any_number_of_inputs(units):
    layers = {"In": {"size": units, "role": "input"}, "ExtRew": {"size": 1, "role": "target"}}
    layers |= {name: {"size": 1} for name in ("TDRewPred", "TDRewInteg", "TD")}
    links = [*pairwise(["In", "TDRewPred", "TDRewInteg", "TD"]), ("ExtRew", "TDRewInteg")]
    ticks = [{"In": np.ones(units), "ExtRew": [0]}, {"In": np.zeros(units), "ExtRew": [1]}]
    sim = Simulation(project_of(layers, links, ticks, algorithm="td")).run()
    assert sim.weights.matrix("In_TDRewPred").sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("letters", [2, 300])
def test_markov_counts_any_alphabet(letters):
    layers = {"In": {"size": letters, "role": "input"}, "Out": {"size": letters, "role": "target"}}
    code = np.eye(letters)
    events = [{"In": code[i - 1], "Out": code[i]} for i in range(min(letters, 10))]
    project = project_of(layers, [], events, algorithm="markov", markov={"order": 1})
    assert Simulation(project).step("epoch").test().totals["cnt_err"] == 0


@pytest.mark.parametrize("rule", ["hebb", "delta"])
@pytest.mark.parametrize(("units", "wiring"), [(10, {}), (1000, {}), (2000, SPARSE)])
def test_an_autoassociator_restores_cues(units, wiring, rule):
    layers = {"In": {"size": units, "role": "input"}, "Out": {"size": units, "role": "target"}}
    project = project_of(
        layers,
        [("In", "Out", {"pattern": "one_to_one"}), ("Out", "Out", wiring)],
        [],
        algorithm="autoassociator",
        autoassociator={"rule": rule},
        environments={"Study": {"kind": "random_patterns", "count": 1 if units < 50 else 3}},
        training={"epochs": 5},
    )
    assert Simulation(project).run().test().totals["cnt_err"] == 0


def competition(algorithm, inputs, size, measure, **cloud):
    return Project(
        "map",
        {
            "format": 1,
            "algorithm": algorithm,
            "layers": {"In": {"size": inputs, "role": "input"}, "Map": {"size": size}},
            "projections": {"Up": {"from": "In", "to": "Map"}},
            "environments": {"Points": {"kind": "cloud", **cloud}},
            "statistics": {"score": {"kind": "measure", "measure": measure, "total": "mean"}},
            "training": {"epochs": 50},
        },
    )


@pytest.mark.parametrize("size", [1, [5, 5], [80, 80]])
def test_a_map_of_any_size_unfolds(size):
    project = competition("kohonen", 2, size, "topographic_error", points=500, fresh=True)
    assert Simulation(project).run().test().totals["score"] < 0.1


@pytest.mark.parametrize("inputs", [1, 1000])
def test_competing_units_find_clusters_in_any_dimension(inputs):
    sim = Simulation(competition("competitive", inputs, 8, "distance", shape="clusters"))
    assert sim.run().test().totals["score"] < 1.1 * 0.04 * inputs**0.5
