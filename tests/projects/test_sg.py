"""The sentence gestalt. Every test is slow, since its context needs a kernel of its own."""

import runpy
import shutil
from pathlib import Path

import pytest

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.layer_analysis import LayerAnalysis

pytestmark = pytest.mark.slow
FOLDER = Path(__file__).parents[2] / "projects" / "sg"
PARTS = ("verb", "patient", "agent")


def trained():
    return plusphase.load("sg").load_weights("trained")


def errors(sim):
    test = sim.test("Fresh")
    return {kind: n for (kind,), n in test.groups["fresh"].items()} | {"all": test.totals["fresh"]}


def ratios(sim, asked="each"):
    last = layer_activity(sim, "Memory", "Probes", where={"Word": "?", "asked": asked})
    return {part: LayerAnalysis(last, part, "cosine").ratio for part in PARTS}


def listed(figures, *keys, digits=0):
    return ", ".join(f"{figures[key]:.{digits}f}" for key in keys)


def test_the_shipped_network_answers_most_roles_and_needs_its_context(result):
    intact, cut = errors(trained()), errors(trained().set(damage=1))
    assert intact["all"] < 17
    assert intact["stated"] < 10 < 60 < cut["stated"]
    assert intact["ambiguous"] < 15 < 60 < cut["ambiguous"]
    claim = "Shipped weights: % wrong on fresh sentences, in all and on stated fillers"
    result("sg", claim, ours=listed(intact, "all", "stated"), source="17; 7 if unambiguous (Go)")
    claim = "Shipped weights: % of ambiguous words misread, with and without the context"
    result("sg", claim, ours=f"{intact['ambiguous']:.0f}, {cut['ambiguous']:.0f}")


def test_its_probes_cluster_by_verb_unless_it_is_only_asked_who(result):
    each, who, untrained = (
        ratios(trained()),
        ratios(trained(), "agent"),
        ratios(plusphase.load("sg")),
    )
    assert each["verb"] < each["patient"] < each["agent"] < 0.9 < untrained["verb"]
    assert who["agent"] < 0.5 < who["verb"]
    claim = "Shipped weights: the probes' distance ratio by verb, patient and agent"
    result("sg", claim, ours=listed(each, *PARTS, digits=2), source="verb first (Go)")


def test_it_gives_the_answers_that_the_lesson_quotes():
    test = trained().test("Tests")
    said = dict(zip(test.events.names, test.labels["tests"], strict=True))
    quoted = {
        "Agent? farmer cut rope with axe.": "farmer",
        "Patient? farmer cut rope with axe.": "rope",
        "Agent? sailor thanked artist.": "sailor",
        "Agent? sailor was thanked by artist.": "artist",
        "Patient? baker fed crane…": "crane-bird",
        "Patient? baker mended crane…": "crane-hoist",
        "Action? artist drew…": "drew-sketched",
        "Action? sailor drew…": "drew-hauled",
        "Patient? seal…": "seal-animal",
        "Patient? seal was mended by artist.": "seal-gasket",
        "Action? farmer beat sailor.": "thanked",
        "Patient? sailor drew something…": "water",
        "Instrument? sailor drew something.": "bucket",
        "Instrument? baker washed shirt with needle…": "soap",
    }
    assert {question: said[question] for question in quoted} == quoted
    assert (test.stats["tests"].sum(), len(test.events)) == (10, 96)


def test_three_new_networks_learn_most_of_it_in_a_quarter_of_the_run(result):
    project = plusphase.open_project("sg").set({"training.epochs": 50})
    sims = [plusphase.Simulation(project, seed).run() for seed in range(3)]
    wrong, apart = [errors(sim) for sim in sims], [ratios(sim) for sim in sims]
    # A network that knew the words, but not their contexts, would miss half of the ambiguous ones.
    assert all(each["all"] < 25 and each["ambiguous"] < 40 for each in wrong)
    assert all(each["verb"] < 0.85 for each in apart)
    claim = "Seeds 0–2 after 50 of the 200 epochs: % wrong in all, and on ambiguous words"
    result("sg", claim, ours="; ".join(listed(each, "all", "ambiguous") for each in wrong))
    claim = "The same runs: the distance ratio by verb, patient and agent"
    result("sg", claim, ours="; ".join(listed(each, *PARTS, digits=2) for each in apart))


def test_the_tables_are_the_scripts_and_no_tested_wording_is_trained(tmp_path):
    runpy.run_path(shutil.copy(FOLDER / "make_sentences.py", tmp_path), run_name="__main__")
    made = {each.name: each.read_text("utf-8") for each in tmp_path.glob("*.tsv")}
    assert made == {each.name: each.read_text("utf-8") for each in FOLDER.glob("*.tsv")}
    sim = plusphase.load("sg")
    training, *tested = (
        {name.partition(" ")[2] for name in sim.events(each).names if name.endswith(".")}
        for each in ("Training", "Fresh", "Tests")
    )
    assert all(each and training.isdisjoint(each) for each in tested)
