import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster import hierarchy

import plusphase
from plusphase_app.cli.main import main

WEIGHTS = "family_trees_hebb_and_err.wts"
SWEEP = ["sweep", "model_and_task", "--epochs", "5", "--runs", "2"]
CLUSTER = ["cluster", "family_trees", "--layer", "hidden"]


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs in an empty folder, and gives the status, the output and the messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, *capsys.readouterr()

    return run


def texts(svg):
    return {each.text for each in ElementTree.parse(svg).findall(".//{*}text")}


def test_cluster_gives_scipys_linkage_and_names_every_leaf(command):
    options = "--weights", WEIGHTS, "--metric", "Cosine", "--linkage", "complete"
    _, out, _ = command(*CLUSTER, *options, "--json", "--plot", "tree.svg")
    found, tested = json.loads(out), plusphase.load("family_trees").load_weights(WEIGHTS).test()
    assert found["labels"] == tested.names
    expected = hierarchy.linkage(tested.act("Hidden"), "complete", "cosine")
    assert np.array(found["linkage"]) == pytest.approx(expected)
    assert {*tested.names} < texts("tree.svg")


@pytest.mark.parametrize("method", ["dendrogram", "similarity", "pca"])
def test_each_method_prints_and_draws_a_grammar(command, method):
    arguments = "cluster", "fsa", "--layer", "Hidden", "--label", "node", "--method", method
    assert "distance ratio by node: 0." in command(*arguments)[1]
    found = json.loads(command(*arguments, "--json", "--plot", "nodes.svg")[1])
    assert method in {"dendrogram", *found}
    assert any(text.startswith("Untrained: distance ratio") for text in texts("nodes.svg"))


def test_sweep_prints_writes_draws_and_resumes(command, tmp_path):
    arguments = *SWEEP, "--vary", "hebb=0;0,05", "--out", "hebb.csv", "--measure", "SSE"
    found = json.loads(command(*arguments, "--json", "--plot", "hebb.svg")[1])
    assert [(run["hebb"], run["seed"]) for run in found["runs"]][1:3] == [(0, 1), (0.05, 0)]
    assert found["summary"][0]["sse_mean"] == np.mean([run["sse"] for run in found["runs"][:2]])
    assert {"hebb", "sse"} < texts("hebb.svg")
    status, out, err = command(*arguments)
    assert (status, len(out.splitlines())) == (0, 3)
    assert "4 of 4 runs were already in hebb.csv" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*CLUSTER, "--plot", "tree.jpg"], ".png, .svg or .pdf"),
        ([*CLUSTER, "--plot", "missing/tree.png"], "folder does not exist"),
        ([*CLUSTER, "--label", "Agnet"], "Did you mean 'Agent'"),
        ([*CLUSTER, "--linkage", "ward", "--metric", "cosine"], "needs the euclidean"),
        ([*CLUSTER[:3], "Hiden"], "Did you mean 'Hidden'"),
        ([*SWEEP, "--vary", "hebb"], "NAME=VALUE"),
        ([*SWEEP, "--vary", "hebb=0", "--vary", "hebb=1"], "twice"),
        ([*SWEEP, "--vary", "hebb=0,05", "--out", "a.csv"], "semicolons"),
        ([*SWEEP, "--vary", "hebb=0", "--measure", "gen", "--out", "a.csv"], "no measure 'gen'"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(command, tmp_path, arguments, message):
    status, out, err = command(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_qt_is_imported_only_to_draw_and_needs_no_display(tmp_path):
    script = f"""
import contextlib, sys
from plusphase_app.cli.main import main
def run(arguments):
    with contextlib.suppress(SystemExit):
        main(arguments)
run({CLUSTER})
run({[*SWEEP, "--vary", "hebb=0,1"]})
assert not {{"PySide6", "dask", "distributed"}} & set(sys.modules)
run(["run", "model_and_task", "--epochs", "5", "--runs", "2", "--plot", "runs.png"])
"""
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=bare, check=True)
    assert (tmp_path / "runs.png").read_bytes().startswith(b"\x89PNG")
