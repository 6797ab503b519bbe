import numpy as np

from plusphase import PlusphaseError, Simulation
from plusphase_app.session import undo


def trained(session):
    session.step("epoch")
    return session.finish().weights.values


def test_undo_and_redo_of_init_lose_neither_network(session):
    first = trained(session)
    session.init()
    second = trained(session)
    assert session.snapshot.seed == 1
    session.undo()
    assert np.array_equal(session.finish().weights.values, first)
    session.redo()
    assert np.array_equal(session.finish().weights.values, second)
    session.init(same_seed=True)
    assert np.array_equal(trained(session), second)


def test_undoing_a_setting_keeps_what_was_learned_since(session):
    session.set("lrate", "0,05")
    weights = trained(session)
    assert session.project["lrate"] == 0.05
    session.undo()
    assert np.array_equal(session.finish().weights.values, weights)
    assert session.project["lrate"] == 0.01


def test_a_rebuild_is_announced_and_undone(session, notices):
    weights = trained(session)
    session.select("Hidden", 20)
    session.set("layers.Hidden.size", "[3, 3]")
    assert session.finish().epoch == 0
    assert "new network" in notices[-1]
    assert session.selection is None
    session.undo()
    assert np.array_equal(session.finish().weights.values, weights)


def test_a_drag_is_one_step_and_a_value_put_back_is_no_change(session):
    for value in (0.1, 0.2, 0.3):
        session.set("hebb", value)
        session.finish()
    session.end_merge()
    session.set("hebb", 0)
    session.finish()
    assert session.undo_stack.count() == 2
    assert "leabra.hebb" not in session.project.settings
    session.undo()
    assert session.finish().project["hebb"] == 0.3


def test_a_pause_parts_two_drags(session, monkeypatch):
    monkeypatch.setattr("plusphase_app.session.undo.MERGE_SECONDS", 0)
    for value in (0.1, 0.2):
        session.set("hebb", value)
        session.finish()
    assert session.undo_stack.count() == 2


def test_undo_pressed_before_an_edit_has_landed_undoes_that_edit(session):
    session.set("lrate", 0.2)
    session.set("hebb", 0.3)
    session.undo()
    project = session.finish().project
    assert (project["lrate"], project["hebb"]) == (0.2, 0)


def test_a_refused_or_half_done_change_changes_nothing(session, notices):
    def half(sim):
        sim.lesion("Hidden", 0.5)
        raise PlusphaseError("no further.")

    session.set("hebb", 7)
    session.change("Lesion", half)
    assert not session.finish().weights.lesioned
    assert session.undo_stack.count() == 0
    notices.expect("hebb")
    notices.expect("no further")


def test_weights_are_saved_loaded_and_undone(session, tmp_path, notices):
    weights = trained(session)
    session.save_weights(tmp_path / "a.wts")
    session.run()
    finished = session.finish().weights.values
    (tmp_path / "bad.wts").write_text("no weights")
    session.load_weights(tmp_path / "bad.wts")
    assert np.array_equal(session.finish().weights.values, finished)
    notices.expect("bad.wts")
    session.load_weights(tmp_path / "a.wts")
    assert np.array_equal(session.finish().weights.values, weights)
    assert not session.snapshot.done, "so that Run goes on from them"
    session.undo()
    assert np.array_equal(session.finish().weights.values, finished)


def test_undo_forgets_the_oldest_networks_but_never_the_last(session, monkeypatch):
    monkeypatch.setattr(undo, "MOST_BYTES", 1)
    for action in (session.init, session.init, session.init, session.undo, session.undo):
        action()
    assert session.finish().seed == 2
    assert not session.undo_stack.can_undo


def test_a_shown_test_can_be_scrubbed_and_follows_a_lesion(session, project):
    sim = Simulation(project)
    frames = sim.trace(sim.events(), 3)
    session.show(lambda sim: sim.trace(sim.events(), 3))
    assert (session.finish().showing, len(session.snapshot.cycles)) == ("test", len(frames))
    session.playback.scrub_cycle(4)
    assert np.array_equal(session.snapshot.frame.units["act"], frames[4].units["act"])
    session.change("Lesion", lambda sim: sim.lesion("Hidden", 1))
    assert session.finish().showing == "test"
    assert not session.snapshot.frame.values("Hidden").any()
    session.step()
    assert session.finish().showing == "present"
