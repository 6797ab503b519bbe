"""A split by order, when another program changes the table under a trained network."""

import pytest

from plusphase import Project, Simulation

ROWS = [f"{row / 40},{row % 2}" for row in range(40)]
TABLES = {
    "format": 1,
    "algorithm": "backprop",
    "layers": {"x": {"size": 1, "role": "input"}, "y": {"size": 1, "role": "target"}},
    "projections": {"Up": {"from": "x", "to": "y"}},
    "environments": {
        "train": {"kind": "table", "file": "t.csv", "held_out": 0.25},
        "test": {"kind": "table", "like": "train", "part": "held_out"},
    },
    "training": {"epochs": 2},
}


def project(rows):
    return Project("rows", TABLES, {"t.csv": "\n".join(["x,y", *rows]).encode()})


@pytest.mark.parametrize("rows", [ROWS[1:], ROWS[::-1], ["2,1", *ROWS]])
def test_a_network_is_never_tested_on_rows_that_it_trained_on(rows):
    sim = Simulation(project(ROWS)).run()
    assert sim.apply(project(rows)).epoch == 0


def test_a_corrected_cell_keeps_the_network():
    sim = Simulation(project(ROWS)).run()
    assert sim.apply(project(["0.001,0", *ROWS[1:]])).epoch == 2
