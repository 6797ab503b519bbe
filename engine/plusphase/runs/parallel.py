"""Handing work to threads or a cluster, a little at a time."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Stopped = Callable[[], bool]

POLL_SECONDS = 0.02
"""How long work goes without looking whether it was cancelled."""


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
