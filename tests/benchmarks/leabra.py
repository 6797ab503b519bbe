"""Time per Leabra training trial, beside the reference's and the Python peer's in the same run."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from plusphase.formats.project_save import save_project
from tests.support import leabra_reference as reference
from tests.support.building import project_of, random_pattern

ROUNDS = 3


def chain_project(size, layers, share=None):
    """The reference's large shape at any size: a chain with feedback, on 35 random events."""
    rng, k = np.random.default_rng(0), round(0.15 * size)
    names = [f"L{i}" for i in range(layers)]
    tables = {name: {"size": size} for name in names}
    tables[names[0]]["role"], tables[names[-1]]["role"] = "input", "target"
    keys = {"pattern": "random", "share": share} if share else {}
    forward = [(a, b, keys) for a, b in pairwise(names)]
    ends = names[0], names[-1]
    events = [{name: random_pattern(rng, size, k) for name in ends} for _ in range(35)]
    leabra = {"k": k, "abs": min(1 / share, 100) if share else 1}
    return project_of(
        tables, forward + [(b, a, c) for a, b, c in forward[1:]], events, leabra=leabra
    )


def through_the_command_line(*arguments):
    """Microseconds and cycles per trial, with statistics, logs and periodic tests."""
    command = [
        sys.executable,
        "-m",
        "plusphase_app",
        "run",
        *map(str, arguments),
        "--jobs",
        "1",
        "--json",
    ]
    runs = json.loads(subprocess.check_output(command))["runs"]
    seconds, trials, cycles = (
        sum(run[key] for run in runs) for key in ("seconds", "trials", "cycles")
    )
    return 1e6 * seconds / trials, cycles / trials


def peer_micros(shape, seconds=2.0):
    """leabra-psyneulink on the same layers and projections; None if it is not installed."""
    try:
        import leabra
    except ImportError:
        return None
    rng = np.random.default_rng(0)
    model, inputs, output = reference.workload(shape, rng)
    layers = {each: leabra.Layer(each.size, name=str(id(each))) for each in model.layers}
    rule = leabra.ConnectionSpec(proj="full", lrule="leabra")
    links = [
        leabra.Connection(layers[p.sender], layers[p.receiver], rule) for p in model.projections
    ]
    network = leabra.Network(layers=list(layers.values()), connections=links)
    trials, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        network.set_inputs({layers[i].name: random_pattern(rng, i.size, i.k) for i in inputs})
        network.set_outputs({layers[output].name: random_pattern(rng, output.size, output.k)})
        network.trial()
        trials += 1
    return 1e6 * elapsed / trials


def report():
    with tempfile.TemporaryDirectory() as folder:
        large = save_project(chain_project(625, 5), Path(folder) / "large.proj").path
        shapes = {
            "lines": ["model_and_task", "--runs", 20],
            "family": ["family_trees", "--runs", 5],
            "large": [large],
            "large, first epoch only": [large, "--epochs", 1],
        }
        print(f"{'shape':23} plusphase us (cycles)   reference us (cycles)   ratio   peer us")
        for title, arguments in shapes.items():
            shape = title.partition(",")[0]
            rounds = [
                (*through_the_command_line(*arguments), *reference.time_trials(shape, 1.5))
                for _ in range(ROUNDS)
            ]
            ours, our_cycles, theirs, their_cycles = np.median(rounds, axis=0)
            peer = (
                None if shape == "large" else peer_micros(shape)
            )  # it makes an object for each connection
            print(
                f"{title:23} {ours:12.1f} ({our_cycles:5.1f}) {theirs:15.0f} ({their_cycles:5.1f})"
                f" {theirs / ours:8.0f} {f'{peer:.0f}' if peer else '-':>9}"
            )
