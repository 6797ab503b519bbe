import numpy as np
import pytest

import plusphase
from plusphase.analysis.regions import Box, answers_over, classes_of, zero_lines

BOX = Box(-1, 2, -0.5, 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_regions_meet_at_the_zero_line(seed):
    sim = plusphase.load("perceptron", seed, threshold=0.15).run()
    (normal,), (offset,) = zero_lines(sim.project, sim.weights, "Weights")
    regions = classes_of(answers_over(sim, "Input", "Output", BOX, 20))
    assert np.array_equal(regions.ravel(), BOX.cells(20) @ normal + offset > 0)
    assert BOX.crossing(normal, offset) @ normal + offset == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize(("normal", "offset"), [((0, 0), 0), ((1, 0), 5), ((np.nan, 1), 0)])
def test_a_line_that_is_not_there_has_no_ends(normal, offset):
    assert BOX.crossing(np.array(normal), offset).shape == (0, 2)
