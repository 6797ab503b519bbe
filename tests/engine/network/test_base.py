"""What a plug-in's network declares: learned variables, phases and measures."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.network.base import Network
from plusphase.network.kernel_steps import POSITION
from plusphase.network.variables import ACT, Variable
from plusphase.project.params import param
from plusphase.project.plugins import ALGORITHMS, Algorithm
from tests.support.pooled import small_project


class Novelty(Algorithm):
    """The inputs answer with their pattern less its running average."""

    looks: int = param(1, "Phases before learning.", 1, 4, rebuilds=True)

    def network_type(self):
        return NoveltyNetwork


class NoveltyNetwork(Network):
    supports = ("pools",)

    def __init__(self, spec, weights):
        self.variables = {"act": ACT, "mean": Variable("Average.", learned=True, start=0.5)}
        self.measures = tuple(f"look{n}" for n in range(spec.rule.looks))
        self.phases, self.test_phases = (*self.measures, "learn"), spec.rule.looks
        super().__init__(spec, weights)

    def run_phase(self, phase, trials):
        act, mean = self.core.act, self.unit_array("mean")
        if phase < self.test_phases:
            act[:] = self.core.ext - mean
            trials.measures[trials.cursor[POSITION], phase] = phase + 1
        else:
            mean += act / 4


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setitem(ALGORITHMS._parts, "novelty", Novelty)
    return small_project("novelty", (4, 3))


def test_tests_see_a_learned_variable_and_leave_it_alone(project):
    sim = Simulation(project)
    patterns = sim.events().pattern("In")
    assert np.array_equal(sim.test().act("In"), patterns - 0.5)
    mean = sim.step("epoch").frame().values("In", "mean")
    assert np.ptp(mean) > 0.2
    assert np.array_equal(sim.test().act("In"), patterns - mean)
    assert np.array_equal(sim.frame().values("In", "mean"), mean)


def test_files_recovery_and_forks_keep_a_learned_variable(project, tmp_path):
    sim = Simulation(project).run_trials(6).save_weights(tmp_path / "a.wts")
    loaded = Simulation(project).load_weights(tmp_path / "a.wts")
    others, answers = (loaded, pickle.loads(pickle.dumps(sim)), sim.fork()), sim.test().act("In")
    assert not np.array_equal(sim.step("epoch").test().act("In"), answers)
    assert all(np.array_equal(each.test().act("In"), answers) for each in others)


def test_a_file_without_a_learned_variable_starts_it_afresh(project):
    sim = Simulation(project).step("epoch")
    saved = sim.weight_set()
    short = [replace(each, learned={"mean": np.zeros(3, np.float32)}) for each in saved.layers]
    with pytest.raises(PlusphaseError, match="3 values of mean for its 120 units"):
        sim.use_weights(replace(saved, layers=short))
    sim.use_weights(replace(saved, layers=[replace(each, learned={}) for each in saved.layers]))
    assert set(sim.frame().values("In", "mean")) == {0.5}


def test_networks_of_one_class_have_their_own_phases_and_measures(project):
    third = {"statistics.third": {"kind": "measure", "measure": "look2", "environment": "Four"}}
    one, three = Simulation(project), Simulation(project.set(looks=3).edit(third))
    assert [one.step("phase").frame().phase for _ in range(2)] == ["look0", "learn"]
    assert [three.step("phase").frame().phase for _ in range(4)][2:] == ["look2", "learn"]
    assert three.step("epoch").final["third"] == 12


def test_what_a_plug_in_has_not_declared_is_refused(project, monkeypatch):
    sim = Simulation(project)
    with pytest.raises(PlusphaseError, match="does not support events without learning"):
        sim.test(sim.events().treated(learn=False))
    monkeypatch.setattr(NoveltyNetwork, "supports", ())
    with pytest.raises(PlusphaseError, match=r"layers\.In\.pools: novelty does not support pools"):
        Simulation(project)
