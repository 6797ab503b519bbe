import numpy as np

from tests.support.seeds import finals, finished


def folded(sim):
    """Whether some of the sheet's cells lie face down and others face up."""
    sheet = sim.weights.matrix("Input_to_Map").reshape(12, 12, 2)
    sides = np.diff(sheet, axis=0)[:, :-1], np.diff(sheet, axis=1)[:-1]
    return len(np.unique(np.sign(np.linalg.det(np.stack(sides, axis=-1))))) > 1


def test_the_map_orders_itself_over_the_whole_square():
    for sim in finished("kohonen"):
        totals = sim.set({"environments.Points.points": 2000}).test().totals
        assert totals["topo_err"] < 10
        assert totals["distance"] < 0.045  # a perfect 12 by 12 grid gives 0.032
        assert not folded(sim)


def test_without_a_neighbourhood_the_units_spread_in_no_order():
    runs = finished("kohonen", 5, radius=0)
    assert finals(runs, "topo_err").min() > 85
    assert finals(runs, "distance").max() < 0.045


def test_a_narrow_neighbourhood_leaves_folds():
    assert sum(map(folded, finished("kohonen", 10, radius=1))) >= 9


def test_a_neighbourhood_that_stays_wide_orders_but_does_not_spread():
    runs = finished("kohonen", 5, radius_end=6)
    assert finals(runs, "topo_err").max() < 10
    assert finals(runs, "distance").min() > 0.15


def test_neighbours_get_similar_colours():
    for sim in finished("kohonen", 5, data="COLOURS"):
        sheet = sim.weights.matrix("Input_to_Map").reshape(12, 12, 3)
        assert np.linalg.norm(np.diff(sheet, axis=0), axis=-1).mean() < 0.2  # by chance, 0.66
        assert np.ptp(sheet, axis=(0, 1)).min() > 0.6
