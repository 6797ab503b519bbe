"""Finished runs of a shipped project over a block of seeds, and their figures in words."""

import hashlib
import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import plusphase
from plusphase.files.disk import write_file
from plusphase.runs.batch import Batch, Run
from plusphase.runs.run import train

SEEDS = range(20)
SLOW_BLOCKS = [
    pytest.param(range(n, n + 20), id=f"from {n}", marks=pytest.mark.slow) for n in (0, 100)
]
BLOCKS = [pytest.param(range(3), id="a few"), *SLOW_BLOCKS]


def in_blocks_and_quickly(count):
    """Gives a test `seeds`: so many among the quick tests, and two blocks among the slow ones."""
    return pytest.mark.parametrize("seeds", [pytest.param(range(count), id="a few"), *SLOW_BLOCKS])


in_blocks = pytest.mark.parametrize("seeds", SLOW_BLOCKS)
also_quickly = pytest.mark.parametrize("seeds", BLOCKS)
quick_and_slow = pytest.mark.parametrize(
    "result", ["quick", pytest.param("slow", marks=pytest.mark.slow)], indirect=True
)
"""For a cheap test without seeds, which records as a slow test and runs as a quick one too."""


def _kept_file(project, seeds):
    """Where one pytest run keeps this batch, for its other tests and processes."""
    if folder := os.environ.get("PLUSPHASE_TEST_RUNS"):
        key = project.name, list(seeds), [each.value for each in project.parameters.values()]
        return Path(folder) / hashlib.sha256(repr(key).encode()).hexdigest()
    return None


def _keep(file, runs):
    with suppress(plusphase.PlusphaseError):  # on Windows, another process may be reading it
        file and write_file(file, pickle.dumps(runs))


def batch_of(project, seeds):
    """The batch of a shipped project under some settings, which is trained only once."""
    if (file := _kept_file(project, seeds)) and file.exists():
        return Batch(project, pickle.loads(file.read_bytes()))
    _keep(file, runs := [train(project, seed) for seed in seeds])
    return Batch(project, runs)


def runs_of(name, seeds, **settings):
    """Each seed's `Run`: its logs and final values, without its network."""
    return batch_of(plusphase.open_project(name).set(settings), seeds).runs


@cache
def finished(name, seeds, **settings):
    """Each seed's trained `Simulation`. Other tests get the same ones, so change only a fork."""
    project = plusphase.open_project(name).set(settings)
    sims = [plusphase.Simulation(project, seed) for seed in seeds]
    for sim in sims:
        sim.trials_kept = 0
        sim.run()
    _keep(_kept_file(project, seeds), [Run.of(sim) for sim in sims])
    return sims


def finals(runs, statistic):
    return np.array([run.final[statistic] for run in runs])


def epochs(runs):
    return np.array([run.epoch_log.rows for run in runs])


def met(runs):
    return sum(run.met_criterion for run in runs)


def ends(name, statistic, seeds, **settings):
    return finals(runs_of(name, seeds, **settings), statistic)


def traced(name, seed=0, **settings):
    """A frame for each cycle of the first event's test."""
    sim = plusphase.Simulation(plusphase.open_project(name).set(settings), seed)
    return sim.trace(sim.events(), 0)


def by_cycle(name, layer, variable="act", **settings):
    return np.array([each.values(layer, variable).mean() for each in traced(name, **settings)])


def shown(values, digits=2):
    """One number, or several as 0.5/12/0.07."""
    rounded = (round(float(each), digits) + 0.0 for each in np.atleast_1d(values))
    return "/".join(f"{each:,g}".replace("-", "−") for each in rounded)


def mean_and_sd(values, digits=2):
    return f"{shown(np.mean(values), digits)} ± {shown(np.std(values, ddof=1), digits)}"
