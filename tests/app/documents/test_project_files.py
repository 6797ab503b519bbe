import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from plusphase import Simulation, load, open_project
from plusphase.editing.layers import add_layer
from plusphase.project.shipped import shipped
from plusphase_app.documents import unsaved
from plusphase_app.documents.table_dialog import TableDialog
from plusphase_app.session.undo import BY_HAND


@pytest.fixture
def window(open_window):
    return open_window("model_and_task")


def edit(window, settle):
    window.session.apply(add_layer, "Add a layer")
    settle(window)


def set_by_hand(window, settle):
    window.session.change(BY_HAND, lambda sim: sim.set_weight("Input_to_Hidden", 0, 0, 1))
    settle(window)


def test_a_lecturer_who_only_ran_and_turned_controls_is_not_asked(window, settle, replies):
    window.session.set("learn_rule", "HEBB_AND_ERR")
    window.press("run")
    settle(window)
    assert window.close()
    assert not replies.asked


@pytest.mark.parametrize(("work", "named"), [(edit, "your changes"), (set_by_hand, "by hand")])
def test_closing_asks_about_work_unless_it_was_undone(window, settle, replies, work, named):
    work(window, settle)
    assert window.isWindowModified()
    replies.append("Cancel")
    assert not window.close()
    assert named in replies.asked[0]
    window.press("undo")
    settle(window)
    assert not window.isWindowModified()
    assert window.close()


def test_saving_does_not_wait_for_the_end_of_a_run(
    open_window, wait, replies, destinations, tmp_path
):
    window = open_window("model_and_task", pace="watch")
    window.press("run")
    wait(lambda: window.session.snapshot.epoch)
    replies.append("Leave them out")
    destinations.append(tmp_path / "early.proj")
    assert window.files.save()
    assert window.session.running


def test_closing_asks_about_a_long_training(window, settle, replies, monkeypatch):
    monkeypatch.setattr(unsaved, "LONG_TRAINING", 0)
    window.press("run")
    settle(window)
    replies.append("Discard")
    assert window.close()
    assert "100 epochs of training" in replies.asked[0]


def test_save_of_a_shipped_project_goes_elsewhere_and_then_stays_there(
    window, settle, replies, destinations, tmp_path
):
    original, path = shipped()["model_and_task"].read_bytes(), tmp_path / "mine.proj"
    edit(window, settle)
    destinations.append(path)
    window.commands["save"].trigger()
    assert "mine" in window.windowTitle()
    assert not window.isWindowModified()
    assert "Hidden_2" in open_project(path).spec.layers
    assert "# the other 10" in path.read_text("utf-8")
    window.press("undo")
    settle(window)
    window.commands["save"].trigger()
    assert "Hidden_2" not in open_project(path).spec.layers
    assert window.session.project.path == path
    assert shipped()["model_and_task"].read_bytes() == original
    assert not replies.asked


@pytest.mark.parametrize("answer", ["Keep them", "Start from them"])
def test_save_asks_about_trained_weights_and_they_come_back(
    window, settle, replies, destinations, tmp_path, answer
):
    window.press("run")
    settle(window)
    trained = window.session.snapshot.weights.values.copy()
    destinations.append(tmp_path / "mine.proj")
    replies.append(answer)
    assert window.files.save()
    assert np.array_equal(window.session.snapshot.weights.values, trained)
    assert window.session.snapshot.epoch == 100
    sim = load(tmp_path / "mine.proj", seed=5)
    sim = sim.load_weights("Saved") if answer == "Keep them" else sim
    assert np.array_equal(sim.weights.values, trained)


@pytest.mark.parametrize("answer", ["Keep them", "Start from them"])
def test_a_run_that_has_learned_still_has_once_its_weights_are_saved(
    open_window, settle, replies, destinations, tmp_path, answer
):
    window = open_window(open_project("model_and_task").set(stop_after=1))
    window.press("run")
    settle(window)
    destinations.append(tmp_path / "mine.proj")
    replies.append(answer)
    assert window.files.save()
    assert window.session.snapshot.done
    assert window.session.snapshot.met_criterion


def test_keeping_the_weights_in_mid_epoch_does_not_change_the_run(
    open_window, settle, replies, destinations, tmp_path
):
    project = open_project("model_and_task").set(epochs=2)
    window = open_window(project)
    window.press("step")
    settle(window)
    destinations.append(tmp_path / "mine.proj")
    replies.append("Keep them")
    assert window.files.save()
    window.press("run")
    settle(window)
    unbroken = Simulation(project).run()
    assert np.array_equal(window.session.snapshot.weights.values, unbroken.weights.values)


def test_save_leaves_out_weights_that_diverged(
    open_window, settle, destinations, notices, tmp_path
):
    window = open_window(open_project("pattern_associator").set(learn_rule="DELTA", lrate=1))
    window.press("run")
    settle(window)
    destinations.append(tmp_path / "mine.proj")
    assert window.files.save()
    notices.expect("left out")
    notices.expect("Lower lrate")
    assert not open_project(tmp_path / "mine.proj").spec.weights


def test_a_cancelled_or_failed_save_keeps_the_window_open(
    window, settle, replies, destinations, notices, tmp_path
):
    edit(window, settle)
    (tmp_path / "file").touch()
    destinations += [None, tmp_path / "file" / "mine.proj"]
    replies += ["Save", "Save"]
    assert not window.close()
    assert not window.close()
    notices.expect("cannot be")
    assert window.isWindowModified()


def test_new_asks_first_and_then_shows_the_editor(window, settle, replies):
    edit(window, settle)
    replies.append("Discard")
    window.commands["new"].trigger()
    settle(window)
    assert window.session.project.name == "Untitled"
    assert window.view("editor").isVisible()


def from_table(window, path, use):
    def fill_in():
        if isinstance(dialog := QApplication.activeModalWidget(), TableDialog):
            timer.stop()
            try:
                use(dialog)
            finally:
                dialog.reject()

    timer = QTimer(interval=5)
    timer.timeout.connect(fill_in)
    timer.start()
    window.files.new_from_table(path)


def test_new_from_table_uses_the_chosen_columns(open_window, settle, tmp_path):
    window, path = open_window(), tmp_path / "kwiaty.csv"
    path.write_text("imię;barwa;długość\na;biała;1,5\nb;żółta;3\nc;biała;1\n", "utf-8")

    def use(dialog):
        assert dialog.columns.item(2, 3).text() == "1,5 · 3 · 1"
        dialog.columns.selectRow(2)
        dialog.set_role("input")
        assert not dialog.create_button.isEnabled()
        dialog.columns.selectRow(1)
        dialog.set_role("target")
        dialog.create_button.click()

    from_table(window, path, use)
    settle(window)
    assert window.session.project.spec.layers["barwa"].role == "target"
    assert window.isWindowModified()


def test_a_bad_cell_is_named_in_the_dialog(window, tmp_path):
    path, told = tmp_path / "t.csv", []
    path.write_text("x,kind\n1,a\n2,b\n3x,a\n4,b\n")

    def use(dialog):
        dialog.create_button.click()
        told.append(dialog.message.text())

    from_table(window, path, use)
    assert "row 4, column 'x'" in told[0]
    assert window.session.project.name == "model_and_task"
