"""The rules without a teacher keep the promises that the loop makes for every algorithm."""

import numpy as np
import pytest

import plusphase
from tests.support.building import same_weights

pytestmark = pytest.mark.parametrize("name", ["competitive", "kohonen", "autoassociator"])


def test_stepping_forking_and_testing_give_the_bits_of_a_run(name):
    whole, stepped = plusphase.load(name, 3, epochs=2).run(), plusphase.load(name, 3, epochs=2)
    while not stepped.done:
        if stepped.step("cycle").cycles % 97 == 0:
            stepped.test()
            stepped = stepped.fork()
    assert same_weights(whole, stepped)
    for column, values in whole.epoch_log.items():
        assert np.array_equal(values, stepped.epoch_log[column])


def test_saved_weights_give_the_same_answers(name, tmp_path):
    trained = plusphase.load(name, epochs=5).run().save_weights(tmp_path / "saved.wts")
    loaded = plusphase.load(name).load_weights(tmp_path / "saved.wts")
    assert np.array_equal(trained.test().trials.answers, loaded.test().trials.answers)
