import numpy as np
import pytest

from plusphase_app.views.stimulus.sheet import key_to
from tests.support.mouse import LEFT, drag


@pytest.fixture
def window(open_window):
    return open_window("receptive_field")


def test_moving_growing_and_inverting_the_spot(window, settle, qtbot):
    view = window.view("stimulus")
    assert view.result.cells["On_centre"] > 0.9
    drag(view.canvas, view.sheet.pixel(0, 0), view.sheet.pixel(6, 0))
    settle(window)
    assert (view.stimulus.x, view.result.cells["On_centre"]) == (6, 0)
    assert window.session.snapshot.frame.values("Retina").reshape(21, 21)[10, 16] == 1

    drag(view.canvas, view.sheet.pixel(0.2, 0))
    qtbot.mouseClick(view.dark_button, LEFT)
    settle(window)
    assert view.result.cells["Off_centre"] > 0.9
    drag(view.canvas, view.sheet.knobs(view.stimulus)["size"], view.sheet.pixel(0, 10))
    settle(window)
    assert view.stimulus.size == pytest.approx(20, abs=0.2)
    assert view.result.cells["Off_centre"] < 0.05


def test_turning_a_bar_moves_along_the_chosen_cells_tuning_curve(window, settle):
    view = window.view("stimulus")
    window.press("shine", "horizontal")
    drag(view.canvas, view.meters["Oriented 90°"].center())
    settle(window)
    assert window.session.selection == ("Oriented", 2)
    table = view.table()
    assert table["angle"][table["answer"].argmax()] == 90
    assert view.result.at == pytest.approx((0, 0), abs=1e-5)
    drag(view.canvas, view.sheet.knobs(view.stimulus)["angle"], view.sheet.pixel(0, -5))
    settle(window)
    assert view.result.at == pytest.approx((90, 1), abs=0.01)


def test_it_follows_the_events_that_run(window, settle):
    window.press("step")
    window.press("step")
    settle(window)
    view = window.view("stimulus")
    assert view.shape_box.currentText() == "even"
    assert max(view.result.cells.values()) < 1e-5


def test_the_key_says_where_each_signs_scale_ends():
    texts = [text for _, text in key_to(np.array([0.2, 0.1, -0.03]))]
    assert texts == ["excites, to 0.2", "inhibits, to −0.03"]
    assert len(key_to(np.array([0.2, 0]))) == 1
