"""What a notebook's user tries first."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import plusphase
from plusphase import PlusphaseError
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.confusion import confusion
from plusphase.analysis.damage import damage_curve
from tests.support.fruit import fruit_columns

INPUTS, AND = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 0, 0, 1])


@pytest.fixture(scope="module")
def sim():
    project = plusphase.new_project(pd.DataFrame(fruit_columns()), "size", ["mass", "colour"])
    return plusphase.load(project, epochs=5).run()


@pytest.fixture(scope="module")
def results(sim):
    """Each with a column that it must have, and its number of rows."""
    runs, rows = plusphase.batch(sim.project, 2, jobs=1), len(sim.events())
    swept = plusphase.sweep(sim.project, {"lrate": [0.1, 0.2]}, 2, jobs=1)
    staged = sim.project.edit(
        {"experiments.Both": {"stages": {"Learn": {"train": "train", "epochs": 2}}}}
    )
    tried = plusphase.experiment(staged, runs=3, jobs=1)
    return [
        (sim.epoch_log, "pct_err", 5),
        (sim.trial_log, "name", 5 * rows),
        (sim.fork().rewind().cycle_log(), "cycle", None),
        (sim.test(), "colour", rows),
        (sim.events(), "Input[0]", rows),
        (sim.frame(), "act", 1 + 3 + 49 + 2),
        (runs, "seed", 2),
        (runs.epoch_log, "run", 10),
        (swept, "seed", 4),
        (swept.summary(), "epochs_mean", 2),
        (swept.estimate(), "low", 2),
        (tried, "stage", 3),
        (sim.predict({"mass": 90, "colour": "red"}), "predicted_size", 1),
        (layer_activity(sim, "Hidden"), "Hidden[48]", rows),
        (confusion(sim), "large", 2),
        (damage_curve(sim, "Hidden", "pct_err", draws=[0]), "share", 11),
    ]


def test_every_result_is_a_dataframe_prints_briefly_and_can_be_pickled(results):
    for result, column, rows in results:
        frame = pd.DataFrame(result)
        assert column in frame, result
        assert len(frame) == (rows or len(frame)) > 0, result
        assert len(repr(result)) < 300
        assert " at 0x" not in repr(result)
        assert pd.DataFrame(pickle.loads(pickle.dumps(result))).equals(frame)


def test_a_simulation_s_parts_say_what_they_are():
    sim = plusphase.load("xor").step("epoch")
    assert repr(sim.network) == "<backprop network: Input (2), Hidden (2), Output (1)>"
    assert repr(sim.stage).startswith("<Stage of the whole run, which trains on ")
    assert repr(sim.trainer) == "<Trainer of xor, after 4 trials>"


def test_a_log_is_still_a_mapping_of_columns(sim):
    log = sim.epoch_log
    assert pd.DataFrame(dict(log)).equals(pd.DataFrame(log))
    assert next(iter(log)) == "epoch"
    with pytest.raises(KeyError, match="Did you mean 'pct_err'"):
        log["pcterr"]


def test_tables_need_neither_pandas_nor_qt():
    code = (
        "import sys, plusphase; sim = plusphase.load('xor'); sim.test()._repr_html_();"
        "assert not {'pandas', 'PySide6'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_users_text_stays_text_in_a_notebook(sim):
    page = sim.predict({"mass": 90, "colour": "red", "<i>": "<script>$1$"})._repr_html_()
    assert "<script>" not in page
    assert "<i>" not in page
    assert "&lt;script&gt;" in page
    for shown, words in (sim.project, "Hidden"), (sim.frame(), "<img"), (sim.test(), "size answer"):
        assert words in shown._repr_html_()


def test_arrays_are_an_environment_that_is_saved_with_the_project(tmp_path):
    sim = plusphase.load("xor")
    name = sim.project.spec.training_environment
    sim.set_environment(name, {"Input": INPUTS, "Output": AND}).run()
    assert list(sim.test().act("Output")[:, 0].round()) == list(AND)
    plusphase.save_project(sim.project, tmp_path / "and.proj")
    again = plusphase.load(tmp_path / "and.proj").run()
    assert np.array_equal(again.weights.values, sim.weights.values)


def test_a_dataframe_is_scaled_as_the_training_was(sim):
    rows = pd.DataFrame(fruit_columns()).tail(3)
    low, high = sim.events().quantities[0].ends
    twin = sim.fork().set_environment("heavy", rows)
    assert twin.epoch == sim.epoch
    for outcome in (twin.test("heavy"), sim.test(rows)):
        assert outcome.pattern("Input")[:, 0] == pytest.approx((rows.mass - low) / (high - low))
    with pytest.raises(PlusphaseError, match="no column 'colour'"):
        twin.set_environment("broken", rows[["mass", "size"]])
    assert "broken" not in twin.project.spec.environments


def test_a_test_takes_patterns_and_a_probe_takes_names(sim):
    xor = plusphase.load("xor")
    assert np.array_equal(xor.test({"input": INPUTS}).pattern("Input"), INPUTS)
    assert len(xor.test({"Input": [0, 1], "Output": 1}).names) == 1
    assert list(sim.probe({"Input": 0.5, "colour": "red"}).values("colour")) == [0, 1, 0]
    assert list(sim.probe({"Input": 0, "colour": ["red", "green"]}).values("colour")) == [1, 1, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: sim.test(3), "not int"),
        (lambda sim: sim.test({"Input": [[0, 1], [1]]}), "Input: a pattern is"),
        (lambda sim: sim.test({"Input": INPUTS, "Output": [0, 1]}), "as many patterns"),
        (lambda sim: sim.probe([0, 1]), "by layer"),
        (lambda sim: sim.predict(np.zeros((2, 3))), "needs 2 columns"),
        (lambda sim: plusphase.batch(sim), r"Give its `\.project`"),
        (lambda sim: plusphase.Simulation("xor"), "takes a Project"),
        (lambda sim: plusphase.load("xor", seed=0.5), "whole number"),
    ],
)
def test_a_wrong_kind_of_argument_gets_a_message(mistake, message):
    with pytest.raises(PlusphaseError, match=message):
        mistake(plusphase.load("xor"))


def test_a_batch_takes_a_name():
    assert len(plusphase.batch("xor", 1).runs) == 1
    assert "batch" in dir(plusphase)
