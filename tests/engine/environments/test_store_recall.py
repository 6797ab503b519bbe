import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation


def events_of(cues=3, items=4, **own):
    sizes = {"Item": items, "Task": cues, "Reward": 1}
    layers = {name: {"size": size, "role": "input"} for name, size in sizes.items()}
    task = {"kind": "store_recall", "items": "Item", "cues": "Task", "reward": "Reward"}
    tables = {
        "format": 1,
        "algorithm": "backprop",
        "layers": layers | {"Out": {"size": 4, "role": "target"}},
        "projections": {"Up": {"from": "Item", "to": "Out"}},
        "environments": {"Trials": task | {"trials": 1000} | own},
    }
    return Simulation(Project("task", tables)).events()


@pytest.mark.parametrize("stores", [1, 2])
def test_a_recall_asks_for_what_was_last_stored_there(stores):
    events = events_of(2 * stores + 1, ignore_share=0.3)
    cues, answers = (events.pattern(name).argmax(axis=1) for name in ("Task", "Out"))
    recalls, held = cues > stores, {}
    for cue, answer in zip(cues, answers, strict=True):
        if cue < stores:
            assert cue not in held
            held[cue] = answer
        elif cue > stores:
            assert held.pop(cue - stores - 1) == answer
    assert np.array_equal(events.pattern("Item"), events.pattern("Out") * ~recalls[:, None])
    assert np.array_equal(events.pattern("Reward")[:, 0], recalls)
    assert np.array_equal(events.labelled({"task": "recall"}), recalls)
    assert (cues == stores).mean() == pytest.approx(0.3, abs=0.05)
    assert set(cues) == set(range(2 * stores + 1))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [({"cues": 4}, "odd number"), ({"items": 3}, "as many units"), ({"reward": "Item"}, "reward")],
)
def test_layers_that_do_not_fit_are_refused(wrong, message):
    with pytest.raises(PlusphaseError, match=message):
        events_of(**wrong)
