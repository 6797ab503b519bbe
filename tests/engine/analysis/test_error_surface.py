import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError
from plusphase.analysis.error_surface import error_surface, weight_addresses, weight_named


def test_heights_are_tests_with_the_two_weights_set():
    sim = plusphase.load("xor").run()
    before, known = sim.weights.values.copy(), weight_addresses(sim.weights)
    across, up = known["x2 → h1"], known["bias → y"]
    surface = error_surface(sim, across, up, "sse", reach=4, steps=5)
    assert np.array_equal(sim.weights.values, before)
    assert surface.here == sim.test().totals["sse"]
    for row, column in np.ndindex(5, 5):
        sim.set_weight("Input_to_Hidden", 1, 0, surface.across[column])
        sim.set_bias("Output", 0, surface.up[row])
        assert surface.heights[row, column] == sim.test().totals["sse"]


def test_leabras_surface_stays_within_its_weights_limits():
    sim = plusphase.load("genrec")
    across, up, *_ = weight_addresses(sim.weights).values()
    surface = error_surface(sim, across, up, "sse", reach=8, steps=3)
    assert surface.across.tolist() == [0, 0.5, 1]
    assert np.isfinite(surface.heights).all()


def test_names():
    sim = plusphase.load("xor")
    known = weight_addresses(sim.weights)
    assert len(known) == 9
    assert weight_named("X1->H2", known) == "x1 → h2"
    with pytest.raises(PlusphaseError, match="there is no weight"):
        weight_named("x1 -> y", known)
    with pytest.raises(PlusphaseError, match="two different weights"):
        error_surface(sim, known["h1 → y"], known["h1 → y"], "sse", 1)


@pytest.mark.parametrize("name", ["xor", "genrec"])
def test_a_repeated_test_equals_a_fresh_one_as_the_weights_change(name):
    sim = plusphase.load(name)
    for statistic in sim.project.spec.statistics:
        events = sim.events()
        again = sim.stage.evaluator.repeatable_test(events, statistic)
        for _ in range(3):
            sim.step("epoch")
            assert again() == sim.test(events, statistic=statistic).totals[statistic]
