"""The lesson's claims."""

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from tests.support.seeds import also_quickly, ends, shown, traced


@also_quickly
def test_noise_lets_one_cube_win_and_without_it_the_tie_stays(seeds, result):
    a, b = (ends("necker_cube", cube, seeds) for cube in ("cube_a", "cube_b"))
    assert np.maximum(a, b).min() > 0.9
    assert np.minimum(a, b).max() < 0.01
    assert len(seeds) < 20 or 5 <= (a > b).sum() <= 15
    tied = np.array([ends("necker_cube", cube, seeds, noise=0) for cube in ("cube_a", "cube_b")])
    assert tied == pytest.approx(0.277, abs=0.001)
    ours = shown([(a > b).sum(), (b > a).sum()])
    result("necker_cube", "Wins for cube A/B", ours=ours, source="one wins, at random")
    claim = "Activity of cube A/B without noise"
    result("necker_cube", claim, ours=shown(tied.mean(axis=1)), source="the tie stays")


def flips(seed, **settings):
    act = np.array([each.values("Corners") for each in traced("necker_cube", seed, **settings)])
    a, b = act.reshape(-1, 4, 2, 2).mean(axis=(1, 3)).T
    return np.count_nonzero(np.diff(np.sign((a - b)[abs(a - b) > 0.3])))


@also_quickly
def test_adaptation_makes_the_cubes_alternate(seeds, result):
    counts = [flips(seed, cycles=1000, adaptation=True) for seed in seeds]
    assert set(counts) == {3}
    assert flips(seeds[0], cycles=1000) == 0
    claim = "Flips in 1,000 cycles with adaptation"
    result("necker_cube", claim, ours=shown(np.mean(counts)), source="a few")


def test_a_pool_that_does_not_exist_is_refused():
    with pytest.raises(PlusphaseError, match="Corners has pools 0 to 1, and no 2"):
        Simulation(open_project("necker_cube").set({"statistics.cube_a.pool": 2}))
