import threading

import numpy as np
import pytest
from scipy import stats

from plusphase import PlusphaseError, Simulation, experiment
from plusphase.files.weights.weights_file import write_weights
from tests.support.staged import with_experiments


@pytest.fixture(scope="module")
def project():
    return with_experiments()


def test_each_row_is_what_a_run_by_hand_gives(project):
    table = experiment(project, "Damage", runs=2, seed=5, jobs=2).table
    assert list(table) == ["lesions.hit.share", "seed", "stage", "ab_err", "epochs"]
    rows = list(zip(*table.values(), strict=True))
    assert len(rows) == 3 * 2 * 2
    for share, seed, stage, error, epochs in rows:
        plain = project.edit({"stages": None}).set({"lesions.hit.share": share, "epochs": 15})
        sim = Simulation(plain, seed).run()
        assert error == sim.test("AB").totals["ab_err"]
        assert epochs == (15 if stage == "learn" else 1)


def test_means_have_students_interval(project):
    found = experiment(project, "Forgetting", runs=5, jobs=1)
    table, (_, second) = found.table, found.means("epochs")
    taken = [
        table["epochs"][(table["seed"] == s) & (table["stage"] == "AC")].max() for s in range(5)
    ]
    interval = stats.t.interval(0.95, 4, np.mean(taken), stats.sem(taken))
    assert (second.low, second.high, second.runs) == pytest.approx((*interval, 5))


def test_a_curve_keeps_the_runs_that_finished_early(project):
    means = experiment(project, "Forgetting", runs=5, jobs=1).means("ab_err")
    first, second = ([m for m in means if m.levels["stage"] == name] for name in ("AB", "AC"))
    assert {each.runs for each in means} == {5}
    assert first[-1].mean < 0.3
    assert second[-1].mean > 0.7


def test_runs_start_from_shipped_weights_under_their_settings(project):
    trained = Simulation(project.edit({"stages": None}).set(epochs=40, gain=300), 9).run()
    tables = {
        "weights.trained": {"file": "t.wts"},
        "experiments.Look": {"weights": "trained", "stages": {"look": {"test": "AB"}}},
    }
    shipped = project.edit(tables, {"t.wts": write_weights(trained.weight_set(), "t.wts")})
    found = experiment(shipped, "look", runs=2, jobs=1)
    assert list(found.table["ab_err"]) == 2 * [trained.test("AB").totals["ab_err"]]
    assert found.grid.project["gain"] == 300
    assert found.table.provenance["weights"] == "t.wts"


@pytest.mark.parametrize("name", ["Damage", "Forgetting"])
def test_a_stopped_experiment_resumes_from_its_file(project, tmp_path, name):
    out, whole, cancel = tmp_path / "t.csv", tmp_path / "whole.csv", threading.Event()
    experiment(project, name, 3, out=whole, jobs=1)
    stop = lambda found: found.finished and cancel.set()  # noqa: E731
    begun = experiment(project, name, 3, out=out, jobs=1, progress=stop, cancel=cancel)
    assert not begun.complete
    assert experiment(project, name, 3, out=out, jobs=1).resumed == begun.finished
    assert out.read_bytes() == whole.read_bytes()
    experiment(project, name, 1, out=out, jobs=1)
    assert sorted(out.read_bytes().splitlines()) == sorted(whole.read_bytes().splitlines())


def test_another_file_is_left_alone(project, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    experiment(project, "Damage", 1, out=(other := tmp_path / "other.csv"), jobs=1)
    for path in (mine, other):
        before = path.read_bytes()
        with pytest.raises(PlusphaseError, match="left as it is"):
            experiment(project.set(lrate=0.3), "Damage", 1, out=path)
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("across", "share", "no factor"),
        ("measures", ["sse"], "no measure"),
        ("vary", {"lrat": [1]}, "lrat"),
        ("vary", {"stages.learn.epochs": [-1]}, "epochs"),
    ],
)
def test_mistakes_name_the_experiment(project, key, value, message):
    with pytest.raises(PlusphaseError, match=f"experiments.Damage.*{message}"):
        experiment(project.edit({f"experiments.Damage.{key}": value}), "Damage")


def test_statistics_by_label_get_a_row_for_each_group(project, tmp_path):
    rt = {"kind": "reaction_time", "layer": "Output", "total": "mean", "environment": "AC"}
    stages = {
        "learn": {"train": "AB", "epochs": 20, "statistics": []},
        "timed": {"test": "AB", "statistics": ["rt", "cnt_err"]},
    }
    timed = project.edit({"statistics.rt": rt | {"by": ["name"]}, "experiments.RT.stages": stages})
    found = experiment(timed, "RT", runs=2, jobs=1, out=tmp_path / "rt.tsv")
    assert list(found.table["name"]) == 2 * [None, "e0", "e1", "e2", "e3"]
    sim = Simulation(timed.edit({"stages": None}).set(epochs=20), 1).run()
    assert list(found.table["rt"][6:]) == list(sim.test("AB", statistic="rt").stats["rt"])
    assert [each.levels["name"] for each in found.shown()] == ["e0", "e1", "e2", "e3"]
    again = experiment(timed, "RT", runs=2, out=tmp_path / "rt.tsv")
    assert (again.resumed, again.shown()) == (2, found.shown())
