import numpy as np
import pytest

from plusphase import Simulation
from plusphase.runs.weight_recipes import remake
from tests.support.texts import reader


@pytest.mark.parametrize("file", ["small.json.gz", "small.wts"])
def test_a_recipe_keeps_as_many_digits_as_it_says(file, tmp_path):
    project = reader().edit({"weights.small": {"file": file, "digits": 3}}, {file: b""})
    sim, path = remake(project, "small", tmp_path)
    rounded = [float(f"{each:.3g}") for each in sim.weights.values.tolist()]
    loaded = Simulation(project).load_weights(path).weights.values
    assert np.array_equal(loaded, np.float32(rounded))
    assert not np.array_equal(loaded, sim.weights.values)
