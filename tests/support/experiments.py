"""Running a shipped project's experiments on a block of seeds."""

import plusphase


def means(project, experiment, measure, seeds, *factors):
    """A measure's means, by the levels of these factors."""
    found = plusphase.experiment(project, experiment, runs=len(seeds), seed=seeds[0], jobs=1)
    return {
        tuple(each.levels[name] for name in factors): each.mean for each in found.means(measure)
    }
