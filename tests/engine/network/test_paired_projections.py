"""Two projections between the same layers."""

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.editing.carrying import carry_on
from plusphase.editing.layers import add_layer
from tests.support.building import project_of, same_weights

NEAR = {"from": "Map", "to": "Map", "pattern": "window", "size": 3, "offset": [-1, 0]}


def paired(algorithm="xcal", near=NEAR):
    layers = {"In": {"size": 2, "role": "input"}, "Map": {"size": 8}}
    links = [("In", "Map"), ("Map", "Map")]
    project = project_of(layers, links, [{"In": [1, 0]}], algorithm=algorithm, statistics={})
    return project.edit({"projections.Near": near})


@pytest.mark.parametrize("file", ["saved.wts", "saved.json"])
@pytest.mark.parametrize("cut", [["Near"], ["Map_Map"], ["Near", "Map_Map"]])
def test_a_weights_file_keeps_them_and_their_lesions_apart(tmp_path, file, cut):
    sim = Simulation(paired())
    for name in cut:
        sim.lesion(name, 0.5)
    sim.save_weights(tmp_path / file)
    loaded = Simulation(paired(), seed=1).load_weights(tmp_path / file)
    assert same_weights(loaded, sim)
    assert same_weights(loaded.restore(), sim.restore())


def test_an_edit_carries_each_one_s_own_weights():
    sim = Simulation(paired()).set_weight("Near", 1, 2, 0.125).set_weight("Map_Map", 1, 2, 0.875)
    carry_on(edited := sim.fork(), add_layer(sim.project))
    for name in ("Near", "Map_Map"):
        assert np.array_equal(edited.weights.matrix(name), sim.weights.matrix(name), equal_nan=True)


def test_they_need_different_patterns_and_an_algorithm_that_can_inhibit():
    with pytest.raises(PlusphaseError, match="Map_Map already joins these layers by the same"):
        paired(near={"from": "Map", "to": "Map"})
    with pytest.raises(PlusphaseError, match=r"Map_Map already joins these layers\."):
        paired("leabra")
