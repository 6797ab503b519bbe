import numpy as np
import pytest

from plusphase import Project, Simulation

FUNCTIONS = {
    "threshold": lambda drive: (drive > 0) * 1.0,
    "linear": lambda drive: drive,
    "clipped": lambda drive: drive.clip(0, 1),
    "logistic": lambda drive: 1 / (1 + np.exp(-drive)),
}
DELTAS = {
    "none": lambda t, y, drive: 0 * t,
    "hebbian": lambda t, y, drive: t,
    "perceptron": lambda t, y, drive: t - (drive > 0),
    "delta": lambda t, y, drive: t - y,
}
X = np.random.default_rng(0).normal(size=(6, 19))
T = np.random.default_rng(1).integers(2, size=(6, 21)) * 1.0


def simulation(role="target", **rule):
    events = {
        f"e{i}": {"In": x.tolist()} | ({"Out": t.tolist()} if role == "target" else {})
        for i, (x, t) in enumerate(zip(X, T, strict=True))
    }
    tables = {
        "format": 1,
        "algorithm": "single_layer",
        "single_layer": {"lrate": 0.03, "threshold": 0.2} | rule,
        "layers": {"In": {"size": 19, "role": "input"}, "Out": {"size": 21, "role": role}},
        "projections": {"W": {"from": "In", "to": "Out"}},
        "environments": {"E": {"kind": "patterns", "order": "sequential", "events": events}},
    }
    return Simulation(Project("single", tables))


@pytest.mark.parametrize("update", ["online", "batch"])
@pytest.mark.parametrize("rule", DELTAS)
@pytest.mark.parametrize("units", FUNCTIONS)
def test_an_epoch_follows_the_equations(units, rule, update):
    sim = simulation(units=units, rule=rule, update=update)
    start = np.c_[sim.weights.matrix("W"), sim.weights.biases("Out")].astype(float)
    weights = start.copy()
    for x, t in zip(np.c_[X, np.ones(len(X))], T, strict=True):
        drive = (weights if update == "online" else start) @ x - 0.2
        y = FUNCTIONS[units](drive)
        assert sim.step("phase").frame().values("Out") == pytest.approx(y, abs=1e-5)
        taught = sim.step("phase").frame().values("Out")
        assert taught == pytest.approx(t if rule == "hebbian" else y, abs=1e-5)
        weights += 0.03 * np.outer(DELTAS[rule](t, y, drive), x)
    assert np.c_[sim.weights.matrix("W"), sim.weights.biases("Out")] == pytest.approx(
        weights, abs=1e-5
    )


@pytest.mark.parametrize("rule", DELTAS)
def test_without_a_target_only_hebb_learns(rule):
    sim = simulation("hidden", rule=rule)
    before = sim.weights.matrix("W")
    y = sim.step("trial").frame().values("Out")
    expected = 0.03 * np.outer(y, X[0]) * (rule == "hebbian")
    assert sim.weights.matrix("W") - before == pytest.approx(expected, abs=1e-6)


def test_lesioned_units_and_connections_do_not_learn():
    sim = simulation(rule="hebbian").lesion_units("Out", [3]).lesion("W", 0.5)
    before = sim.weights.matrix("W")
    after = sim.step("epoch").weights.matrix("W")
    assert np.array_equal(after[3], before[3])
    assert not after[before == 0].any()
    assert (after != before).any()
