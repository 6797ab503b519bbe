import pickle

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from tests.engine.algorithms.test_backprop import XOR, activated, assert_descended
from tests.support.building import project_of, same_weights

pytestmark = pytest.mark.slow  # these compile a kernel of their own
LAYERS = {
    "In": {"size": 2, "role": "input"},
    "Mid": {"size": 3},
    "Out": {"size": 1, "role": "target"},
}
FORWARD = [("In", "Mid"), ("Mid", "Out")]
BACK = [("Mid", "Mid", {"feedback": True}), ("Out", "Mid", {"feedback": True})]


def small(projections, events=XOR, **backprop):
    return project_of(LAYERS, projections, events, algorithm="backprop", backprop=backprop)


def recurrent(**backprop):
    project = small(FORWARD + BACK, through_time=True, lrate=1, wt_spread=1.5, **backprop)
    return project.edit({"environments.Train.keep_activity": True})


def values(sim):
    found = {name: np.nan_to_num(sim.weights.matrix(name)) for name in sim.layout.projections}
    found |= {name: sim.weights.biases(name) for name in ("Mid", "Out")}
    return {name: each.astype(float) for name, each in found.items()}


def unrolled_loss(w, rule, frozen=None):
    """The error of XOR's events as one sequence. `frozen` weights run all but the last window."""
    step, cycles, units = rule.step or 1, rule.cycles or 1, rule.units
    net = {"Mid": np.full(3, rule.start_net), "Out": np.full(1, rule.start_net)}
    act = {name: activated(each, units) for name, each in net.items()} | {"In": XOR[0]["In"]}
    loss, own = 0, w
    for now in range(4 * cycles):
        event, early = XOR[now // cycles], frozen and now < 4 * cycles - rule.window
        w, before = frozen if early else own, dict(act)
        act["In"] = event["In"]
        heard = before if rule.synchronous else act
        for name, sender in (("Mid", "In"), ("Out", "Mid")):
            raw = w[f"{sender}_{name}"] @ heard[sender] + w[name]
            if name == "Mid":
                raw += w["Mid_Mid"] * (1 - np.eye(3)) @ before["Mid"] + w["Out_Mid"] @ before["Out"]
            if rule.averaging == "act":
                act[name] = act[name] + step * (activated(raw, units) - act[name])
            else:
                net[name] = net[name] + step * (raw - net[name])
                act[name] = activated(net[name], units)
        y, t = act["Out"][0], event["Out"][0]
        if now % cycles >= cycles - rule.target_cycles and not (frozen and now < 3 * cycles):
            loss += (t - y) ** 2 / 2 if rule.error == "squared" else -np.log(y if t else 1 - y)
    return loss


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"units": "tanh", "cycles": 3, "step": 0.4, "target_cycles": 2, "start_net": 0.3},
        {"synchronous": True, "step": 0.5, "error": "cross_entropy"},
        {"synchronous": True, "cycles": 2, "step": 0.3, "averaging": "act", "update": "batch"},
    ],
)
def test_gradients_through_time_match_finite_differences(keys):
    sim = Simulation(recurrent(**keys))
    before = values(sim)
    sim.step("epoch")
    assert_descended(before, values(sim), lambda w: unrolled_loss(w, sim.project.spec.rule))


def test_error_goes_back_no_further_than_the_window():
    quiet = {f"environments.Train.when.name.e{i}": {"learn": False} for i in range(3)}
    sim = Simulation(recurrent(window=3, gap=1).edit(quiet))
    before = values(sim)
    sim.step("epoch")
    assert_descended(before, values(sim), lambda w: unrolled_loss(w, sim.project.spec.rule, before))


def test_overlapping_windows_count_each_target_once():
    whole, parts = (Simulation(recurrent(update="batch", gap=n)).step("epoch") for n in (4, 1))
    assert np.allclose(whole.weights.values, parts.weights.values, atol=1e-6)


def test_a_batch_may_end_within_a_sequence():
    sim = Simulation(recurrent(update="batch", batch_size=2))
    before = sim.weights.values.copy()
    assert np.array_equal(sim.step("trial").weights.values, before)
    assert not np.array_equal(sim.step("trial").weights.values, before)


def test_stepping_and_resuming_equal_running():
    project = recurrent(cycles=3, step=0.5, noise=0.2, window=5, gap=4, delta_bar_delta=True)
    ran, stepped = Simulation(project).run_trials(12), Simulation(project)
    for _ in range(23):
        stepped.step("cycle")
    stepped = pickle.loads(pickle.dumps(stepped))
    while stepped.trials < 12:
        stepped.step("cycle")
    assert same_weights(ran, stepped)
    assert not same_weights(ran, Simulation(project.set(noise=0)).run_trials(12))


def timed(**backprop):
    layers = {
        "In": {"size": 1, "role": "input"},
        "Out": {"size": 1, "role": "target", "bias": [-2]},
    }
    return project_of(
        layers,
        [("In", "Out", {"weights": [[5]]})],
        [{"In": [1], "Out": [1]}] * 200,
        algorithm="backprop",
        backprop=backprop,
        statistics={"rt": {"kind": "reaction_time", "layer": "Out", "threshold": 0.5}},
    )


def test_a_cascade_rises_from_rest_to_the_threshold():
    # The net input is 3 − 5·0.95ⁿ, which passes 0 in cycle 10.
    for onset in (0, 7):
        project = timed(cascade=True, step=0.05).edit({"environments.Train.onsets": {"In": onset}})
        assert set(Simulation(project).test().stats["rt"]) == {10}
    noisy = Simulation(timed(cascade=True, step=0.05, noise=2)).test().stats["rt"]
    assert noisy.std() > 1
    assert noisy.mean() == pytest.approx(10, abs=1)


def test_a_cascade_learns_as_plain_backpropagation_does():
    plain = small(FORWARD, momentum=0.5)
    cascade = plain.set(cascade=True, noise=1, cycles=5)
    watched = cascade.edit({"statistics.rt": {"kind": "reaction_time", "layer": "Out"}})
    first, *others = (Simulation(each).run_trials(40) for each in (plain, cascade, watched))
    assert all(same_weights(first, each) for each in others)


def test_the_cascade_can_be_switched_in_mid_trial():
    sim = Simulation(small(FORWARD)).step("phase").set(cascade=True).run_trials(2).step("phase")
    assert np.isfinite(sim.set(cascade=False).run_trials(2).weights.values).all()


def test_what_cannot_be_done_is_refused():
    with pytest.raises(PlusphaseError, match="only with cascade or through_time"):
        Simulation(timed())
    with pytest.raises(PlusphaseError, match="Turn cascade off"):
        Simulation(recurrent(cascade=True))
    with pytest.raises(PlusphaseError, match="targets that average"):
        Simulation(recurrent(error="cross_entropy", averaging="act", step=0.5))
