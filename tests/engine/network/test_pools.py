import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.arrays import LANES
from plusphase.compiled.jit import kernel
from plusphase.compiled.simd import load, total, where
from plusphase.editing.carrying import carry_on
from plusphase.network.kernel_steps import lanes_within, pool_of
from tests.support.pooled import small_project


@kernel
def pool_sums(core, index, sums):
    for pool in range(core.layers[index].pools):
        start, stop = pool_of(core.layers[index], pool)
        for unit in range(start - start % LANES, stop, LANES):
            sums[pool] += total(where(lanes_within(unit, start, stop), load(core.act, unit), 0))


def test_a_pool_is_a_block_of_the_sheet_and_a_span_for_kernels():
    sim = Simulation(small_project("backprop", (4, 3))).step("phase")
    sheet = sim.frame().values("Mid").reshape(12, 20)
    blocks = [sheet[y : y + 4, x : x + 5].ravel() for y in (0, 4, 8) for x in (0, 5, 10, 15)]
    spans = sim.layout.pool_spans("Mid")
    assert np.array_equal([sim.network.core.act[span] for span in spans], blocks)
    pool_sums(sim.network.core, sim.layout.index("Mid"), sums := np.zeros(12))
    assert np.allclose(sums, np.sum(blocks, axis=1))


def test_pools_change_no_number_that_a_user_sees():
    plain = Simulation(small_project("backprop")).lesion_units("Mid", [6, 31]).step("epoch")
    carry_on(pooled := plain.fork(), small_project("backprop", (4, 3)))
    assert pooled.layout.pooled
    for sim in (plain, pooled):
        sim.set_bias("Mid", 8, -2.0).lesion_units("Mid", [13]).set_weight("Up", 11, 5, -1.5)
    assert np.allclose(plain.test().act("Mid"), pooled.test().act("Mid"), atol=1e-5)
    one, other = (sim.trace(sim.events(), 2)[-1] for sim in (plain, pooled))
    assert np.array_equal(one.lesioned, other.lesioned)
    assert all(np.allclose(one.units[name], other.units[name], atol=1e-5) for name in one.units)
    for name in plain.layout.projections:
        for read in ("receiving", "sending"):
            rows = (getattr(sim.weights, read)(name, 7) for sim in (plain, pooled))
            assert np.array_equal(*rows, equal_nan=True)


def test_weights_files_number_pools_as_they_number_groups(tmp_path):
    pooled = Simulation(small_project("backprop", (4, 3))).step("epoch").lesion_units("Mid", [6])
    changes = {f"layers.{name}.groups": [4, 3] for name in pooled.layout.layers}
    grouped = Simulation(small_project("backprop").edit(changes))
    pooled.save_weights(tmp_path / "a.wts")
    grouped.load_weights(tmp_path / "a.wts")
    assert np.allclose(grouped.test().act("Mid"), pooled.test().act("Mid"), atol=1e-5)
    again = Simulation(pooled.project, 5).use_weights(grouped.weight_set())
    assert np.array_equal(again.test().act("Out"), pooled.test().act("Out"))


def test_noise_reaches_a_layer_with_pools():
    noisy = {"kind": "noisy", "environment": "Four", "flip": 0.25}
    sims = [small_project(pools=e).edit({"environments.Noisy": noisy}) for e in ((1, 1), (4, 3))]
    assert np.array_equal(*(Simulation(each).events("Noisy").pattern("In") for each in sims))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"layers.Mid.pools": [3, 1]}, "Mid.pools: the pools should divide"),
        ({"layers.Mid.groups": [2, 1]}, "pools or groups, not both"),
        ({"layers.Old": {"size": 240, "role": "context", "copies": "Mid"}}, "size and pools of"),
    ],
)
def test_mistaken_pools_are_explained(changes, message):
    with pytest.raises(PlusphaseError, match=message):
        small_project(pools=(4, 3)).edit(changes)
