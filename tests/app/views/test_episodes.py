from dataclasses import replace

import numpy as np

from plusphase_app.plotting.marks import Band, Line


def test_the_peak_walks_back_from_the_reward_to_the_stimulus(open_window, settle):
    window = open_window("rl_cond")
    ticks, heat = window.show_view("ticks"), window.show_view("heat_map")
    window.session.step("epoch")
    settle(window)
    assert ticks.canvas.plots[0].note == "value · episode 1"
    marks = ticks.canvas.plots[1].marks
    (line,) = [mark for mark in marks if isinstance(mark, Line) and mark.strength == 1]
    assert line.x[line.y.argmax()] == 16
    strips = {mark.name: list(mark.x) for mark in marks if isinstance(mark, Band)}
    assert strips == {"CS1": [1.5, 15.5], "US": [15.5, 16.5]}
    assert heat.canvas.plots[0].y.high == 10.5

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
    view = window.show_view("heat_map")
    for level in ("epoch", "trial", "epoch", "epoch", "trial"):
        before = window.session.snapshot.trial_log
        window.session.step(level)
        settle(window)
        view._log, snapshot = before, window.session.snapshot
        followed = view._follow(replace(snapshot, running=True))
        assert np.array_equal(followed["td"], snapshot.trial_log["td"])
