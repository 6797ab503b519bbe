import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation

LOOP = "Memory_to_Memory"


def energies(frames):
    return np.array([frame.values("Memory", "energy").sum() for frame in frames])


@pytest.mark.parametrize("rule", ["HEBB", "DELTA"])
def test_learning_follows_the_equations(rule):
    sim = plusphase.load("autoassociator", learn_rule=rule)
    sim.set({"environments.Study.order": "sequential"})
    weights = np.zeros((100, 100))
    for target in np.tile(2 * sim.events().pattern("Memory") - 1, (3, 1)):
        error = target - weights @ target * (rule == "DELTA")
        weights += 0.1 / 100 * np.outer(error, target) * (1 - np.eye(100))
    assert np.nan_to_num(sim.run_trials(15).weights.matrix(LOOP)) == pytest.approx(
        weights, abs=1e-6
    )


@pytest.mark.parametrize("units", ["graded", "threshold"])
@pytest.mark.parametrize("pattern", ["full", "random"])
def test_settling_follows_the_equations(units, pattern):
    wiring = {f"projections.{LOOP}.pattern": pattern, f"projections.{LOOP}.share": 0.09}
    sim = plusphase.load("autoassociator", units=units, noise=0.3, **wiring).run()
    weights, events = np.nan_to_num(sim.weights.matrix(LOOP)).astype(float), sim.events("Recall")
    state, frames = 2.0 * events.pattern("Cue")[0].astype(float) - 1, sim.trace(events, 0)
    for frame in frames:
        assert 2 * frame.values("Memory") - 1 == pytest.approx(state, abs=1e-3)
        assert energies([frame])[0] == pytest.approx(-state @ weights @ state / 2, abs=1e-2)
        for unit in range(100):
            if abs(net := weights[unit] @ state) > 1e-5:
                moved = np.clip(state[unit] + 0.3 * net, -1, 1)
                state[unit] = moved if units == "graded" else np.sign(net)
    stats = sim.test("Recall").stats
    assert stats["cycles"][0] == len(frames) > 2
    assert stats["energy"][0] == pytest.approx(energies(frames)[-1], abs=1e-3)


@pytest.mark.parametrize("units", ["graded", "threshold"])
def test_energy_never_rises(units):
    sim = plusphase.load("autoassociator", units=units, patterns=20, noise=0.3, epochs=3).run()
    for index in range(10):
        trace = energies(sim.trace(sim.events("Recall"), index))
        assert np.diff(trace).max() < 1e-4
        assert trace[-1] < trace[0]


def test_lesioned_units_are_silent_and_the_rest_recall():
    sim = plusphase.load("autoassociator").run().lesion_units("Memory", range(0, 100, 5))
    outcome = sim.test("Recall")
    assert not outcome.act("Memory")[:, ::5].any()
    assert outcome.totals["wrong_units"] == 0


def test_other_wiring_is_refused():
    project = plusphase.open_project("autoassociator").edit({"projections.Cue_to_Memory": None})
    with pytest.raises(PlusphaseError, match="one_to_one projection from an input"):
        Simulation(project)
