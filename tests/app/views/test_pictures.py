"""The views of vision. A cheap algorithm stands in, so that no other kernel is compiled."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF

from plusphase import open_project
from plusphase.analysis.fields import on_minus_off
from tests.app.window.test_opening import drop
from tests.support.mouse import LEFT, drag


@pytest.fixture
def photographs(open_window):
    gone = dict.fromkeys(["xcal", "controls", "projections.Near", "projections.Inhibition"])
    fewer = {"algorithm": "leabra", "environments.Many.events": 20}
    return open_window(open_project("v1rf").edit(gone | fewer))


@pytest.fixture
def shapes(open_window):
    gone = dict.fromkeys(["xcal", "controls", "stages", "experiments", "views.Experiment", "cover"])
    fewer = {"algorithm": "backprop", "environments.Shapes.events": 20}
    fewer |= {"projections.V1_to_V4": {"from": "V1", "to": "V4"}}
    return open_window(open_project("objrec").edit(gone | fewer))


def shown(window, settle, name):
    view = window.show_view(name)
    settle(window)
    view.grab()
    return view


def test_a_dropped_photograph_is_looked_at_and_then_trained_on(
    photographs, tmp_path, wait, settle, qtbot
):
    window, pixels = photographs, np.zeros((300, 400), np.uint8)
    pixels[:150] = 255
    Image.fromarray(pixels).save(tmp_path / "sky.jpg")
    before = window.session.project
    drop(window, tmp_path / "sky.jpg", wait)
    view = shown(window, settle, "pictures")
    frame = window.session.snapshot.frame
    assert frame.values("LGNon").argmax() // 12 == 6 == frame.values("LGNoff").argmax() // 12 + 1
    tile = view.tiles["sky"]
    drag(view.canvas, tile.center(), tile.center() - QPointF(0, tile.height() / 3))
    settle(window)
    assert window.session.snapshot.frame.values("Image").min() > 0.9
    assert window.session.project is before
    for button in (view.add_button, view.only_button):
        qtbot.mouseClick(button, LEFT)
        settle(window)
    assert window.session.project["environments.Photographs.only"] == ["sky"]
    qtbot.mouseClick(view.remove_button, LEFT)
    settle(window)
    assert window.session.project.spec.environments == before.spec.environments
    assert window.session.project.files == before.files


def test_a_picture_that_cannot_be_used_says_why(photographs, tmp_path, wait, settle, notices):
    (broken := tmp_path / "broken.png").write_text("no")
    drop(photographs, broken, wait)
    settle(photographs)
    notices.expect("broken.png: this picture is damaged")
    photographs.open_project("xor")
    settle(photographs)
    drop(photographs, broken, wait)
    notices.expect("shows pictures")


def test_the_weights_view_subtracts_off_from_on(photographs, settle):
    view, weights = shown(photographs, settle, "Fields"), photographs.session.snapshot.weights
    assert np.array_equal(view.weights, on_minus_off(weights, "On", "Off"))
    assert view.table()["weight"].sum() == pytest.approx(view.weights.sum(), abs=1e-2)
    photographs.press("projection", "Off", "Fields")
    settle(photographs)
    assert np.array_equal(view.weights, weights.matrix("Off"))


def test_fields_come_a_pool_at_a_time_and_a_click_selects_their_unit(shapes, settle):
    view = shown(shapes, settle, "fields")
    drag(view.canvas, view.mosaic.tile(8).rect.center())
    assert shapes.session.selection == ("V4", 15 * 35 + 15)
    usual = view.pages.chosen
    shapes.press("fields_of", "IT")
    shapes.press("fields_in", "Output")
    settle(shapes)
    assert view.result.fields.shape == view.result.tuning.shape == (100, 20)
    assert view.table().rows == 100
    shapes.press("fields_of", "V4")
    settle(shapes)
    assert view.pages.chosen == usual


def test_the_pad_filters_a_drawing_where_it_is_or_in_the_middle(shapes, settle, qtbot):
    pad = shown(shapes, settle, "pad")
    corners = ((0.1, 0.3), (0.1, 0.1), (0.3, 0.1))
    drag(pad.canvas, *(pad.paper.topLeft() + QPointF(*at) * pad.paper.width() for at in corners))
    boxes = []
    for _ in range(2):
        settle(shapes)
        frame = shapes.session.snapshot.frame
        assert frame.values("V1").max() > 0.5
        inked = np.argwhere(frame.values("Image").reshape(40, 40) > 0.3)
        boxes.append([*inked.min(axis=0), *inked.max(axis=0)])
        pad.fit_button.click()
    assert np.array(boxes) == pytest.approx(np.array([[9, 9, 30, 30], [27, 3, 36, 12]]), abs=1)
