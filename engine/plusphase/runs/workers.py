"""Worker processes that train runs, started by loky and kept between batches.

loky never runs the user's script again, as `multiprocessing` would. This module imports little,
so that a new worker lowers its priority and watches its parent before it loads the engine.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from plusphase.registry import Registry

if TYPE_CHECKING:
    from plusphase.files.weights.weight_set import WeightSet
    from plusphase.project.project import Project
    from plusphase.runs.run import Run

IDLE_SECONDS = 1800
"""A worker that has had no work for this long exits."""
NICENESS = 5
ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # or a `random.py` in the current folder would be imported
    "PYTHONWARNINGS": "ignore",
    "PYTHONFAULTHANDLER": "",  # it needs a standard error, which `pythonw` lacks
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # a larger network is no leak
}

_lock = threading.RLock()
_idle: list[Worker] = []
_alive: set[Worker] = set()


class Worker:
    """One process, which trains the runs that it is given in turn."""

    def __init__(self) -> None:
        from loky import ProcessPoolExecutor

        self._sending = threading.Lock()
        self._project: Project | None = None
        self._has_plugins = False
        with _lock, _environment():
            self._executor = ProcessPoolExecutor(
                1,
                timeout=IDLE_SECONDS,
                initializer=_initialise,
                initargs=(os.getpid(),),
                env=ENVIRONMENT,
            )
            self.pid: Future[int] = self._executor.submit(os.getpid)
            if not _alive:
                # `atexit` would come after loky's own hook, which waits for work under way.
                threading._register_atexit(kill_workers)  # type: ignore[attr-defined]
            _alive.add(self)

    @staticmethod
    def take_idle() -> Worker | None:
        """A worker that an earlier batch released, if there is one."""
        with _lock:
            return _idle.pop() if _idle and _keeps_workers() else None

    def prepare(self, project: Project, weights: WeightSet | None) -> Future[None]:
        """Begin a batch: send the plug-ins and starting weights, and load the project's kernels."""
        plugins = _plugins()
        self._project, self._has_plugins = project, bool(plugins)
        return self._submit(_prepare, _pickled((plugins, project, weights)))

    def train(self, project: Project, seed: int) -> Future[Run]:
        """Queue a run. A project, which may hold large tables, is sent only when it changes."""
        with self._sending:
            changed = None if project is self._project else _pickled(project)
            self._project = project
            return self._submit(_train, changed, seed)

    def release(self) -> None:
        """Keep it for the next batch, unless it holds the user's code, which may change by then."""
        if self._has_plugins or not _keeps_workers():
            return self.kill()
        self._project = None
        with _lock:
            return _idle.append(self)

    def kill(self) -> None:
        """End the process now. Its unfinished runs raise an exception."""
        with _lock:
            if self in _alive:
                _alive.remove(self)
                calls = self._executor._call_queue
                self._executor.shutdown(kill_workers=True)
                # Or the thread that was sending it a large project would wait for ever.
                calls._reader.close()
                # On Windows, a worker that had not yet started leaves its end of the pipe open.
                if sys.platform == "win32" and (sender := calls._thread):
                    sender.join(0.1)
                    if sender.is_alive():
                        calls._writer.close()

    @property
    def killed(self) -> bool:
        return self not in _alive

    def _submit(self, *call: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(*call)
        return future


def cores() -> int:
    """How many cores this process may use, which on a shared machine are not all that it has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def warm_up(project: Project) -> None:
    """Start one worker ahead of any batch, unless there is one, or it would be of no use."""
    with _lock, suppress(Exception):  # a batch will try again, and report the failure
        if not _alive and cores() > 1 and not _plugins():
            worker = Worker()
            worker.prepare(project, None)
            worker.release()


def kill_workers() -> None:
    """End every worker of this program."""
    with _lock:
        _idle.clear()
        for worker in list(_alive) if _keeps_workers() else ():
            worker.kill()


def _keeps_workers() -> bool:
    """A process that `multiprocessing` started cannot exit while it has children."""
    return multiprocessing.parent_process() is None


@contextmanager
def _environment() -> Iterator[None]:
    """loky's `env` reaches the worker, but not the helper processes that it starts too."""
    before = {name: os.environ[name] for name in ENVIRONMENT if name in os.environ}
    os.environ.update(ENVIRONMENT)
    try:
        yield
    finally:
        for name in ENVIRONMENT:
            del os.environ[name]
        os.environ.update(before)


def _plugins() -> list[tuple[str, str, type]]:
    """The kind, name and class of each part that the program has registered."""
    registries = list(Registry.instances.items())
    return [(what, *entry) for what, each in registries for entry in each.registered().items()]


def _pickled(value: object) -> bytes:
    """Plug-ins go as they are in memory, since their files may have changed, or not exist."""
    import cloudpickle

    names = {part.__module__ for _, _, part in _plugins()}
    with _lock:
        names = (names & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[name] for name in names if name.partition(".")[0] != "plusphase"]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(value))
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


# The rest runs in the worker.

_batch: dict[str, Any] = {}


def _initialise(parent_pid: int) -> None:
    import psutil

    own, parent = psutil.Process(), psutil.Process(parent_pid)

    def exit_with_parent() -> None:
        # It polls, since on Windows a thread blocked on a pipe can hang another's import.
        # Elsewhere a dead parent counts as running until it is reaped, but its child is adopted.
        while parent.is_running() and (sys.platform == "win32" or os.getppid() == parent_pid):
            time.sleep(0.1)
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    with suppress(psutil.AccessDenied):  # it is lower already
        own.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", NICENESS))


def _prepare(batch: bytes) -> None:
    from plusphase.environments.table import SHARED_TABLES, SharedTables
    from plusphase.runs.run import train

    SHARED_TABLES.set(SharedTables())
    plugins, project, weights = pickle.loads(batch)
    for what, name, part in plugins:
        Registry.instances[what].register(name, part)
    _batch.update(project=project, weights=weights)
    train(project, 0, abandon=lambda _: True)


def _train(project: bytes | None, seed: int) -> Run | None:
    from plusphase.runs.run import train

    if project is not None:
        _batch["project"] = pickle.loads(project)
    return train(_batch["project"], seed, _batch["weights"])
