import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError


def simulation(**keys):
    settings = {f"environments.Noisy.{key}": value for key, value in ({"sd": 0} | keys).items()}
    return plusphase.load("pattern_associator", **settings)


def noise(sim, layer="Sight"):
    clean, noisy = (sim.events(name).pattern(layer) for name in ("Pairs", "Noisy"))
    return noisy - np.tile(clean, (len(noisy) // len(clean), 1))


def test_gaussian_noise_touches_only_the_inputs_of_the_copies():
    sim = simulation(sd=0.3, copies=200)
    assert noise(sim).std() == pytest.approx(0.3, rel=0.05)
    assert not noise(sim, "Smell").any()
    assert set(sim.events("Pairs").pattern("Sight").ravel()) == {-1, 1}
    assert sim.events("Noisy").names[3:5] == ["smoke", "rose"]


def test_exactly_the_share_is_flipped():
    flipped = abs(noise(simulation(flip=0.25, copies=50)))
    assert set(flipped.ravel()) == {0, 2}
    assert set((flipped > 0).sum(axis=1)) == {2}
    assert flipped.any(axis=0).all()


def test_tests_get_the_same_noise_and_epochs_fresh_noise():
    sim = simulation(sd=1, copies=1).set(
        {"training.environment": "Noisy", "epochs": 2, "stop_after": 0}
    )
    assert np.array_equal(noise(sim), noise(sim))
    seen = {sim.step("trial").frame().values("Sight").tobytes() for _ in range(8)}
    assert len(seen) == 8


def test_noise_on_itself_is_refused():
    with pytest.raises(PlusphaseError, match="Noisy should be one without noise"):
        simulation(environment="Noisy")
