from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import plusphase
from plusphase.formats.project_save import save_project
from plusphase_app.plotting.marks import Band, Line, Picture


def test_the_peak_walks_back_from_the_reward_to_the_stimulus(open_window, settle):
    window = open_window("rl_cond")
    ticks, heat = window.show_view("Episode"), window.show_view("History")
    window.session.step("epoch")
    settle(window)
    assert ticks.canvas.plots[0].note == "value · episode 1"
    marks = ticks.canvas.plots[1].marks
    (line,) = [mark for mark in marks if isinstance(mark, Line) and mark.strength == 1]
    assert line.x[line.y.argmax()] == 16
    strips = {mark.name: list(mark.x) for mark in marks if isinstance(mark, Band)}
    assert strips == {"CS1": [1.5, 15.5], "US": [15.5, 16.5]}
    assert heat.canvas.plots[0].y.high == 10.5
    assert ticks.canvas.plots[1].y.least_tick == 0  # a strip is no negative error

    window.press("run")
    settle(window)
    peaks = heat.canvas.plots[0].marks[0].values.argmax(axis=1)
    assert (len(peaks), peaks[0], peaks[-1]) == (100, 16, 2)
    assert (np.diff(peaks) <= 0).all()
    assert heat.table().rows == 2000

    window.session.playback.scrub_epoch(12)
    settle(window)
    table = ticks.table()
    assert set(table["episode"]) == {12}
    assert table["tick"][table["td"].argmax()] == peaks[11]


def test_following_a_run_by_its_new_epochs_gives_the_whole_log(open_window, settle):
    window = open_window("rl_cond")
    view = window.show_view("History")
    for level in ("epoch", "trial", "epoch", "epoch", "trial"):
        before = window.session.snapshot.trial_log
        window.session.step(level)
        settle(window)
        view._log, snapshot = before, window.session.snapshot
        followed = view._follow(replace(snapshot, running=True))
        assert np.array_equal(followed["td"], snapshot.trial_log["td"])


def test_the_button_turns_each_curve_into_a_heat_map(open_window, settle, qtbot):
    window = open_window("rl_cond")
    view = window.show_view("Episode")
    for _ in range(2):
        window.session.step("epoch")
        settle(window)
    assert view.table().rows == 20
    qtbot.keyClick(view.heat_button, Qt.Key.Key_Space)
    settle(window)
    pictures = [plot.marks[0] for plot in view.canvas.plots]
    assert [(each.label, each.values.shape) for each in pictures] == [
        ("value", (2, 20)),
        ("td", (2, 20)),
    ]
    assert view.table().rows == 40


def test_a_stored_heat_map_opens_by_its_old_kind_and_is_saved_in_the_new(open_window, tmp_path):
    path = save_project(plusphase.open_project("rl_cond"), tmp_path / "old.proj").path
    new = path.read_text("utf-8")
    old = new.replace('"ticks", place = "right", heat_map = true', '"heat_map", place = "right"')
    assert old != new
    path.write_text(old, "utf-8")
    project = plusphase.open_project(path)
    assert project.spec.views == plusphase.open_project("rl_cond").spec.views
    window = open_window(project)
    assert window.show_view("heat_map") is window.view("History")
    assert isinstance(window.view("History").canvas.plots[0].marks[0], Picture)

    path.write_text(old + "# An edit from outside, which the save must merge.\n", "utf-8")
    saved = save_project(project.edit({"views.History.heat_map": None}), path)
    assert "heat_map" not in saved.text


@pytest.mark.slow
def test_a_strip_does_not_take_a_curves_colour(open_window, settle):
    window = open_window("sir")
    view = window.show_view("Dopamine")
    window.session.step("epoch")
    settle(window)
    marks = [mark for plot in view.canvas.plots for mark in plot.marks]
    strips, curves = ({m.color.name() for m in marks if isinstance(m, k)} for k in (Band, Line))
    assert len(strips) == 3
    assert not strips & curves
