"""What a connection costs in tiles between pools, against the same number in dense rows."""

import time
from itertools import product

import numpy as np

from plusphase import Project, Simulation
from plusphase.network.wiring import DENSE, TILED

POOLS, HEARD, TRIALS = 25, 5, 200


def network(algorithm, pool_size, wiring, receiving_pools):
    """Every sender reaches about HEARD pools, whether as tiles or as all that there are."""
    rng, count = np.random.default_rng(0), POOLS * pool_size
    events = {f"e{n}": {"In": (1.0 * (rng.random(count) < 0.15)).tolist()} for n in range(20)}
    for each in events.values():
        each["Out"] = (1.0 * (rng.random(receiving_pools * pool_size) < 0.15)).tolist()
    layers = {
        name: {"size": [pool_size, pools], "pools": [1, pools], "role": role}
        for name, pools, role in (("In", POOLS, "input"), ("Out", receiving_pools, "target"))
    }
    data = {
        "format": 1,
        "algorithm": algorithm,
        "layers": layers,
        "projections": {"Up": {"from": "In", "to": "Out", **wiring}},
        "environments": {"Random": {"kind": "patterns", "events": events}},
        "training": {"epochs": 1000},
    }
    return Simulation(Project("tiles", data))


def nanoseconds(sim):
    """CPU time for each connection in a trial: the least of five rounds."""
    times = []
    for _ in range(5):
        started = time.process_time()
        sim.run_trials(TRIALS)
        times.append(time.process_time() - started)
    return min(times) * 1e9 / TRIALS / sim.weights.wiring.counts["Up"]


def report():
    window = {"pattern": "window", "counted": "pools", "size": [1, HEARD], "wrap": True}
    print("algorithm units in a pool   ns/connection: dense   tiled   ratio")
    for algorithm, size in product(("backprop", "xcal"), (20, 49, 64)):
        dense = network(algorithm, size, {}, HEARD)
        tiled = network(algorithm, size, window, POOLS)
        assert [sim.weights.wiring.forms["Up"] for sim in (dense, tiled)] == [DENSE, TILED]
        whole, tiles = nanoseconds(dense), nanoseconds(tiled)
        print(f"{algorithm:9} {size:15} {whole:22.3f} {tiles:7.3f} {tiles / whole:7.2f}")
