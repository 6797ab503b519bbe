"""Damage to each route of reading. FIRST_SEED picks the block of networks for the slow test."""

from collections import Counter

import pytest

from plusphase import Simulation, open_project
from plusphase_app.views.tables.events import response_table
from tests.support.seeds import finished


def errors(sims, route):
    """The mean count of each class, by concreteness and in all."""
    counts = Counter()
    for sim in sims:
        sim.set({"route": route})
        for (kind, name), count in sim.test("Reading").groups["error"].items():
            counts[kind, name] += count / len(sims)
            counts[name] += count / len(sims)
    return counts


def check(sims):
    assert errors(sims, "INTACT")["correct"] >= 39
    surface, deep = errors(sims, "NO_SEMANTIC"), errors(sims, "NO_DIRECT")
    assert surface["visual"] > 0.9 * (40 - surface["correct"]) > 0
    assert surface["semantic"] == surface["blend"] == 0
    assert deep["abstract", "semantic"] > 2 * deep["concrete", "semantic"]


def test_the_shipped_network_shows_both_dyslexias():
    check([Simulation(open_project("dyslexia")).load_weights("trained")])


@pytest.mark.slow
def test_so_do_new_networks():
    check(finished("dyslexia"))


def test_the_features_that_all_abstract_words_share_do_not_make_them_near():
    def semantic(project):
        sim = Simulation(project).load_weights("trained")
        return errors([sim], "NO_DIRECT")["abstract", "semantic"]

    project = open_project("dyslexia")
    assert semantic(project.edit({"statistics.error.near.sense.without": []})) > semantic(project)


def test_the_table_names_each_answer_and_judges_it_by_its_sound():
    sim = Simulation(open_project("dyslexia")).load_weights("trained")
    sim.set({"route": "NO_SEMANTIC"})
    table = response_table(sim, "Reading")
    wrong, word, kind, answer, named = table.column_sets()[-1]
    assert (kind.title, answer.title, named.title) == ("concreteness", "answered", "class")
    assert list(wrong.values) == list(word.values != answer.values)
    assert 0 < wrong.values.sum() == (named.values != "correct").sum() < 10
