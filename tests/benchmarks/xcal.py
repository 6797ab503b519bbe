"""Time per training trial of modern Leabra, beside Go emergent's by a yardstick.

Go's times were measured as shares of T, a trial of the NumPy reference on its family shape.
Timing T in the same run gives Go's time on this machine, without Go.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import combinations, pairwise

import numpy as np

from plusphase import Simulation, open_project
from tests.support import leabra_reference as reference
from tests.support.building import project_of, random_pattern

ROUNDS = 3
BARE = {"normalize": False, "momentum": False}


def _project(layers, projections, events, **xcal):
    """`layers` and `projections` hold each one's table, and then its parameters."""
    xcal["layers"] = {name: each[1] for name, each in layers.items()}
    xcal["projections"] = {f"{a}_{b}": own for a, b, _, own in projections}
    return project_of(
        {name: each[0] for name, each in layers.items()},
        [each[:3] for each in projections],
        events,
        algorithm="xcal",
        xcal=xcal,
    ).edit({"environments.Train.order": "shuffled"})


def _both_ways(pairs, rel):
    return [each for a, b in pairs for each in ((a, b, {}, {}), (b, a, {}, {"rel": rel}))]


def lines():
    """The shape of hebberr_combo: pairs of lines, to be named."""
    grid = np.eye(5)
    strokes = np.concatenate([np.repeat(grid, 5, axis=1), np.tile(grid, 5)])
    events = [
        {"In": strokes[list(pair)].max(axis=0), "Out": np.eye(10)[list(pair)].sum(axis=0)}
        for pair in combinations(range(10), 2)
    ]
    layers = {
        "In": ({"size": 25, "role": "input"}, {}),
        "Hidden": ({"size": 30}, {"layer_inhibition": 1.5}),
        "Out": ({"size": 10, "role": "target"}, {}),
    }
    hebbian = {"error_gain": 0, "hebb": 1, "lrate": 0.02, "balance": True}
    projections = [("In", "Hidden", {}, hebbian), *_both_ways([("Hidden", "Out")], 0.3)]
    fixed = {"expected_activity": 0.2, "expected_fixed": True}
    return _project(layers, projections, events[:38], hebb=0, **fixed, **BARE)


def family():
    """The shape of family_trees_xcal, on 104 random facts."""
    rng = np.random.default_rng(0)
    events = [
        {
            "Agent": np.eye(24)[n // 12],
            "Relation": np.eye(12)[n % 12],
            "Patient": random_pattern(rng, 24, 1),
        }
        for n in rng.permutation(24 * 12)[:104]
    ]
    code, localist = ({"size": 49}, {"layer_inhibition": 2}), {"layer_inhibition": 2.8}
    layers = {
        "Agent": ({"size": 24, "role": "input"}, localist),
        "Relation": ({"size": 12, "role": "input"}, localist),
        "A": code,
        "R": code,
        "Hidden": ({"size": 49}, {"layer_inhibition": 1.6}),
        "P": code,
        "Patient": ({"size": 24, "role": "target"}, localist),
    }
    projections = [("Agent", "A", {}, {}), ("Relation", "R", {}, {})]
    projections += _both_ways(
        [("A", "Hidden"), ("R", "Hidden"), ("Hidden", "P"), ("P", "Patient")], 0.3
    )
    return _project(layers, projections, events, balance=True, avg_l_gain=1.5, **BARE)


def hippocampus():
    """The project hip on its first list, without tests, as Go was timed on training alone."""
    only = {"train": "AB", "epochs": 16, "statistics": ["mem"]}
    return open_project("hip").edit({"stages": {"AB": only}})


def objects():
    """The shape of objrec, whose first projection is tiled, on random sparse inputs."""
    rng, pooled = np.random.default_rng(0), {"pool_inhibition": 1.8, "expected_activity": 0.1}
    layers = {
        "V1": ({"size": [40, 50], "pools": [10, 10], "role": "input"}, {"expected_activity": 0.1}),
        "V4": ({"size": [35, 35], "pools": [5, 5]}, pooled),
        "IT": ({"size": 100}, {"expected_activity": 0.1}),
        "Name": ({"size": 20, "role": "target"}, {"expected_activity": 0.05}),
    }
    tiles = {"pattern": "window", "counted": "pools", "size": [4, 4], "step": [2, 2]}
    projections = [("V1", "V4", tiles | {"offset": [-1, -1], "wrap": True}, {})]
    projections += _both_ways([("V4", "IT"), ("IT", "Name")], 0.1)
    events = [{"V1": random_pattern(rng, 2000, 200), "Name": each} for each in np.eye(20)]
    return _project(layers, projections, events)


def five_layers(size=625):
    """Go's examples/bench, with normalisation and momentum."""
    rng, names = np.random.default_rng(0), [f"L{i}" for i in range(5)]
    layers = {name: ({"size": size}, {}) for name in names}
    layers["L0"] = {"size": size, "role": "input"}, {}
    layers["L4"] = {"size": size, "role": "target"}, {"layer_inhibition": 1.4}
    events = [{n: random_pattern(rng, size, size // 6) for n in ("L0", "L4")} for _ in range(20)]
    projections = [("L0", "L1", {}, {}), *_both_ways(pairwise(names[1:]), 0.2)]
    return _project(layers, projections, events, g_leak=0.2)


SHAPES = {
    "hebberr_combo": (lines, 80, 0.022),
    "family_trees_xcal": (family, 50, 0.11),
    "hip": (hippocampus, 16, 1.3),
    "objrec": (objects, 5, 2.5),
    "five layers of 625": (five_layers, 5, 6.0),
}
"""Each one's project, the epochs of a run, and Go's time as a share of T."""


def trial_micros(project, epochs):
    """CPU time over whole runs from new weights, with their statistics and logs."""
    seconds = trials = 0
    while seconds < 0.5:
        sim = Simulation(project.limited(epochs), seed=trials)
        start = time.process_time()
        trials += sim.run().trials
        seconds += time.process_time() - start
    return 1e6 * seconds / trials


def yardstick_micros():
    """T. The reference times itself by the clock, so the time that others took is taken out."""
    clock, cpu = time.perf_counter(), time.process_time()
    micros = reference.time_trials("family", 1.0)[0]
    return micros * (time.process_time() - cpu) / (time.perf_counter() - clock)


def bytes_per_trial(project, epochs):
    """What a trial must read and write of the arrays of connections, over a run."""
    sim, moved = Simulation(project.limited(epochs)), 0
    wiring, state = sim.weights.wiring, sim.network.state
    row_bytes = np.zeros(sim.layout.width)
    for name, each in sim.layout.projections.items():
        row_bytes[sim.layout.spans[each.sender]] += 4 * np.diff(wiring.starts[name])
    while not sim.done:
        before, trials = state["sent"] * (sim.cycles % 100 != 0), sim.trials
        moved += row_bytes[sim.step("cycle").network.state["sent"] != before].sum()
        if sim.trials > trials:  # linear weights and momentum in and out, and the weights out
            moved += 5 * row_bytes[np.maximum(state["avg_s"], state["avg_m"]) >= 0.01].sum()
    return moved / sim.trials


def read_bandwidth(megabytes):
    """Bytes a microsecond that one core reads from an array of this size."""
    values, start = np.ones(megabytes << 18, np.int32), time.process_time()
    for _ in range(rounds := 4000 // megabytes):
        values.max()
    return rounds * values.nbytes / (1e6 * (time.process_time() - start))


def compile_seconds(statement):
    """CPU time from an empty cache, less that from a full one."""
    script = (
        "import time; from plusphase import Simulation; from tests.benchmarks import leabra, xcal;"
        f"Simulation({statement}); print(time.process_time())"
    )
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PLUSPHASE_CACHE": folder}
        command = [sys.executable, "-c", script]
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    return cold - warm


def report():
    print(f"{'shape':20} connections  plusphase us     Go us   ratio")
    for title, (make, epochs, share) in SHAPES.items():
        project = make()
        count = sum(Simulation(project).weights.wiring.counts.values())
        rounds = [(trial_micros(project, epochs), yardstick_micros()) for _ in range(ROUNDS)]
        ours, go = np.median(rounds, axis=0) * [1, share]
        print(f"{title:20} {count:11,} {ours:13.1f} {go:9.0f} {go / ours:7.1f}", flush=True)
    moved = bytes_per_trial(project, epochs)
    print(f"The last moves {moved / 1e6:.0f} MB a trial, at {moved / ours / 1e3:.0f} GB/s.")
    for megabytes in (8, 500):
        print(f"One core reads {megabytes} MB at {read_bandwidth(megabytes) / 1e3:.0f} GB/s.")
    kernels = {
        "classic": "leabra.chain_project(20, 3)",
        "modern": "xcal.lines()",
        "modern, every mechanism": "xcal.hippocampus()",
    }
    for title, statement in kernels.items():
        print(f"Compiling, {title}: {compile_seconds(statement):.1f} s")
