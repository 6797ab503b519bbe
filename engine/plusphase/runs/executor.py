"""Training many runs on this machine's cores. Every batch and local sweep goes through here.

Runs start on threads, which fill the cores if the network is large, as kernels release the GIL.
When they leave cores idle for long enough, worker processes start and take over all jobs
but one.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from plusphase.environments.table import SHARED_TABLES, SharedTables
from plusphase.errors import PlusphaseError
from plusphase.files.weights.weight_set import WeightSet
from plusphase.project.project import Project
from plusphase.runs.run import POLL_SECONDS, Run, train
from plusphase.runs.workers import Worker, cores, warm_up

Item = TypeVar("Item")
Result = TypeVar("Result")
Stopped = Callable[[], bool]

WAITING_PER_JOB = 4
MOST_JOBS = 1024
START_WORKERS_AFTER_SECONDS = 0.2
BUSY_ENOUGH = 0.9
"""Threads that keep this share of their cores busy need no workers."""
WORKER_COST_SECONDS = 1.0
"""About the CPU time that a worker takes to start, which it must be able to win back."""
SHORT_RUN_SECONDS = 0.1
"""After a shorter run, a worker is sent its next in advance, so that it never waits for one."""
RESTART_BELOW = 1 / 3
"""A run with less than this share of its epochs done starts again on a worker that comes up."""


def finished_runs(
    work: Iterable[tuple[Item, Project, int]],
    jobs: int | None = None,
    weights: WeightSet | None = None,
    cancel: threading.Event | None = None,
    count: float = math.inf,
) -> Generator[tuple[Item, Run], None, None]:
    """Train each (key, project, seed), and yield (key, run) as they end.

    All runs stop when `cancel` is set, one fails or the iterator is closed. `count` is how many
    there are, if that is known: too few are not worth a new worker.
    """
    jobs = cores() if jobs is None else jobs
    if not 1 <= jobs <= MOST_JOBS:
        raise PlusphaseError(f"the number of jobs lies between 1 and {MOST_JOBS}, not at {jobs}.")
    rest = iter(work)
    if not (first := list(islice(rest, jobs))):
        return
    cancel = cancel or threading.Event()
    with closing(Pool(len(first), count, first[0][1], weights, cancel)) as pool:
        for (key, _, _), run in as_finished(
            lambda item: pool.submit(item[1], item[2]),
            chain(first, rest),
            WAITING_PER_JOB * jobs,
            pool.poll,
        ):
            if run is not None:
                yield key, run


def as_finished(
    submit: Callable[[Item], Future[Result]],
    items: Iterable[Item],
    at_once: int,
    stopped: Stopped,
) -> Generator[tuple[Item, Result], None, None]:
    """Submit each item, `at_once` at most, and yield it with its result when that is ready."""
    waiting, pending = iter(items), dict[Future[Result], Item]()
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    try:
        while not stopped():
            for item in islice(waiting, at_once - len(pending)):
                pending[future := submit(item)] = item
                future.add_done_callback(finished.put)
            if not pending:
                return
            with suppress(Empty):
                future = finished.get(timeout=POLL_SECONDS)
                yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


@dataclass(eq=False)
class _Slot:
    """A worker's part in one batch."""

    worker: Worker
    prepared: Future[None]
    runs: int = 0
    """How many it has been sent and has not finished."""
    most_runs: int = 1
    failed: bool = False

    @property
    def ready(self) -> bool:
        return self.prepared.done() and not self.failed


class Pool:
    """The threads and workers of one batch. A thread trains its run or waits for a worker to."""

    idle_seconds = 0.0
    """What this program's batches have left unused of the cores, for want of a worker."""

    def __init__(
        self,
        jobs: int,
        count: float,
        project: Project,
        weights: WeightSet | None,
        cancel: threading.Event,
    ) -> None:
        self._jobs, self._project, self._weights, self._cancel = jobs, project, weights, cancel
        self._workers_wanted = min(jobs, cores()) - 1
        self._count, self._finished = count, 0
        self._threads = ThreadPoolExecutor(
            jobs + self._workers_wanted, "plusphase-batch", SHARED_TABLES.set, (SharedTables(),)
        )
        self._changed = threading.Condition()
        self._slots: list[_Slot] = []
        self._on_threads: set[int] = set()
        """The threads that are training a run themselves."""
        self._closed = False
        self._since = time.perf_counter(), time.process_time()

    def submit(self, project: Project, seed: int) -> Future[Run | None]:
        return self._threads.submit(self._train, project, seed)

    def poll(self) -> bool:
        """Add a worker if one is idle or worth starting, and return whether the batch stopped."""
        if self._workers_wanted and not self._stopped():
            worker = idle = Worker.take_idle()
            try:
                if worker := idle or (Worker() if self._worker_would_pay() else None):
                    self._slots.append(_Slot(worker, worker.prepare(self._project, self._weights)))
                    self._workers_wanted -= 1
            except Exception as error:
                if worker:
                    worker.kill()
                if not idle:  # one that died while idle is simply replaced
                    self._workers_wanted = 0
                    _report(error)
        return self._stopped()

    def close(self) -> None:
        """Stop all runs. Workers in the middle of one are killed, and the others are kept."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            ends = [s.worker.kill if s.runs or s.failed else s.worker.release for s in self._slots]
        for end in ends:
            end()
        self._threads.shutdown()
        if self._workers_wanted and not self._slots and self._finished >= self._count:
            Pool.idle_seconds += self._idle_seconds()
            if Pool.idle_seconds > WORKER_COST_SECONDS:  # many short batches add up
                Pool.idle_seconds = 0.0
                warm_up(self._project)

    def _stopped(self) -> bool:
        return self._closed or self._cancel.is_set()

    def _idle_seconds(self) -> float:
        """The time that the cores have stood idle in this batch, unless they were busy enough."""
        wall, busy = time.perf_counter() - self._since[0], time.process_time() - self._since[1]
        whole = wall * (self._workers_wanted + 1)
        return whole - busy if busy < BUSY_ENOUGH * whole else 0.0

    def _worker_would_pay(self) -> bool:
        if time.perf_counter() - self._since[0] < START_WORKERS_AFTER_SECONDS:
            return False
        done = self._finished + self._jobs / 2  # those under way may be half done
        return self._idle_seconds() * (self._count - done) / done > WORKER_COST_SECONDS

    def _jobs_for_threads(self) -> int:
        return self._jobs - sum(slot.ready for slot in self._slots)

    def _train(self, project: Project, seed: int) -> Run | None:
        run, failure = None, None
        while run is None:
            slot = self._wait_for_turn(use_workers=failure is None)
            if self._stopped() and slot is None:
                return None
            try:
                run = self._on_worker(slot, project, seed) if slot else self._here(project, seed)
            except Exception as error:
                if slot is None or slot.worker.killed:
                    raise
                # A fault of the run itself will be raised again here, with its traceback.
                slot.failed, failure = True, error
            finally:
                with self._changed:
                    self._on_threads.discard(threading.get_ident())
                    self._finished += run is not None
                    if slot:
                        slot.runs -= 1
                    self._changed.notify_all()
        if failure:
            _report(failure)
        return run

    def _wait_for_turn(self, use_workers: bool) -> _Slot | None:
        """Reserve a worker for a run, or else this thread, which is None."""
        with self._changed:
            while not self._stopped():
                free = [s for s in self._slots if use_workers and s.ready and s.runs < s.most_runs]
                slot = min(free, key=lambda slot: slot.runs, default=None)
                if (not slot or slot.runs) and len(self._on_threads) < self._jobs_for_threads():
                    self._on_threads.add(threading.get_ident())
                    break
                if slot:
                    slot.runs += 1
                    return slot
                self._changed.wait()
        return None

    def _on_worker(self, slot: _Slot, project: Project, seed: int) -> Run:
        slot.prepared.result()
        run = slot.worker.train(project, seed).result()
        slot.most_runs = 2 if run.seconds < SHORT_RUN_SECONDS else 1
        return run

    def _here(self, project: Project, seed: int) -> Run | None:
        """Train on this thread. None means that the run was stopped, or is to go to a worker."""

        def abandon(epoch: int) -> bool:
            with self._changed:
                surplus = len(self._on_threads) > self._jobs_for_threads()
                if surplus and epoch < RESTART_BELOW * project.spec.most_epochs:
                    self._on_threads.discard(threading.get_ident())
                    return True
            return self._stopped()

        return train(project, seed, self._weights, abandon)


def _report(error: Exception) -> None:
    logging.getLogger(__name__).warning("A worker process failed, so threads took over: %r", error)
