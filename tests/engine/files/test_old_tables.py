"""Logs and tables of PDP++ and emergent."""

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation
from plusphase.files.tables.reading import read_log, read_table
from plusphase.files.tables.writing import write_table


def cells(text):
    table = read_table(text.encode(), "t")
    return {column: table.text(column) for column in table.columns}


def test_the_tabs_that_pad_pdp_columns_shift_nothing():
    log = (
        "_H:\t|trial\t$Event\t\tsum_sum_se\t<2>act\t\tact\t\t\n"
        "_D:\t0\tfirst\t\t1.5\t\t0.198193\t0.2\t\t\n"
        "_D:\t1\tthe second\t0.123456\t0\t\tn/a\t\t\n"
        "_D:\t2\t\t\t7\t\t0.123456\t1\t\t\n"
    )
    assert cells(log) == {
        "trial": ["0", "1", "2"],
        "Event": ["first", "the second", ""],
        "sum_sum_se": ["1.5", "0.123456", "7"],
        "act": ["0.198193", "0", "0.123456"],
        "act (2)": ["0.2", "n/a", "1"],
    }
    np.testing.assert_array_equal(read_log(log.encode(), "t")["act (2)"], [0.2, np.nan, 1])


@pytest.mark.parametrize("row", ["3\t", "3\t1\t\t2\t\t"])
def test_a_pdp_row_with_too_few_or_too_many_values_is_refused(row):
    with pytest.raises(PlusphaseError, match=r"row 2: it has . values for 2 columns"):
        cells(f"_H:\t|epoch\tsse\t\t\n_D:\t{row}\n")


def test_each_row_goes_under_its_own_header():
    log = "_H:\t|never\n_H:\t|epoch\t%sse\n_D:\t0\t4\n_H:\t|run\t%sse\t|epoch\n_D:\t9\t3\t1\n"
    assert cells(log) == {"epoch": ["0", "1"], "sse": ["4", "3"], "run": ["", "9"]}


def test_processes_that_share_a_log_are_told_apart():
    train, test = "Train_H:\t|epoch\tsum_sum_se\t\n", "Test_H:\t|epoch\t|wrong\t\n"
    assert cells(f"{train}Train_D:\t0\t4\t\t\n") == {"epoch": ["0"], "sum_sum_se": ["4"]}
    assert cells(f"{train}{test}Train_D:\t0\t4\t\t\nTest_D:\t0\t2\t\n") == {
        "process": ["Train", "Test"],
        "epoch": ["0", "0"],
        "sum_sum_se": ["4", ""],
        "wrong": ["", "2"],
    }


@pytest.mark.parametrize("separator", "\t, ")
def test_emergent_escapes_quotes_with_a_backslash(separator):
    rows = ["_H:", "$Name", "%x"], ["_D:", r'"a \"b\", c"', "1"], ["_D:", r'"d\\"', "2"]
    got = cells("\n".join(map(separator.join, rows)))
    assert got == {"Name": ['a "b", c', "d\\"], "x": ["1", "2"]}


def test_our_own_backslashes_and_empty_cells_stay():
    columns = {"a": ['x\\"y', "\\\\host", ""], "b": ["", '"', "z\\"]}
    assert cells(write_table(columns, "t.dat").decode()) == columns


ENVIRONMENT = """// ta_Dump File v1.0
Environment .projects[0].environments[0] {
  event_specs { EventSpec @[0] { patterns {
    PatternSpec @[0] { layer_name="In"; n_vals=2; geom {x=1: y=2: }; use_flags=USE_NO_FLAGS; };
  }; }; };
  events {
    Event @[0] { name="a"; patterns { Pattern @[0] { value{ 0;1;}; }; }; };
    Event_MGroup @.gp[0] {
      Event @[0] { name="b"; patterns { Pattern @[0] { value{ 0.5;0;}; }; }; };
    };
  };
};
"""


def test_a_saved_pdp_environment_is_a_table():
    expected = {"Name": ["a", "b"], "group": ["0", "1"], "In[0]": ["0", "0.5"], "In[1]": ["1", "0"]}
    assert cells(ENVIRONMENT) == expected
    assert read_table(ENVIRONMENT.encode(), "t").shapes == {"In": (1, 2)}
    with pytest.raises(PlusphaseError, match="use flags"):
        cells(ENVIRONMENT.replace("USE_NO_FLAGS", "USE_PATTERN_FLAGS"))
    with pytest.raises(PlusphaseError, match="event 'b' lacks"):
        cells(ENVIRONMENT.replace("0.5;0;", "0.5;"))


def patterns(columns=None, **output):
    table = "_H:\t%V4/IT[1:0]<1:2>\t%V4/IT[1:1]\t%Say[1:0]<1:1>\t%Hid\n_D:\t1\t0\t0.5\t1\n"
    data = {
        "format": 1,
        "layers": {
            "V4 IT": {"size": 2, "role": "input"},
            "Hid": {"size": 1, "role": "target"},
            "Out": {"size": 1, "role": "input"} | output,
        },
        "projections": {"p": {"from": "V4 IT", "to": "Hid"}},
        "environments": {"e": {"kind": "table", "file": "t.dat", "columns": columns or {}}},
    }
    events = Simulation(Project("p", data, {"t.dat": table.encode()})).events()
    return {layer: events.pattern(layer).tolist() for layer in events.given - {"Hid"}}


def test_matrices_feed_layers_under_their_other_names():
    for result in patterns(saved_as="Say"), patterns({"Out": ["Say"]}):
        assert result == {"V4 IT": [[1, 0]], "Out": [[0.5]]}
    with pytest.raises(PlusphaseError, match="no patterns for the layer Out"):
        patterns()


def test_pools_that_are_arranged_otherwise_keep_their_patterns():
    # Go's four indices: pools up and across, then units up and across.
    titles = [f"%In[4:{pool},0,0,{unit}]" for pool in range(4) for unit in range(2)]
    titles[0] += "<4:4,1,1,2>"
    table = "\t".join(titles) + "\n" + "\t".join("01234567")
    data = {
        "format": 1,
        "layers": {"In": {"size": [4, 2], "pools": [4, 1], "role": "input"}, "Out": {"size": 1}},
        "algorithm": "competitive",
        "projections": {"p": {"from": "In", "to": "Out"}},
        "environments": {"e": {"kind": "table", "file": "t.tsv"}},
    }
    events = Simulation(Project("p", data, {"t.tsv": table.encode()})).events()
    assert events.pattern("In").tolist() == [[0, 2, 4, 6, 1, 3, 5, 7]]
