"""The window says what its network is, and what Run will do with it."""

from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QPainter

import plusphase
from plusphase_app.session.run_state import RunState
from plusphase_app.views.exporting import caption_of, drawing_of
from plusphase_app.widgets import button_bar


@pytest.fixture(scope="module")
def project():
    return plusphase.open_project("genrec").edit({"lesson": None})


def said(window):
    bar = window.workspace.time_bar
    return window.toolbar.buttons["run"].text(), bar.status.text(), bar.description.text()


def change(window, settle, name, value):
    window.session.set(name, value)
    settle(window)


def test_a_rule_that_is_only_chosen_gets_no_credit(window, click, settle):
    assert said(window) == ("Run", "Seed 0 · Ready", "Untrained · seed 0")
    stop = window.toolbar.buttons["stop"].x()
    trained = f"Trained for {click('run').epoch} epochs with learn_rule=CHL, env_type=IMPOSSIBLE"
    assert said(window) == ("New Run", "Seed 0 · Learned", f"{trained} · seed 0")
    change(window, settle, "learn_rule", "HEBB")
    waiting = f"{trained} · not yet trained with learn_rule=HEBB · seed 0"
    assert said(window) == ("Run On", "Seed 0 · Changed", waiting)
    assert window.toolbar.buttons["stop"].x() == stop
    change(window, settle, "learn_rule", "CHL")
    change(window, settle, "training.runs", 3)
    assert said(window)[0] == "New Run"
    assert (click("step").seed, said(window)[0]) == (1, "Run On")


@pytest.mark.parametrize("stop_after", [0, 5])
@pytest.mark.parametrize("setting", [("env_type", "EASY"), ("learn_rule", "HEBB"), ("lrate", 0.2)])
def test_run_goes_on_after_any_change(window, click, settle, project, stop_after, setting):
    limits = {"training.stop_after": stop_after, "training.epochs": 100}
    window.session.apply(lambda project: project.set(limits), None)
    first = click("run")
    change(window, settle, *setting)
    second = click("run")
    assert (second.run_id, second.seed, second.done) == (first.run_id, 0, True)
    more = second.epoch - first.epoch
    assert f", then {more} epochs with {setting[0]}={setting[1]}" in said(window)[2]
    longer = {"training.stop_after": 0, "training.epochs": second.epoch}
    same = plusphase.Simulation(project.set(limits)).run().set(dict([setting]) | longer).run()
    assert np.array_equal(second.weights.values, same.weights.values)
    window.workspace.time_bar.epoch.setValue(first.epoch + 2)
    settle(window)
    assert ", then 2 epochs" in said(window)[2]


def test_loaded_weights_are_named_everywhere(window, click, settle, project, tmp_path):
    plusphase.Simulation(project).run().save_weights(tmp_path / "mine.wts")
    window.session.load_weights(tmp_path / "mine.wts")
    settle(window)
    assert said(window) == ("Run On", "Seed 0 · Loaded", "Loaded from mine.wts")
    assert "0" not in window.workspace.time_bar.epoch_label.text()
    assert "mine.wts" in caption_of(window.view("network"))
    click("step")
    assert said(window)[2].startswith("Loaded from mine.wts, then trained for 1 trial")


def test_the_epoch_is_counted_as_in_the_network_view(window, click):
    assert click("step").frame.epoch == 1
    assert window.workspace.time_bar.epoch_label.text().strip() == "Epoch 1"


def test_a_picture_of_a_table_has_every_row_or_says_which(window, click, monkeypatch):
    window.session.set("training.stop_after", 0)
    window.session.set("epochs", 50)
    click("run")
    texts, draw = [], QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda p, *a: (texts.append(a[-1]), draw(p, *a))[1])
    drawing_of(window.show_view("logs")).image()
    assert {str(epoch) for epoch in range(1, 51)} <= set(texts)
    window.session.set("epochs", 200)
    click("run")
    drawing_of(window.show_view("logs")).image()
    assert [text for text in texts if text.startswith("Rows ") and text.endswith(" of 200")]


def test_a_button_goes_out_when_its_menu_closes(window, qtbot, wait, monkeypatch):
    button, menu = window.toolbar.buttons["views"], window.menus.views
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    places, closed = [button.mapToGlobal(button.rect().center())], []
    monkeypatch.setattr(button_bar, "QCursor", SimpleNamespace(pos=lambda: places[-1]))

    def leave():
        places.append(window.mapToGlobal(QPoint(300, 500)))
        closed.append(menu.close())

    QTimer.singleShot(0, leave)
    qtbot.mousePress(button, Qt.MouseButton.LeftButton)
    wait(lambda: closed)
    assert not button.underMouse()


def test_a_small_projector_loses_nothing(window, key, choose, settle):
    key("F5")
    window.showNormal()
    window.resize(1024, 768)
    settle(window)
    assert all(window.toolbar.buttons[name].isVisible() for name in ("gallery", "menu"))
    assert window.menus.whole.actions() == window.menuBar().actions()
    chooser = window.view("graph").chooser
    assert chooser.width() >= chooser.minimumSizeHint().width()
    choose(window.menus.views, "All Parameters")
    assert window.workspace.parameters.search.isVisible()
    assert window.size().toTuple() == (1024, 768)
    key("Ctrl+P")
    assert not window.workspace.parameters.isVisible()


def test_the_panes_hold_still_when_the_network_goes_out_of_sight(window, settle):
    foot, panes = window.workspace.time_bar.description, window.workspace.panes
    assert (foot.isVisible(), foot.text()) == (True, "Untrained · seed 0")
    height = panes.height()
    panes.fill(panes.docks["right"])
    settle(window)
    assert (foot.isVisible(), panes.height()) == (True, height)


def test_runs_says_when_its_batch_is_older_than_the_run_on_show(window, click, settle):
    change(window, settle, "training.runs", 2)
    click("batch_run")
    runs = window.show_view("runs")
    settle(window)
    assert not runs.dots.heading.title.startswith("Earlier")
    click("run")
    window.show_view("runs")
    settle(window)
    assert runs.dots.heading.title.startswith("Earlier runs")


@pytest.mark.parametrize(
    ("name", "words"), [("neuron", "Fixed weights"), ("faces", "Loaded from faces_trained.wts")]
)
def test_a_network_that_needs_no_training_does_not_open_as_untrained(name, words):
    assert RunState(plusphase.open_project(name), 0).report().snapshot.description.startswith(words)


def test_a_test_tells_its_own_statistics_by_title(open_window, settle, notices):
    window = open_window("faces")
    window.press("test", "Partial")
    settle(window)
    assert "Partial faces misjudged: " in notices[-1]
    assert "Whole faces" not in notices[-1]
