import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from tests.support.building import project_of

MEASURES = {
    name: {"kind": "measure", "measure": name}
    for name in ("distance", "topographic_error", "first_win")
}


def small(algorithm, size, points, projection=(), **rule):
    layers = {"In": {"size": len(points[0]), "role": "input"}, "Map": {"size": size}}
    tables = {"algorithm": algorithm, algorithm: rule, "statistics": MEASURES}
    events = [{"In": point} for point in points]
    return Simulation(project_of(layers, [("In", "Map", projection)], events, **tables))


@pytest.mark.parametrize(("size", "inputs"), [((7, 5), 3), ((40, 1), 19), ((1, 2), 1)])
def test_a_map_follows_the_equations(size, inputs):
    points = np.random.default_rng(0).random((30, inputs))
    sim = small("kohonen", size, points, lrate=0.3, radius=3, radius_end=0.75, anneal_epochs=3)
    weights = sim.weights.matrix("In_Map").astype(float)
    places = np.column_stack(np.divmod(np.arange(len(weights)), size[0]))
    for radius, lrate in ((3, 0.3), (1.5, 0.3 * 0.05**0.5), (0.75, 0.015), (0.75, 0.015)):
        distance, apart, winners = 0, 0, set()
        for point in points:
            distances = np.linalg.norm(weights - point, axis=1)
            best, second = distances.argsort()[:2]
            distance += distances[best]
            apart += np.abs(places[best] - places[second]).max() > 1
            winners.add(best)
            pull = np.exp(-((places - places[best]) ** 2).sum(axis=1) / (2 * radius**2))
            weights += lrate * pull[:, None] * (point - weights)
        sim.step("epoch")
        assert list(sim.final.values()) == pytest.approx([distance, apart, len(winners)], rel=1e-4)
        assert sim.weights.matrix("In_Map") == pytest.approx(weights, abs=1e-5)


@pytest.mark.parametrize("leak", [0, 0.1])
def test_losers_move_only_by_the_leak(leak):
    sim = small("competitive", 2, [[1.0]], {"weights": [[0.0], [0.6]]}, lrate=0.5, leak=leak)
    assert sim.step().weights.matrix("In_Map").ravel() == pytest.approx([0.5 * leak, 0.8])


def test_a_conscience_shares_out_training_but_not_tests():
    sim = small("competitive", 2, [[1.0]] * 50, {"weights": [[0.0], [0.6]]}, lrate=0, conscience=9)
    assert sim.step("epoch").final["first_win"] == 2
    sim.set_bias("Map", 0, 1)
    assert sim.test().act("Map")[:, 1].all()


def test_lesioned_parts_neither_win_nor_learn():
    sim = plusphase.load("kohonen").lesion("Map", 0.5).lesion("Input_to_Map", 0.2, draw=1)
    before, lost = sim.weights.matrix("Input_to_Map"), sim.frame().lesioned[sim.layout.span("Map")]
    after = sim.step("epoch").weights.matrix("Input_to_Map")
    assert np.array_equal(after == before, lost[:, None] | (before == 0))
    assert not sim.test().act("Map")[:, lost].any()
    assert not sim.lesion("Map", 1).step("epoch").test().act("Map").any()


def test_a_changed_rate_applies_in_mid_epoch():
    sim = plusphase.load("kohonen").run_trials(10).set(lrate=0)
    before = sim.weights.values.copy()
    assert np.array_equal(sim.run_trials(10).weights.values, before)


def test_other_wiring_is_refused():
    with pytest.raises(PlusphaseError, match="one full projection"):
        small("competitive", 2, [[0, 1]], {"pattern": "one_to_one"})


def test_a_loaded_map_takes_up_its_schedule_where_it_left_off(tmp_path):
    radii = plusphase.load("kohonen", epochs=30).run().epoch_log["radius"]
    sim = plusphase.load("kohonen", epochs=10).run()
    for first in (10, 20):
        sim.save_weights(tmp_path / f"{first}.wts")
        sim = plusphase.load("kohonen", epochs=10).load_weights(tmp_path / f"{first}.wts").run()
        assert sim.epoch_log["radius"].tolist() == radii[first : first + 10].tolist()
