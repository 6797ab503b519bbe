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
