import shutil
import subprocess
import sys

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.editing.layers import rename_layer
from plusphase_app.documents import recovery
from plusphase_app.documents.recovery import INDEX, RecoveryFolder
from tests.stored.test_stored import FOLDER, check_outputs
from tests.support.building import same_weights

STUDENT = """
import json, time
from PySide6.QtWidgets import QApplication
from plusphase.editing.layers import rename_layer
from plusphase_app.documents import recovery
from plusphase_app.window.main_window import MainWindow

def work(session):
    session.set_pace("full")
    session.apply(lambda p: rename_layer(p, "Input", "Obraz").set(hebb=0.02, epochs=7), "Rename")
    window.answers.set_text("why", "Bo tak")
    session.init(seed=3)
    session.run()

recovery.INTERVAL_MS, recovery.MOST_SHARE = 20, 1
app, window = QApplication([]), MainWindow()
window.open_project("model_and_task", work)
while not any(json.loads(each.read_bytes())["run"]["progress"]["trials"] == 7 * 35
              for each in recovery._root().glob("*/work.json")):
    app.processEvents()
    time.sleep(0.01)
print("kept", flush=True)
app.exec()
"""


def test_after_a_kill_the_next_start_offers_the_work_back(open_window, settle, replies):
    with subprocess.Popen([sys.executable, "-c", STUDENT], stdout=subprocess.PIPE) as student:
        try:
            window = open_window()
            assert student.stdout.readline().strip() == b"kept"
            window.files.offer_recovery()
            assert not replies.asked, "a living window's work was offered"
        finally:
            student.kill()
    replies += ["Later", "Recover"]
    window.files.offer_recovery()
    window.files.offer_recovery()
    settle(window)
    project = rename_layer(open_project("model_and_task"), "Input", "Obraz").set(
        hebb=0.02, epochs=7
    )
    expected, snapshot = Simulation(project, 3).run(), window.session.snapshot
    assert (snapshot.project, snapshot.seed) == (project, 3)
    assert np.array_equal(snapshot.weights.values, expected.weights.values)
    assert np.array_equal(snapshot.epoch_log["sse"], expected.epoch_log["sse"])
    assert window.answers["why"].text == "Bo tak"
    assert not list(RecoveryFolder.abandoned())
    replies.append("Discard")
    assert window.close()


@pytest.fixture
def kept(open_window, wait, monkeypatch):
    """A window with work on disk, and its folder."""
    monkeypatch.setattr(recovery, "INTERVAL_MS", 10)
    window = open_window("model_and_task")
    window.press("step")
    wait(lambda: list(recovery._root().glob(f"*/{INDEX}")))
    return window, next(recovery._root().glob(f"*/{INDEX}")).parent


def test_a_recovered_run_goes_on_as_it_would_have_with_its_lesions_and_momentum(
    open_window, settle, wait, replies, monkeypatch, tmp_path
):
    def work(sim):
        return sim.run_trials(30).lesion_units("Hidden", [0]).set(lrate=0.4).run_trials(7)

    monkeypatch.setattr(recovery, "INTERVAL_MS", 10)
    window = open_window("xor")
    expected = work(Simulation(window.session.project))
    assert expected.weights.planes["velocity"].any()
    window.session.change("Work", work)
    wait(lambda: list(recovery._root().glob(f"*/{INDEX}")))
    shutil.copytree(next(recovery._root().glob(f"*/{INDEX}")).parent, recovery._root() / "left")
    replies.append("Recover")
    later = open_window()
    later.files.offer_recovery()
    settle(later)
    assert later.session.snapshot.frame.lesioned.sum() == 1
    assert later.session.present.history.first_epoch == 10, "no other past may be replayed"
    later.session.step("epoch")
    settle(later)
    assert same_weights(later.session.snapshot, expected.step("epoch"))
    assert later.session.snapshot.epoch_log.provenance == expected.provenance


def test_work_left_by_the_first_release_is_recovered(open_window, settle, replies):
    shutil.copytree(FOLDER / "crashed", recovery._root() / "left")
    window, copies = open_window(), []
    replies += ["Recover", "Discard"]
    window.files.offer_recovery()
    settle(window)
    window.session.copy_present(copies.append, pytest.fail)
    settle(window)
    (sim,) = copies
    check_outputs(sim, "crashed")
    assert (sim.seed, sim.epoch, sim.trials, sim.project["lrate"]) == (3, 10, 140, 0.2)
    assert np.isfinite(sim.epoch_log["test_sse"]).sum() == 5
    assert window.close()


def test_a_window_leaves_another_s_work_alone_and_its_own_goes_on_closing(kept, wait):
    window, folder = kept
    assert not list(RecoveryFolder.abandoned())
    window.close()
    wait(lambda: not folder.exists())


def test_damaged_work_gives_a_message_and_can_be_discarded(open_window, replies, notices):
    window, folder = open_window(), recovery._root() / "left"
    folder.mkdir(parents=True)
    (folder / INDEX).write_text('{"version": 1, "da')
    replies += ["Recover", "Discard"]
    window.files.offer_recovery()
    notices.expect("cannot be recovered")
    window.files.offer_recovery()
    assert not folder.exists()


def test_a_disk_that_takes_nothing_is_told_of_once(open_window, wait, notices, monkeypatch):
    monkeypatch.setattr(recovery, "INTERVAL_MS", 5)
    recovery._root().parent.mkdir(parents=True, exist_ok=True)
    recovery._root().touch()
    window = open_window("model_and_task")
    window.press("run")
    wait(lambda: notices.failures and not window.busy)
    assert len(notices.failures) == 1
    notices.expect("after a crash")
