import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from plusphase import PlusphaseError, experiment
from plusphase.runs.sweeps import dask as cluster
from plusphase.runs.sweeps.running import sweep
from tests.support.staged import with_experiments

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")

# There Dask waits for five equal readings of the clock, which Windows gives and Wine never does.
WAITS_FOR_TICKS = sys.platform == "win32" and sys.version_info < (3, 13)
if WAITS_FOR_TICKS and len({time.time() for _ in range(1000)}) > 200:
    pytest.skip("the clock is too fine for Dask before Python 3.13", allow_module_level=True)

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts a Dask command in a folder of its own, and ends it after the test."""
    with ExitStack() as stack:

        def start(folder, *arguments):
            (home := tmp_path / folder).mkdir()
            log = stack.enter_context((home / "log").open("wb"))
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                cwd=home,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(home)},
                stdout=log,
                stderr=log,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def scheduler(dask, tmp_path):
    """A scheduler's process and address."""
    file = tmp_path / "scheduler" / "address.json"
    process = dask("scheduler", "scheduler", "--port", "0", "--scheduler-file", file.name)
    until = time.monotonic() + 180
    while not (file.exists() and file.read_text().endswith("}")):
        assert time.monotonic() < until, (file.parent / "log").read_text()
        time.sleep(0.05)
    return process, json.loads(file.read_text())["address"]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_table(
    project, dask, scheduler, tmp_path, monkeypatch
):
    process, address = scheduler
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 180)
    vary = {"hebb": [0, 0.01, 0.05], "layers.Hidden.size": [20, [5, 5]]}
    # This table is on no disk, so the workers can only have it from the client.
    project = project.set(epochs=100).edit(
        {"environments.Test.file": "own.tsv"}, {"own.tsv": project.files["test.tsv"]}
    )
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "WORKER_SECONDS", 0)
        with pytest.raises(PlusphaseError, match="no worker joined"):
            sweep(project, vary, scheduler=address)
    sweep(project, vary, 5, out=tmp_path / "local.csv")
    workers = {
        name: dask(name, "worker", address, "--name", name, "--no-nanny", "--nthreads", "1")
        for name in ("first", "second")
    }
    killed = []
    with distributed.Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=180)

        def kill_a_busy_worker(found):
            if found.finished >= 5 and not killed:
                busy = max((tasks := watcher.processing()), key=lambda worker: len(tasks[worker]))
                killed.append(workers[watcher.scheduler_info()["workers"][busy]["name"]])
                killed[0].kill()

        out = tmp_path / "cluster.csv"
        sweep(project, vary, 5, out=out, scheduler=address, progress=kill_a_busy_worker)
        assert killed[0].wait() != 0
        assert len(watcher.nthreads()) == 1
    assert out.read_bytes() == (tmp_path / "local.csv").read_bytes()

    def impatient_once_connected(address, connect=cluster._connect):
        client = connect(address)
        client._timeout = 1  # how long it tries to reach a lost scheduler again
        return client

    monkeypatch.setattr(cluster, "_connect", impatient_once_connected)
    with pytest.raises(PlusphaseError, match="the cluster failed"):
        sweep(
            project,
            vary,
            20,
            out=out,
            scheduler=address,
            progress=lambda found: found.finished > found.resumed and process.kill(),
        )
    assert len(out.read_bytes().splitlines()) > 1 + 30


def test_an_address_where_nothing_listens_is_a_plain_mistake(project, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(PlusphaseError, match="no Dask scheduler answers"):
            sweep(project, {"hebb": [0]}, scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_an_empty_address_starts_no_cluster(project, monkeypatch):
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: pytest.fail("Dask was called"))
    with pytest.raises(PlusphaseError, match="address is empty"):
        sweep(project, {"hebb": [0]}, scheduler=" ")


@pytest.mark.slow
def test_an_experiment_on_a_cluster_gives_the_local_table(dask, scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 180)
    dask("worker", "worker", scheduler[1], "--no-nanny", "--nthreads", "1")
    for name, address in (("local.csv", None), ("cluster.csv", scheduler[1])):
        experiment(with_experiments(), "Damage", 2, out=tmp_path / name, scheduler=address)
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
