import numpy as np

from tests.support.seeds import also_quickly, finals, finished, runs_of, shown


def folded(sim):
    """Whether some of the sheet's cells lie face down and others face up."""
    sheet = sim.weights.matrix("Input_to_Map").reshape(12, 12, 2)
    sides = np.diff(sheet, axis=0)[:, :-1], np.diff(sheet, axis=1)[:-1]
    return len(np.unique(np.sign(np.linalg.det(np.stack(sides, axis=-1))))) > 1


@also_quickly
def test_the_map_orders_itself_over_the_whole_square(seeds, result):
    sims = finished("kohonen", seeds)
    tests = [sim.fork().set({"environments.Points.points": 2000}).test().totals for sim in sims]
    torn, distance = ([each[name] for each in tests] for name in ("topo_err", "distance"))
    assert max(torn) < 10
    assert max(distance) < 0.045  # a perfect 12 by 12 grid gives 0.032
    assert not any(map(folded, sims))
    result("kohonen", "Topographic error, %, on 2,000 new points", ours=shown(np.mean(torn), 1))
    claim = "Their distance to the winner; a perfect grid gives 0.032"
    result("kohonen", claim, ours=shown(np.mean(distance), 3))


@also_quickly
def test_without_a_neighbourhood_the_units_spread_in_no_order(seeds, result):
    runs = runs_of("kohonen", seeds, radius=0)
    assert finals(runs, "topo_err").min() > 85
    assert finals(runs, "distance").max() < 0.045
    ours = shown(finals(runs, "topo_err").mean(), 0)
    result("kohonen", "Topographic error, %, with `radius=0`", ours=ours)


@also_quickly
def test_a_narrow_neighbourhood_leaves_folds(seeds, result):
    usual, narrow = (
        sum(map(folded, finished("kohonen", seeds, **each))) for each in ({}, {"radius": 1})
    )
    assert narrow >= 0.9 * len(seeds)
    claim = "Maps with a cell turned over: as shipped/with `radius=1`"
    result("kohonen", claim, ours=shown([usual, narrow]))


def test_a_neighbourhood_that_stays_wide_orders_but_does_not_spread():
    runs = finished("kohonen", range(5), radius_end=6)
    assert finals(runs, "topo_err").max() < 10
    assert finals(runs, "distance").min() > 0.15


def test_neighbours_get_similar_colours():
    for sim in finished("kohonen", range(5), data="COLOURS"):
        sheet = sim.weights.matrix("Input_to_Map").reshape(12, 12, 3)
        assert np.linalg.norm(np.diff(sheet, axis=0), axis=-1).mean() < 0.2  # by chance, 0.66
        assert np.ptp(sheet, axis=(0, 1)).min() > 0.6
