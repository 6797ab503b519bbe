import csv
from xml.etree import ElementTree

import pytest

import plusphase
from plusphase_app.views.exporting import caption_of, drawing_of
from plusphase_app.window import exports


@pytest.fixture(scope="module")
def unstable():
    """Eight of its first ten seeds diverge."""
    settings = {"start": "RANDOM", "backprop.units": "linear", "epochs": 60, "runs": 10}
    return plusphase.open_project("xor").edit({"lesson": None}).set(settings)


def words_of(view):
    parts = ElementTree.fromstring(drawing_of(view).svg()).iter()
    return " ".join(part.text.strip() for part in parts if part.tag.endswith("text") and part.text)


@pytest.mark.filterwarnings("error::plusphase.simulation.divergence.DivergenceWarning")
def test_a_run_that_diverges_says_so_and_the_next_starts_afresh(
    open_window, unstable, settle, notices
):
    window = open_window(unstable)
    window.press("run")
    settle(window)
    assert "Lower lrate" in notices.expect("grew without bound")
    assert window.workspace.time_bar.status.text() == "Seed 0 · Diverged"
    assert "without bound" in window.notices.message.text()
    graph = window.show_view("graph")
    settle(window)
    assert "diverged" in words_of(graph)
    window.session.change("Lesion", lambda sim: sim.lesion("Hidden", 0.5))
    window.session.set("lrate", 0.01)
    window.press("run")
    settle(window)
    assert window.workspace.time_bar.status.text() == "Seed 1 · Finished"
    assert "without bound" not in window.notices.message.text()


def test_a_batchs_means_say_what_they_cover(open_window, unstable, settle, notices):
    window = open_window(unstable)
    window.press("batch_run")
    settle(window)
    notices.expect("8 of 10 runs diverged")
    graph = window.show_view("graph")
    settle(window)
    assert "mean ± sd of 2 of 10 runs, 8 diverged, 2 never learned" in words_of(graph)
    assert max(max(mark.y) for mark in graph.canvas.plots[0].marks) < 100
    runs = window.show_view("runs")
    settle(window)
    assert "0 of 10" in words_of(runs)
    runs.table_button.click()
    settle(window)
    assert "(2 of 10)" in words_of(runs)
    assert "Seeds 0 to 9" in caption_of(runs)
    assert "10 runs (8 diverged, 2 never learned)" in caption_of(runs)


def test_a_comparisons_caption_and_rows_name_every_option(open_window, settle):
    project = plusphase.open_project("genrec").edit({"lesson": None}).set(epochs=3, runs=2)
    window = open_window(project)
    window.session.batches.compare("learn_rule")
    settle(window)
    graph, options = window.show_view("graph"), project.parameter("learn_rule").options
    settle(window)
    assert caption_of(graph).count("learn_rule") == 1
    assert f"learn_rule = {', '.join(options)}" in caption_of(graph)
    assert "mean of 2 runs each, 10 never learned" in words_of(graph)
    table = graph.table()
    for option, settings in zip(table["learn_rule"], table.row_provenance["settings"], strict=True):
        assert f'"learn_rule": "{option}"' in settings


def test_exports_name_the_weights_file_and_lesions(open_window, settle, tmp_path, monkeypatch):
    project = plusphase.open_project("genrec").edit({"lesson": None})
    plusphase.Simulation(project).step("epoch").save_weights(tmp_path / "mine.wts")
    window = open_window(project)
    window.session.load_weights(tmp_path / "mine.wts")
    window.session.change("Lesion", lambda sim: sim.lesion_units("Hidden", [1]))
    view = window.show_view("events")
    settle(window)
    words = words_of(view)
    assert "Weights loaded from mine.wts" in words
    assert "lesioned Hidden unit 1" in words
    assert "epoch 0" not in words
    monkeypatch.setattr(exports, "ask_to_save", lambda *_: tmp_path / "events.csv")
    (slot,) = [each for each in window.workspace.panes.slots.values() if each.view is view]
    exports.export_table(slot)
    settle(window)
    row = next(csv.DictReader((tmp_path / "events.csv").read_text("utf-8-sig").splitlines()))
    assert (row["weights"], row["version"]) == ("mine.wts", plusphase.__version__)
    assert "lesioned" in row["changes"]
