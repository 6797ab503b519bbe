import numpy as np
import pytest

import plusphase
from plusphase.errors import PlusphaseError


@pytest.fixture
def window(open_window):
    return open_window(plusphase.load("genrec", epochs=6).project)


def test_by_cycle_it_shows_the_trial_and_a_click_goes_to_that_cycle(window, settle):
    view = window.show_view("trace")
    settle(window)
    assert view.canvas.plots[0].note.startswith("test of")
    window.session.select("Hidden", 1)
    window.press("plot_selection", "net")
    window.press("step")
    settle(window)
    sim, expected = plusphase.load("genrec"), []
    while not sim.trials:
        expected.append(sim.step("cycle").frame().values("Hidden", "net")[1])
    assert np.array_equal(view.table()["Hidden 1 net"], expected)
    view.canvas.clicked.emit(5.2, 0)
    settle(window)
    assert window.session.snapshot.frame.cycle == 5
    assert view.table().rows == len(expected)
    with pytest.raises(PlusphaseError, match="units 0 to 2"):
        view.plot("Hidden 7 act")


def test_past_trials_are_replayed_with_the_changes_made_on_the_way(window, settle):
    view, sim, expected = window.show_view("trace"), plusphase.load("genrec", epochs=6), []
    for trial in range(24):
        if trial == 6:
            sim.lesion_units("Hidden", [0])
        expected.append(sim.step("trial").frame().values("Output", "act_m")[0])
    for _ in range(6):
        window.press("step")
        settle(window)
    window.session.change("Lesion", lambda sim: sim.lesion_units("Hidden", [0]))
    window.press("run")
    window.press("plot", "Output A act")
    window.press("plot_by", "trial")
    settle(window)
    assert np.array_equal(view.table()["Output A act"], expected)
    view.canvas.clicked.emit(10, 0)
    settle(window)
    frame = window.session.snapshot.frame
    assert (frame.epoch, frame.trial, frame.values("Output", "act_m")[0]) == (3, 2, expected[9])
    window.press("plot_by", "epoch")
    settle(window)
    assert np.allclose(view.table()["Output A act"], np.reshape(expected, (6, 4)).mean(1))


def test_the_axis_holds_still_and_the_threshold_follows_its_parameter(open_window, settle):
    window = open_window("detector")
    view = window.show_view("Settling")
    window.session.set("xcal.threshold", 0.45)
    for _ in range(2):
        window.press("test_trial")
        settle(window)
    (plot,) = view.canvas.plots
    assert (plot.y.high, plot.marks[0].name, *set(plot.marks[0].y)) == (1, "v_m threshold", 0.45)
    assert plot.note == "test of 1"
    window.press("init")
    settle(window)
    window.press("test_trial")
    settle(window)
    assert view.canvas.plots[0].note == "test of 0"  # a new run's tests begin at the first event


def test_a_run_of_one_trial_is_drawn_as_it_goes_on_a_still_axis(open_window, settle, qtbot):
    window = open_window("necker_cube")
    view, session = window.show_view("Rivalry"), window.session
    settle(window)
    session.set_pace("watch")
    window.press("run")
    qtbot.waitUntil(lambda: 1 < view.table().rows < 100, timeout=20_000)
    assert view.canvas.plots[0].x.high == 100
    window.press("stop")
