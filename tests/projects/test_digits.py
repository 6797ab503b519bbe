import numpy as np
import pytest

import plusphase
from tests.support.seeds import SEEDS, also_quickly, ends, quick_and_slow, shown


@pytest.fixture(scope="module")
def shipped():
    return plusphase.load("digits").load_weights("trained")


@also_quickly
def test_at_least_95_percent_of_held_out_digits_are_read(seeds, result):
    read = 100 - ends("digits", "test_err", seeds)
    assert read.min() >= 95
    claim = "Held-out digits read, %: the mean/the worst run"
    result("digits", claim, ours=shown([read.mean(), read.min()], 1))


def test_no_held_out_digit_is_trained_on(shipped):
    train, test = (set(shipped.events(name).names) for name in ("Train", "Test"))
    assert (len(train), len(test), len(train | test)) == (1348, 449, 1797)


def test_the_shipped_weights_make_the_mistakes_that_the_lesson_names(shipped):
    outcome = shipped.test("Test")
    written, read = outcome.pattern("Digit").argmax(1), outcome.act("Digit").argmax(1)
    assert (written != read).sum() == 10
    assert ((written == 8) & (read == 1)).sum() == 3


@quick_and_slow
def test_reading_fades_gradually_with_damage(shipped, result):
    sim = shipped.fork()

    def misread(share, draw):
        return sim.restore().lesion("Hidden", share, draw).test("Test").totals["test_err"]

    errors = [np.mean([misread(share, draw) for draw in SEEDS]) for share in (0.3, 0.5, 1)]
    assert errors == pytest.approx([12, 27, 90], abs=4)
    claim = "Misread, %, by the shipped weights with 30%/50%/all of Hidden silenced, in 20 draws"
    result("digits", claim, ours=shown(errors, 0))


def test_few_pictures_are_overfitted():
    sim = plusphase.load("digits", held_out=0.95).run()
    assert len(sim.events()) == 90
    assert sim.final == pytest.approx({"train_err": 0, "test_err": 11}, abs=1)
