import numpy as np
import pytest

import plusphase
from plusphase.analysis.error_surface import weight_addresses
from tests.support.seeds import (
    SEEDS,
    epochs,
    in_blocks_and_quickly,
    met,
    quick_and_slow,
    runs_of,
    shown,
)


@quick_and_slow
def test_the_handbook_run(result):
    sim = plusphase.load("xor").run()
    errors = sim.epoch_log["sse"]
    assert errors[0] == pytest.approx(1.0507, abs=5e-5)
    assert errors[20:150] == pytest.approx(1, abs=0.02)
    assert sim.epoch == 289
    assert errors[-1] < 0.04 <= errors[-2]
    assert (sim.test().act("Hidden") > 0.5).T.tolist() == [[0, 1, 1, 1], [0, 0, 0, 1]]
    claim = "From the handbook's weights: the first epoch's error/epochs to get under 0.04"
    result("xor", claim, ours=shown([errors[0], sim.epoch], 4))


def test_the_two_passes_are_steps():
    sim = plusphase.load("xor")
    forward, backward = sim.step("phase").frame(), sim.step("phase").frame()
    assert (forward.phase, backward.phase) == ("forward", "backward")
    assert forward.values("Output") == pytest.approx(0.61, abs=0.005)
    assert not forward.units["delta"].any()
    assert backward.values("Output", "delta") == pytest.approx(-0.145, abs=0.0005)
    assert 0 < abs(backward.values("Hidden", "delta")).max() < 0.0145


def test_gradients_match_finite_differences():
    def error(sim, site, value):
        site.write(sim, value)
        return sim.test().totals["sse"] / 2

    for seed in SEEDS:
        sim = plusphase.load("xor", seed, start="RANDOM", wt_spread=2, lrate=1)
        moved = sim.fork().step("epoch")
        for site in weight_addresses(sim.weights).values():
            value = site.read(sim.weights)
            above, below, _ = (error(sim, site, value + step) for step in (0.01, -0.01, 0))
            assert site.read(moved.weights) - value == pytest.approx(
                (below - above) / 0.02, abs=5e-5
            )


@quick_and_slow
def test_momentum_crosses_the_plateau(result):
    slow = plusphase.load("xor", momentum=0, epochs=5000).run()
    assert slow.epoch_log["sse"][999] > 0.9
    assert slow.epoch == pytest.approx(1840, abs=2)
    result("xor", "Epochs without momentum", ours=shown(slow.epoch))


@quick_and_slow
def test_the_stuck_start_stays_stuck(result):
    sim = plusphase.load("xor", start="STUCK", epochs=10_000).run()
    assert sim.final["sse"] == pytest.approx(0.5, abs=0.002)
    assert sim.test().act("Output").ravel() == pytest.approx([0, 1, 0.5, 0.5], abs=0.02)
    result(
        "xor", "The error from the STUCK start after 10,000 epochs", ours=shown(sim.final["sse"])
    )


@in_blocks_and_quickly(20)
def test_most_random_starts_solve_it(seeds, result):
    runs = runs_of("xor", seeds, start="RANDOM")
    assert met(runs) >= 16
    assert 200 < np.median(epochs(runs)) < 400
    claim = "From random weights: runs that learn/median epochs"
    result("xor", claim, ours=shown([met(runs), np.median(epochs(runs))]))
