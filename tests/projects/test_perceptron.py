import numpy as np
import pytest

import plusphase
from tests.support.seeds import SEEDS, also_quickly, epochs, finished, met, runs_of, shown


def parameters(sim):
    return np.append(sim.weights.matrix("Weights"), sim.weights.biases("Output"))


@also_quickly
def test_separable_tasks_converge(seeds, result):
    tasks = [finished("perceptron", seeds, task=task) for task in ("AND", "OR", "CLOUDS")]
    for sim in (sim for sims in tasks for sim in sims):
        assert sim.met_criterion
        assert sim.test().totals["cnt_err"] == 0
    result("perceptron", "Runs that learn AND/OR/CLOUDS", ours=shown([met(each) for each in tasks]))
    ours = shown([np.median(epochs(each)) for each in tasks])
    result("perceptron", "Their median epochs", ours=ours)


def test_any_separable_set_converges():
    project = plusphase.open_project("perceptron").set(epochs=100_000)
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        points, normal = rng.uniform(-0.25, 1.25, (30, 2)), rng.normal(size=2)
        sides = points @ normal > np.median(points @ normal)
        events = {
            f"p{i}": {"Input": point.tolist(), "Output": [int(side)]}
            for i, (point, side) in enumerate(zip(points, sides, strict=True))
        }
        sim = plusphase.Simulation(project.edit({"environments.AND.events": events}), seed).run()
        assert sim.test().totals["cnt_err"] == 0


@also_quickly
def test_what_no_line_parts_is_never_learned(seeds, result):
    cases = [
        runs_of("perceptron", seeds, task="XOR"),
        runs_of("perceptron", seeds, task="AND", biases=False),
    ]
    for run in (run for runs in cases for run in runs):
        assert run.epochs == 200
        assert run.epoch_log["cnt_err"].min() >= 1
    claim = "Runs that learn XOR/AND without a bias, in 200 epochs"
    result("perceptron", claim, ours=shown([met(each) for each in cases]))


def test_weights_change_by_the_input_on_an_error_and_never_otherwise():
    signs = set()
    for seed in SEEDS:
        sim = plusphase.load("perceptron", seed, task="CLOUDS")
        while not sim.done:
            before, frame = parameters(sim), sim.step("trial").frame()
            sign = float(frame.values("Output", "targ")[0] - frame.values("Output")[0])
            expected = 0.1 * sign * np.append(frame.values("Input"), 1)
            assert parameters(sim) - before == pytest.approx(expected, abs=1e-6 * abs(sign))
            signs.add(sign)
    assert signs == {-1, 0, 1}
