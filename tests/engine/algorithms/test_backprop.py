import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.algorithms.backprop import network
from tests.support.building import project_of, same_weights

XOR = [{"In": [a, b], "Out": [a ^ b]} for a in (0, 1) for b in (0, 1)]
CASES = [
    ("logistic", "logistic", "squared"),
    ("logistic", "logistic", "cross_entropy"),
    ("logistic", "softmax", "cross_entropy"),
    ("softmax", "softmax", "squared"),
    ("linear", "linear", "squared"),
    ("tanh", "tanh", "squared"),
    ("rectified", "softmax", "cross_entropy"),
]


def activated(net, units):
    if units == "softmax":
        return np.exp(net) / np.exp(net).sum()
    if units in ("tanh", "rectified"):
        return np.tanh(net) if units == "tanh" else np.maximum(net, 0)
    return net if units == "linear" else 1 / (1 + np.exp(-net))


@pytest.mark.parametrize(("hidden", "output", "error"), CASES)
def test_gradients_match_finite_differences(hidden, output, error):
    x, target = np.random.default_rng(0).uniform(-1, 1, 5), np.eye(3)[1]
    sim = Simulation(
        project_of(
            {
                "In": {"size": 5, "role": "input"},
                "Out": {"size": 3, "role": "target"},
                "Mid": {"size": 70},
            },
            [("In", "Mid"), ("Mid", "Out"), ("In", "Out"), ("Out", "Mid", {"feedback": True})],
            [{"In": x, "Out": target}],
            algorithm="backprop",
            backprop={
                "lrate": 1,
                "error": error,
                "units": hidden,
                "layers": {"Out": {"units": output}},
            },
        )
    )

    def values():
        found = {name: sim.weights.matrix(name) for name in ("In_Mid", "Mid_Out", "In_Out")}
        found |= {name: sim.weights.biases(name) for name in ("Mid", "Out")}
        return {name: each.astype(float) for name, each in found.items()}

    def loss(w):
        mid = activated(w["In_Mid"] @ x + w["Mid"], hidden)
        y = activated(w["Mid_Out"] @ mid + w["In_Out"] @ x + w["Out"], output)
        if error == "squared":
            return 0.5 * ((target - y) ** 2).sum()
        return -target @ np.log(y) - (output == "logistic") * (1 - target) @ np.log(1 - y)

    before = values()
    sim.step("trial")
    assert_descended(before, values(), loss)


def assert_descended(before, now, loss):
    for name, after in now.items():
        slope = np.zeros_like(after)
        for index in np.ndindex(after.shape):
            nudge = np.zeros_like(after)
            nudge[index] = 1e-6
            up, down = (loss(before | {name: before[name] + sign * nudge}) for sign in (1, -1))
            slope[index] = (up - down) / 2e-6
        assert np.abs(slope).max() > 1e-4
        assert np.allclose(before[name] - after, slope, rtol=1e-3, atol=1e-6)


def test_the_handbook_run():
    sim = Simulation(
        project_of(
            {
                "In": {"size": 2, "role": "input"},
                "Mid": {"size": 2, "bias": [-0.276589, -0.402498]},
                "Out": {"size": 1, "role": "target", "bias": [0.279299]},
            },
            [
                ("In", "Mid", {"weights": [[0.432171, 0.448781], [-0.038413, 0.036489]]}),
                ("Mid", "Out", {"weights": [[0.272080, 0.081714]]}),
            ],
            XOR,
            algorithm="backprop",
            backprop={"lrate": 0.5, "momentum": 0.9, "update": "batch"},
            statistics={"sse": {"kind": "sse", "tolerance": 0}},
            training={"epochs": 1000, "criterion": "sse", "at_most": 0.04, "stop_after": 1},
        )
    ).run()
    assert sim.epoch_log["sse"][0] == pytest.approx(1.0507, abs=1e-4)
    assert sim.epoch == 289


def test_delta_bar_delta_gives_each_weight_a_rate_of_its_own():
    x, target, momentum = np.array([1, 0.1]), 1, 0.2
    sim = Simulation(
        project_of(
            {"In": {"size": 2, "role": "input"}, "Out": {"size": 1, "role": "target"}},
            [("In", "Out", {"weights": [[0, 0]]})],
            [{"In": x, "Out": [target]}],
            algorithm="backprop",
            backprop={"units": "linear", "biases": False, "lrate": 0.6, "momentum": momentum}
            | {"delta_bar_delta": True, "lrate_rise": 0.5, "lrate_fall": 0.5},
        )
    )
    w, change, rate, seen = np.zeros(2), np.zeros(2), np.full(2, 0.6), set()
    for _ in range(6):
        slope = (target - w @ x) * x
        seen.add(np.sign(slope * change)[0])
        rate = np.select([slope * change > 0, slope * change < 0], [rate + 0.3, rate / 2], rate)
        change = rate * slope + momentum * change
        w += change
        assert sim.step("trial").weights.matrix("In_Out")[0] == pytest.approx(w, abs=1e-5)
    assert seen == {-1, 0, 1}


@pytest.mark.parametrize(
    "backprop",
    [
        {"momentum": 0.9, "layers": {"Out": {"units": "softmax"}}, "error": "cross_entropy"},
        {"lrate": 0.001, "units": "rectified", "decay": 0.1, "delta_bar_delta": True},
        {"batch_size": 50},
    ],
)
def test_a_batch_in_blocks_equals_one_that_is_stepped(backprop, monkeypatch):
    rng, blocks, gather = np.random.default_rng(0), [], network.gather_slopes
    monkeypatch.setattr(network, "gather_slopes", lambda *given: blocks.append(gather(*given)))
    project = project_of(
        {
            "In": {"size": 70, "role": "input"},
            "Mid": {"size": 67},
            "Top": {"size": 21},
            "Out": {"size": 3, "role": "target"},
        },
        [("In", "Mid"), ("Mid", "Top"), ("Top", "Out"), ("Mid", "Out"), ("In", "Out")],
        [
            {
                "In": rng.uniform(-1, 1, 70).clip(0) * (np.arange(70) % 9 > 0),
                "Out": np.eye(3)[i % 3],
            }
            for i in range(123)
        ],
        algorithm="backprop",
        backprop=backprop | {"update": "batch"},
        statistics={"sse": {"kind": "sse", "tolerance": 0}},
    ).edit({"environments.Train.order": "shuffled"})
    ran, stepped = (
        Simulation(project).lesion("Mid", 0.1).lesion("In", 0.1).lesion("Mid_Top", 0.2)
        for _ in range(2)
    )
    for _ in range(3 * 123):
        stepped.step("trial")
    assert not blocks
    ran.run_trials(3 * 123)
    assert bool(blocks) == ("batch_size" not in backprop)
    assert same_weights(ran, stepped)
    assert list(ran.epoch_log["sse"]) == list(stepped.epoch_log["sse"])
    assert ran.cycles == stepped.cycles
    assert np.array_equal(
        ran.frame().values("Top", "delta"), stepped.frame().values("Top", "delta")
    )


def test_a_loop_is_refused_with_the_cure():
    layers = {
        "In": {"size": 2, "role": "input"},
        "Mid": {"size": 2},
        "Out": {"size": 1, "role": "target"},
    }
    project = project_of(
        layers, [("In", "Mid"), ("Mid", "Out"), ("Out", "Mid")], XOR, algorithm="backprop"
    )
    with pytest.raises(PlusphaseError, match=r"is a loop.*feedback = true"):
        Simulation(project)
