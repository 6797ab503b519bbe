"""Damage to each route of reading."""

from collections import Counter

from plusphase import Simulation, open_project
from plusphase_app.views.tables.events import response_table
from tests.support.seeds import finished, in_blocks, shown


def errors(sims, route):
    """The mean count of each class, by concreteness and in all."""
    counts = Counter()
    for sim in sims:
        tested = sim.fork().set({"route": route}).test("Reading")
        for (kind, name), count in tested.groups["error"].items():
            counts[kind, name] += count / len(sims)
            counts[name] += count / len(sims)
    return counts


def check(sims):
    whole, surface, deep = (errors(sims, each) for each in ("INTACT", "NO_SEMANTIC", "NO_DIRECT"))
    assert whole["correct"] >= 39
    assert surface["visual"] > 0.9 * (40 - surface["correct"]) > 0
    assert surface["semantic"] == surface["blend"] == 0
    assert deep["abstract", "semantic"] > 2 * deep["concrete", "semantic"]
    return whole, surface, deep


def test_the_shipped_network_shows_both_dyslexias():
    check([Simulation(open_project("dyslexia")).load_weights("trained")])


@in_blocks
def test_so_do_new_networks(seeds, result):
    whole, surface, deep = check(finished("dyslexia", seeds))
    result("dyslexia", "Words read, of 40", ours=shown(whole["correct"], 1), source="39 (Go)")
    ours = shown([surface["visual"], 40 - surface["correct"] - surface["visual"]], 1)
    result("dyslexia", "Without semantics: visual errors/all others", ours=ours, source="visual")
    ours = shown([deep[kind, "semantic"] for kind in ("abstract", "concrete")], 1)
    claim = "Without the direct route: semantic errors on abstract/concrete words"
    result("dyslexia", claim, ours=ours, source="more on abstract")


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
