import numpy as np
import pytest
from scipy import stats

from plusphase import Simulation
from plusphase.runs.sweeps.grid import Grid
from plusphase.runs.sweeps.results import Sweep
from plusphase.runs.sweeps.running import sweep


def test_each_row_is_the_run_that_its_values_and_seed_give(project):
    table = sweep(project, {"hebb": [0, 0.05], "lrate": [0.01, 0.1]}, runs=2, seed=7).table
    assert table["hebb"].tolist() == [0] * 4 + [0.05] * 4
    assert table["lrate"].tolist() == [0.01, 0.01, 0.1, 0.1] * 2
    assert table["seed"].tolist() == [7, 8] * 4
    for row in range(table.rows):
        changed = project.set(hebb=table["hebb"][row], lrate=table["lrate"][row])
        alone = Simulation(changed, int(table["seed"][row])).run()
        assert {name: table[name][row] for name in alone.final} == alone.final


def test_intervals_match_scipys_and_count_only_runs_that_have_the_measure(project):
    found = Sweep(Grid.of(project, {"hebb": [0, 0.5, 1]}, runs=4))
    for row, first_zero in enumerate([3, 5, 10, np.nan, 4]):
        found.add(row, [5, first_zero, first_zero > 0, False, 0, 0, 0, 0])
    estimate = found.estimate("first_zero")
    assert estimate.count.tolist() == [3, 1, 0]
    assert estimate.mean == pytest.approx([6, 4, np.nan], nan_ok=True)
    expected = stats.ttest_1samp([3, 5, 10], 0).confidence_interval()
    assert (estimate.low[0], estimate.high[0]) == pytest.approx(expected)
    assert np.isnan(estimate.low[1:]).all()
    share = found.summary("met_criterion")
    expected = stats.binomtest(3, 4).proportion_ci(method="wilson")
    ends = share["met_criterion_low"][0], share["met_criterion_high"][0]
    assert ends == pytest.approx(tuple(expected))
