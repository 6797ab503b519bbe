"""Running a shipped project's experiments on a few seeds, and on two blocks of twenty."""

import pytest

import plusphase

SEED_BLOCKS = [
    range(2),
    *(pytest.param(range(n, n + 20), marks=pytest.mark.slow) for n in (0, 100)),
]


def means(project, experiment, measure, seeds, *factors):
    """A measure's means, by the levels of these factors."""
    found = plusphase.experiment(project, experiment, runs=len(seeds), seed=seeds[0], jobs=1)
    return {
        tuple(each.levels[name] for name in factors): each.mean for each in found.means(measure)
    }
