import math

import numpy as np
import pytest

import plusphase
from plusphase import Simulation
from plusphase.simulation import evaluation
from plusphase_app.session import training
from plusphase_app.session.playback import STEP_LEVELS
from plusphase_app.session.recorder import Recorder
from plusphase_app.session.run_state import RunState
from plusphase_app.session.training import TrainingRequest


@pytest.mark.parametrize("level", STEP_LEVELS)
def test_each_press_of_step_counts_as_the_engines_does(session, project, level):
    sim = Simulation(project)
    for _ in range(1 if level == "run" else 3):
        session.step(level)
        sim.step(level)
    snapshot, frame = session.finish(), sim.frame()
    assert (snapshot.trials, snapshot.frame.phase) == (sim.trials, frame.phase)
    assert np.array_equal(snapshot.frame.units["act"], frame.units["act"])
    assert np.array_equal(snapshot.weights.values, sim.weights.values)


def test_watching_testing_and_scrubbing_leave_a_run_bit_for_bit(session, project, monkeypatch):
    monkeypatch.setattr(training, "WATCH_SECONDS", 0.3)
    for action in (
        lambda: session.step("cycle"),
        session.tester.test,
        lambda: session.step("epoch"),
        lambda: session.playback.scrub_epoch(0),
        session.test_trial,
        lambda: session.set_pace("watch"),
        session.run,
    ):
        action()
        snapshot = session.finish()
    assert snapshot.done
    assert np.array_equal(snapshot.weights.values, Simulation(project).run().weights.values)


@pytest.mark.parametrize("name", ["model_and_task", "genrec"])
def test_the_default_pace_spreads_a_run_over_ten_seconds(name, monkeypatch):
    """By a clock that only the rests move. genrec's stop rule ends it long before its limit."""

    class Clock:
        now = 0.0

        def perf_counter(self):
            return self.now

    monkeypatch.setattr(training, "time", clock := Clock())
    recorder, request = Recorder(plusphase.load(name)), TrainingRequest("run", is_step=False)
    while not request.is_over(recorder.sim):
        clock.now += request.advance(recorder, "watch")
    assert 9 < clock.now < 11.5


def test_stop_ends_an_endless_run_and_takes_back_waiting_steps(start, project, wait):
    session = start(project.set(epochs=10**7))
    session.run()
    wait(lambda: session.snapshot.epoch > 2)
    assert not session.working, "or saving would wait for the run to end"
    session.stop()
    stopped = session.finish()
    assert not stopped.running
    assert len(stopped.cycles) > 1, "the last trial's cycles are replayed"
    session.set("lrate", 0.02)
    session.step("epoch")
    session.stop()
    assert session.finish().trials == stopped.trials


def test_run_after_a_finished_run_starts_the_next_undoably(session):
    session.run()
    first = session.finish()
    session.run()
    second = session.finish()
    assert (second.seed, second.done, second.earlier[0].run.seed) == (1, True, 0)
    session.undo()
    assert np.array_equal(session.finish().weights.values, first.weights.values)


def test_snapshots_cannot_be_written_and_do_not_move(session):
    before = session.snapshot
    kept = before.weights.values.copy()
    session.step("trial")
    after = session.finish()
    assert np.array_equal(before.weights.values, kept)
    assert np.array_equal(after.weights_before.values, kept)
    assert after.weights_version != before.weights_version
    assert after.trial_log.rows == 1
    with pytest.raises(ValueError, match="read-only"):
        after.weights.values[0] = 1


def test_a_failure_in_training_is_a_notice_with_the_work_kept(session, notices, monkeypatch):
    session.step("epoch")
    session.finish()
    with monkeypatch.context() as patch:
        patch.setattr(Simulation, "run_for", lambda *_: 1 / 0)
        session.run()
        assert session.finish().epoch == 1
    notices.expect("ZeroDivisionError")
    session.run()
    assert session.finish().done


@pytest.mark.parametrize("long_trials", [False, True])
def test_glimpses_show_tests_and_long_trials_under_way_and_change_no_result(
    long_trials, monkeypatch
):
    monkeypatch.setattr(training, "GLIMPSE_SECONDS", 0)
    monkeypatch.setattr(training, "SLICE_SECONDS", 0)
    monkeypatch.setattr(training, "PIECE_SECONDS", 0)  # or one piece may hold the whole run
    monkeypatch.setattr(training, "LONG_TRIAL_SECONDS", -1 if long_trials else math.inf)
    monkeypatch.setattr(evaluation, "ONLOOKER_SECONDS", 0)
    project = plusphase.open_project("model_and_task").set(epochs=5)
    state, seen = RunState(project, 0), []
    state.pace, state.publish = "full", lambda report: seen.append(report.snapshot)
    state.train("run", is_step=False)
    while state.requests:
        state.report()
        state.work()
        assert state.sim.frame().trial_is_over, "commands still come between trials"
    plain = plusphase.Simulation(project, 0).run()
    assert (state.sim.weights.values == plain.weights.values).all()
    assert state.sim.final == plain.final
    assert all(each.running for each in seen)
    assert len({each.frame.event for each in seen if not each.frame.training}) > 10
    under_way = {each.frame.trial for each in seen if not each.frame.trial_is_over}
    assert (len(under_way) > 1) == long_trials


def test_one_slow_spell_does_not_leave_training_stepping_by_cycles(monkeypatch):
    monkeypatch.setattr(training, "GLIMPSE_SECONDS", 0)
    monkeypatch.setattr(training, "SLICE_SECONDS", 0)
    monkeypatch.setattr(training, "LONG_TRIAL_SECONDS", -1)
    recorder, seen = Recorder(plusphase.load("model_and_task", epochs=10**6)), []
    request = TrainingRequest("run", False, seen.append)
    request.advance(recorder, "full")
    monkeypatch.setattr(training, "LONG_TRIAL_SECONDS", math.inf)
    for _ in range(training.STEPPED_TRIALS + 10):
        request.advance(recorder, "full")
    assert sum(each.training and each.trial_is_over for each in seen) == training.STEPPED_TRIALS
