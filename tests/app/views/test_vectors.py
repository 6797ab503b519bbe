from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from plusphase import PlusphaseError
from plusphase.analysis.one_unit import angle_between, length
from plusphase_app.painting.split_layout import SplitLayout
from plusphase_app.theme import Theme
from tests.support.mouse import drag


@pytest.fixture
def window(open_window):
    return open_window("neuron")


def weights(window):
    return window.session.snapshot.weights.receiving("Weights", 0)


def test_it_opens_on_the_first_event_and_follows_steps_and_choices(window, settle):
    view = window.view("vectors")
    assert view.result.output == pytest.approx(1.3)
    window.press("step")
    window.press("step")
    settle(window)
    assert view.neuron.x.tolist() == [1, 0, 0]
    window.session.set("example", "UNEQUAL")
    settle(window)
    assert view.result.output == pytest.approx(3.1)
    assert view.table()["product"] == pytest.approx([0.5, 0.5, 2.1])


def test_dragging_the_input_onto_the_weights_keeps_its_length_and_peaks(window, settle):
    view = window.view("vectors")
    x, w = view.neuron.x, view.neuron.w
    drag(view.canvas, view.diagram.tip(x), view.diagram.tip(w * 1.03 * length(x) / length(w)))
    settle(window)
    assert angle_between(view.neuron.x, w) < 1
    assert view.result.output == pytest.approx(1.5, abs=1e-3)
    assert window.session.snapshot.frame.values("Neuron") == pytest.approx(1.5, abs=1e-3)


def test_a_drag_of_the_weights_is_one_undoable_step(window, settle):
    view = window.view("vectors")
    tips = [view.diagram.tip(share * view.neuron.w) for share in (1, 0.8, 0.5, -1)]
    drag(view.canvas, *tips, between=lambda: settle(window))
    settle(window)
    assert weights(window) == pytest.approx(-1, abs=0.02)
    assert view.result.output == pytest.approx(-1.3, abs=0.02)
    window.press("undo")
    settle(window)
    assert weights(window).tolist() == view.neuron.w.tolist() == [1, 1, 1]


def test_a_slider_sets_one_weight_even_to_nothing(window, settle):
    view = window.view("vectors")
    track = view.sums.sliders["w", 2]
    drag(view.canvas, track.center(), track.center() - QPointF(track.width(), 0))
    settle(window)
    assert weights(window).tolist() == [1, 1, -5]
    for unit in range(3):
        drag(view.canvas, view.sums.sliders["w", unit].center())
    settle(window)
    assert not weights(window).any()
    assert view.result.output == 0


def test_the_output_function_is_the_algorithms_own(window, settle):
    window.session.set("units", "logistic")
    window.session.set("threshold", 1)
    window.press("turn_input", "90")
    settle(window)
    answer = window.view("vectors").result
    assert answer.outputs == pytest.approx(1 / (1 + np.exp(1 - answer.sums)), abs=1e-5)
    assert answer.output == pytest.approx(1 / (1 + np.e), abs=1e-5)
    with pytest.raises(PlusphaseError, match="not a number of degrees"):
        window.view("vectors").turn_input("nan")


def test_beside_a_projected_lesson_the_sliders_get_the_whole_width(qapp):
    picture = QImage(600, 560, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        bench = SplitLayout.laid_out(painter, QRectF(picture.rect()), Theme(projector=True))
        parts = bench.with_table(200)
    assert parts[1].width() > 550
    assert not any(a.intersects(b) for a, b in combinations(parts, 2))


def test_a_threshold_is_drawn_upright_and_in_its_place(window, settle):
    window.session.set("units", "threshold")
    window.session.set("threshold", 1.4)
    settle(window)
    curve = window.view("vectors").result
    assert curve.outputs.tolist() == [0, 0, 1, 1]
    assert curve.sums[1:3] == pytest.approx([1.4, 1.4], abs=0.01)
