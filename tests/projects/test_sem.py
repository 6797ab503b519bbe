"""Meaning from co-occurrence, on three seeds. The first is the shipped network."""

from functools import cache

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.analysis.words import likeness
from tests.support.seeds import shown

pytestmark = pytest.mark.slow


@cache
def trained():
    return [Simulation(open_project("sem"), seed).run() for seed in range(3)]


@cache
def shipped():
    return Simulation(open_project("sem")).load_weights("trained")


def alike(first, second):
    """In each seed, and last in the shipped network."""
    return np.array([likeness(sim, first, second).correlation for sim in (*trained(), shipped())])


def test_the_shipped_weights_are_the_first_seeds_to_three_digits():
    assert np.allclose(
        shipped().weights.values, trained()[0].weights.values, rtol=0.0051, atol=1e-30
    )


def test_words_that_keep_the_same_company_are_alike(result):
    near, far = alike("salmon", "shark"), alike("salmon", "piano")
    assert near.min() > 0.5 > 0 > far.max()
    assert round(near[-1], 2) == 0.75
    assert alike("north", "south").min() > 0.5
    new = Simulation(open_project("sem"))
    assert all(abs(likeness(new, "salmon", each).correlation) < 0.15 for each in ("shark", "piano"))
    claim = "Correlation of salmon with shark; with piano, seeds 0–2"
    result(
        "sem", claim, ours=f"{shown(near[:3])}; {shown(far[:3])}", source="0.4; 0.06, for its pairs"
    )


def test_an_added_word_shifts_a_sense(result):
    fish, singer = (alike("bass", each) for each in ("salmon", "choir"))
    less, more = (alike("bass voice", each) for each in ("salmon", "choir"))
    assert fish[-1] > singer[-1]
    assert (less < np.minimum(fish - 0.2, 0.1)).all()
    assert (more > singer).all()
    for word, before, after in (("salmon", fish, less), ("choir", singer, more)):
        result(
            "sem",
            f"{word.title()} with bass; with bass voice",
            ours=f"{shown(before[:3])}; {shown(after[:3])}",
            source="the sense shifts",
        )


def test_the_quiz_is_passed_without_a_shared_word(result):
    events = shipped().events("Quiz")
    items = events.pattern("Words").reshape(20, 4, -1)
    assert not (items[:, :1] * items[:, 1:]).any()
    before = [
        Simulation(open_project("sem"), seed).test("Quiz").totals["quiz"] for seed in range(3)
    ]
    after = [sim.final["quiz"] for sim in trained()]
    assert min(after) >= 80 > 60 > max(before)
    assert shipped().test("Quiz").totals["quiz"] == 100
    result(
        "sem",
        "Quiz score in %, before; after learning",
        ours=f"{shown(before)}; {shown(after)}",
        source="80 after",
    )


def test_one_word_drives_as_strongly_as_a_paragraph_only_if_its_pattern_is_expected():
    sim = Simulation(open_project("sem"))
    assert likeness(sim, "sea", "ship").activity.max() > 0.3
    sim.set({"xcal.layers.Words.expected_from_pattern": False})
    assert likeness(sim, "sea", "ship").activity.max() < 0.01
