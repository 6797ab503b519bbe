import math

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError
from plusphase.simulation.divergence import DivergenceWarning
from tests.support.command import command

pytestmark = pytest.mark.filterwarnings("ignore::plusphase.simulation.divergence.DivergenceWarning")

TOO_FAST = {"learn_rule": "DELTA", "lrate": 1}
LINEAR = {"start": "RANDOM", "backprop.units": "linear", "epochs": 200}


def as_options(settings):
    return [part for name, value in settings.items() for part in ("--set", f"{name}={value}")]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pattern_associator", TOO_FAST),
        ("pattern_associator", {"learn_rule": "HEBB", "lrate": 10, "epochs": 5000}),
        ("xor", LINEAR),
        ("rl_cond", {"time_code": "BLURRED", "lrate": 1, "epochs": 100}),
    ],
)
def test_a_run_stops_at_one_epoch_at_any_pace_and_says_what_to_lower(name, settings):
    with pytest.warns(DivergenceWarning, match="grew without bound.*Lower lrate"):
        sim = plusphase.load(name, **settings).run()
    assert (sim.diverged, sim.done, sim.met_criterion) == (True, True, False)
    assert sim.epoch < sim.project["epochs"]
    assert "diverged" in repr(sim)
    stepped = plusphase.load(name, **settings)
    while not stepped.done:
        stepped.step("cycle")
    assert (stepped.trials, stepped.divergence) == (sim.trials, sim.divergence)


def test_enormous_weights_in_the_last_epoch_are_a_divergence():
    epochs = plusphase.load("pattern_associator", **TOO_FAST).run().epoch
    sim = plusphase.load("pattern_associator", epochs=epochs, **TOO_FAST).run()
    assert np.isfinite(sim.weights.values).all()
    assert sim.diverged


def test_counts_and_large_weights_set_by_hand_are_not():
    counting = plusphase.load("fsa", learn_rule="MARKOV", epochs=2)
    counting.weights.values[counting.weights.place("Counts", 0, 0)] = 1e6
    assert not counting.run().diverged
    sim = plusphase.load("xor", epochs=3).set_weight("Input_to_Hidden", 0, 0, 1e6)
    assert not sim.run().diverged


def test_diverged_weights_are_not_saved_and_good_ones_revive_the_run(tmp_path):
    sim = plusphase.load("xor", **LINEAR).save_weights(tmp_path / "good.wts")
    kept = (tmp_path / "good.wts").read_bytes()
    with pytest.raises(PlusphaseError, match="without bound"):
        sim.run().save_weights(tmp_path / "good.wts")
    assert (tmp_path / "good.wts").read_bytes() == kept
    sim.set(lrate=0.01).load_weights(tmp_path / "good.wts").run()
    assert (sim.diverged, sim.epoch) == (False, 200)


def test_a_summary_leaves_out_and_counts_the_runs_that_diverged():
    with pytest.warns(DivergenceWarning, match="8 of 10 runs"):
        batch = plusphase.batch(plusphase.open_project("xor").set(LINEAR), 10, jobs=1)
    whole = [run.final["cnt_err"] for run in batch.runs if not run.diverged]
    errors = batch.summary["cnt_err"]
    assert (errors["mean"], errors["count"], errors["failed"]) == (np.mean(whole), 2, 8)
    assert batch.run_log["diverged"].sum() == 8


def test_the_epoch_limit_is_no_time_to_learn_and_one_run_has_no_sd():
    project = plusphase.open_project("xor").set(start="RANDOM", epochs=2000)
    quickest = min(run.epochs for run in plusphase.batch(project, 4, jobs=1).runs)
    project = project.set(epochs=quickest)
    epochs = plusphase.batch(project, 4, jobs=1).summary["epochs"]
    assert (epochs["mean"], epochs["count"], epochs["failed"]) == (quickest, 1, 3)
    assert math.isnan(epochs["sd"])
    found = plusphase.sweep(project, {"stop_after": [project["stop_after"], 0]}, 4, jobs=1)
    estimate = found.estimate("epochs")
    assert (estimate.count.tolist(), estimate.failed.tolist()) == ([1, 4], [3, 0])


def test_a_sweep_marks_and_resumes_its_diverged_runs(tmp_path):
    project, out = plusphase.open_project("pattern_associator"), tmp_path / "sweep.csv"
    arguments = project.set(learn_rule="DELTA"), {"lrate": [0.05, 1]}, 2
    with pytest.warns(DivergenceWarning, match=r"2 of 4 runs.*lrate \(it was 1\)"):
        first = plusphase.sweep(*arguments, out=out, jobs=1)
    # As the first version wrote it: without these columns, and with no number left in a run.
    lines = [line.split(",") for line in out.read_text().splitlines()]
    place = lines[0].index("diverged")
    for line in lines[3:]:
        line[place + 1] = ""
    old = [line[:place] + line[place + 1 : -3] + line[-1:] for line in lines]
    for content in (out.read_text(), "".join(",".join(line) + "\n" for line in old)):
        out.write_text(content)
        again = plusphase.sweep(*arguments, out=out, jobs=1)
        assert again.resumed == 4
        for found in (first, again):
            assert found.table["diverged"].tolist() == [False, False, True, True]
            assert found.summary("sse")["sse_count"].tolist() == [2, 0]
            assert found.estimate("diverged").mean.tolist() == [0, 1]


@pytest.mark.parametrize(
    "words",
    [["run"], ["test", "--train"], ["cluster", "--train", "--layer", "Smell"]],
)
def test_each_command_names_it_and_still_prints(words):
    status, out, err = command(
        words[0], "pattern_associator", *words[1:], *as_options(TOO_FAST), "--json"
    )
    assert status == 1
    assert '"diverged": true' in out
    assert err.count("grew without bound") == 1


def test_a_command_fails_only_if_every_run_diverged():
    status, out, err = command("run", "xor", *as_options(LINEAR), "--runs", 10, "--jobs", 1)
    assert (status, "count" in out, "8 of 10 runs diverged" in err) == (0, True, True)
    sweep = "sweep", "pattern_associator", "--set", "learn_rule=DELTA", "--runs", 1, "--jobs", 1
    assert command(*sweep, "--vary", "lrate=0.05,1")[0] == 0
    assert command(*sweep, "--vary", "lrate=1,2")[0] == 1
