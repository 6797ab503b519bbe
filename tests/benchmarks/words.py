"""What the original's 400,000 trials of ss cost, and how soon typed probes are answered.

Go's own log of ss shows 29 ms a trial, or 3.2 hours, on its authors' machine.
"""

import time

import numpy as np

from plusphase import Simulation, open_project
from plusphase.analysis.words import likeness, say
from tests.benchmarks.xcal import ROUNDS, yardstick_micros

ORIGINAL_TRIALS, EPOCHS = 400_000, 10


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def trial_micros(name, weights, epochs):
    """With statistics, and with the tests that fall in so many epochs."""
    sim = Simulation(open_project(name).limited(epochs))
    if weights:
        sim.load_weights(weights)
    return 1e6 * seconds(sim.run) / sim.trials


def report():
    rounds = [
        (
            trial_micros("ss", None, EPOCHS),
            trial_micros("ss", "trained", EPOCHS),
            yardstick_micros(),
        )
        for _ in range(ROUNDS)
    ]
    new, trained, yardstick = np.median(rounds, axis=0)
    for title, micros in (("new", new), ("trained", trained)):
        print(
            f"ss, {title} weights: {micros:.0f} us a trial, or T / {yardstick / micros:.0f}; "
            f"{ORIGINAL_TRIALS:,} trials take {micros * ORIGINAL_TRIALS / 6e7:.1f} min (target: 10)"
        )
    print(f"sem: {trial_micros('sem', None, 3):.0f} us a trial")
    probes = {"ss": lambda sim: say(sim, "blick"), "sem": lambda sim: likeness(sim, "sea", "ship")}
    for name, probe in probes.items():
        sim = Simulation(open_project(name))
        loading = seconds(lambda: sim.load_weights("trained"))  # noqa: B023
        probing = np.median([seconds(lambda: probe(sim)) for _ in range(5)])  # noqa: B023
        print(
            f"{name}: the weights load in {loading:.2f} s, and a probe takes {1e3 * probing:.0f} ms"
        )
