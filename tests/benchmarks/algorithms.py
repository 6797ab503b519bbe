"""The smaller algorithms at 1, 10 and 100 times their size, and every project's default run."""

import time
from functools import partial

import numpy as np

from plusphase import Simulation, load, open_project
from plusphase.project.shipped import shipped

SCALES = (1, 10, 100)
LONGEST_DEFAULT_RUN = 2.0


def seconds_each(work, at_least=0.1) -> float:
    """CPU time for a call, after one that warms it up."""
    work()
    started, calls = time.process_time(), 0
    while (spent := time.process_time() - started) < at_least:
        work()
        calls += 1
    return spent / calls


def sized(name: str, scale: int) -> Simulation:
    """A project with about `scale` times its connections, and no tests during training."""
    side, ticks = scale**0.5, min(20 * scale, 1000)
    stimuli = 60 * scale // ticks
    changes = {
        "competitive": {"layers.Units.size": 4 * scale},
        "kohonen": {"layers.Map.size": [round(12 * side)] * 2},
        "autoassociator": {
            "layers.Cue.size": round(100 * side),
            "layers.Memory.size": round(100 * side),
            "environments.Study.first": None,
            "training.criterion": None,
        },
        "rl_cond": {"layers.Input.size": [ticks, stimuli], "layers.Input.units": None}
        | {f"environments.Episode.stimuli.S{n}": {"onset": 2} for n in range(3, stimuli)},
    }[name]
    project = open_project(name)
    tests = {f"statistics.{n}": None for n, s in project.spec.statistics.items() if s.environment}
    return Simulation(project.edit(changes | tests))


def per_trial(name: str, scale: int) -> float:
    start = sized(name, scale)
    runs = [start.fork().run() for _ in range(3)]
    return min(run.progress.seconds / run.trials for run in runs)


def per_event(work: str, scale: int) -> float:
    sim = load("fsa", **{"environments.Reber.strings": 25 * scale})
    events, rng = sim.events(), np.random.default_rng(0)
    call = partial(sim.stage.evaluator.source("Reber"), 1, rng) if work == "generate" else sim.test
    return seconds_each(call) / len(events)


def report() -> None:
    print(f"{'Microseconds each, by size':34}" + "".join(f"{scale:>9}x" for scale in SCALES))
    rows = {
        "Kohonen trial": partial(per_trial, "kohonen"),
        "competitive trial": partial(per_trial, "competitive"),
        "autoassociator trial": partial(per_trial, "autoassociator"),
        "TD tick": partial(per_trial, "rl_cond"),
        "grammar event, generated": partial(per_event, "generate"),
        "grammar event, tested by Leabra": partial(per_event, "test"),
    }
    for title, measure in rows.items():
        times = [1e6 * measure(scale) for scale in SCALES]
        growth = f"  100x takes {times[-1] / times[0]:.1f} times as long"
        print(f"  {title:32}" + "".join(f"{each:10.2f}" for each in times) + growth)
    print(f"Default runs, seed 0, against a target of {LONGEST_DEFAULT_RUN:g} s")
    for name in shipped():
        sim = load(name).run()
        spent = sim.progress.seconds
        verdict = "" if spent < LONGEST_DEFAULT_RUN else "  over the target"
        print(f"  {name:20} {sim.epoch:5} epochs {sim.trials:8,} trials {spent:7.3f} s{verdict}")


if __name__ == "__main__":
    report()
