import pytest
from PySide6.QtCore import Qt

import plusphase
from plusphase.project.shipped import shipped
from plusphase_app.widgets.control_row import ControlRow, Scale, is_number
from tests.support.staged import two_lists


def row_of(controls, name):
    return next(row for row in controls.rows if row.name == name)


@pytest.fixture
def type_in(window, qtbot, settle):
    def typed(line, text):
        line.selectAll()
        qtbot.keyClicks(line, text)
        qtbot.keyClick(line, Qt.Key.Key_Return)
        settle(window)

    return typed


def test_a_control_says_where_a_stage_overrides_it(open_window):
    stages = {"a": {"train": "AB"}, "b": {"train": "AC", "set": {"lrate": 0.5, "rule": "HEBB"}}}
    choices = {"rule": {"default": "ERR", "options": {"ERR": {}, "HEBB": {"leabra": {"hebb": 1}}}}}
    controls = {"lrate": "lrate", "hebb": "hebb", "epochs": "training.epochs"}
    window = open_window(two_lists(stages=stages, choices=choices, controls=controls))
    rows = window.workspace.controls.rows
    assert {row.name: row.override.text() for row in rows if row.override.isVisible()} == {
        "rule": "fixed at HEBB in stage b",
        "lrate": "fixed at 0.5 in stage b",
        "hebb": "fixed at 1 in stage b",
    }


def test_a_typed_value_applies_is_marked_and_resets(window, type_in, click):
    row = row_of(window.workspace.controls, "hebb")
    type_in(row.editor, "0,05")
    assert (window.session.project["hebb"], row.editor.text()) == (0.05, "0.05")
    assert row.label.property("look") == "changed"
    assert click(row.reset).project["hebb"] == 0
    assert not row.reset.isVisible()


def test_a_slider_widens_to_a_value_typed_beyond_its_end(open_window, qtbot, settle):
    window = open_window("neuron")
    row = row_of(window.workspace.controls, "threshold")
    row.editor.selectAll()
    qtbot.keyClicks(row.editor, "2.5")
    qtbot.keyClick(row.editor, Qt.Key.Key_Return)
    settle(window)
    qtbot.keyClick(row.slider, Qt.Key.Key_Right)
    settle(window)
    assert window.session.project["threshold"] > 2.5
    qtbot.mouseClick(row.reset, Qt.MouseButton.LeftButton)
    settle(window)
    qtbot.keyClick(row.slider, Qt.Key.Key_End)
    settle(window)
    assert window.session.project["threshold"] == 1


def test_long_options_leave_the_reset_buttons_in_sight(open_window):
    controls = open_window("jets_sharks", size=(1024, 768)).workspace.controls
    assert controls.width() <= controls.parentWidget().width()


def test_a_value_typed_without_enter_counts_when_run_is_pressed(window, qtbot, click):
    line = row_of(window.workspace.controls, "lrate").editor
    line.setFocus()
    line.selectAll()
    qtbot.keyClicks(line, "0.2")
    assert click("run").epoch_log.provenance["settings"].count("0.2") == 1


def test_a_refused_value_is_explained_and_taken_back(window, type_in, notices):
    row = row_of(window.workspace.controls, "hebb")
    type_in(row.editor, "<b>lots")
    assert window.notices.message.text() == notices.expect("<b>lots")
    assert window.notices.message.textFormat() == Qt.TextFormat.PlainText
    assert row.editor.text() == "0"


def test_a_choice_moves_the_controls_that_it_governs(window, qtbot, settle):
    qtbot.keyClick(row_of(window.workspace.controls, "learn_rule").editor, Qt.Key.Key_Down)
    settle(window)
    assert row_of(window.workspace.controls, "hebb").editor.text() == "0.05"


def test_a_drag_of_a_slider_is_one_undo_step(window, settle, click):
    slider = row_of(window.workspace.controls, "hidden_k").slider
    slider.setSliderDown(True)
    for position in (7, 8, 9):
        slider.setValue(position)
        settle(window)
    slider.setSliderDown(False)
    assert window.session.project["hidden_k"] > 6
    assert click("undo").project["hidden_k"] == 6


def test_any_parameter_can_be_found_and_says_if_it_rebuilds(window, type_in):
    window.workspace.panes.docks["controls"].tabs.setCurrentIndex(1)
    panel = window.workspace.parameters
    panel.search.setText("hidden.size")
    (row,) = panel.rows
    assert "new network" in row.toolTip()
    type_in(row.editor, "[4, 4]")
    assert window.session.snapshot.layout.layers["Hidden"].count == 16


@pytest.mark.parametrize("name", shipped())
def test_sliders_stay_in_range_and_reach_the_starting_value(name):
    for control in filter(is_number, plusphase.open_project(name).controls.values()):
        scale = Scale.around(control)
        values = [scale.value(position) for position in range(scale.steps + 1)]
        assert values == sorted(values)
        assert control.low is None or control.low <= values[0]
        assert control.high is None or values[-1] <= control.high
        if control.value is not None:
            nearest = scale.value(scale.position(control.value))
            assert nearest == pytest.approx(control.value, rel=0.12, abs=0.005), control.path


def test_a_row_of_units_shows_as_a_number_and_the_projectors_field_grows(open_window, settle):
    session = (window := open_window("err_driven_hidden")).session
    row = ControlRow(session, "hidden_units", "layers.Hidden.size", "inline")
    row.setParent(window)
    assert row.editor.text() == "4"
    row = ControlRow(session, "epochs", "training.epochs", "inline")
    row.setParent(window)
    session.set("epochs", 100_000)
    settle(window)
    row.refresh()
    assert row.editor.width() > row.fontMetrics().horizontalAdvance("100000") + 10
