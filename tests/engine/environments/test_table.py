import numpy as np
import pytest

from plusphase import PlusphaseError, Project
from plusphase.environments.events import Scene
from plusphase.network.layout import Layout

LAYERS = {
    "In": {"size": [2, 2], "role": "input"},
    "Out": {"size": 2, "role": "target", "units": ["yes", "no"]},
}


def events(text, **options):
    environments = {
        "base": {"kind": "table", "file": "t.csv"} | options,
        "rest": {"kind": "table", "like": "base", "part": "held_out"},
    }
    data = {"format": 1, "layers": LAYERS, "environments": environments}
    project = Project("p", data, {"t.csv": text.encode()})
    scene = Scene(project, Layout(project.spec.layers, {}), 0)
    return lambda name="base": project.spec.environments[name].source(scene)(1, None)


@pytest.mark.parametrize(
    "text",
    [
        "Name,in[0],in[1],in[2],in[3],Out[0],Out[1]\na,1,0,0,0,0,1",
        "name,In,no,yes\na,10 00,1,0",
        "name,In,Out\na,1000,No",
    ],
)
def test_layers_find_their_columns(text):
    got = events(text)()
    assert got.names == ["a"]
    assert got.pattern("In").tolist() == [[1, 0, 0, 0]]
    assert got.pattern("Out").tolist() == [[0, 1]]


def test_pictures_may_be_written_from_the_top():
    got = events("In,Out,kind\n10 00,yes,corner", top_row_first=True)()
    assert got.pattern("In").tolist() == [[0, 0, 1, 0]]
    assert got.labels == {"Out": ["yes"], "kind": ["corner"]}


def test_columns_are_scaled_spread_and_told_apart():
    columns = {
        "In": [{"column": "x", "range": [10, 20]}, {"column": "y", "range": [0, 4], "units": 3}],
        "Out": {"column": "z", "categories": ["1", "2"]},
    }
    got = events("x;y;z\n15;4;2,0\n10;2;1", columns=columns)()
    assert got.pattern("In")[:, 0].tolist() == [0.5, 0]
    assert got.pattern("In")[:, 1:].argmax(axis=1).tolist() == [2, 1]
    assert got.pattern("Out").tolist() == [[0, 1], [1, 0]]


def test_the_split_is_fixed_stratified_and_complete():
    rows = "".join(f"r{row},1000,{'yes' if row < 10 else 'no'}\n" for row in range(50))
    part = events("name,In,Out\n" + rows, held_out=0.2, stratify="Out")
    training, held = part(), part("rest")
    assert held.pattern("Out").sum(axis=0).tolist() == [2, 8]
    assert sorted([*training.names, *held.names]) == sorted(f"r{row}" for row in range(50))
    assert held.names == part("rest").names


def test_sequences_are_held_out_whole():
    rows = "".join(f"{row // 3},1000\n" for row in range(12))
    held = events("sequence,In\n" + rows, held_out=0.5)("rest")
    assert np.flatnonzero(held.starts).tolist() == [0, 3]
    assert len(held) == 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("In,Out\n1000,yes\n0100,", "row 3, column 'Out': the cell is empty"),
        ("In,Out\n1000,maybe", "row 2, column 'Out': there is no unit 'maybe'"),
        ("In[0],In[1]\n1,0", "In has 4 units, but its columns give 2"),
        ("In,yes\n1000,1", "there is no column 'no'"),
        ("a,b\n1,0", "no column is named after a layer"),
        ("In,Out\n", "no rows"),
    ],
)
def test_a_table_that_does_not_fit_says_why(text, cause):
    with pytest.raises(PlusphaseError, match=cause):
        events(text)()
