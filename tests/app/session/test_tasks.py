import threading

import shiboken6
from PySide6.QtCore import QObject

from plusphase import Simulation


class Asker(QObject):
    def __init__(self):
        super().__init__()
        self.kept = []

    def keep(self, result, failure=""):
        self.kept.append(failure or result)


def test_a_slow_task_delays_nothing_and_a_newer_one_drops_it(session, wait):
    gate, begun, answers = threading.Event(), threading.Event(), []
    session.ask("key", lambda sim: begun.set() or (gate.wait(180) and "stale"), answers.append)
    wait(begun.is_set)
    session.run()
    wait(lambda: session.snapshot.done)
    session.ask("key", lambda sim: "skipped", answers.append)
    session.ask("key", lambda sim: sim.lesion("Hidden", 1).epoch, answers.append)
    gate.set()
    assert not session.finish().weights.lesioned
    assert answers == [12]


def test_a_view_is_answered_once_for_each_thing_that_it_asks_about(session):
    view = Asker()
    for about in (1, 1, 2, 3):
        session.ask(view, lambda sim, about=about: about, about=about)
    session.finish()
    assert view.kept == [1, 3], "the one that has begun, and the newest"
    session.ask(view, lambda sim: sim.lesion("Nowhere", 1), about=4)
    session.finish()
    assert "Nowhere" in view.kept[-1]


def test_a_view_rests_only_while_training_runs(start, project, wait):
    session, view = start(project.set(epochs=10**7)), Asker()
    session.run()
    wait(lambda: session.snapshot.running)
    session.ask(view, lambda sim: 1, about=1, rest=10**6)
    wait(lambda: view.kept)
    session.ask(view, lambda sim: 2, about=2)
    session.stop()
    session.finish()
    assert view.kept == [1]
    session.ask(view, lambda sim: 2, about=2)
    session.finish()
    assert view.kept == [1, 2]


def test_deleting_a_view_cancels_its_task_in_silence(session, wait):
    view, heard = Asker(), []

    def work(task):
        task.report("begun")
        task.cancel.wait(180)
        task.report("late")

    task = session.tasks.start(view, work, heard.append, progress=heard.append)
    wait(lambda: heard)
    shiboken6.delete(view)
    assert task.cancel.is_set()
    session.finish()
    assert heard == ["begun"]


def test_writing_a_file_copies_no_simulation(session, tmp_path, monkeypatch):
    session.change("Lesion", lambda sim: sim.lesion("Hidden", 0.5))
    session.step("epoch")
    session.ask("expected", lambda sim: sim.save_weights(tmp_path / "a.wts"), lambda _: None)
    session.finish()
    expected = (tmp_path / "a.wts").read_bytes()
    (tmp_path / "a.wts").unlink()
    monkeypatch.delattr(Simulation, "fork")
    session.write(tmp_path / "a.txt", lambda _: (tmp_path / "a.txt").write_text("kept"))
    session.save_weights(tmp_path / "a.wts")
    session.finish()
    assert (tmp_path / "a.txt").read_text() == "kept"
    assert (tmp_path / "a.wts").read_bytes() == expected
