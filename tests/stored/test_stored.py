"""What users stored with a release opens in every later one. The files here never change.

`outputs.json` has the events that each environment held, and the release's answers to them.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import plusphase
from plusphase.files.tables.reading import read_log
from plusphase.formats.project_save import save_project

FOLDER = Path(__file__).parent / "format_1"
OUTPUTS = json.loads((FOLDER / "outputs.json").read_bytes())
ALGORITHMS = sorted(path.stem for path in (FOLDER / "algorithms").glob("*.proj"))


def check_outputs(sim, name):
    for environment, expected in OUTPUTS[name].items():
        outcome = sim.test(environment)
        assert outcome.names == expected["names"]
        for layer, answers in expected["act"].items():
            assert np.allclose(outcome.act(layer), answers, atol=0.002)


def test_a_project_and_its_weights_give_the_answers_that_they_gave():
    sim = plusphase.load(FOLDER / "parity.proj").load_weights(FOLDER / "parity.wts")
    answers = [[0.0, 0.0], [0.94, 0.002], [0.002, 0.941], [0.13, 0.622]]
    assert np.allclose(sim.test().act("Output"), answers, atol=0.01)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_algorithm_s_weights_give_the_answers_that_they_gave(name):
    path = FOLDER / "algorithms" / name
    sim = plusphase.load(path.with_suffix(".proj")).load_weights(path.with_suffix(".wts"))
    check_outputs(sim, name)


@pytest.mark.parametrize(
    ("name", "weights"),
    [("kept", "Saved"), ("starting", None), ("from_table", FOLDER / "from_table/trained.wts.gz")],
)
def test_a_saved_project_keeps_its_split_and_its_answers_also_when_saved_again(
    name, weights, tmp_path
):
    project = plusphase.open_project(FOLDER / name)
    again = plusphase.open_project(save_project(project, tmp_path / "again.proj").path)
    for each in (project, again):
        sim = plusphase.Simulation(each)
        check_outputs(sim.load_weights(weights) if weights else sim, name)


def test_a_saved_project_keeps_its_settings_and_its_lesson():
    project = plusphase.open_project(FOLDER / "kept")
    assert [project[name] for name in ("lrate", "momentum", "epochs")] == [0.3, 0.5, 40]
    assert project.files[project.spec.lesson].startswith(b"# Bits")


@pytest.mark.parametrize("name", ["epochs.csv", "epochs.dat"])
def test_logs_open(name):
    assert read_log((FOLDER / name).read_bytes(), name)["cnt_err"].tolist() == [3.0, 3.0, 3.0]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "dat"])
@pytest.mark.parametrize(
    ("kind", "columns"), [("epochs", "run epoch sse test_sse"), ("trials", "epoch trial sse")]
)
def test_logs_of_batches_and_of_trials_open_whole(kind, columns, suffix):
    path = FOLDER / "logs" / f"{kind}.{suffix}"
    log, rows = read_log(path.read_bytes(), path.name), rows_of(path.with_suffix(".csv"))
    for name in columns.split():
        assert np.allclose(log[name], [float(row[name] or "nan") for row in rows], equal_nan=True)


@pytest.mark.parametrize(("name", "done"), [("complete.csv", 4), ("half.csv", 2)])
def test_a_sweep_resumes_from_its_table(name, done, tmp_path):
    out = Path(shutil.copyfile(FOLDER / "sweeps" / name, tmp_path / name))
    project = plusphase.open_project(FOLDER / "kept").set({"training.epochs": 4})
    found = plusphase.sweep(project, {"lrate": [0.1, 0.5]}, runs=2, out=out, jobs=1)
    assert (found.resumed, found.finished) == (done, 4)
    before, after = rows_of(FOLDER / "sweeps" / "complete.csv"), rows_of(out)
    for column in ("lrate", "seed", "epochs", "sse", "test_sse"):
        old, new = ([float(row[column]) for row in rows] for rows in (before, after))
        assert new[:done] == old[:done]
        assert np.allclose(new, old, atol=1e-4)
