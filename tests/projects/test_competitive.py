import numpy as np

from tests.support.seeds import finals, finished, in_blocks_and_quickly, shown


def centred(sim):
    """Whether each cluster has a unit within half an sd of its points' mean."""
    events, weights = sim.events(), sim.weights.matrix("Input_to_Units")
    clusters = np.array(events.labels["cluster"])
    means = [events.pattern("Input")[clusters == each].mean(axis=0) for each in set(clusters)]
    return all(np.linalg.norm(weights - mean, axis=1).min() < 0.02 for mean in means)


def successes(seeds, **settings):
    return sum(map(centred, finished("competitive", seeds, **settings)))


@in_blocks_and_quickly(20)
def test_weights_end_at_the_clusters_centres(seeds, result):
    assert successes(seeds) == 20
    result("competitive", "Runs with a unit at each cluster's centre", ours=successes(seeds))


@in_blocks_and_quickly(20)
def test_a_bad_start_leaves_dead_units_which_leaking_or_a_conscience_revives(seeds, result):
    dead = finished("competitive", seeds, start="CORNER", remedy="NONE")
    assert finals(dead, "live_units").max() < 4
    none, leaky, conscience = (
        successes(seeds, start="CORNER", remedy=each) for each in ("NONE", "LEAKY", "CONSCIENCE")
    )
    assert 4 <= leaky <= 16
    assert conscience >= 19
    claim = "The same from a corner, with no remedy/leaky learning/a conscience"
    result("competitive", claim, ours=shown([none, leaky, conscience]))
