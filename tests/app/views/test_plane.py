import pytest

import plusphase
from plusphase_app.views.plane.marks import Rings
from tests.support.mouse import drag, right_click

CORNERS = {"00", "01", "10", "11"}


@pytest.fixture
def window(open_window):
    return open_window("perceptron")


def events(window):
    return window.session.project.spec.environments["AND"].events


def test_a_point_is_added_dragged_learned_and_undone(window, settle):
    view = window.view("plane")
    at = view.canvas.paper.to_pixel
    window.press("run")
    settle(window)
    assert view.canvas.plots[0].title == "0 of 4 wrong"
    drag(view.canvas, at(0.5, 0.5), at(0.3, 0.5), at(0.2, 0.9), between=lambda: settle(window))
    settle(window)
    assert events(window)["p1"] == {"Input": pytest.approx([0.2, 0.9], abs=0.011), "Output": [1]}
    drag(view.canvas, at(0.2, 0.9), at(0.3, 1.1))
    settle(window)
    assert events(window)["p1"]["Input"] == pytest.approx([0.3, 1.1], abs=0.011)
    assert view.canvas.plots[0].title == "1 of 5 wrong"
    rings = [mark.name for mark in view.canvas.plots[0].marks if isinstance(mark, Rings)]
    assert rings == ["wrong"]  # none for the finished run's last trial
    window.press("run")
    settle(window)
    assert view.canvas.plots[0].title == "0 of 5 wrong"
    assert window.session.snapshot.seed == 0
    window.press("undo")
    window.press("undo")
    settle(window)
    assert set(events(window)) == set(view.table()["name"]) == CORNERS


def test_points_are_removed_but_for_the_last(window, settle, notices):
    view = window.view("plane")
    for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
        right_click(view.canvas, view.canvas.paper.to_pixel(x, y))
        settle(window)
    assert list(events(window)) == ["11"]
    notices.expect("last point")


def test_the_regions_and_lines_go_back_with_the_scrubber(open_window, settle):
    window = open_window("xor")
    view = window.view("plane")
    window.press("run")
    settle(window)
    assert [each.name for each in view.classification.boundaries] == ["h1", "h2"]
    assert view.classification.answers.max() > 0.8
    window.session.playback.scrub_epoch(100)
    settle(window)
    assert view.classification.answers == pytest.approx(0.5, abs=0.03)


def test_a_users_table_of_three_classes_is_shown_but_not_edited(open_window, settle):
    table = b"x1,x2,Output\n10,200,a\n20,300,b\n30,100,c\n"
    changes = {
        "layers.Output": {"size": 3, "role": "target", "units": ["a", "b", "c"]},
        "environments": {"Rows": {"kind": "table", "file": "rows.csv"}},
        "choices": None,
    }
    window = open_window(plusphase.open_project("perceptron").edit(changes, {"rows.csv": table}))
    view, project = window.view("plane"), window.session.project
    assert view.table()["class"].tolist() == ["a", "b", "c"]
    drag(view.canvas, view.canvas.paper.to_pixel(15, 150))
    settle(window)
    assert window.session.project is project
    assert not view.tool.isVisible()
