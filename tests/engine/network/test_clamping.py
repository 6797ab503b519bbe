import pickle

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, load
from plusphase.environments.patterns import Patterns
from tests.support.pooled import small_project


def is_held(values, pattern):
    return np.array_equal(values, np.minimum(pattern, np.float32(0.95)))


@pytest.fixture
def treat(monkeypatch):
    """Give the training's events a treatment, as an environment would."""

    def treat(environment, *which, **treatment):
        plain = environment.source

        def source(self, scene):
            epochs = plain(self, scene)
            return lambda *when: epochs(*when).treated(*which, **treatment)

        monkeypatch.setattr(environment, "source", source)

    return treat


def test_a_layer_is_clamped_in_the_phases_that_it_names():
    sim = Simulation(small_project())
    assert not is_held(sim.test().act("Out"), sim.events().pattern("Out"))
    sim.set({"layers.Out.clamp": "hard", "layers.Out.clamp_phases": '["minus"]'})
    held = [sim.step("phase").frame() for _ in range(2)]
    assert [is_held(f.values("Out"), f.values("Out", "targ")) for f in held] == [True, False]


def test_a_test_may_have_clamps_of_its_own():
    given = {"kind": "errors", "environment": "Four", "set": {"layers.Out.clamp": "hard"}}
    tables = {"given": given, "free": given | {"set": {}}}
    assert Simulation(small_project(statistics=tables)).step("epoch").final == {
        "given": 0,
        "free": 4,
    }


def test_an_event_may_have_clamps_of_its_own():
    sim = Simulation(small_project())
    events = sim.events().treated([0, 1, 0, 0], {"Out": {"minus": "hard"}, "In": "none"})
    outcome = sim.test(events)
    for layer, expected in (("Out", [0, 1, 0, 0]), ("In", [1, 0, 1, 1])):
        assert list(map(is_held, outcome.act(layer), events.pattern(layer))) == expected


@pytest.mark.parametrize("name", ["xor", "pattern_associator"])
def test_an_event_may_run_without_learning(treat, name):
    sim = load(name)
    treat(type(sim.project.spec.environments[sim.project.spec.training_environment]), learn=False)
    resting, start = load(name).step("epoch"), sim.weights.values.copy()
    assert np.array_equal(resting.weights.values, start)
    assert not np.array_equal(sim.step("epoch").weights.values, start)


def test_a_batch_that_ends_without_learning_is_the_batch_of_the_other_events(treat):
    project = small_project("backprop", backprop={"update": "batch", "lrate": 0.01})
    project = project.set({"environments.Four.order": "sequential"})
    three = Simulation(project.edit({"environments.Four.events.e3": None})).step("epoch")
    treat(Patterns, [0, 0, 0, 1], learn=False)
    resumed = pickle.loads(pickle.dumps(Simulation(project).step("trial"))).step("epoch")
    assert np.array_equal(resumed.weights.values, three.weights.values)


@pytest.mark.parametrize(
    ("algorithm", "settings", "message"),
    [
        ("backprop", {"In.clamp": "soft"}, 'In.clamp: backprop cannot give In the clamp "soft"'),
        ("backprop", {"In.clamp": "none"}, "backprop cannot give In .* in its forward phase"),
        ("leabra", {"Mid.clamp": "hard"}, "Mid is hidden"),
        ("leabra", {"In.clamp": "hard", "In.clamp_phases": ["plsu"]}, "plsu.*plus"),
    ],
)
def test_a_clamp_that_cannot_be_honoured_is_refused(algorithm, settings, message):
    project = small_project(algorithm).set({f"layers.{k}": v for k, v in settings.items()})
    with pytest.raises(PlusphaseError, match=message):
        Simulation(project)


def test_an_events_clamp_that_cannot_be_honoured_is_refused_before_training(treat):
    treat(Patterns, clamps={"Out": "hard"})
    with pytest.raises(PlusphaseError, match="Four: an event's clamps: backprop cannot give Out"):
        Simulation(small_project("backprop"))
