"""Reading aloud. A whole run is too long for a test, so the shipped network stands for its end."""

from functools import cache

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.analysis.words import say, strongest, unit_words
from tests.support.seeds import shown

pytestmark = pytest.mark.slow
KINDS = "consistent", "inconsistent", "ambiguous", "exception"
LISTS = "regular", "homophone", "exception-like", "long onset"


@cache
def shipped():
    return Simulation(open_project("ss")).load_weights("trained")


def test_the_shipped_network_reads_its_words(result):
    events = shipped().events()
    drawn = [events.training_order(np.random.default_rng(n), False) for n in range(3)]
    errors = shipped().test(events.picked(np.concatenate(drawn))).totals["pct_err"]
    assert errors < 2.5
    result(
        "ss",
        "Shipped: % misread of 3,000 words drawn as in training",
        ours=shown(errors, 1),
        source="1–2",
    )
    by_kind = [shipped().test("Probes").groups["pct_err"][kind,] for kind in KINDS]
    assert by_kind[0] < by_kind[3] < 10
    result("ss", f"Shipped: % misread of {', '.join(KINDS)} words", ours=shown(by_kind, 1))


def test_it_reads_most_nonwords_in_some_place(result):
    outcome = shipped().test("Nonwords")
    names, right = np.array(outcome.events.names), 1 - outcome.stats["nonword_err"]
    lists = [outcome.events.labelled({"kind": kind}) for kind in LISTS]
    every = [100 * right[each].mean() for each in lists]
    best = [100 * np.mean([right[names == n].max() for n in set(names[each])]) for each in lists]
    assert min(every) > 45
    assert np.mean(best) > 80
    assert Simulation(open_project("ss")).test("Nonwords").totals["nonword_err"] == 100
    claim = f"Shipped: % right of {', '.join(LISTS)} nonwords"
    result("ss", f"{claim}, at the best place", ours=shown(best, 0), source="79–98, on other lists")
    result("ss", f"{claim}, over all places", ours=shown(every, 0))


def test_exceptions_are_slower_but_frequency_hardly_counts(result):
    times = shipped().test("Probes").groups["rt"]
    high, low = (np.array([times[kind, often] for kind in KINDS]) for often in ("high", "low"))
    assert 1.5 < (high + low)[3] / 2 - (high + low)[0] / 2 < 2.5
    assert abs(high - low).max() < 1
    claim = "Shipped: cycles to the vowel for those kinds of word, common; rare"
    result("ss", claim, ours=f"{shown(high, 1)}; {shown(low, 1)}", source="no effect of frequency")


def test_damage_hurts_exceptions_most():
    for seed in range(3):
        sim = Simulation(open_project("ss"), seed).load_weights("trained").set({"damage": 0.2})
        errors = sim.test("Probes").groups["pct_err"]
        assert 10 < errors["consistent",] < errors["exception",]


def test_the_lessons_words_and_units():
    sim = shipped()
    for word, vowel in (("gave", "ay"), ("have", "a"), ("mave", "ay")):
        assert say(sim, word).answers == [[word[0]] * 3 + [vowel] + ["v"] * 3] * 4
    answers = say(sim, "vard").answers
    assert {" ".join(each[3:]) for each in answers} == {"ah r d d"}
    assert [each[:3] for each in answers].count(["v"] * 3) == 1
    names, link = unit_words(sim.project, sim.layout, "Spelling"), "Spelling_to_Letters"
    for letters in (["e 5", "i 3", "a 3"], ["t 3", "s 2"]):
        unit = np.nanargmax(sim.weights.sending(link, names.index(letters[0])))
        best = strongest(sim.weights.receiving(link, unit), names, len(letters))
        assert {names[each] for each in best} == set(letters)


def test_new_networks_begin_to_read(result):
    sims = [Simulation(open_project("ss").limited(10), seed).run() for seed in range(3)]
    words, nonwords = ([sim.final[name] for sim in sims] for name in ("pct_err", "nonword_err"))
    assert max(words) < 80
    assert max(nonwords) < 90
    result(
        "ss",
        "% of words misread in epoch 10, seeds 0–2",
        ours=shown(words, 0),
        source="76 in epoch 9",
    )
