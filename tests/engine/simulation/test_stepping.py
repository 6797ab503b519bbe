"""Stepping is running: a seed gives the same bits however the run is driven or watched."""

import itertools

import numpy as np
import pytest

import plusphase
from plusphase import Simulation
from plusphase.simulation.simulation import LEVELS
from tests.support.building import same_weights
from tests.support.shipped import ONE_OF_A_KIND, every_project

CASES = [
    *every_project(*ONE_OF_A_KIND, more=[{}]),
    ("model_and_task", {"noise": 0.002, "learn_rule": "HEBB_AND_ERR"}),
    ("fsa", {"learn_rule": "BACKPROP", "momentum": 0.5, "update": "batch"}),
    ("fsa", {"learn_rule": "MARKOV"}),
    ("rl_cond", {"us_probability": 0.5, "us_jitter": 2}),
]


def check_same_log(one, other):
    np.testing.assert_equal(dict(one), dict(other))


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_every_way_of_running_gives_the_same_weights(name, settings, bounded):
    project = plusphase.open_project(name).set(settings).limited(3)
    run = Simulation(project, 7).run()
    for level in LEVELS:
        stepped = Simulation(project, 7)
        while not stepped.done:
            stepped.step(level)
        assert same_weights(run, stepped), level
        assert (stepped.trials, stepped.cycles) == (run.trials, run.cycles)
    watched, levels = Simulation(project, 7), itertools.cycle(LEVELS[:-1])
    while not watched.done:
        watched = watched.step(next(levels)).fork().apply(project)
        watched.test(), watched.frame(), watched.trial_log, watched.trace(watched.events(), 0)
    assert same_weights(run, watched)
    check_same_log(run.epoch_log, watched.epoch_log)
    in_batch = plusphase.batch(project, runs=3, seed=6, jobs=2).runs[1]
    check_same_log(run.epoch_log, in_batch.epoch_log)
    assert in_batch.cycles == run.cycles


def test_periodic_tests_leave_training_alone():
    project = plusphase.open_project("model_and_task").set(epochs=10, noise=0.002)
    without = project.edit({"statistics.gen_cnt": None, "statistics.unq_pats": None})
    assert same_weights(Simulation(project).run(), Simulation(without).run())
    assert not same_weights(Simulation(project).run(), Simulation(project, 1).run())


def test_each_level_stops_at_its_own_boundary():
    sim = plusphase.load("fsa")

    def place(level):
        frame = sim.step(level).frame()
        return frame.epoch, frame.trial, frame.phase, frame.trial_is_over

    assert place("cycle") == (1, 1, "minus", False)
    assert sim.frame().cycle == 1
    assert place("phase") == (1, 1, "minus", False)
    assert sim.frame().cycle > 15
    assert place("cycle") == (1, 1, "plus", False)
    assert place("trial") == (1, 1, "plus", True)
    assert sim.step("sequence").frame().labels["next"] == "E"
    assert sim.step("trial").frame().labels["letter"] == "B"
    assert (sim.step("epoch").epoch, sim.trial_log.rows) == (1, sim.trials)


def test_logs():
    sim = plusphase.load("model_and_task", epochs=7).run()
    epochs, trials = sim.epoch_log, sim.trial_log
    assert epochs["epoch"][np.isfinite(epochs["gen_cnt"])].tolist() == [5, 7]
    assert trials["cnt_err"].reshape(7, 35).sum(axis=1).tolist() == epochs["cnt_err"].tolist()
    assert sorted(trials["name"][:35]) == sorted(sim.events().names)
    assert trials["name"][:35].tolist() != trials["name"][35:70].tolist()
    before = sim.set(epochs=8).cycles
    assert sim.cycle_log().rows == sim.step("trial").cycles - before


def test_a_trial_log_that_is_read_later_is_scored_then_and_is_as_it_was(monkeypatch):
    project = plusphase.open_project("model_and_task").edit(
        {"statistics.overlap": {"kind": "overlap", "layer": "Hidden"}}  # depends on other trials
    )
    sim = Simulation(project).step("epoch").run_trials(4)
    then, scored = sim.trial_log, []
    score = next(each for each in sim.stage.scores if each.name == "overlap")
    by_trial = score.by_trial
    monkeypatch.setattr(score, "by_trial", lambda each: scored.append(1) or by_trial(each))
    read = sim.trial_log_maker()
    assert not scored
    sim.step("epoch")
    np.testing.assert_equal(dict(read()), dict(then))
    assert len(scored) == 2


def test_a_trial_log_that_is_cut_says_so():
    sim = plusphase.load("model_and_task", epochs=7)
    sim.trials_kept = 100
    with pytest.warns(UserWarning, match="starts at epoch 6"):
        assert set(sim.run().trial_log["epoch"]) == {6, 7}


def test_the_stop_rule_counts_epochs_in_a_row():
    sim = plusphase.load("genrec").run()
    errors = sim.epoch_log["cnt_err"]
    assert not errors[-5:].any()
    assert errors[-6] > 0
    assert sim.progress.first_zero == np.flatnonzero(errors == 0)[0] + 1
    assert not sim.set(env_type="HARD").done
