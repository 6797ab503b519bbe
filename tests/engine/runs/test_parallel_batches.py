import itertools
import pickle
import sys
import threading
import time

import pytest

from plusphase import PlusphaseError, Simulation, batch, open_project
from plusphase.runs import executor as pool
from plusphase.runs.batch import run_each
from plusphase.runs.processes import Process

SHORT = open_project("model_and_task").set(epochs=5)
ENDLESS = SHORT.set(epochs=100_000_000)


@pytest.fixture
def started(monkeypatch):
    """The processes that pools start, on what they take for two cores."""
    processes, start = [], pool.Pool._start

    def watched(self, new):
        processes.extend(start(self, new))
        return processes

    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(pool.Pool, "_start", watched)
    return processes


def pool_threads():
    return [each for each in threading.enumerate() if each.name.startswith("plusphase-batch")]


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_any_number_of_jobs_gives_the_runs_of_single_simulations(jobs):
    runs = batch(SHORT, runs=6, seed=4, jobs=jobs).runs
    assert [run.seed for run in runs] == list(range(4, 10))
    for run in runs:
        alone = Simulation(SHORT, run.seed).run()
        assert run.epoch_log["sse"].tolist() == alone.epoch_log["sse"].tolist()


def test_runs_come_in_order_when_a_later_one_ends_first():
    runs = run_each([(SHORT.set(epochs=60), 0), (SHORT, 1), (SHORT, 2)], jobs=2)
    assert [run.epochs for run in runs] == [60, 5, 5]


def test_jobs_run_at_the_same_time():
    runs = pool.finished_runs([("endless", ENDLESS, 0), ("short", SHORT, 1)], jobs=2)
    assert next(runs)[0] == "short"
    runs.close()


def test_a_long_batch_moves_to_a_new_interpreter_with_the_same_results(started, monkeypatch):
    monkeypatch.setattr(pool, "can_fork", lambda: False)
    monkeypatch.setattr(pool, "SPAWN_AFTER_SECONDS", 0)
    monkeypatch.setattr(pool, "BUSY_ENOUGH", 99)
    project, until = SHORT.set(hebb=0.05), time.monotonic() + 180
    weights = Simulation(project, 1).run().weight_set()
    remote, train = [], Process.train

    def watched(process, project, seed, weights):
        remote.append(run := train(process, project, seed, weights))
        return run

    def work():
        while len(remote) < 3 and time.monotonic() < until:
            yield project, 5
            time.sleep(0.02)

    monkeypatch.setattr(Process, "train", watched)
    list(run_each(work(), 2, weights))
    assert remote[2].final == Simulation(project, 5).use_weights(weights).run().final


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_killed_process_loses_no_run(started, monkeypatch):
    monkeypatch.setattr(pool, "can_fork", lambda: True)
    runs = run_each([(SHORT, seed) for seed in range(12)], 2)
    found = [next(runs)]
    started[0].kill()
    expected = batch(SHORT, 12, jobs=1).runs
    assert [run.final for run in [*found, *runs]] == [run.final for run in expected]
    assert started[0].replies.closed


def test_a_process_ends_mid_run_when_its_parent_is_gone():
    process = Process.spawned()
    process.requests.write(pickle.dumps(((ENDLESS, None), 0)))
    process.requests.close()
    assert process.replies.read() == b""
    process.close()


def test_endless_work_is_read_only_as_needed():
    seeds = itertools.count()
    runs = run_each(((SHORT, seed) for seed in seeds), jobs=1)
    assert next(runs).seed == 0
    runs.close()
    assert next(seeds) <= pool.WAITING_PER_JOB + 1
    assert not pool_threads()


def test_cancel_stops_runs_under_way():
    cancel = threading.Event()
    runs = run_each([(SHORT, 0), (ENDLESS, 1), (ENDLESS, 2), (ENDLESS, 3)], 2, cancel=cancel)
    next(runs)
    cancel.set()
    assert list(runs) == []
    assert not pool_threads()


def test_a_failing_run_stops_the_others_and_is_not_taken_for_a_cancel():
    cancel = threading.Event()
    with pytest.raises(PlusphaseError, match="a seed is"):
        list(run_each([(ENDLESS, 0), (SHORT, -1)], 2, cancel=cancel))
    assert not cancel.is_set()
    assert not pool_threads()


@pytest.mark.parametrize("wrong", [{"runs": 0}, {"jobs": 0}, {"jobs": 10**6}])
def test_impossible_counts_are_refused(wrong):
    with pytest.raises(PlusphaseError, match="the number of"):
        batch(SHORT, **wrong)
