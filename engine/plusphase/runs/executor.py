"""Training many runs on all of this machine's cores."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from plusphase.errors import PlusphaseError
from plusphase.files.weights.weight_set import WeightSet
from plusphase.project.project import Project
from plusphase.runs.parallel import as_finished, cores
from plusphase.runs.processes import Process, can_fork
from plusphase.runs.run import Run, train

Key = TypeVar("Key")

WAITING_PER_JOB = 4
MOST_JOBS = 1024
SPAWN_AFTER_SECONDS = 0.7
"""About what a new interpreter takes to start, which shorter work would not win back."""
BUSY_ENOUGH = 0.9
"""Threads that keep this share of their cores busy need no processes."""


def finished_runs(
    work: Iterable[tuple[Key, Project, int]],
    jobs: int | None = None,
    weights: WeightSet | None = None,
    cancel: threading.Event | None = None,
) -> Generator[tuple[Key, Run], None, None]:
    """Train each (key, project, seed), and yield (key, run) as they end.

    All stop when `cancel` is set, one fails or the iterator is closed; nothing outlives it.
    """
    jobs = cores() if jobs is None else jobs
    if not 1 <= jobs <= MOST_JOBS:
        raise PlusphaseError(f"the number of jobs lies between 1 and {MOST_JOBS}, not at {jobs}.")
    rest = iter(work)
    if not (first := list(islice(rest, jobs))):
        return
    pool = Pool(len(first), weights, cancel or threading.Event())
    try:
        pool.fork(first[0][1])
        for (key, _, _), run in as_finished(
            lambda item: pool.submit(item[1], item[2]),
            chain(first, rest),
            WAITING_PER_JOB * jobs,
            pool.stopped,
        ):
            if run is not None:
                yield key, run
    finally:
        pool.close()


class Pool:
    """A thread for each job, which hands its run to an idle process or else trains it itself.

    Kernels release the GIL, so threads alone fill the cores unless epochs are very short.
    """

    def __init__(self, jobs: int, weights: WeightSet | None, cancel: threading.Event) -> None:
        self._weights, self._cancel = weights, cancel
        self._threads = ThreadPoolExecutor(jobs, "plusphase-batch")
        self._greeters = ThreadPoolExecutor(jobs, "plusphase-batch-start")
        self._wanted = min(jobs, cores()) - 1
        """Processes still to be started. This one keeps a core of its own busy."""
        self._processes: list[Process] = []
        self._idle: SimpleQueue[Process] = SimpleQueue()
        self._closed = False
        self._since: tuple[float, float] | None = None

    def stopped(self) -> bool:
        return self._closed or self._cancel.is_set()

    def fork(self, project: Project) -> None:
        if self._wanted and can_fork():
            train(_untrained(project), 0)  # so that the forks inherit the compiled kernels
            for process in self._start(Process.forked):
                self._idle.put(process)

    def submit(self, project: Project, seed: int) -> Future[Run | None]:
        if self._wanted and self._held_up():
            warm_up = _untrained(project)
            for process in self._start(Process.spawned):
                self._greeters.submit(self._train_on, process, warm_up, 0)
        return self._threads.submit(self._train, project, seed)

    def close(self) -> None:
        self._closed = True
        for process in self._processes:
            with suppress(OSError):
                process.kill()
        self._threads.shutdown()
        self._greeters.shutdown()
        for process in self._processes:
            process.close()

    def _start(self, new: Callable[[], Process]) -> list[Process]:
        with suppress(OSError):  # the threads can do without
            for _ in range(self._wanted):
                self._processes.append(new())
        self._wanted = 0
        return self._processes

    def _held_up(self) -> bool:
        """Whether cores have stood idle for a while, counted from the first run's end."""
        if self._since is None:
            return False
        wall, busy = time.perf_counter() - self._since[0], time.process_time() - self._since[1]
        return wall > SPAWN_AFTER_SECONDS and busy < BUSY_ENOUGH * wall * (self._wanted + 1)

    def _train(self, project: Project, seed: int) -> Run | None:
        run = None
        with suppress(Empty):
            run = self._train_on(self._idle.get_nowait(), project, seed)
        run = run or train(project, seed, self._weights, self.stopped)
        self._since = self._since or (time.perf_counter(), time.process_time())
        return run

    def _train_on(self, process: Process, project: Project, seed: int) -> Run | None:
        if (run := process.train(project, seed, self._weights)) is not None:
            self._idle.put(process)
        return run


def _untrained(project: Project) -> Project:
    return project.set({"training.epochs": 0})
