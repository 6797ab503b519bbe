import numpy as np
import pytest

import plusphase
from tests.support.seeds import SEEDS, finals, finished


@pytest.fixture(scope="module")
def shipped():
    return plusphase.load("digits").load_weights("trained")


def test_at_least_95_percent_of_held_out_digits_are_read():
    assert finals(finished("digits"), "test_err").max() <= 5


def test_no_held_out_digit_is_trained_on(shipped):
    train, test = (set(shipped.events(name).names) for name in ("Train", "Test"))
    assert (len(train), len(test), len(train | test)) == (1348, 449, 1797)


def test_the_shipped_weights_make_the_mistakes_that_the_lesson_names(shipped):
    outcome = shipped.test("Test")
    written, read = outcome.pattern("Digit").argmax(1), outcome.act("Digit").argmax(1)
    assert (written != read).sum() == 10
    assert ((written == 8) & (read == 1)).sum() == 3


def test_reading_fades_gradually_with_damage(shipped):
    sim = shipped.fork()

    def misread(share, draw):
        return sim.restore().lesion("Hidden", share, draw).test("Test").totals["test_err"]

    errors = [np.mean([misread(share, draw) for draw in SEEDS]) for share in (0.3, 0.5, 1)]
    assert errors == pytest.approx([12, 27, 90], abs=4)


def test_few_pictures_are_overfitted():
    sim = plusphase.load("digits", held_out=0.95).run()
    assert len(sim.events()) == 90
    assert sim.final == pytest.approx({"train_err": 0, "test_err": 11}, abs=1)
