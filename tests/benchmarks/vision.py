"""A default run of objrec beside Go emergent's time, and what its pictures cost."""

import time

import numpy as np

from plusphase import Simulation, open_project
from tests.benchmarks.xcal import ROUNDS, SHAPES, yardstick_micros


def measured(seed):
    """CPU microseconds a trial: in all, for making its picture, and T. Then the last errors."""
    sim = Simulation(open_project("objrec"), seed)
    start = time.process_time()
    sim.run()
    ran, rng = time.process_time(), np.random.default_rng(seed)
    made = sum(len(sim.stage.source(epoch, rng)) for epoch in range(1, 11))
    pictures = 1e6 * (time.process_time() - ran) / made
    return 1e6 * (ran - start) / sim.trials, pictures, yardstick_micros(), sim.final["pct_err"]


def report():
    rounds = np.array([measured(seed) for seed in range(ROUNDS)])
    whole, pictures, yardstick, _ = np.median(rounds, axis=0)
    go = SHAPES["objrec"][2] * yardstick
    print(f"A trial, with its picture and tests: {whole:.0f} us")
    print(f"Go, without pictures: {go:.0f} us, or {go / whole:.1f} times as long (target: 20)")
    print(
        f"Drawing and filtering: {pictures:.0f} us, {pictures / (whole - pictures):.2f} of the rest"
    )
    print(
        f"pct_err at the end, seeds 0 to {ROUNDS - 1}: {rounds[:, 3].tolist()} (target: under 10)"
    )
