"""What a connection costs in a window of pools, against one in dense rows."""

import time
from itertools import product

import numpy as np

from plusphase import Project, Simulation
from plusphase.network.wiring import DENSE, TILED

POOLS, HEARD, TRIALS = 25, 9, 100


def network(algorithm, pool_size, heard):
    """Each pool hears a window of so many, or all of them through full wiring."""
    rng, count = np.random.default_rng(0), POOLS * pool_size
    roles = {"In": "input", "Out": "target"}
    events = {
        f"e{n}": {name: (1.0 * (rng.random(count) < 0.15)).tolist() for name in roles}
        for n in range(20)
    }
    window = {"pattern": "window", "counted": "pools", "size": [1, heard], "wrap": True}
    data = {
        "format": 1,
        "algorithm": algorithm,
        "layers": {
            name: {"size": [pool_size, POOLS], "pools": [1, POOLS], "role": role}
            for name, role in roles.items()
        },
        "projections": {"Up": {"from": "In", "to": "Out"} | (window if heard < POOLS else {})},
        "environments": {"Random": {"kind": "patterns", "events": events}},
        "training": {"epochs": 1000},
    }
    return Simulation(Project("tiles", data))


def report():
    """A window of one pool is the baseline, so that the units' own time is left out."""
    print("algorithm  units in a pool   ns/connection: dense   window   ratio")
    for algorithm, size in product(("backprop", "xcal"), (20, 49, 64)):
        sims = [network(algorithm, size, heard) for heard in (1, HEARD, POOLS)]
        assert [sim.weights.wiring.forms["Up"] for sim in sims[1:]] == [TILED, DENSE]
        times = np.zeros((5, len(sims)))
        for turn, index in np.ndindex(times.shape):
            started = time.process_time()
            sims[index].run_trials(TRIALS)
            times[turn, index] = (time.process_time() - started) * 1e9 / TRIALS
        least, counts = times.min(axis=0), np.array([s.weights.wiring.counts["Up"] for s in sims])
        window, dense = (least[1:] - least[0]) / (counts[1:] - counts[0])
        print(f"{algorithm:9} {size:16} {dense:22.3f} {window:8.3f} {window / dense:7.2f}")
