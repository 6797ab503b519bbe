import numpy as np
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


def test_an_earlier_epoch_has_its_own_weights_whatever_was_changed_later():
    sim = plusphase.load("model_and_task", 3, epochs=3)
    then = [
        layer_activity(sim, "Hidden").values,
        layer_activity(sim.step("epoch"), "Hidden").values,
    ]
    sim.set(lrate=0.2).step("epoch").lesion("Hidden", 0.5).run()
    for epoch, values in enumerate(then):
        assert np.array_equal(layer_activity(sim, "Hidden", epoch=epoch).values, values)
    assert not np.array_equal(layer_activity(sim, "Hidden", epoch=3).values, then[1])
    for epoch, message in ((2, "changed from outside .*lrate"), (4, "has had 3")):
        with pytest.raises(plusphase.PlusphaseError, match=message):
            layer_activity(sim, "Hidden", epoch=epoch)


def test_averages_cover_every_event_and_keep_the_labels_that_agree(monkeypatch):
    monkeypatch.setattr(activity, "MOST_EVENTS", 30)
    sim = plusphase.load("family_trees")
    means, test = layer_activity(sim, "Hidden", average="agent"), sim.test()
    rows = np.array(test.events.labels["Agent"]) == means.names[5]
    assert np.allclose(means.values[5], test.act("Hidden")[rows].mean(axis=0))
    assert (len(means.names), means.averaged_by) == (24, "Agent")
    assert "Relation" not in means.labels


def test_where_keeps_some_events_which_still_follow_the_others():
    sim = plusphase.load("words")
    rows = np.array(sim.events().labels["class"]) == "verb"
    verbs = layer_activity(sim, "Hidden", where={"class": "verb"})
    assert np.array_equal(verbs.values, sim.test().act("Hidden")[rows])
    assert (set(verbs.labels["class"]), verbs.total) == ({"verb"}, rows.sum())
    with pytest.raises(plusphase.PlusphaseError, match="no event has class = adverb"):
        layer_activity(sim, "Hidden", where={"class": "adverb"})


def test_an_input_layer_with_one_named_unit_on_serves_as_a_label_to_average_by():
    sim = plusphase.load("words")
    by_layer = layer_activity(sim, "Hidden", average=sim.layout.named("input")[0])
    by_label = layer_activity(sim, "Hidden", average="letter")
    assert by_layer.names == by_label.names
    assert np.array_equal(by_layer.values, by_label.values)
    with pytest.raises(plusphase.PlusphaseError, match="no label 'Input'"):
        layer_activity(plusphase.load("xor"), "Hidden", average="Input")
