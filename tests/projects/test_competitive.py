import numpy as np

from tests.support.seeds import finals, finished


def centred(sim):
    """Whether each cluster has a unit within half an sd of its points' mean."""
    events, weights = sim.events(), sim.weights.matrix("Input_to_Units")
    clusters = np.array(events.labels["cluster"])
    means = [events.pattern("Input")[clusters == each].mean(axis=0) for each in set(clusters)]
    return all(np.linalg.norm(weights - mean, axis=1).min() < 0.02 for mean in means)


def successes(**settings):
    return sum(map(centred, finished("competitive", **settings)))


def test_weights_end_at_the_clusters_centres():
    assert successes() == 20


def test_a_bad_start_leaves_dead_units():
    assert finals(finished("competitive", start="CORNER", remedy="NONE"), "live_units").max() < 4


def test_leaking_often_revives_them_and_a_conscience_nearly_always():
    assert 4 <= successes(start="CORNER", remedy="LEAKY") <= 16
    assert successes(start="CORNER", remedy="CONSCIENCE") >= 19
