"""Finished runs of a shipped project over a block of seeds, which starts at FIRST_SEED or 0."""

import os
from functools import cache

import numpy as np
import pytest

import plusphase

FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + 20)
BLOCKS = [
    pytest.param(range(3), id="a few"),
    *(pytest.param(range(n, n + 20), id=f"from {n}", marks=pytest.mark.slow) for n in (0, 100)),
]


@cache
def finished(name, count=20, **settings):
    project = plusphase.open_project(name).set(settings)
    return [plusphase.Simulation(project, FIRST_SEED + run).run() for run in range(count)]


def finals(runs, statistic):
    return np.array([run.final[statistic] for run in runs])


def ends(name, statistic, seeds, **settings):
    project = plusphase.open_project(name).set(settings)
    return finals([plusphase.Simulation(project, seed).run() for seed in seeds], statistic)


def traced(name, seed=0, **settings):
    """A frame for each cycle of the first event's test."""
    sim = plusphase.Simulation(plusphase.open_project(name).set(settings), seed)
    return sim.trace(sim.events(), 0)


def by_cycle(name, layer, variable="act", **settings):
    return np.array([each.values(layer, variable).mean() for each in traced(name, **settings)])
