import numpy as np
from scipy.stats import kstest

from plusphase import elementary
from plusphase.compiled.elementary import exp, log, power
from plusphase.compiled.jit import kernel
from plusphase.compiled.simd import load, store
from plusphase.network.random_streams import standard_normal


@kernel
def apply_each(exps, logs, powers):
    for start in range(0, len(exps), 16):
        store(exps, start, exp(load(exps, start)))
        store(logs, start, log(load(logs, start)))
        store(powers, start, power(load(powers, start), 1 / 6))


def test_vectors_are_as_good_as_float32():
    given = [np.linspace(-60, 60, 4096), np.geomspace(1e-30, 1e30, 4096), np.linspace(0, 1, 4096)]
    exps, logs, powers = arrays = [each.astype(np.float32) for each in given]
    x, y, z = (each.astype(float) for each in arrays)
    apply_each(exps, logs, powers)
    for found, expected in ((exps, np.exp(x)), (logs, np.log(y)), (powers, z ** (1 / 6))):
        np.testing.assert_allclose(found, expected, rtol=3e-7)


def test_arrays_are_finer_than_float32():
    x, positive = np.linspace(-700, 700, 9999), np.geomspace(1e-300, 1e300, 9999)
    np.testing.assert_allclose(elementary.exp(x), np.exp(x), rtol=1e-8)
    np.testing.assert_allclose(elementary.log(positive), np.log(positive), rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(elementary.sin(x / 100), np.sin(x * np.pi / 50), atol=1e-13)
    np.testing.assert_allclose(elementary.cos(x / 100), np.cos(x * np.pi / 50), atol=1e-13)
    assert elementary.exp([-np.inf, 0]).tolist() == [0, 1]


def test_normal_numbers_are_normal_and_independent():
    values = standard_normal(np.random.default_rng(0), (3, 100_001))
    assert kstest(values.ravel(), "norm").pvalue > 0.001
    assert np.abs(values).max() > 4
    assert abs(np.corrcoef(values[0, 1:], values[0, :-1])[0, 1]) < 0.02
