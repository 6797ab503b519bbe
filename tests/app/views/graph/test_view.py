from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import plusphase
from plusphase_app.plotting.marks import Band, Line, Milestones, Points, Rule
from plusphase_app.theme import Theme
from plusphase_app.views.graph.dots import DotCanvas
from plusphase_app.views.graph.earlier import set_apart

SAMPLE = Path(__file__).parents[5] / "shared/samples/tables/emergent8_epoch_log.dat"


@pytest.fixture
def window(open_window):
    return open_window(plusphase.load("model_and_task", epochs=20, runs=3).project)


@pytest.fixture
def marks(window, settle):
    def found(kind, name="", faint=False):
        view = window.show_view("graph")
        settle(window)
        every = [mark for plot in view.canvas.plots for mark in plot.marks if mark.name == name]
        return [
            m
            for m in every
            if isinstance(m, kind) and (kind is not Line or (m.strength < 1) == faint)
        ]

    return found


def test_a_run_is_drawn_in_the_projects_colours_and_stays_faintly_after_init(window, marks):
    window.press("run")
    expected = plusphase.load("model_and_task", epochs=20).run().epoch_log
    (errors,), (generalised,) = marks(Line, "cnt_err"), marks(Line, "gen_cnt")
    view = window.view("graph")
    assert np.array_equal(errors.y, expected["cnt_err"])
    assert generalised.x.tolist() == [5, 10, 15, 20]
    assert generalised.color == view.theme.color("blue")
    assert errors.dash == generalised.dash == ()
    assert errors.marker != generalised.marker
    assert not marks(Line, "sse")
    view.grab()
    assert view.canvas.drawn.legend["gen_cnt"].left() > view.canvas.paper.rect.right()
    point = view.canvas.paper.to_pixel(7, 20).toPoint()
    QTest.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=point)
    assert [rule.x for rule in marks(Rule)] == [7]
    window.press("init")
    assert np.array_equal(marks(Line, "seed 0", faint=True)[0].y, expected["cnt_err"])
    view.earlier_button.click()
    assert not marks(Line, "seed 0", faint=True)
    window.press("statistic", "sse")
    assert marks(Line, "sse")


def test_a_batch_shows_each_run_with_the_mean_and_spread(window, marks):
    window.press("batch_run")
    runs = marks(Line, "cnt_err", faint=True)
    assert len(runs) == 3
    assert np.allclose(marks(Line, "cnt_err")[0].y, np.mean([run.y for run in runs], axis=0))
    assert marks(Band, "cnt_err")
    assert window.view("graph").table().rows == 60


def test_compare_overlays_the_options_in_a_plot_for_each_statistic(window, marks):
    window.press("compare", "learn_rule")
    rules = ["PURE_ERR", "HEBB_AND_ERR", "PURE_HEBB"]
    assert [len(marks(Line, rule)) for rule in rules] == [3, 3, 3]
    assert list(dict.fromkeys(window.view("graph").table()["learn_rule"])) == rules
    window.session.batches.what_if("hebb", 0.5)
    assert marks(Line, "hebb = 0.5")
    assert marks(Line, "hebb = 0")


def test_an_old_log_is_matched_by_name_and_split_into_runs(window, marks, tmp_path, notices):
    (path := tmp_path / "old.csv").write_text("Epoch;CntErr;x\n1;9;0\n50;4,5;0\n1;8;0\n2;3;0\n")
    view = window.show_view("graph")
    view.lay_over(path)
    assert [line.y.tolist() for line in marks(Line, "CntErr (old)")] == [[9, 4.5], [8, 3]]
    assert view.canvas.plots[0].x.high == 50
    view.old_button.click()
    assert not marks(Line, "CntErr (old)")
    path.write_text("name\nword\n")
    view.lay_over(path)
    marks(Line)
    notices.expect("old.csv")


@pytest.mark.skipif(not SAMPLE.exists(), reason="emergent's sample log is not on this machine")
def test_emergents_own_log_can_be_laid_over(window, marks):
    view = window.show_view("graph")
    view.lay_over(SAMPLE)
    assert len(marks(Line, "cnt_err (old)")[0].y) > 1


def test_a_long_earlier_run_does_not_dwarf_a_finished_one(open_window, settle):
    window = open_window("model_and_task")
    view = window.show_view("graph")
    for epochs in (100, 5):
        window.press("init")
        window.session.set("epochs", epochs)
        window.press("run")
        settle(window)
    assert view.canvas.plots[0].x.high == 20


def test_curves_name_the_settings_that_trained_them_and_changes_are_marked(window, marks, settle):
    window.session.set("learn_rule", "PURE_ERR")
    window.press("run")
    settle(window)
    window.session.set("learn_rule", "PURE_HEBB")
    window.press("init")
    window.press("statistic", "cnt_err")
    window.session.step("epoch")
    (old,), (new,) = marks(Line, "PURE_ERR", faint=True), marks(Line, "PURE_HEBB")
    theme = window.view("graph").theme
    assert (old.color, new.color) == (theme.color("blue"), theme.color("red"))
    window.session.set("lrate", 0.02)
    (changed,) = marks(Milestones)
    assert (changed.x, changed.texts) == ([1], ["lrate = 0.02"])


def test_runs_leads_with_dots_and_a_count_and_the_table_is_a_click_away(open_window, settle):
    project = plusphase.load("perceptron", runs=3, epochs=120).project
    window = open_window(project)
    window.press("compare", "task")
    settle(window)
    view = window.view("runs")
    rows = {row.label: row for row in view.dots.rows}
    assert (rows["AND"].tally, rows["XOR"].tally, rows["XOR"].missing) == ("3 of 3", "0 of 3", 3)
    dots = next(mark for mark in view.dots.plots[0].marks if type(mark) is Points)
    runs = plusphase.batch(project.set(task="AND")).runs
    assert dots.x.tolist() == [run.epochs for run in runs]
    assert window.view("graph").canvas.plots[0].x.log  # or XOR would crush the others
    assert not view.grid.isVisible()
    view.table_button.click()
    settle(window)
    assert view.grid.isVisible()
    assert view.grid.horizontalScrollBar().maximum() == 0


def test_runs_are_named_by_the_settings_that_trained_them(window, marks, settle):
    def run(hidden_k):
        window.session.set("hidden_k", hidden_k)
        window.press("init_same_seed")
        window.press("run")
        settle(window)

    window.press("run")
    settle(window)
    run(15)
    assert marks(Line, "hidden_k = 6", faint=True)
    assert "hidden_k = 15" in window.view("graph").canvas.plots[0].note
    run(15)  # the same curves again are not drawn twice
    assert not marks(Line, "hidden_k = 15, earlier", faint=True)


def test_only_the_latest_settings_stay_and_the_eraser_clears_those(window, marks, settle):
    window.session.set("epochs", 2)
    for hidden_k in range(3, 9):
        window.press("init_same_seed")
        window.session.set("hidden_k", hidden_k)
        window.press("run")
        settle(window)
    shown = [k for k in range(3, 9) if marks(Line, f"hidden_k = {k}", faint=True)]
    assert shown == [4, 5, 6, 7]
    view = window.view("graph")
    view.forget_button.click()
    assert not marks(Line, "hidden_k = 7", faint=True)
    assert not view.earlier_button.isVisible()
    assert "faint" not in view.provenance()["outcome"]
    window.press("init")
    assert marks(Line, "seed 0", faint=True)


def test_batch_runs_with_other_settings_keep_their_rows(window, settle):
    window.session.set("epochs", 2)
    for hidden_k in (6, 15, 10, 15):
        window.session.set("hidden_k", hidden_k)
        window.press("batch_run")
        settle(window)
    view = window.view("runs")
    assert [row.label for row in view.dots.rows] == [f"hidden_k = {k}" for k in (6, 10, 15)]
    assert view.provenance()["outcome"].count("also") == 2
    assert view.table().rows == 3
    window.press("compare")
    settle(window)
    window.press("batch_run")
    settle(window)
    assert len(view.dots.rows) == 1


def test_cleared_runs_stay_away_when_a_choice_replaces_the_graph(open_window, settle):
    window = open_window("family_trees")
    window.press("step", "epoch")
    window.press("init")
    settle(window)
    window.press("forget_runs")
    window.session.set("questions", "HOLD_OUT_4")
    settle(window)
    view = window.show_view("graph")
    settle(window)
    assert not any(mark.strength < 1 for plot in view.canvas.plots for mark in plot.marks)


def test_a_row_of_many_runs_takes_the_height_that_its_dots_need(qapp):
    project, canvas, heights = plusphase.load("xor", epochs=1).project, DotCanvas(), []
    canvas.resize(600, 900)
    for runs in (3, 24):
        canvas.show_runs({"Runs": plusphase.batch(project.set(runs=runs))}, "sse", "")
        canvas.grab()
        heights.append(canvas.paper.rect.height())
    assert heights[1] > 1.5 * heights[0]


def test_the_tally_names_its_criterion_beside_another_measure(qapp):
    batch = plusphase.batch(plusphase.open_project("hebberr_combo").set(runs=1, epochs=1))
    canvas = DotCanvas()
    for measure, unit in (("gen_err", "learned (pct_err)"), ("pct_err", "learned")):
        canvas.show_runs({"Runs": batch}, measure, "")
        assert canvas.unit == unit


def test_a_layers_shape_is_named_by_its_count_beside_another_count(qapp):
    plain = plusphase.open_project("err_driven_hidden")
    projects = [plain, plain.set(hidden_units=16)]
    names = set_apart(projects, [each.settings for each in projects], Theme())
    assert [words for words, _ in names] == [["hidden_units = 4"], ["hidden_units = 16"]]
