"""Runs in another process, for networks so small that threads would queue for the GIL.

`multiprocessing` would do on Linux, but elsewhere it runs the user's script again in each process.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from plusphase.files.weights.weight_set import WeightSet
from plusphase.project.project import Project
from plusphase.runs.run import Run, train


def can_fork() -> bool:
    """A fork is ready at once, but it is safe only on Linux, and with no other thread."""
    return sys.platform == "linux" and threading.active_count() == 1


@dataclass
class Process:
    """A process that trains one run at a time, for one thread at a time."""

    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], object]
    wait: Callable[[], object]
    has: Project | None = None

    @classmethod
    def forked(cls) -> "Process":
        assert sys.platform == "linux"
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        if (pid := os.fork()) == 0:
            os.close(our_out)
            serve(os.fdopen(their_in, "rb"), os.fdopen(their_out, "wb"))
        os.close(their_in)
        os.close(their_out)
        pipes = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
        return cls(*pipes, lambda: os.kill(pid, signal.SIGKILL), lambda: os.waitpid(pid, 0))

    @classmethod
    def spawned(cls) -> "Process":
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        assert child.stdin is not None
        assert child.stdout is not None
        return cls(child.stdin, child.stdout, child.kill, child.wait)

    def train(self, project: Project, seed: int, weights: WeightSet | None) -> Run | None:
        """The run, or None if the process could not do it, and is of no more use."""
        news = None if project is self.has else (project, weights)
        try:
            self.requests.write(pickle.dumps((news, seed)))
            self.requests.flush()
            run: Run = pickle.load(self.replies)
        except (OSError, EOFError, pickle.PickleError, AttributeError, TypeError):
            return None
        self.has = project
        return run

    def close(self) -> None:
        """Clear up after `kill`, once no thread uses it."""
        for end in (self.wait, self.requests.close, self.replies.close):
            with suppress(OSError):
                end()


def serve(requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """Answer until anything fails. The parent then does that run itself, and sees the error."""
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent dies, which must end even a run that takes days.
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            os._exit(0)

    try:
        gc.freeze()  # what a fork inherits is the parent's to finalise
        threading.Thread(target=listen).start()
        while True:
            news, seed = inbox.get()
            if news is not None:
                project, weights = news
            replies.write(pickle.dumps(train(project, seed, weights)))
            replies.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    pipe, sys.stdout = sys.stdout, sys.stderr
    serve(sys.stdin.buffer, pipe.buffer)
