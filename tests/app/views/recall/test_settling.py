import numpy as np
from PySide6.QtCore import Qt

import plusphase


def wrong(view):
    return [len(pattern.wrong) for pattern in view.canvas.patterns]


def test_a_cue_is_restored_after_training_and_can_be_painted(open_window, settle, qtbot):
    window = open_window("autoassociator")
    view = window.view("Settling")
    assert wrong(view) == [10, 10, 0]
    window.press("run")
    settle(window)
    assert wrong(view) == [10, 0, 0]

    qtbot.mouseClick(view.next, Qt.MouseButton.LeftButton)
    settle(window)
    assert window.session.snapshot.frame.event == "L"
    energy = view.table()["energy"]
    assert len(energy) == window.session.snapshot.frame.cycle > 5
    assert np.diff(energy).max() < 1e-4

    right = np.setdiff1d(np.arange(100), view.canvas.patterns[0].wrong)[0]
    cell = view.canvas.grids[0].cell(int(right)).center().toPoint()
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=cell)
    settle(window)
    assert wrong(view) == [11, 0, 0]

    window.session.set("noise", 0.2)
    settle(window)
    qtbot.mouseClick(view.replay, Qt.MouseButton.LeftButton)
    settle(window)
    assert wrong(view) == [20, 0, 0]


def test_each_earlier_cue_leaves_one_named_trace(open_window, settle, qtbot):
    window = open_window("autoassociator")
    view = window.view("Settling")
    window.session.init(seed=15)  # the lesson's seed
    window.press("run")
    for noise in (0.05, 0.2, 0.3):
        settle(window)
        window.session.set("noise", noise)
        settle(window)
        qtbot.mouseClick(view.replay, Qt.MouseButton.LeftButton)
    settle(window)
    view.canvas.grab()
    *traces, _, names = view.canvas.drawn.plots[0].marks
    assert names.texts == ("X, 30 wrong", "X, 20 wrong", "X, 5 wrong")
    assert [len(each.x) for each in traces] == [10, 14, 17]


def test_it_follows_training_cycle_by_cycle(open_window, settle):
    window = open_window("autoassociator")
    for level in ("epoch", "cycle", "cycle", "cycle"):
        window.session.step(level)
        settle(window)
    view = window.view("Settling")
    assert view.caption.text() == f"Training on {window.session.snapshot.frame.event}"
    assert view.table().rows == 3


def test_it_traces_activity_where_there_is_no_energy(open_window):
    project = plusphase.open_project("self_org").edit({"views": {"S": {"kind": "settling"}}})
    assert open_window(project).view("S").table()["act"][-1] > 1


def test_a_cue_that_is_no_version_of_the_target_has_no_wrong_units(open_window):
    views = {"views": {"S": {"kind": "settling"}}}
    view = open_window(plusphase.open_project("pattern_associator").edit(views)).view("S")
    cue, _, target = view.canvas.patterns
    assert (cue.size, cue.verdict) == (target.size, "")
