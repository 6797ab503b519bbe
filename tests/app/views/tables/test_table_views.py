import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

import plusphase
from plusphase_app.theme import current_theme
from plusphase_app.views.tables.columns import Column, UnitNamesColumn
from plusphase_app.views.tables.table_view import Table
from tests.support.mouse import pick
from tests.support.staged import two_lists


@pytest.fixture
def window(open_window):
    return open_window(plusphase.load("model_and_task", epochs=15, runs=3).project)


def texts(view, title):
    model = view.grid.content
    place = [column.title for column in model.columns].index(title)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def test_events_mark_the_errors_and_a_click_shows_that_test(window, settle, qtbot):
    view = window.show_view("events")
    window.press("run")
    pick(view.chooser, "Test")
    settle(window)
    outcome = plusphase.load("model_and_task", epochs=15).run().test("Test")
    wrong = [
        name for name, miss in zip(outcome.names, outcome.stats["cnt_err"], strict=True) if miss
    ]
    assert 0 < len(wrong) < 10
    assert view.caption.text() == f"{len(wrong)} of 10 wrong"
    assert np.array_equal(view.table()["Output_V1"], outcome.act("Output")[:, 1])
    view.errors_button.click()
    settle(window)
    assert texts(view, "event") == wrong
    last = view.grid.content.index(len(wrong) - 1, 1)
    view.grid.scrollTo(last)
    spot = view.grid.visualRect(last).center()
    qtbot.mouseClick(view.grid.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    settle(window)
    assert window.session.snapshot.frame.event == wrong[-1]
    qtbot.keyClick(view.grid, Qt.Key.Key_Up)
    settle(window)
    assert window.session.snapshot.frame.event == wrong[-2]


def test_patterns_on_screen_are_those_of_an_export_as_the_answers_change(window, settle):
    table, seen = window.show_view("events").grid, []
    for action in ("test", "run"):
        window.press(action)
        settle(window)
        seen.append(screen := table.viewport().grab().toImage())
        drawn = screen.copy()
        drawn.fill(current_theme().surface)
        with QPainter(drawn) as painter:
            rows = range(len(table.content.rows))
            chosen = {index.row() for index in table.selectedIndexes()}
            table._draw_rows(painter, QRectF(drawn.rect()), rows, chosen)
        assert drawn == screen
    assert seen[0] != seen[1]


def test_events_without_targets_are_not_judged(open_window, settle):
    window = open_window("self_org")
    view = window.show_view("events")
    window.session.tester.set_environment("Lines")
    settle(window)
    assert view.caption.text() == "10 events"
    assert "target" not in [column.title for column in view.grid.content.columns]


def test_every_log_is_shown(window, settle):
    for action in ("run", "test"):
        window.press(action)
        settle(window)
    view = window.show_view("logs")
    cycles = len(window.session.snapshot.cycles)
    for level, rows in {"cycle": cycles, "trial": 525, "epoch": 15, "run": 1, "test": 35}.items():
        pick(view.chooser, level)
        settle(window)
        assert view.grid.content.rowCount() == view.table().rows == rows, level


def test_runs_stand_under_their_summary(window, settle):
    window.press("batch_run")
    window.press("runs_as", "table")
    view = window.show_view("runs")
    settle(window)
    assert texts(view, "run") == ["mean ± sd", "range", "1", "2", "3"]
    summary, _, *each = texts(view, "gen_cnt")
    assert float(summary.split()[0]) == pytest.approx(np.mean([float(v) for v in each]), abs=0.01)
    assert view.table()["seed"].tolist() == [0, 1, 2]


def test_runs_say_whether_they_met_their_stages_criteria(open_window, settle):
    stages = {"first": {"train": "AB", "epochs": 2, "until": "cnt_err"}}
    window = open_window(two_lists(stages=stages, training={"runs": 2}))
    window.press("batch_run")
    window.press("runs_as", "table")
    settle(window)
    assert texts(window.view("runs"), "met_criterion")[0] == "0 of 2"


def test_a_long_table_reads_only_the_rows_on_screen(qtbot):
    read = []

    class Counted(Column):
        def text(self, row):
            read.append(row)
            return super().text(row)

    table = Table()
    qtbot.addWidget(table)
    table.show_columns([Counted("n", np.arange(100_000))])
    table.show()
    table.scrollToBottom()
    read.clear()
    table.grab()
    assert 99_999 in read
    assert len(read) < 200


def test_an_overfull_table_takes_another_number_of_columns(qtbot):
    table = Table()
    qtbot.addWidget(table)
    table.resize(200, 150)
    table.show()
    for count, rows in ((9, 50), (12, 1), (7, 80)):
        table.show_columns([Column(f"column {n}", np.arange(rows)) for n in range(count)])
        table.grab()
        assert table.content.columnCount() == count
        assert table.horizontalScrollBar().maximum() > 0


def test_narrow_events_name_the_answers_and_export_everything(open_window, settle):
    window = open_window("family_trees", size=(1024, 768))
    window.session.load_weights("family_trees_hebb_and_err")
    view = window.show_view("events")
    settle(window)
    assert view.grid.horizontalScrollBar().maximum() == 0
    assert texts(view, "Patient")[0] == texts(view, "target")[0] == "Penelope"
    assert {"sse", "Agent_Colin"} <= set(view.table())


def test_narrow_events_keep_all_of_several_answers_and_mark_those_at_fault(open_window, settle):
    window = open_window("semantic", size=(1024, 768))
    window.session.set("epochs", 170)  # by when only the specific facts are wrong
    window.press("run")
    settle(window)
    window.press("test")
    settle(window)
    grid = window.view("events").grid
    assert grid.horizontalScrollBar().maximum() == 0
    missed = {column.title: column.missed.mean() for column in grid.content.columns[2:]}
    assert missed["General"] == 0
    assert missed["Middle"] < 0.5 < missed["Specific"]


def test_pictures_shrink_before_the_inputs_are_left_out(open_window):
    grid = open_window("pattern_associator", size=(1024, 768)).view("Recall").grid
    assert {"Sight", "Smell", "target"} <= {column.title for column in grid.content.columns}
    assert grid.horizontalScrollBar().maximum() == 0


def test_events_mark_the_row_of_the_test_on_show(window, settle):
    grid = window.show_view("events").grid
    for row in range(2):
        settle(window)
        window.press("test_trial")
        settle(window)
        assert [each.row() for each in grid.selectionModel().selectedRows()] == [row]
    window.press("step")
    settle(window)
    assert not grid.selectedIndexes()


def test_a_passing_long_text_does_not_keep_columns_out_of_sight(qtbot):
    table = Table()
    qtbot.addWidget(table)
    table.resize(250, 150)
    table.show()
    for text in ("49 ± 7.2 (1 run)", "49"):
        table.show_columns([Column(name, np.array([text], object)) for name in "abcd"])
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_events_say_when_the_colours_reach_past_one(open_window, settle):
    window = open_window("pattern_associator")
    view = window.show_view("events")
    pick(view.chooser, "Noisy")
    settle(window)
    assert "deepest colour: Sight ±" in view.caption.text()


def test_spare_width_goes_first_to_names_that_are_cut(qtbot):
    layer = plusphase.load("family_trees").layout.layers["Patient"]
    columns = [Column("n", np.arange(2)), UnitNamesColumn("who", np.zeros((2, layer.count)), layer)]
    qtbot.addWidget(table := Table())
    table.resize(280, 200)
    table.show()
    table.show_columns(columns)
    assert table.columnWidth(1) > 0.8 * table.room
