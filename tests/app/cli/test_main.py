import csv
import subprocess
import sys

import pytest

import plusphase
from tests.support.command import command, command_json


def test_list():
    names = command_json("list")["projects"]
    assert {"genrec", "model_and_task", "family_trees", "fsa", "rl_cond"} <= set(names)
    assert all(name in command("list")[1] for name in names)


def test_run_gives_what_python_gives(tmp_path):
    log, weights = tmp_path / "log.csv", tmp_path / "last.wts"
    result = command_json(
        *["run", "model_and_task", "--set", "hebb=0,05", "--seed", 3, "--runs", 3, "--epochs", 10],
        *["--log", log, "--save-weights", weights],
    )
    sim = plusphase.load("model_and_task", 5, hebb=0.05, epochs=10).run()
    last = result["runs"][-1]
    assert last.pop("seconds") > 0
    assert last == {
        "seed": 5,
        "epochs": 10,
        "first_zero": sim.progress.first_zero,
        "met_criterion": sim.met_criterion,
        "diverged": False,
        "trials": 350,
        "cycles": sim.cycles,
        "final": sim.final,
    }
    assert set(result["summary"]["gen_cnt"]) == {"mean", "sd", "min", "max", "count", "failed"}
    rows = list(csv.DictReader(log.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["seed"] for row in rows[::10]] == ["3", "4", "5"]
    tested = command_json("test", "model_and_task", "--weights", weights, "--env", "test")
    assert tested["totals"]["gen_cnt"] == sim.final["gen_cnt"]
    assert tested["trials"][2]["act"]["Hidden"] == sim.test("Test").act("Hidden")[2].tolist()


def test_run_starts_every_run_from_shipped_weights():
    result = command_json("run", "fsa", "--weights", "fsa_trained.wts", "--runs", 2, "--epochs", 1)
    assert result["summary"]["cnt_err"]["max"] < 5


@pytest.mark.parametrize(("string", "legal"), [("BTXSE", True), ("BSSXSE", False)])
def test_a_string_is_judged(string, legal):
    arguments = ["test", "fsa", "--set", "learn_rule=MARKOV", "--train", "--string", string]
    assert command_json(*arguments)["totals"]["legal"] is legal
    assert f"legal {'yes' if legal else 'no'}" in command(*arguments)[1]


def test_weights_are_made_again(tmp_path):
    assert command("weights", "family_trees", "--out", tmp_path)[0] == 0
    made = tmp_path / "family_trees_hebb_and_err.wts"
    assert command_json("test", "family_trees", "--weights", made)["totals"]["cnt_err"] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run model_and_tsak", "mean 'model_and_task'"),
        ("rnu", "mean 'run'"),
        ("run genrec --set learn_rule=CLH", "GENEREC"),
        ("run genrec --set lrat=1", "mean 'lrate'"),
        ("run genrec --set lrate=fast", "leabra.lrate"),
        ("run genrec --set lrate", "NAME=VALUE"),
        ("run genrec --runs 0", "--runs"),
        ("run genrec --weights missing.wts", "missing.wts"),
        ("run genrec --log missing/log.csv", "folder"),
        ("test genrec --env Eazy", "mean 'Easy'"),
        ("test genrec --string AB", "grammar"),
        ("test fsa --string BQE", "letter 'Q'"),
        (
            "test fsa --set learn_rule=HEBB_AND_ERR --weights fsa_backprop.wts",
            "learn_rule=BACKPROP",
        ),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(line, message):
    status, out, err = command(*line.split())
    assert (status, out) == (2, "")
    assert message in err


def test_headless_commands_import_no_qt():
    script = (
        "import sys, atexit; from plusphase_app.cli.main import main;"
        "atexit.register(lambda: print([m for m in sys.modules if 'PySide' in m or 'dask' in m]));"
        "main(['run', 'genrec'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")
