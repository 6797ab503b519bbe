import numpy as np
import pytest

from plusphase import Simulation, load
from plusphase.editing import layers, models, projections
from plusphase.editing.carrying import carry_on, has_own_weights
from plusphase.editing.weights import with_starting_weights


@pytest.fixture
def trained():
    return load("model_and_task", epochs=10).run()


def test_a_rename_loses_nothing(trained):
    trained.lesion("Input_to_Hidden", 0.2).lesion_units("Hidden", [3])
    before = trained.fork()
    carry_on(trained, layers.rename_layer(trained.project, "Hidden", "Middle"))
    assert np.array_equal(trained.epoch_log["sse"], before.epoch_log["sse"])
    assert np.array_equal(trained.test().act("Output"), before.test().act("Output"))
    assert np.array_equal(trained.restore().weights.values, before.restore().weights.values)


def test_a_move_keeps_the_very_same_network(trained):
    weights = trained.weights
    carry_on(trained, layers.move_layers(trained.project, {"Hidden": (3, 8)}))
    assert (trained.weights, trained.epoch) == (weights, 10)


def test_a_resize_keeps_the_weights_of_the_units_that_stay(trained):
    before = trained.weights.matrix("Input_to_Hidden").reshape(5, 5, 25)
    biases = trained.weights.biases("Hidden").reshape(5, 5)
    carry_on(trained, layers.resize_layer(trained.project, "Hidden", (6, 4)))
    after = trained.weights.matrix("Input_to_Hidden").reshape(4, 6, 25)
    assert np.array_equal(after[:, :5], before[:4])
    assert np.array_equal(trained.weights.biases("Hidden").reshape(4, 6)[:, :5], biases[:4])
    assert after[:, 5].std() > 0


def test_other_projections_keep_their_weights_when_one_comes(trained):
    before = trained.weights.matrix("Hidden_to_Output")
    carry_on(trained, projections.add_projection(trained.project, "Input", "Output"))
    assert np.array_equal(trained.weights.matrix("Hidden_to_Output"), before)


def test_an_untrained_network_stays_the_one_that_its_seed_gives():
    sim = load("model_and_task")
    carry_on(sim, layers.resize_layer(sim.project, "Hidden", (6, 4)))
    assert not has_own_weights(sim)
    assert has_own_weights(sim.step())


def test_pinned_weights_outlast_an_edit_that_their_file_does_not(trained):
    pinned = Simulation(with_starting_weights(trained))
    carry_on(pinned, layers.add_layer(pinned.project))
    assert pinned.project.spec.training.weights is None
    for name in trained.layout.projections:
        assert np.array_equal(pinned.weights.matrix(name), trained.weights.matrix(name))


def test_new_starting_values_redraw_only_their_projection(trained):
    before = trained.weights.matrix("Hidden_to_Output")
    path = "leabra.projections.Input_to_Hidden.wt_spread"
    carry_on(trained, models.set_value(trained.project, path, "0"))
    assert (trained.weights.matrix("Input_to_Hidden") == 0.25).all()
    assert np.array_equal(trained.weights.matrix("Hidden_to_Output"), before)
