import numpy as np
import pytest

from plusphase import PlusphaseError
from plusphase.runs.sweeps.grid import Grid
from plusphase.runs.sweeps.results import Sweep


@pytest.mark.parametrize(
    "values",
    [
        "0,0.05,1",
        " 0, 0.05, 1, ",
        "0;0,05;1",
        "0; 0.05; 1,0",
        [0, "0,05", 1],
        np.array([0, 0.05, 1]),
    ],
)
def test_values_as_people_write_them(project, values):
    (axis,) = Grid.of(project, {"HEBB": values}).axes
    assert (axis.path, axis.values) == ("leabra.hebb", (0, 0.05, 1))


def test_options_and_sizes(project):
    vary = {"learn_rule": "pure_err,Pure_Hebb", "layers.Hidden.size": "20,[5, 6]"}
    rule, size = Grid.of(project, vary).axes
    assert (rule.values, size.values) == (("PURE_ERR", "PURE_HEBB"), (20, "[5, 6]"))


def test_a_setting_named_like_a_measure_goes_by_its_path(project):
    assert Grid.of(project, {"epochs": [1, 2]}).axes[0].name == "training.epochs"


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({}, "needs a setting"),
        ({"heb": [0]}, "Did you mean 'hebb'"),
        ({"hebb": ""}, "from 1 to"),
        ({"hebb": 0.5}, "give a list"),
        ({"hebb": range(10**12)}, "from 1 to"),
        ({"hebb": [0, 7]}, "hebb"),
        ({"hebb": "0,05"}, "semicolons"),
        ({"hebb": "0,1, 0,2"}, "semicolons"),
        ({"hebb": "0,1,0,2"}, "semicolons"),
        ({"hebb": [0], "leabra.hebb": [1]}, "varied twice"),
        ({"hebb": range(1000), "lrate": range(1000)}, "over the limit"),
        ({"algorithm": "leabra,backprop", "wt_spread": [0.1]}, "wt_spread"),
    ],
)
def test_mistakes_are_refused_before_any_run(project, vary, message):
    with pytest.raises(PlusphaseError, match=message):
        Sweep(Grid.of(project, vary))


def test_a_setting_of_an_unused_algorithm_is_refused(project):
    with pytest.raises(PlusphaseError, match="no effect under backprop"):
        Grid.of(project.set(algorithm="backprop"), {"leabra.hebb": [0, 1]})


def test_a_choice_does_not_silently_undo_a_setting(project):
    with pytest.raises(PlusphaseError, match=r"leabra\.hebb is set to 0\.2"):
        Grid.of(project.set(hebb=0.2), {"learn_rule": ["PURE_ERR", "PURE_HEBB"]})
