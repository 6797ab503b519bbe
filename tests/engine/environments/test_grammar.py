import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError


def test_strings_follow_the_automaton_and_take_each_exit_equally():
    sim = plusphase.load("fsa")
    events, nodes = sim.events("Fresh"), sim.project.spec.environments["Reber"].nodes
    node, letter, following = (np.array(events.labels[key]) for key in ("node", "letter", "next"))
    assert events.starts.sum() == (letter == "B").sum() == (following == "E").sum() == 200
    reached = np.array([nodes[here][exit] for here, exit in zip(node, following, strict=True)])
    assert (reached[:-1] == np.where(events.starts, "end", node)[1:]).all()
    assert (following[node == "0"] == "T").mean() == pytest.approx(0.5, abs=0.1)
    assert (events.pattern("Targets").sum(axis=1) == np.where(node == "5", 1, 2)).all()


@pytest.mark.parametrize("rule", ["HEBB_AND_ERR", "BACKPROP"])
def test_the_context_mixes_the_last_hidden_state_with_its_own(rule):
    sim = plusphase.load("fsa", learn_rule=rule, fm_hid=0.6, fm_prv=0.3)
    first, second, third = (sim.step("trial").frame() for _ in range(3))
    assert not first.values("Context").any()
    mixed = 0.6 * second.values("Hidden") + 0.3 * second.values("Context")
    assert second.values("Context").max() > 0.3
    assert np.allclose(third.values("Context"), mixed)
    assert not sim.step("sequence").step("trial").frame().values("Context").any()


def test_a_wrong_node_is_named():
    project = plusphase.open_project("fsa").edit({"environments.Reber.nodes.5.E": "ned"})
    with pytest.raises(PlusphaseError, match=r"environments.Reber: there is no node 'ned'"):
        plusphase.Simulation(project)


def test_classes_share_an_exit_in_proportion_to_its_chance():
    project = plusphase.open_project("words").edit(
        {"environments.Stream.strings": 100, "environments.Stream.chances.pet": {"eating": 5}}
    )
    labels = {n: np.array(v) for n, v in plusphase.Simulation(project).events().labels.items()}
    after_pet = labels["next"][labels["node"] == "pet"]
    for word, share in {"eat": 5 / 16, "gobble": 5 / 16, "chase": 1 / 16, "smash": 0}.items():
        assert (after_pet == word).mean() == pytest.approx(share, abs=0.04)
    cat = labels["letter"] == "cat"
    assert {*labels["class"][cat], *labels["subclass"][cat]} == {"noun", "pets"}
    assert set(labels["exit"][labels["next"] == "eat"]) == {"eating"}


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("classes.pets", ["cat", "noun"], "contains itself"),
        ("classes.pets", ["cat", "dgo"], "no letter or class 'dgo'"),
        ("classes.pets", [], "give it members"),
        ("nodes.start.cat", "human", "cat would leave by both pets and cat"),
        ("chances.pet", {"breaking": 2}, "no exit from pet called 'breaking'"),
        ("chances.pet", {"eating": 0}, "chances"),
    ],
)
def test_mistakes_in_classes_are_named(key, value, message):
    with pytest.raises(PlusphaseError, match=message):
        plusphase.Simulation(
            plusphase.open_project("words").edit({f"environments.Stream.{key}": value})
        )
