"""Spreading calls over threads or a cluster, a few at a time."""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from plusphase.errors import PlusphaseError

Item = TypeVar("Item")
Result = TypeVar("Result")
Stopped = Callable[[], bool]

POLL_SECONDS = 0.02
"""How long work goes without looking whether it was cancelled."""
WAITING_PER_THREAD = 4
MOST_JOBS = 1024


def cores() -> int:
    """Those that this process may use, which on a shared machine are not all that it has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def as_finished(
    submit: Callable[[Item], Future[Result]],
    items: Iterable[Item],
    at_once: int,
    stopped: Stopped,
) -> Generator[tuple[Item, Result], None, None]:
    """Each item with its result, as they come. No more than `at_once` are ever handed out."""
    waiting, out = iter(items), dict[Future[Result], Item]()
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    try:
        while not stopped():
            for item in islice(waiting, at_once - len(out)):
                out[future := submit(item)] = item
                future.add_done_callback(finished.put)
            if not out:
                return
            with suppress(Empty):
                future = finished.get(timeout=POLL_SECONDS)
                yield out.pop(future), future.result()
    finally:
        for future in out:
            future.cancel()


def on_threads(
    work: Callable[[Item, Stopped], Result | None],
    items: Iterable[Item],
    jobs: int | None = None,
    cancel: threading.Event | None = None,
) -> Generator[tuple[Item, Result], None, None]:
    """Each item with its result, as they come, on all cores by default.

    `work` gives up, with None, once its second argument says so: when `cancel` is set, another
    item fails, or the iterator is closed. No thread outlives the iterator.
    """
    jobs = cores() if jobs is None else jobs
    if not 1 <= jobs <= MOST_JOBS:
        raise PlusphaseError(f"the number of jobs lies between 1 and {MOST_JOBS}, not at {jobs}.")
    left = threading.Event()

    def stopped() -> bool:
        return left.is_set() or (cancel is not None and cancel.is_set())

    with ThreadPoolExecutor(jobs, "plusphase-batch") as pool:
        try:
            for item, result in as_finished(
                lambda item: pool.submit(work, item, stopped),
                items,
                WAITING_PER_THREAD * jobs,
                stopped,
            ):
                if result is not None:
                    yield item, result
        finally:
            left.set()
