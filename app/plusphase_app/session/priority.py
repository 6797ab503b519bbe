"""Letting the window's thread have Python's lock ahead of training and other background work.

A short kernel frees the lock too briefly for a waiting thread to wake and take it, and each call
into Qt gives it up again. Beside a tiny network, a frame would wait for it hundreds of times.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PIECE_SECONDS = 0.002
"""How long background work goes on before it gives way."""
REST_SECONDS = 0.001
BRIEF_REST_SECONDS = 0.0001
"""Enough for the window to wake, while it has no frames to draw."""
LONGEST_WAIT_SECONDS = 0.05

_window_is_idle = threading.Event()
_window_is_idle.set()


@contextmanager
def window_at_work() -> Iterator[None]:
    was_idle = _window_is_idle.is_set()
    _window_is_idle.clear()
    try:
        yield
    finally:
        if was_idle:
            _window_is_idle.set()


def give_way(rest: float = REST_SECONDS) -> None:
    """Wait until the window's thread has done its work. A rest lets it wake and begin."""
    time.sleep(rest)
    _window_is_idle.wait(LONGEST_WAIT_SECONDS)


@contextmanager
def giving_way(rest: float = REST_SECONDS) -> Iterator[None]:
    """Make this thread give way after every piece, whatever Python code it runs."""
    due, before = time.perf_counter() + PIECE_SECONDS, sys.gettrace()

    def on_call(*_: object) -> None:
        nonlocal due
        if time.perf_counter() > due:
            give_way(rest)
            due = time.perf_counter() + PIECE_SECONDS

    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
