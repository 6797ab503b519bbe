"""A hash of what each shipped project learns and logs in a short run, under each of its options.

`python -m tests.support.fingerprints [PROJECT ...]` prints them, as `tests/projects` pins them.
"""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

import plusphase
from tests.support.shipped import short_if_large

PROJECTS = sorted(each.stem for each in (Path(__file__).parents[2] / "projects").glob("*/*.proj"))
MORE = {"model_and_task": [{"leabra.noise": 0.002, "leabra.wt_gain": 4.5}]}
"""Arithmetic that no option reaches."""


def fingerprint(name):
    project, digest = plusphase.open_project(name), hashlib.sha256()
    options = [
        {key: each} for key, choice in project.spec.choices.items() for each in choice.options
    ]
    for settings in [{}, *options, *MORE.get(name, [])]:
        short = project.set(settings).set({"training.epochs": 5})
        with short_if_large(name):
            sim = plusphase.Simulation(short, seed=1).run()
        logged = [sim.epoch_log[each] for each in short.spec.statistics if each in sim.epoch_log]
        weights = [sim.weights.matrix(each) for each in sim.layout.projections]
        biases = [sim.weights.biases(each) for each in sim.layout.layers]
        for values in (*weights, *biases, *logged, list(sim.test().totals.values())):
            # Processors differ in the bits of a NaN.
            digest.update(np.nan_to_num(np.asarray(values, "<f8"), nan=-1.0).tobytes())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({name: fingerprint(name) for name in sys.argv[1:] or PROJECTS}, indent=2))
