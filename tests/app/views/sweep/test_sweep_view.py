import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import plusphase
from plusphase.runs.sweeps.grid import Grid
from plusphase_app.views.sweep.view import suggested, variable_settings
from tests.support.shipped import every_project

VIEW = {"kind": "sweep", "vary": {"hebb": [0, 0.05]}, "runs": 2, "measure": "sse"}


@pytest.fixture
def project():
    return plusphase.open_project("model_and_task").edit({"views.Hebb": VIEW}).set(epochs=5)


def columns(table):
    return {name: str(column.tolist()) for name, column in table.items()}


def test_the_form_gives_the_same_table_as_python(open_window, settle, project, qtbot, notices):
    window = open_window(project)
    view = window.show_view("Hebb")
    view.button.click()
    settle(window)
    expected = plusphase.sweep(project, VIEW["vary"], 2)
    assert columns(view.table()) == columns(expected.table)
    assert view.canvas.plots[0].marks[-1].y.tolist() == expected.estimate("sse").mean.tolist()

    view.second_button.click()
    values = view.rows[1].values
    values.setText("0,01; many")
    qtbot.keyClick(values, Qt.Key.Key_Return)
    settle(window)
    notices.expect("lrate")
    assert view.table().rows == 4

    values.setText("0,01; 0,1; 0,2")
    qtbot.keyClick(values, Qt.Key.Key_Return)
    settle(window)
    means = (
        plusphase.sweep(project, VIEW["vary"] | {"lrate": [0.01, 0.1, 0.2]}, 2).estimate("sse").mean
    )
    assert view.canvas.plots[0].marks[0].values.tolist() == means.T.tolist()
    view.canvas.grab()
    note = view.canvas.note_at(view.canvas.paper.to_pixel(1, 2))
    assert note[0] == "hebb 0.05"
    assert note[1].startswith(f"lrate 0.2: {means[1, 2]:.3g} (")
    view.curves_button.click()
    view.canvas.grab()
    assert list(view.canvas.drawn.legend) == ["lrate 0.01", "lrate 0.1", "lrate 0.2"]


def test_stop_keeps_the_runs_and_closing_ends_the_rest(
    open_window, settle, wait, project, tmp_path, monkeypatch
):
    endless = {"views.Hebb.vary": {"epochs": [1, 100_000_000]}}
    window = open_window(project.edit(endless))
    view = window.show_view("Hebb")
    window.press("sweep")
    wait(lambda: view.shown and view.shown.finished == 2)
    assert view.button.text() == "Stop"
    window.press("stop")
    settle(window)
    assert (view.button.text(), view.status.text()) == ("Sweep", "2 of 4")

    stopped, out = view.shown, tmp_path / "kept.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(out), ""))
    view.file_button.click()
    wait(out.exists)
    assert view.begun is stopped
    assert len(out.read_text().splitlines()) == 1 + 2
    view.button.click()
    settle(window)
    view.button.click()
    assert view.out == out
    assert view.busy  # the window's fixture fails if its thread outlives the window


@pytest.mark.parametrize("name", every_project("genrec", "digits", "kohonen"))
def test_suggested_values_for_the_main_controls_are_allowed(name):
    project = plusphase.open_project(name)
    for control in variable_settings(project)[: len(project.controls) + 1]:
        if values := suggested(project, control):
            assert len(Grid.of(project, {control: values}).axes[0].values) > 1, control
