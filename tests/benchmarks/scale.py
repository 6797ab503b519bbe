"""How Leabra's time and memory grow with connections, and with the length of a run."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil

import plusphase
from plusphase import Simulation
from tests.benchmarks.leabra import chain_project


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def measure(size, share):
    project = chain_project(size, 3, share)
    Simulation(chain_project(8, 3))  # loading the kernels is start-up, not building
    started = time.perf_counter()
    sim = Simulation(project)
    built = time.perf_counter() - started
    sim.run_for(1.0)
    return (
        sum(sim.weights.wiring.counts.values()),
        built,
        sim.progress.seconds / sim.trials,
        megabytes(),
    )


def long_run(epochs):
    sim = plusphase.load("genrec", epochs=epochs // 10, stop_after=0).run()
    early = megabytes()
    return early, sim.set(epochs=epochs).run().epoch, megabytes()


def fresh(function, *arguments):
    """In a process of its own, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report():
    print("three layers of   share   connections   build s   us/trial   ns/connection   MB")
    for size, share in (
        (58, None),
        (183, None),
        (577, None),
        (1826, None),
        (1826, 0.01),
        (18260, 0.001),
    ):
        connections, built, trial, memory = fresh(measure, size, share)
        print(
            f"{size:15} {share or 1:7g} {connections:13,} {built:9.2f} {trial * 1e6:10.0f}"
            f" {trial * 1e9 / connections:15.2f} {memory:4.0f}"
        )
    early, epochs, late = fresh(long_run, 500_000)
    log = 0.9 * epochs * 2 * 8 / 1e6
    print(
        f"genrec: {early:.0f} MB after {epochs // 10:,} epochs, {late:.0f} MB after {epochs:,};"
        f" the epoch log grew by {log:.0f} MB"
    )
