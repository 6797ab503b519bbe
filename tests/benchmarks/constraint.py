"""A trial of constraint satisfaction, against the same equations in NumPy."""

import numpy as np

from plusphase import Project, Simulation
from tests.benchmarks.algorithms import seconds_each

CYCLES = 50


def encoder(size, **rule):
    rng = np.random.default_rng(0)
    rows = (1.0 * (rng.random((10, size)) < 0.25)).tolist()
    events = {f"e{n}": {"In": row, "Out": row} for n, row in enumerate(rows)}
    roles = {"In": "input", "Hidden": "hidden", "Out": "target"}
    ends = ("In", "Hidden"), ("Hidden", "Out"), ("Out", "Hidden")
    data = {
        "format": 1,
        "algorithm": "constraint",
        "layers": {name: {"size": size, "role": role} for name, role in roles.items()},
        "projections": {f"{a}_{b}": {"from": a, "to": b} for a, b in ends},
        "environments": {"Random": {"kind": "patterns", "events": events}},
        "training": {"epochs": 1_000_000},
        "constraint": {"max_cycles": CYCLES, "lrate": 0.01} | rule,
    }
    return Simulation(Project("encoder", data))


def numpy_trial(size, binary):
    """It skips what the kernel skips: the input to clamped layers."""
    rng = np.random.default_rng(0)
    up, out = rng.random((2, size, size), np.float32) - 0.5
    x = (rng.random(size) < 0.25).astype(np.float32)

    def settle(clamped):
        h, y, slow_h, slow_y = np.zeros((4, size), np.float32)
        y = x if clamped else y
        for _ in range(CYCLES):
            if binary:
                for unit, chance in zip(
                    rng.integers(0, 3 * size, 3 * size), rng.random(3 * size), strict=True
                ):
                    if unit < size:
                        h[unit] = chance < 1 / (1 + np.exp(-(up[unit] @ x + out[:, unit] @ y)))
                    elif unit < 2 * size and not clamped:
                        y[unit - size] = chance < 1 / (1 + np.exp(-out[unit - size] @ h))
                continue
            slow_h += 0.2 * (up @ x + y @ out - slow_h)
            if not clamped:
                slow_y += 0.2 * (out @ h - slow_y)
                y = 1 / (1 + np.exp(-slow_y))
            h = 1 / (1 + np.exp(-slow_h))
        return h, y

    def trial():
        (h, y), (h_plus, _) = settle(False), settle(True)
        up[:] += 0.01 * np.outer(h_plus - h, x)
        out[:] += 0.01 * (np.outer(x, h_plus) - np.outer(y, h))

    return trial


def report():
    print(f"units      per layer   µs a trial of 2 × {CYCLES} cycles   NumPy   ratio")
    for units, update in (("sigmoid", "synchronous"), ("boltzmann", "asynchronous")):
        for size in (8, 64, 256):
            sim = encoder(size, units=units, update=update)
            ours = seconds_each(lambda sim=sim: sim.run_trials(20)) / 20
            plain = seconds_each(numpy_trial(size, units == "boltzmann"))
            print(f"{units:10} {size:9} {ours * 1e6:30.0f} {plain * 1e6:7.0f} {plain / ours:7.1f}")
