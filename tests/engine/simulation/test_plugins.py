"""Plug-ins that reach into the loop: a world that answers, and a statistic of any variable."""

from dataclasses import replace

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Project, Simulation
from plusphase.environments.events import Events
from plusphase.project.params import param
from plusphase.project.plugins import ENVIRONMENTS, STATISTICS, Environment, Statistic
from plusphase.simulation.simulation import LEVELS
from tests.engine.simulation.test_state import check_same, stored_and_read

SIDE, MOVES = 3, 12
STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1)]


def moved(cell, action):
    x, y = np.clip(np.add((cell % SIDE, cell // SIDE), STEPS[action]), 0, SIDE - 1)
    return int(x + SIDE * y)


class GridWorld(Environment):
    """The most active output moves the agent, which is taught to go right and then up."""

    slip: float = param(0.0, "The chance of a random move.")

    def source(self, scene):
        def at(cells):
            actions = [int(cell % SIDE == SIDE - 1) for cell in cells]
            patterns = {"Place": np.eye(SIDE**2)[cells], "Move": np.eye(4)[actions]}
            names = [str(cell) for cell in cells]
            return Events.of(scene.layout, names, patterns, {"cell": names})

        def respond(events, last, answer, rng):
            action = rng.integers(4) if rng.random() < self.slip else answer["Move"].argmax()
            cell = int(events.labels["cell"][last])
            return at([0 if cell == SIDE**2 - 1 else moved(cell, action)])

        start = replace(at([0] * MOVES), respond=respond)
        return lambda epoch, rng: start


class MeanOf(Statistic):
    layer: str = param(..., "The layer.")
    variable: str = param(..., "The variable.")

    def reads(self, network):
        return [self.layer]

    def variables(self):
        return [self.variable]

    def scorer(self, network):
        return lambda outcome: outcome.values(self.layer, self.variable).mean(axis=1)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for registry, name, kind in ((ENVIRONMENTS, "grid", GridWorld), (STATISTICS, "mean", MeanOf)):
        monkeypatch.setitem(registry._parts, name, kind)


def agent(slip=0.3, epochs=4):
    tables = {
        "format": 1,
        "algorithm": "backprop",
        "layers": {"Place": {"size": 9, "role": "input"}, "Move": {"size": 4, "role": "target"}},
        "projections": {"Policy": {"from": "Place", "to": "Move"}},
        "environments": {"World": {"kind": "grid", "slip": slip}},
        "statistics": {
            "sse": {"kind": "sse", "tolerance": 0},
            "tested": {"kind": "sse", "tolerance": 0, "environment": "World"},
            "net": {"kind": "mean", "layer": "Move", "variable": "net"},
        },
        "training": {"epochs": epochs},
    }
    return Simulation(Project("grid", tables), seed=1)


def test_each_event_follows_from_the_answer_before_it():
    sim, path = agent(slip=0), [0]
    for _ in range(MOVES):
        frame = sim.step("trial").frame()
        assert frame.event == frame.labels["cell"] == str(path[-1])
        assert frame.values("Place").argmax() == path[-1]
        path.append(0 if path[-1] == 8 else moved(path[-1], frame.values("Move").argmax()))
    assert len(set(path)) > 1
    assert list(sim.trial_log["name"]) == [str(cell) for cell in path[:-1]]


def test_a_test_and_a_trace_walk_the_world_as_the_network_has_learned_to():
    sim, shortest = agent(epochs=100), ["0", "1", "2", "5", "8", "0"]
    assert agent(slip=0).test().names[:6] != shortest
    sim.run().set({"environments.World.slip": 0})
    assert sim.test().names[:6] == shortest
    assert sim.trace(sim.events(), 3)[-1].event == "5"
    assert set(sim.events().names) == {"0"}


@pytest.mark.parametrize("level", LEVELS)
def test_stepping_through_a_world_is_running_whatever_is_tested_on_the_way(level):
    sim = agent()
    while not sim.done:
        sim.step(level).test()
    check_same(sim, agent().run())


@pytest.mark.parametrize("copied", [Simulation.fork, stored_and_read])
def test_a_copy_made_in_mid_walk_goes_on_as_the_original_and_apart_from_it(copied):
    sim = agent().run_trials(MOVES + 5).step("cycle")
    twin, astray = copied(sim), copied(sim).set(lrate=5)
    sim.run_trials(3)
    astray.run()
    check_same(twin.run(), sim.run())
    check_same(sim, agent().run())


def with_statistic(variable, **more):
    project = plusphase.open_project("model_and_task")
    table = {"kind": "mean", "layer": "Hidden", "variable": variable, **more}
    return Simulation(project.edit({"statistics.mean": table}))


@pytest.mark.parametrize("variable", ["net", "act_m", "act_dif"])
def test_a_statistic_reads_a_variable_as_it_stands_when_each_trial_ends(variable):
    watched = plusphase.load("model_and_task")
    seen = [watched.step("trial").frame().values("Hidden", variable).mean() for _ in range(6)]
    assert np.ptp(seen) > 0
    np.testing.assert_array_equal(with_statistic(variable).run_trials(6).trial_log["mean"], seen)


def test_a_test_records_the_variables_of_its_statistics():
    sim = with_statistic("net").step("epoch")
    last = [sim.trace(sim.events(), event)[-1].values("Hidden", "net") for event in range(3)]
    np.testing.assert_array_equal(sim.test().values("Hidden", "net")[:3], last)
    assert sim.test(statistic="mean").totals == {"mean": sim.test().totals["mean"]}
    assert sim.test(score=False).totals == {}


def test_a_variable_that_the_algorithm_lacks_is_refused_before_the_run():
    with pytest.raises(PlusphaseError, match=r"statistics\.mean.*nett"):
        with_statistic("nett")
