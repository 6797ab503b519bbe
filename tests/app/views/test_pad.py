import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.support.digit_strokes import written
from tests.support.mouse import LEFT, drag, right_click


@pytest.fixture
def window(open_window, settle):
    window = open_window("digits")
    window.session.load_weights("trained")
    settle(window)
    return window


def write(pad, strokes, **more):
    for stroke in strokes:
        points = (pad.paper.topLeft() + QPointF(x, y) * pad.paper.width() for x, y in stroke)
        drag(pad.canvas, *points, **more)


@pytest.mark.slow
def test_digits_drawn_large_small_and_off_centre_are_mostly_read(window, settle, qtbot):
    pad, rng, right = window.view("pad"), np.random.default_rng(0), []
    for digit, style, _ in np.ndindex(10, 2, 2):
        qtbot.mouseClick(pad.clear_button, LEFT)
        write(pad, written(digit, style, rng))
        settle(window)
        right.append(pad.result.winner == str(digit))
    assert np.mean(right) >= 0.7, f"{sum(right)} of {len(right)}"


def test_it_answers_while_the_pen_is_down_and_the_network_shows_the_drawing(window, settle):
    pad, pictures = window.view("pad"), set()

    def look():
        settle(window)
        pictures.add(pad.result.picture.tobytes())

    write(pad, [[(0.2, 0.2), (0.7, 0.2), (0.5, 0.5), (0.4, 0.8)]], between=look)
    look()
    assert len(pictures) == 4
    assert np.array_equal(window.session.snapshot.frame.values("Image"), pad.result.picture)
    assert pad.table()["act"].sum() == pytest.approx(1)
    right_click(pad.canvas, pad.paper.center())
    settle(window)
    assert pad.result.winner == ""


def test_the_answer_follows_the_weights(window, settle):
    pad = window.view("pad")
    write(pad, written(0, 0, np.random.default_rng(0)))
    settle(window)
    assert pad.result.answers["0"] > 0.5
    window.press("init")
    settle(window)
    assert max(pad.result.answers.values()) < 0.5
