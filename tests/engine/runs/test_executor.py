import itertools
import threading

import pytest

from plusphase import PlusphaseError, Simulation, batch, open_project
from plusphase.runs import executor as pool
from plusphase.runs.batch import run_each

SHORT = open_project("model_and_task").set(epochs=5)
ENDLESS = SHORT.set(epochs=100_000_000)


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
