"""A sweep's runs on a Dask cluster. Nothing else imports Dask."""

import pickle
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import closing
from importlib.metadata import version
from typing import Any

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.runs.executor import Stopped, as_finished
from plusphase.runs.run import Run, train
from plusphase.runs.sweeps.grid import Kept, Task

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
"""How long to wait for a cluster's first worker."""
AT_ONCE = 2000
"""Runs submitted at a time: enough for a large cluster, and few enough for its scheduler."""


def on_cluster(
    project: Project,
    tasks: Iterable[Task],
    address: str,
    stopped: Stopped,
    keep: Callable[[Run], Kept],
) -> Generator[tuple[Task, Kept], None, None]:
    """Each task with what is kept of its run, as they come. Dask reruns those of a lost worker."""
    with _connect(address) as client:
        from distributed import KilledWorker

        try:
            _await_a_worker(client, address, stopped)
            # Sent once, as a task and not as scattered data, which would die with its worker.
            parts = project.name, project.data, dict(project.files), dict(project.settings)
            shared = client.submit(_unpack, pickle.dumps(parts), pure=False)
            executor, ours = client.get_executor(pure=False), version("plusphase")
            finished = as_finished(
                lambda task: executor.submit(_run, shared, task.settings, task.seed, ours, keep),
                tasks,
                AT_ONCE,
                stopped,
            )
            with closing(finished):
                yield from finished
        except (OSError, CancelledError, KilledWorker, ImportError, RuntimeError) as error:
            cause = str(error).strip() or "the link was lost"
            raise PlusphaseError(
                f"{address}: the cluster failed ({cause:.300}). "
                "Its scheduler and workers must be up, each with this version of plusphase."
            ) from None


def _connect(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own
        raise PlusphaseError("the scheduler's address is empty. It reads like tcp://host:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise PlusphaseError("a cluster needs Dask: install plusphase[dask].") from None
    connect: Any = Client
    try:
        return connect(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise PlusphaseError(f"{address}: no Dask scheduler answers there: {error}") from None


def _await_a_worker(client: Any, address: str, stopped: Stopped) -> None:
    until = time.monotonic() + WORKER_SECONDS
    while not client.nthreads() and not stopped():
        if time.monotonic() > until:
            raise PlusphaseError(f"{address}: no worker joined within {WORKER_SECONDS} s.")
        time.sleep(0.1)


def _unpack(parts: bytes) -> Project:
    return Project(*pickle.loads(parts))


def _run(
    project: Project, settings: dict[str, Any], seed: int, wanted: str, keep: Callable[[Run], Kept]
) -> Kept:
    if (found := version("plusphase")) != wanted:
        raise PlusphaseError(f"a worker has plusphase {found}, but this machine has {wanted}.")
    run = train(project.set(settings), seed)
    assert run is not None
    return keep(run)
