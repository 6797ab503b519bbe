import csv
import json
import pickle
from xml.etree import ElementTree

import pytest

import plusphase
from plusphase.editing.carrying import carry_on
from plusphase.files.tables.reading import read_log
from plusphase.simulation.provenance import caption
from tests.support.command import command


def saved_rows(log, folder):
    log.save(folder / "log.csv")
    return rows_of(folder / "log.csv")


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def rates(rows):
    return [json.loads(row["settings"])["backprop.lrate"] for row in rows]


@pytest.fixture
def sim():
    return plusphase.load("xor", lrate=0.1, epochs=4)


def test_each_row_has_the_settings_in_force_when_it_was_made(sim, tmp_path):
    sim.run_trials(6).set(lrate=0.2).run_trials(6).set(lrate=0.3).run().set(lrate=0.4)
    assert rates(saved_rows(sim.epoch_log, tmp_path)) == [0.1, 0.2, 0.2, 0.3]
    assert rates(saved_rows(sim.trial_log, tmp_path)) == [0.1] * 6 + [0.2] * 6 + [0.3] * 4
    log = pickle.loads(pickle.dumps(sim.epoch_log))
    assert rates(saved_rows(log, tmp_path)) == [0.1, 0.2, 0.2, 0.3]
    assert log.provenance["seed"] == 0
    assert "lrate from 0.1 to 0.4" in log.provenance["changes"]


def test_rows_name_the_weights_lesions_and_hand_set_weights_so_far(sim, tmp_path):
    sim.save_weights(tmp_path / "start.wts").load_weights(tmp_path / "start.wts").step("epoch")
    sim.lesion("Hidden", 0.5).step("epoch")
    for value in (1, 2):
        sim.set_weight("Input_to_Hidden", 0, 1, value)
    sim.step("epoch").restore()
    lesion = "after 1 epoch (4 trials): lesioned 50% of Hidden"
    assert lesion in sim.cycle_log().provenance["changes"]
    rows = saved_rows(sim.run().epoch_log, tmp_path)
    assert {(row["weights"], row["version"]) for row in rows} == {
        ("start.wts", plusphase.__version__)
    }
    assert [row["changes"] for row in rows[:2]] == ["", lesion]
    assert rows[2]["changes"].endswith("Input_to_Hidden from unit 0 to unit 1 to 2")
    assert rows[2]["changes"].count(";") == 1
    assert rows[3]["changes"].endswith("undid every lesion")
    assert set(read_log((tmp_path / "log.csv").read_bytes(), "log.csv")) == {*sim.epoch_log, "seed"}
    assert lesion in sim.test().log().provenance["changes"]
    assert lesion in sim.rewind().provenance["changes"]
    assert sim.provenance["weights"] == "start.wts"


def test_many_changes_of_settings_neither_hide_a_lesion_nor_swell_the_log(sim):
    sim.set(epochs=100).step("epoch").lesion_units("Hidden", [0])
    for step in range(1, 60):
        sim.set({("lrate", "momentum")[step % 2]: step / 100}).step("trial")
    changes = sim.provenance["changes"]
    assert changes.startswith("39 earlier changes; after 1 epoch (4 trials): lesioned Hidden")
    assert changes.count(";") == 21
    assert json.loads(json.dumps(sim.progress.record)) == list(sim.progress.record)


def test_every_run_of_a_command_names_the_weights(sim, tmp_path):
    sim.save_weights(weights := tmp_path / "start.wts")
    log, plot = tmp_path / "log.csv", tmp_path / "plot.svg"
    options = "--runs", 3, "--epochs", 2, "--weights", weights, "--log", log, "--plot", plot
    assert command("run", "xor", *options)[0] == 0
    assert [row["weights"] for row in rows_of(log)] == ["start.wts"] * 6
    assert "Weights loaded from start.wts, seeds 0 to 2" in plot.read_text("utf-8")


def test_the_commands_trial_log_has_every_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(plusphase.Simulation, "trials_kept", 4)
    assert command("run", "xor", "--epochs", 5, "--trial-log", tmp_path / "trials.csv")[0] == 0
    assert len(rows_of(tmp_path / "trials.csv")) == 20


def test_weights_carried_through_an_edit_are_not_put_down_to_the_seed():
    sim = plusphase.load("model_and_task", epochs=4).run()
    carry_on(sim, sim.project.set({"layers.Hidden.size": 30}))
    assert "before an edit, at its epoch 4" in sim.provenance["changes"]


def test_a_caption_never_calls_loaded_weights_epoch_0(sim, tmp_path):
    assert caption(sim.test().provenance).startswith("Seed 0, epoch 0, ")
    sim.save_weights(tmp_path / "a.wts").load_weights(tmp_path / "a.wts")
    assert caption(sim.test().provenance).startswith("Weights loaded from a.wts, seed 0, s")


def test_an_svg_is_valid_whatever_the_table_holds(tmp_path):
    kinds = ["a\x01b", "<c&\x1b>", "d\uffff]]>"]
    lines = [f"{kinds[row % 3]} {row},{row % 7},{row % 5},{'pq'[row % 2]}\n" for row in range(30)]
    (tmp_path / "odd.csv").write_text("name,x,y,kind\n" + "".join(lines), "utf-8")
    assert command("new", tmp_path / "a&b", "--from", tmp_path / "odd.csv")[0] == 0
    plot = tmp_path / "x.svg"
    status, _, err = command("cluster", tmp_path / "a&b", "--layer", "Hidden", "--plot", plot)
    assert status == 0, err
    assert "<c&" in "".join(ElementTree.parse(plot).getroot().itertext())
