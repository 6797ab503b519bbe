import numpy as np

import plusphase
from tests.support.seeds import finals, finished


def lines_found(sim, correlation=0.9):
    """How many of the ten lines some hidden unit's weights are a picture of."""
    weights, lines = sim.weights.matrix("Input_to_Hidden"), sim.events("Lines").pattern("Input")
    return (np.corrcoef(lines, weights)[:10, 10:].max(axis=1) > correlation).sum()


def test_the_lines_get_patterns_of_their_own():
    assert finals(finished("self_org"), "unq_pats").mean() >= 9


def test_the_weights_become_single_lines():
    assert lines_found(plusphase.load("self_org")) == 0
    assert np.mean([lines_found(sim) for sim in finished("self_org")]) >= 9


def test_without_competition_nothing_is_found():
    for sim in finished("self_org", 3, competition="NONE"):
        assert sim.final["unq_pats"] == lines_found(sim) == 0
