import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.network.wiring import DENSE, LISTED, TILED
from plusphase.project.structure import UnitPairs
from tests.support.pooled import Neighbours, small_project


def tiled(algorithm="backprop", **keys):
    return small_project(algorithm, (4, 3), {"pattern": "Neighbours", **keys})


def test_a_pattern_sees_pools_and_may_give_unequal_fan_in():
    sim = Simulation(tiled())
    joined = ~np.isnan(sim.weights.matrix("Up"))
    sending, receiving = (each.pool_units for each in sim.layout.ends("Up"))
    assert set(np.flatnonzero(joined[receiving[0, 3]])) == set(sending[:2].ravel())
    assert set(np.flatnonzero(joined[receiving[5, 3]])) == set(sending[4:7].ravel())
    assert sim.weights.wiring.counts["Up"] == joined.sum()
    assert np.array_equal(~np.isnan(sim.weights.receiving("Up", 50)), joined[50])


@pytest.mark.parametrize("reach", [0, 2])
def test_tiles_learn_as_the_same_connections_do_in_dense_rows(monkeypatch, reach):
    tiles = Simulation(tiled(reach=reach))
    assert tiles.weights.wiring.forms == {"Up": TILED, "On": DENSE, "Skip": LISTED}
    monkeypatch.setattr("plusphase.network.wiring.TILED_BELOW", 0)
    monkeypatch.setattr("plusphase.network.wiring.SPARSE_BELOW", 0)
    dense = Simulation(tiled(reach=reach)).use_weights(tiles.weight_set())
    assert dense.network.core.tiles is None
    start = tiles.weights.matrix("Up")
    after = [sim.run_trials(12).weights.matrix("Up") for sim in (tiles, dense)]
    assert np.nanmax(abs(after[0] - start)) > 1e-2
    assert np.allclose(*after, atol=1e-5, equal_nan=True)


def test_a_patterns_keys_are_parameters():
    project = tiled()
    assert "neighbours" in project.parameter("projections.Up.pattern").options
    assert project.rebuilds(project.set({"projections.Up.reach": 2}))
    assert Simulation(
        project.set({"projections.Up.reach": 2}).set({"projections.Up.pattern": "full"})
    )
    with pytest.raises(PlusphaseError, match=r"projections\.Up\.raech.*reach"):
        tiled(raech=2)


@pytest.mark.slow
def test_leabra_keeps_each_weight_within_its_scale():
    sim = Simulation(tiled("leabra", falloff=0.25))
    sending, receiving = (each.pool_units for each in sim.layout.ends("Up"))
    start = sim.weights.matrix("Up")
    for weights in (start, sim.run_trials(40).weights.matrix("Up")):
        own, neighbour = (weights[np.ix_(receiving[5], sending[pool])] for pool in (5, 6))
        assert 0.1 < neighbour.max() <= 0.25 < own.max()
    assert not np.array_equal(start, weights, equal_nan=True)
    with pytest.raises(PlusphaseError, match="backprop does not support scales"):
        Simulation(tiled(falloff=0.25))


@pytest.mark.parametrize(("senders", "message"), [([0, 0], "twice"), ([0, 120], "missing unit")])
def test_a_faulty_pattern_is_refused(monkeypatch, senders, message):
    made = UnitPairs(np.array(senders), np.array([3]))
    monkeypatch.setattr(Neighbours, "connections", lambda *_: made)
    with pytest.raises(PlusphaseError, match=message):
        Simulation(tiled())
