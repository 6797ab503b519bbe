"""Finished runs of a shipped project over a block of seeds, which starts at FIRST_SEED or 0."""

import os
from functools import cache

import numpy as np

import plusphase

FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + 20)


@cache
def finished(name, count=20, **settings):
    project = plusphase.open_project(name).set(settings)
    return [plusphase.Simulation(project, FIRST_SEED + run).run() for run in range(count)]


def finals(runs, statistic):
    return np.array([run.final[statistic] for run in runs])
