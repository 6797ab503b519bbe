import json
from pathlib import Path

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.project.structure import Layer, Projection
from tests.support.building import project_of

TRACES = Path("../shared/traces")


def scales(sender, receiver, same=False, **keys):
    """[receiver, sender], with 0 where there is no connection."""
    table = {"from": "A", "to": "A" if same else "B", "pattern": "window"} | keys
    pattern, ends = Projection.model_validate(table), (Layer(**sender), Layer(**receiver))
    made = pattern.connections(*ends)
    matrix = np.zeros((ends[1].count, ends[0].count))
    matrix[made.receivers, made.senders] = 1 if made.scales is None else made.scales
    assert np.count_nonzero(matrix) == made.senders.size <= pattern.most_connections(*ends)
    return matrix


def heard(matrix):
    return [np.flatnonzero(row).tolist() for row in matrix]


def test_a_window_steps_and_is_cut_or_wrapped_at_the_edges():
    ends, keys = ({"size": 6}, {"size": 3}), {"size": 4, "step": [2, 1], "offset": [-1, 0]}
    assert heard(scales(*ends, **keys)) == [[0, 1, 2], [1, 2, 3, 4], [3, 4, 5]]
    assert heard(scales(*ends, **keys, wrap=True)) == [[0, 1, 2, 5], [1, 2, 3, 4], [0, 3, 4, 5]]
    assert heard(scales({"size": 2}, {"size": 4}, size=1, step=[0.5, 0])) == [[0], [0], [1], [1]]
    assert scales(*ends, size=[9, 9], wrap=True).all()
    assert np.array_equal(scales(*ends[::-1], **keys, mirror=True), scales(*ends, **keys).T)


def test_a_round_window_on_a_torus_falls_off_with_distance_and_spares_the_unit_itself():
    sheet = {"size": [14, 14]}
    keys = {"size": [9, 9], "offset": [-4, -4], "wrap": True, "round": True, "sigma": 3}
    places = np.array(np.divmod(np.arange(196), 14))
    apart = abs(places[:, :, None] - places[:, None, :])
    distance = np.hypot(*np.minimum(apart, 14 - apart))
    expected = np.exp(-(distance**2) / 18) * (distance.round() <= 4) * (distance > 0)
    assert np.allclose(scales(sheet, sheet, same=True, **keys), expected)


POOLS = {"counted": "pools", "wrap": True}
TRACED = {
    "InputToBoth": POOLS | {"size": [2, 2], "topographic": 0.6, "least_scale": 0.6},
    "BothToPoolOnly": POOLS | {"size": [1, 2]},
    "PoolOnlyToBoth": POOLS | {"size": [1, 2], "mirror": True},
} | {name: {"pattern": "pool_one_to_one"} for name in ("ECinToCA1", "CA1ToECout", "ECoutToCA1")}


@pytest.mark.skipif(not TRACES.is_dir(), reason="Go emergent's traces are not in ../shared")
@pytest.mark.parametrize("name", ["d_pools_topo", "f_hippocampus"])
def test_it_gives_the_wiring_and_scales_of_go_emergent(name):
    trace = json.loads((TRACES / f"{name}.json").read_text())
    shapes = {each["name"]: each["shape"] for each in trace["layers"]}
    paths = [each for each in trace["paths"] if each["name"] in TRACED]
    assert len(paths) == 3
    for path in paths:
        ends = [shapes[path["send"]], shapes[path["recv"]]]
        ends = [{"size": [px * x, py * y], "pools": [px, py]} for py, px, y, x in ends]
        made = scales(*ends, **TRACED[path["name"]])
        sender, receiver = (Layer(**each) for each in ends)
        expected = np.zeros_like(made)
        at = receiver.units_at(path["recv_index"]), sender.units_at(path["send_index"])
        expected[at] = path["Scale"]
        assert np.allclose(made, expected, atol=1e-5, rtol=0)


def test_a_project_is_wired_by_windows_and_told_what_does_not_fit():
    layers = {"In": {"size": 6, "role": "input"}, "Out": {"size": 4, "pools": 2, "role": "target"}}
    events = [{"In": [1, 0, 0, 0, 0, 1], "Out": [1, 0, 0, 1]}]

    def built(**keys):
        return Simulation(project_of(layers, [("In", "Out", keys)], events))

    matrix = built(pattern="window", size=3).weights.matrix("In_Out")
    assert heard(~np.isnan(matrix))[3] == [3, 4, 5]
    with pytest.raises(PlusphaseError, match="as many pools at each end, not 6 and 2"):
        built(pattern="pool_one_to_one")
