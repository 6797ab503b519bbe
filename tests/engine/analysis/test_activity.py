import pytest

import plusphase
from plusphase.analysis import activity
from plusphase.analysis.activity import layer_activity


def test_activity_is_a_tests_and_leaves_training_undisturbed():
    sim, twin = (plusphase.load("model_and_task", 3, epochs=2) for _ in range(2))
    found = layer_activity(sim.run_trials(10), "hidden", "lines")
    assert (found.layer, found.environment, found.total) == ("Hidden", "Lines", 10)
    assert (found.values == sim.test("Lines").act("Hidden")).all()
    assert (sim.run().weights.values == twin.run().weights.values).all()


def test_a_sample_keeps_names_and_activity_together(monkeypatch):
    monkeypatch.setattr(activity, "MOST_EVENTS", 8)
    sim = plusphase.load("model_and_task")
    found, whole = layer_activity(sim, "Hidden"), sim.test()
    assert (len(found.names), found.total) == (8, 35)
    rows = [whole.names.index(name) for name in found.names]
    assert (found.values == whole.act("Hidden")[rows]).all()
    with pytest.raises(plusphase.PlusphaseError, match="no label 'colour'"):
        found.label_name("colour")
