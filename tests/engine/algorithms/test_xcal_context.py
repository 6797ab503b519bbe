import pickle

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation
from plusphase.editing.layers import rename_layer
from plusphase.editing.models import set_value
from tests.support import go_traces
from tests.support.building import same_weights

slow = pytest.mark.slow  # these compile a kernel of their own
LETTERS = list("abxyz")


def predictor(**edits):
    """After x comes y if the sequence began with a, and z if it began with b."""
    events = {
        f"{word}{place}": {"In": letter, "place": str(place)}
        for word in ("axy", "bxz")
        for place, letter in enumerate(word)
    }
    pairs = {
        "Up": ("In", "Hidden"),
        "Keep": ("Hidden", "Context"),
        "Loop": ("Context", "Context"),
        "Guess": ("Context", "Next"),
        "Back": ("Next", "Context"),
    }
    blocks = {word: {"events": [f"{word}{place}" for place in range(3)]} for word in ("axy", "bxz")}
    last = {"kind": "wrong_winner", "layer": "Next", "against": "In", "where": {"place": "2"}}
    tables = {
        "format": 1,
        "algorithm": "xcal",
        "layers": {
            "In": {"size": 5, "role": "input", "units": LETTERS},
            "Hidden": {"size": [6, 6]},
            "Context": {"size": [6, 6]},
            "Next": {"size": 5, "units": LETTERS},
        },
        "projections": {name: {"from": a, "to": b} for name, (a, b) in pairs.items()},
        "xcal": {
            "layers": {"Hidden": {"bursts": True}, "Next": {"predicts": "In", "drive_gain": 0.8}},
            "projections": {
                "Keep": {"delayed": True},
                "Loop": {"delayed": True},
                "Back": {"rel": 0.2},
            },
        },
        "environments": {
            "Words": {"kind": "script", "environment": "Letters", "blocks": blocks},
            "Letters": {"kind": "patterns", "events": events},
        },
        "statistics": {"last_wrong": last},
        "training": {"epochs": 150},
    }
    return Project("predictor", tables).edit(edits)


@slow
def test_it_follows_go_emergent(monkeypatch):
    trace = go_traces.read("g_deep")
    gaps = go_traces.replay(trace, go_traces.simulation_of(trace, monkeypatch))
    assert {"act", "net", "burst", "delayed_net", "avg_l", "weights"} <= gaps.keys()
    assert max(gaps.values()) < 1e-4, gaps


@slow
@pytest.mark.parametrize("seed", range(3))
def test_it_learns_to_predict_from_two_events_back_but_not_without_the_loop(seed):
    assert Simulation(predictor(), seed=seed).run().test().totals["last_wrong"] == 0
    cut = predictor(**{"xcal.projections.Loop.abs": 0, "xcal.input_lingers": False})
    assert Simulation(cut, seed=seed).run().test().totals["last_wrong"] >= 1


@slow
def test_stepping_copying_and_testing_leave_a_run_as_it_is():
    stepped = Simulation(predictor())
    for _ in range(185):  # into the plus phase of a sequence's second trial
        stepped.step("cycle")
    stepped.test()
    stepped.set({"xcal.lrate": 0.01}).set({"xcal.lrate": 0.04})
    stepped = pickle.loads(pickle.dumps(stepped.fork())).step("phase").run_trials(10)
    assert same_weights(stepped, Simulation(predictor()).run_trials(12))


@slow
def test_a_test_carries_context_within_a_sequence_and_a_trace_ends_in_its_answer():
    sim = Simulation(predictor()).run()
    context = sim.test().act("Context")
    assert context[[0, 3]].max() < 1e-3 < 0.5 < context[[1, 2, 4, 5]].max(axis=1).min()
    assert np.array_equal(sim.trace(sim.events(), 5)[-1].values("Context"), context[5])


@slow
def test_an_input_layer_can_send_context():
    sim = Simulation(predictor(**{"projections.Keep.from": "In"}))
    frame = sim.step().frame()
    sent = sim.weights.matrix("Keep") @ frame.values("In") / 2.2  # Σrel
    assert frame.values("Context", "delayed_net") == pytest.approx(sent, abs=1e-3)


@slow
def test_only_a_network_that_uses_context_has_its_variables():
    assert "delayed_net" in Simulation(predictor()).network.variables
    plain = Simulation(predictor(**{"xcal.layers": {}, "xcal.projections": {}})).network
    assert "delayed_net" not in plain.variables
    assert plain._context is None


def test_the_layout_lists_what_is_delayed_and_what_drives_for_drawing():
    layout = Simulation(predictor()).layout
    assert (layout.delayed, layout.signals) == (("Keep", "Loop"), (("In", "Next"),))


def test_build_keeps_events_in_order_once_a_projection_is_delayed_and_follows_a_new_name():
    built = set_value(predictor(**{"xcal.projections": {}}), "xcal.projections.Loop.delayed", True)
    assert built["environments.Letters.order"] == "sequential"
    assert rename_layer(built, "In", "Letter")["xcal.layers.Next.predicts"] == "Letter"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"xcal.layers.Next.predicts": "Hidden"}, "Next should be a hidden layer with the size"),
        ({"xcal.layers.Next.predicts": "Inn"}, "Inn"),
        ({"xcal.layers.Next.predicts": "Next"}, "cannot predict itself"),
        ({"xcal.projections.Loop.inhibitory": True}, "Loop.delayed: it must be excitatory"),
        ({"xcal.projections.Loop.rule": "DELTA"}, "with the rule"),
    ],
)
def test_mistakes_are_named(edits, message):
    with pytest.raises(PlusphaseError, match=message):
        Simulation(predictor(**edits))
