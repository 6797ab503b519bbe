import itertools
import subprocess
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from plusphase import Simulation, batch, open_project
from plusphase.environments.table import TableEnvironment
from plusphase.runs import executor, workers
from plusphase.runs.batch import run_each

SHORT = open_project("model_and_task").set(epochs=5)
ENDLESS = SHORT.set(epochs=100_000_000)


@pytest.fixture
def sent(monkeypatch):
    """Each run that went to a worker, as (worker, future). A worker is started at once."""
    found, train = [], workers.Worker.train

    def watched(worker, project, seed):
        found.append((worker, future := train(worker, project, seed)))
        return future

    monkeypatch.setattr(workers.Worker, "train", watched)
    monkeypatch.setattr(workers, "_plugins", list)  # those of other tests
    monkeypatch.setattr(executor, "cores", lambda: 2)
    monkeypatch.setattr(executor.Pool, "_worker_would_pay", lambda _: True)
    return found


def until(done, *projects):
    for project in itertools.cycle(projects):
        if done():
            return
        yield project, 5
        threading.Event().wait(0.02)


def test_a_worker_gives_the_same_runs_and_is_kept_for_the_next_batch(sent):
    projects = SHORT.set(hebb=0.05), SHORT
    for weights in (Simulation(SHORT, 1).run().weight_set(), None):
        sims = [Simulation(project, 5) for project in projects]
        expected = [(sim.use_weights(weights) if weights else sim).run().final for sim in sims]
        enough = len(sent) + 4
        runs = list(run_each(until(lambda n=enough: len(sent) >= n, *projects), 2, weights))
        assert all(run.final == expected[i % 2] for i, run in enumerate(runs))
    assert not any(future.exception() for _, future in sent)
    (worker,) = {worker for worker, _ in sent}
    low = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", workers.NICENESS)
    assert psutil.Process(worker.pid.result()).nice() >= low


def test_a_long_run_moves_to_a_worker_which_stop_kills(sent):
    class OnceSent(threading.Event):
        def is_set(self):
            return bool(sent)

    assert list(run_each([(ENDLESS, 0), (ENDLESS, 1)], 2, cancel=OnceSent())) == []
    assert not psutil.pid_exists(sent[0][0].pid.result())


@pytest.mark.slow
def test_a_killed_worker_loses_no_run_and_is_reported(sent, caplog):
    expected = batch(SHORT, 1, seed=5).runs[0].final
    with closing(run_each(until(lambda: caplog.text, SHORT), 2)) as runs:
        while not sent:
            next(runs)
        psutil.Process(sent[0][0].pid.result()).kill()
        assert {run.final == expected for run in runs} == {True}
    assert "threads took over" in caplog.text


def test_warming_up_keeps_one_worker_ready(monkeypatch):
    monkeypatch.setattr(workers, "_plugins", list)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    workers.kill_workers()
    workers.warm_up(SHORT)
    workers.warm_up(SHORT)
    assert workers.Worker.take_idle() is not None
    assert workers.Worker.take_idle() is None
    workers.kill_workers()


SCRIPT = """
import os, time
import numpy as np
from plusphase import open_project
from plusphase.project.plugins import STATISTICS, Statistic
from plusphase.runs import executor
from plusphase.runs.batch import run_each

class Pid(Statistic):
    def scorer(self, network):
        return lambda outcome: np.full(len(outcome.events), float(os.getpid()))

def work():
    while True:
        yield project, 0
        time.sleep(0.02)

STATISTICS.register("pid", Pid)
executor.cores, executor.BUSY_ENOUGH = lambda: 2, 99
table = {"kind": "pid", "total": "max"}
project = open_project("model_and_task").edit({"statistics.pid": table}).set(epochs=2)
runs = run_each(work(), 2)
pids = (int(run.final["pid"]) for run in runs)
print(next(pid for pid in pids if pid != os.getpid()), flush=True)
input()
"""


@pytest.mark.slow
@pytest.mark.parametrize("killed", [False, True])
def test_a_scripts_plug_in_runs_on_a_worker_that_ends_with_the_script(tmp_path, killed):
    (script := tmp_path / "unguarded.py").write_text(SCRIPT)
    (folder := tmp_path / "current").mkdir()
    (folder / "random.py").write_text("open('imported', 'w')")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], cwd=folder, text=True, **pipes) as program:
        deadline = threading.Timer(300, program.kill)
        deadline.start()
        try:
            assert int(program.stdout.readline()) != program.pid
            if killed:
                program.kill()
            # The pipes close only when every process that inherited them has ended.
            assert program.communicate("\n", timeout=120) == ("", "")
        finally:
            deadline.cancel()
            program.kill()
    assert not (folder / "imported").exists()


@pytest.mark.parametrize("has_started", [False, True])
def test_a_worker_killed_while_it_is_sent_a_large_project_leaves_no_thread(has_started):
    before = set(threading.enumerate())
    worker = workers.Worker()
    (pid,) = [worker.pid.result()] if has_started else worker._executor._processes
    psutil.Process(pid).suspend()
    preparing = worker.prepare(open_project("digits"), None)
    calls = worker._executor._call_queue
    while not preparing.running() or calls._buffer:
        time.sleep(0.01)
    time.sleep(0.05)  # for the sending to begin
    assert calls._reader.poll(60)
    worker.kill()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive(), thread.name


@pytest.mark.parametrize(
    ("busy", "count", "pays"),
    [(1.7, 60, False), (1.7, 600, True), (1.0, 60, True), (1.95, 10**6, False)],
)
def test_a_worker_starts_only_if_the_rest_of_the_batch_would_repay_it(
    busy, count, pays, monkeypatch
):
    """Judged after half a second and ten runs, with this many of two cores busy."""
    clock = SimpleNamespace(now=0.0)
    clock.perf_counter, clock.process_time = lambda: clock.now, lambda: busy * clock.now
    monkeypatch.setattr(executor, "time", clock)
    monkeypatch.setattr(executor, "cores", lambda: 2)
    with closing(executor.Pool(2, count, SHORT, None, threading.Event())) as pool:
        for future in [pool.submit(SHORT.set(epochs=1), seed) for seed in range(10)]:
            future.result()
        clock.now = 0.5
        assert pool._worker_would_pay() == pays


def test_a_batch_reads_its_tables_once_and_gives_the_runs_of_separate_simulations(monkeypatch):
    reads, read = [], TableEnvironment.read
    monkeypatch.setattr(TableEnvironment, "read", lambda *both: reads.append(1) or read(*both))
    other = SHORT.edit({"environments.Train.file": "test.tsv"})
    work = [(SHORT, 0), (SHORT, 1), (SHORT, 2), (other, 0)]
    runs = list(run_each(work, 1))
    assert len(reads) == 2 * len(SHORT.spec.environments)
    assert [run.final for run in runs] == [Simulation(*each).run().final for each in work]
