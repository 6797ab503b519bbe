"""Leabra against its plain NumPy reference, and the parts that the reference lacks."""

from itertools import pairwise

import numpy as np
import pytest

import plusphase
from plusphase import Simulation
from tests.support import leabra_reference as reference
from tests.support.building import project_of, random_pattern
from tests.support.oracle import Oracle


def chain(sizes, extra=(), seed=0, **leabra):
    """Input, hidden layers and Output, with feedback among all but the input."""
    rng = np.random.default_rng(seed)
    names = ["Input", *(f"H{i}" for i in range(len(sizes) - 2)), "Output"]
    layers = {name: {"size": size} for name, size in zip(names, sizes, strict=True)}
    layers["Input"]["role"], layers["Output"]["role"] = "input", "target"
    pairs = list(pairwise(names))
    events = [
        {
            "Input": random_pattern(rng, sizes[0], rng.integers(1, sizes[0] // 2 + 1)),
            "Output": random_pattern(rng, sizes[-1], max(sizes[-1] // 4, 1)),
        }
        for _ in range(8)
    ]
    projections = pairs + [pair[::-1] for pair in pairs[1:]] + list(extra)
    return project_of(layers, projections, events, leabra={"send_delta": 0} | leabra)


SHAPES = {
    "genrec": lambda: plusphase.open_project("genrec").set(send_delta=0),
    "lines": lambda: plusphase.open_project("model_and_task").set(send_delta=0, hebb=0.05),
    "family": lambda: plusphase.open_project("family_trees").set(send_delta=0),
    "wide": lambda: chain([70, 130, 17], hebb=0.1),
    "skip": lambda: chain(
        [16, 33, 20, 8],
        [("Input", "Output")],
        kwta="basic",
        projections={"Output_H1": {"rel": 0.3}, "Input_Output": {"rel": 2}},
    ),
}


def one_trial(sim):
    """Run the next trial in both, and give the event, the reference's phases and the oracle."""
    oracle, events = Oracle(sim), sim.events()
    index = list(events.names).index(sim.step("trial").frame().event)
    return index, oracle.train(events, index), oracle


def gap(phases, other):
    return max(np.abs(np.subtract(phases[name], other[name])).max() for name in phases)


@pytest.mark.parametrize("shape", SHAPES)
def test_single_trials_agree_with_the_reference(shape):
    sim = Simulation(SHAPES[shape]().set({"training.stop_after": 0}), seed=0)
    near_ties = 0
    for _ in range(30):
        before = sim.run_trials(23).fork()
        index, phases, oracle = one_trial(sim)
        frame = sim.frame()
        ours = {n: (frame.values(n, "act_m"), frame.values(n, "act_p")) for n in phases}
        weight_gap = max(
            np.abs(sim.weights.matrix(name).T - each.weight).max()
            for name, each in oracle.projections.items()
        )
        bias_gap = max(
            np.abs(sim.weights.biases(n) - o.bias).max() for n, o in oracle.layers.items()
        )
        if gap(ours, phases) > 1e-3 or max(weight_gap, bias_gap) > 1e-5:
            near_ties += 1
            assert rounding_moves_the_reference(before, index, phases) > gap(ours, phases) / 2
    assert near_ties <= 3


def rounding_moves_the_reference(sim, index, phases):
    """How far the reference strays from itself when its weights move by a few float32 roundings."""
    rng, farthest = np.random.default_rng(0), 0
    for _ in range(20):
        oracle = Oracle(sim)
        for each in oracle.projections.values():
            each.weight = each.weight * (1 + rng.uniform(-1e-6, 1e-6, each.weight.shape))
        farthest = max(farthest, gap(oracle.train(sim.events(), index), phases))
    return farthest


def test_holding_back_small_changes_alters_little():
    exact = plusphase.load("model_and_task", send_delta=0).test().act("Output")
    quick = plusphase.load("model_and_task").test().act("Output")
    assert 0 < np.median(np.abs(exact - quick).max(axis=1)) < 0.05


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        ("GENEREC", lambda xm, xp, ym, yp: np.outer(yp - ym, xm)),
        ("MIDPOINT", lambda xm, xp, ym, yp: np.outer(yp - ym, (xp + xm) / 2)),
    ],
)
def test_generec_rules(rule, error):
    sim = Simulation(chain([8, 12, 4], error_rule=rule, hebb=0, lrate=0.1))
    linear = reference.linear_from(sim.weights.matrix("H0_Output").astype(float))
    frame = sim.step("trial").frame()
    change = error(*(frame.values(n, v) for n in ("H0", "Output") for v in ("act_m", "act_p")))
    assert np.abs(change).max() > 0.1
    linear += 0.1 * change * np.where(change > 0, 1 - linear, linear)
    assert np.allclose(sim.weights.matrix("H0_Output"), reference.effective(linear), atol=1e-5)


@pytest.mark.parametrize("gain", [1, 3, 4.5])
def test_any_contrast_gain(gain, monkeypatch):
    monkeypatch.setattr(reference, "CONTRAST_GAIN", gain)
    sim = Simulation(chain([8, 12, 4], wt_gain=gain, lrate=0.1))
    oracle = one_trial(sim)[2]
    assert np.allclose(
        sim.weights.matrix("Input_H0").T, oracle.projections["Input_H0"].weight, atol=1e-5
    )


def test_reciprocal_weights_start_mirrored_unless_switched_off():
    for symmetric in (True, False):
        weights = Simulation(chain([8, 12, 4], symmetric=symmetric)).weights
        assert (
            np.array_equal(weights.matrix("H0_Output"), weights.matrix("Output_H0").T) == symmetric
        )


@pytest.mark.parametrize("keys", [{"pattern": "random", "share": 0.05}, {"pattern": "one_to_one"}])
def test_sparse_rows_do_what_masked_dense_rows_do(keys, monkeypatch):
    rng = np.random.default_rng(0)
    project = project_of(
        {"In": {"size": 80, "role": "input"}, "Out": {"size": 80, "role": "target"}},
        [("In", "Out", keys)],
        [{"In": random_pattern(rng, 80, 20), "Out": random_pattern(rng, 80, 20)} for _ in range(5)],
        leabra={"abs": 10, "hebb": 0.1},
    )
    sparse = Simulation(project)
    monkeypatch.setattr("plusphase.network.wiring.SPARSE_BELOW", 0)
    dense = Simulation(project).use_weights(sparse.weight_set())
    assert sparse.weights.values.size < dense.weights.values.size
    start = sparse.weights.matrix("In_Out")
    learned = [sim.step("epoch").weights.matrix("In_Out") for sim in (sparse, dense)]
    assert np.nanmax(np.abs(learned[0] - start)) > 0.01
    assert np.allclose(*learned, atol=1e-4, equal_nan=True)
    assert (np.isfinite(learned[0]).sum(axis=1) == (4 if "share" in keys else 1)).all()


def test_absolute_scale_multiplies_net_input():
    nets = [
        Simulation(chain([8, 12, 4], abs=scale)).step("cycle").frame().values("H0", "net")
        for scale in (1, 2)
    ]
    assert nets[0].min() > 0
    assert np.allclose(nets[1], 2 * nets[0])


def test_noise_has_the_stated_size():
    project = chain([8, 2000, 4])
    quiet, noisy = (Simulation(project.set(noise=sd)).step("cycle").frame() for sd in (0, 0.01))
    difference = noisy.values("H0", "v_m") - quiet.values("H0", "v_m")
    assert difference.std() == pytest.approx(0.01, rel=0.1)
    assert abs(difference.mean()) < 0.001


def test_kwta_picks_k_of_the_units_left_alive():
    sim = plusphase.load("model_and_task", **{"leabra.layers.Hidden.kwta": "basic"}, min_cycles=39)
    sim.lesion_units("Hidden", range(10))
    active = sim.test().act("Hidden")
    assert not active[:, :10].any()
    assert np.median((active > 0.2).sum(axis=1)) == pytest.approx(6, abs=2)
    sim.lesion("Hidden", 1.0).step("epoch")
    assert np.isfinite(sim.weights.values).all()
