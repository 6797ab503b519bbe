"""The two models that docs/building.md has a student build in the window."""

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton

from plusphase.editing.models import blank_project
from plusphase_app.editor.network_canvas import Part
from tests.support.student import Student

FACTS = {
    "pine": ("plant tree", "grow", "bark roots"),
    "oak": ("plant tree", "grow", "bark roots leaves"),
    "rose": ("plant flower", "grow", "petals roots leaves thorns"),
    "daisy": ("plant flower", "grow", "petals roots leaves"),
    "robin": ("animal bird", "grow move fly", "wings skin"),
    "canary": ("animal bird", "grow move fly sing", "wings skin"),
    "sunfish": ("animal fish", "grow move swim", "gills skin"),
    "salmon": ("animal fish", "grow move swim leap", "gills skin"),
}
RELATIONS = ["isa", "can", "has"]
CLASSES = {"agent": "boy, girl, dog", "food": "bread, cookie", "verb": "eat, taste"}
NODES = [("agent", "1"), ("verb", "2"), ("food", "0")]


@pytest.fixture
def s(open_window, settle):
    student = Student(open_window(blank_project()), settle)
    student.network.select(Part("projections", "Input_to_Output"))
    student.push(student.network.delete)
    student.session.set("error", "cross_entropy")
    student.session.set("lrate", 0.1)
    student.wait()
    return student


def shape(s, name, count, units=()):
    s.type(s.network.form.name, name)
    s.type(s.network.form.sides[0], str(count))
    s.type(s.network.form.sides[1], "1")
    if units:
        s.type(s.network.form.units, ", ".join(units))


def neighbours(s, layer, average):
    """After Run and Cluster Run: the nearest other leaf to each."""
    s.press("run")
    view = s.window.show_view("cluster")
    s.wait()
    s.choose(view.layers, layer)
    view.cluster_run()
    s.wait()
    s.push(view.more_button)
    opener = next(each for each in view.menu.actions() if "Average by" in each.text())
    menu = opener.menu()  # which PySide 6.9 forgets with the action
    next(each for each in menu.actions() if each.text() == average).trigger()
    view.menu.close()
    s.wait()
    shown = view.canvas.figure.panels[-1].analysis.activity
    distances = np.linalg.norm(shown.values[:, None] - shown.values, axis=2)
    nearest = distances.argsort(axis=1)[:, 1]
    return {name: shown.names[other] for name, other in zip(shown.names, nearest, strict=True)}


@pytest.mark.slow
def test_a_semantic_network_pairs_the_items_of_a_kind(s):
    attributes = sorted({word for each in FACTS.values() for word in " ".join(each).split()})
    s.click("Input")
    shape(s, "Item", len(FACTS), FACTS)
    s.click("Output")
    shape(s, "Attribute", len(attributes), attributes)
    s.add("Input")
    shape(s, "Relation", 3, RELATIONS)
    for name, count in {"Concept": 8, "Hidden": 15}.items():
        s.add("Hidden")
        shape(s, name, count)
    for pair in ("Item Concept", "Concept Hidden", "Relation Hidden", "Hidden Attribute"):
        s.connect(*pair.split())
    s.session.set("wt_spread", 0.1)
    s.turn_to("patterns")
    rows = [
        f"{item},{relation},{answer}"
        for item, answers in FACTS.items()
        for relation, answer in zip(RELATIONS, answers, strict=True)
    ]
    s.paste("\n".join(["Item,Relation,Attribute", *rows]))
    nearest = neighbours(s, "Concept", "Item")
    assert len(nearest) == len(FACTS)
    assert all(FACTS[item][0] == FACTS[other][0] for item, other in nearest.items())


@pytest.mark.slow
def test_word_prediction_groups_the_words_of_a_class(s):
    kinds = {word: kind for kind, words in CLASSES.items() for word in words.split(", ")}
    for old, new in {"Input": "Word", "Output": "Next"}.items():
        s.click(old)
        shape(s, new, len(kinds), kinds)
    s.add("Hidden")
    s.add("Context")
    for pair in ("Word Hidden", "Context Hidden", "Hidden Next"):
        s.connect(*pair.split())
    page = s.new("environments", "grammar", "Stream")
    for place, (name, words) in enumerate(CLASSES.items()):
        s.push(s.field("environment.classes.add"))
        s.fill(f"environment.classes.{place}.name", name)
        s.fill(f"environment.classes.{place}.value", words)
    for place, (kind, following) in enumerate(NODES):
        buttons = s.field("environment.nodes").findChildren(QAbstractButton)
        s.push([each for each in buttons if "Show or hide" in each.toolTip()][place])
        exits = f"environment.nodes.{place}.value"
        if not s.spec.environments["Stream"].nodes[str(place)]:
            s.push(s.field(f"{exits}.add"))
        s.fill(f"{exits}.0.name", kind)
        s.fill(f"{exits}.0.value", following)
    s.fill("environment.longest", "20")
    page.select("Train")
    s.push(page.delete)
    s.session.set("epochs", 50)
    s.wait()
    nearest = neighbours(s, "Hidden", "Word")
    assert len(nearest) == len(kinds)
    assert all(kinds[word] == kinds[other] for word, other in nearest.items())
