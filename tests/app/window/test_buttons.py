import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QTextBrowser

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase_app.window.actions import ACTIONS


def test_init_step_run_and_undo(window, click, choose, project):
    assert click("step").trials == 1
    choose(window.menus.levels, "Epoch")
    assert window.toolbar.buttons["step"].text() == "Step Epoch"
    assert click("step").epoch == 1
    trained = click("run").weights.values
    assert np.array_equal(trained, Simulation(project).run().weights.values)
    assert (click("init").seed, window.session.snapshot.epoch) == (1, 0)
    assert np.array_equal(click("undo").weights.values, trained)


def test_stop_is_offered_only_while_there_is_something_to_stop(window, click, wait):
    stop = window.toolbar.buttons["stop"]
    assert not stop.isEnabled()
    window.session.set_pace("cycles")
    window.toolbar.buttons["run"].click()
    wait(stop.isEnabled)
    assert not click("stop").running
    assert not stop.isEnabled()


def test_test_batch_run_and_compare_bring_their_views(window, click, choose, notices):
    choose(window.menus.tests, "Test on Lines")
    assert window.session.snapshot.tested.environment == "Lines"
    assert "10 events" in notices[-1]
    assert window.view("events").isVisible()
    assert click("batch_run").batch_results.arrived == 5
    assert window.view("runs").isVisible()
    assert window.view("graph").isVisible()
    assert click("compare").batch_results.arrived == 15


def test_what_if_follows_its_slider_until_a_value_is_kept(window, click, settle):
    click("what_if")
    bar = window.workspace.what_if
    bar.slider.setValue(bar.slider.maximum())
    settle(window)
    assert list(window.session.snapshot.batch_results.batches) == ["hebb = 0", "hebb = 1"]
    assert window.session.project["hebb"] == 0
    assert (click(bar.keep).project["hebb"], window.session.snapshot.batch_results) == (1, None)


def test_the_scrubbers_go_back_and_a_button_returns(window, click, settle, project):
    click("run")
    bar = window.workspace.time_bar
    bar.epoch.setValue(3)
    settle(window)
    then = Simulation(project.set(epochs=3)).run()
    assert np.array_equal(window.session.snapshot.weights.values, then.weights.values)
    bar.cycle.setValue(0)
    assert (window.session.snapshot.frame.trial, window.session.snapshot.frame.cycle) == (31, 1)
    assert click(bar.now).epoch == 10


def test_shipped_weights_come_with_their_settings(window, choose, settle):
    trees = plusphase.open_project("family_trees").edit({"lesson": None, "views": None})
    window.open_project(trees.set(learn_rule="PURE_HEBB"))
    settle(window)
    choose(window.menus.weights, next(iter(trees.spec.weights)))
    window.session.tester.test()
    settle(window)
    assert window.session.project["learn_rule"] == "HEBB_AND_ERR"
    assert window.session.snapshot.tested.outcome.totals["cnt_err"] == 0


def test_exports_carry_the_seed_and_settings(window, click, settle, tmp_path, monkeypatch, notices):
    def export(action, name, kind=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), kind))
        window.commands[action].trigger()
        settle(window)

    window.session.set("hebb", 0.25)
    click("run")
    view = window.show_view("graph")
    export("export_picture", "a.png")
    export("export_picture", "b", "SVG drawing (*.svg)")
    export("export_table", "c.csv")
    export("save_weights", "d")
    image = QImage(tmp_path / "a.png")
    assert image.width() == 2 * view.width()
    assert 2 * view.height() < image.height() < 3 * view.height()  # with the caption
    assert "0.25" in json.loads(image.text("Description"))["settings"]
    assert "cnt_err" in "".join(ElementTree.parse(tmp_path / "b.svg").getroot().itertext())
    assert all(word in (tmp_path / "c.csv").read_text("utf-8") for word in ("seed", "0.25"))
    assert (tmp_path / "d.wts").exists()
    window.commands["copy_picture"].trigger()
    assert QGuiApplication.clipboard().image().size() == image.size()
    export("export_picture", "no folder/a.png")
    notices.expect("cannot be written")


def test_wrong_names_are_refused_with_the_right_ones(window):
    with pytest.raises(PlusphaseError, match="Did you mean 'batch_run'"):
        window.press("bach run")
    with pytest.raises(PlusphaseError, match="Did you mean 'Learning'"):
        window.show_view("Lerning")
    with pytest.raises(PlusphaseError, match="no options"):
        window.press("compare", "hebb")


def test_help_lists_every_shortcut_and_none_is_used_twice(window, key):
    key("F1")
    listed = window.findChildren(QTextBrowser)[-1].toPlainText()
    keys = [each for action in window.actions() for each in action.shortcuts()]
    assert len({each.toString() for each in keys}) == len(keys) > len(ACTIONS) / 2
    assert all(each.toString(each.SequenceFormat.NativeText) in listed for each in keys)


def test_run_after_a_lesion_relearns_with_it(window, click, settle):
    seed = click("run").seed
    window.session.change("Lesion", lambda sim: sim.lesion_units("Hidden", [0]))
    settle(window)
    relearning = click("step")
    assert (relearning.seed, relearning.trials, relearning.weights.lesioned) == (seed, 351, True)
    click("run")
    afresh = click("step")
    assert (afresh.seed, afresh.weights.lesioned) == (seed + 1, False)
