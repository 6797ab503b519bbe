import numpy as np

from plusphase import Simulation
from plusphase_app.session import history, recorder
from plusphase_app.session.history import History


def test_scrubbed_epochs_are_as_they_were_across_changes(session, monkeypatch):
    monkeypatch.setattr(history, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(history, "SECONDS_PER_BYTE", 0)
    monkeypatch.setattr(history, "MOST_CHECKPOINTS", 6)
    seen = {0: session.snapshot.weights.values}
    for epoch in range(1, 11):
        if epoch in (3, 7):
            session.step("phase")
            session.set("lrate", epoch / 50)
        session.step("epoch")
        seen[epoch] = session.finish().weights.values
    assert len(session.present.history.checkpoints) == 6
    for epoch in (5, 0, 9, 2, 3, 7, 10):
        session.playback.scrub_epoch(epoch)
        snapshot = session.finish()
        assert (snapshot.epoch, snapshot.epoch_log.rows) == (epoch, 10)
        assert np.array_equal(snapshot.weights.values, seen[epoch])
    assert snapshot.showing == "present"


def test_asking_is_about_the_epoch_on_show(session):
    session.run()
    session.finish()
    session.playback.scrub_epoch(4)
    session.finish()
    answers = []
    session.ask("epoch", lambda sim: sim.epoch, answers.append)
    session.finish()
    assert answers == [4]


def test_the_cycles_of_the_last_trials_of_a_fast_run_can_be_scrubbed(session, project):
    session.run()
    session.finish()
    sim = Simulation(project).run_trials(12 * 35 - recorder.RECORDED_TRIALS)
    for position in range(len(session.playback.moments)):
        session.playback.scrub_cycle(position)
        sim.step("cycle")
        assert np.array_equal(session.snapshot.frame.units["act"], sim.frame().units["act"])
        assert np.array_equal(session.snapshot.weights.values, sim.weights.values)
        assert session.snapshot.trials == sim.trials
    assert sim.done


def test_history_stays_within_its_budget(project, monkeypatch):
    sim, past = Simulation(project), History()
    monkeypatch.setattr(history, "HISTORY_BYTES", 5 * history.bytes_of(sim))
    while not sim.done:
        past = past.after_change(sim.step("epoch"))
        assert past.nbytes <= history.HISTORY_BYTES
    assert past.first_epoch == 9
    monkeypatch.setattr(history, "HISTORY_BYTES", history.bytes_of(sim))
    assert past.after_change(sim).first_epoch is None


def test_a_large_network_is_shown_without_copies(start, project, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_COPIED_BYTES", 0)
    monkeypatch.setattr(history, "HISTORY_BYTES", 0)
    session = start(project)
    first = session.snapshot.weights.values
    session.run()
    assert np.shares_memory(session.finish().weights.values, first)
    session.playback.scrub_epoch(3)
    assert session.finish().showing == "present"
