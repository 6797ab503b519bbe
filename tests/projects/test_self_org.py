import numpy as np

import plusphase
from tests.support.seeds import also_quickly, finals, finished, shown


def lines_found(sim, correlation=0.9):
    """How many of the ten lines some hidden unit's weights are a picture of."""
    weights, lines = sim.weights.matrix("Input_to_Hidden"), sim.events("Lines").pattern("Input")
    return (np.corrcoef(lines, weights)[:10, 10:].max(axis=1) > correlation).sum()


@also_quickly
def test_the_lines_get_patterns_of_their_own_and_the_weights_become_single_lines(seeds, result):
    sims, new = finished("self_org", seeds), [plusphase.load("self_org", seed) for seed in seeds]
    distinct, found = finals(sims, "unq_pats").mean(), np.mean([lines_found(sim) for sim in sims])
    at_first = np.mean([lines_found(sim) for sim in new])
    assert distinct >= 9
    assert found >= 9
    assert at_first == 0
    untrained = np.mean([sim.test(statistic="unq_pats").totals["unq_pats"] for sim in new])
    claim = "Lines with a pattern of their own, of 10: untrained/trained"
    result("self_org", claim, ours=shown([untrained, distinct]))
    claim = "Lines that some unit's weights picture (r > 0.9): untrained/trained"
    result("self_org", claim, ours=shown([at_first, found]))


def test_without_competition_nothing_is_found():
    for sim in finished("self_org", range(3), competition="NONE"):
        assert sim.final["unq_pats"] == lines_found(sim) == 0
