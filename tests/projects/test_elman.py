import numpy as np

from tests.support.seeds import finished


def error_by_step(sim):
    return sim.test().stats["error"].reshape(-1, 12).mean(axis=0)


def test_error_dips_on_every_third_bit_only():
    errors = np.array([error_by_step(sim) for sim in finished("elman", 10)])
    third = np.arange(12) % 3 == 1
    assert errors[:, third].max() < 0.16
    assert errors[:, third].mean() < 0.07
    assert errors[:, ~third].min() > 0.2


def test_without_its_context_the_network_can_only_guess():
    for sim in finished("elman", 2, memory="NONE"):
        assert np.abs(error_by_step(sim) - 0.25).max() < 0.02
