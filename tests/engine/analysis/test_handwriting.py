import numpy as np
import pytest

import plusphase
from plusphase.analysis.handwriting import WritingStyle

SEVEN = [np.array([(0, 10), (7, 10), (2, 0)], float), np.array([(2, 5), (7, 5)], float)]


@pytest.fixture(scope="module")
def hand():
    return WritingStyle.of(plusphase.load("digits").events().pattern("Image"), (8, 8))


def test_place_and_size_do_not_matter(hand):
    moved = [37 * stroke + (-500, 90) for stroke in SEVEN]
    assert hand.picture(moved) == pytest.approx(hand.picture(SEVEN), abs=0.01)


def test_a_drawing_is_upright_with_the_datas_box_and_ink(hand):
    picture = hand.picture(SEVEN).reshape(8, 8)
    assert picture.mean() == pytest.approx(hand.ink, rel=0.05)
    assert picture.any(axis=1).all()
    assert not picture[:, [0, 7]].any()
    assert picture[7].sum() > 2 * picture[0].sum()


def test_a_wobbly_line_stays_a_line(hand):
    line = np.c_[np.random.default_rng(0).normal(0, 0.01, 50), np.linspace(0, 1, 50)]
    assert not hand.picture([line]).reshape(8, 8)[:, [0, 1, 6, 7]].any()


def test_nothing_a_dot_and_a_long_scribble(hand):
    assert not hand.picture([]).any()
    for strokes in ([np.zeros((1, 2))], list(np.random.default_rng(0).random((500, 20, 2)))):
        picture = hand.picture(strokes)
        assert 0 <= picture.min() < picture.max() <= 1
