import shutil
import subprocess
import sys

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QTextBrowser

from plusphase.project.shipped import shipped


def drop(window, path, wait):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))
    wait(lambda: True)


def test_the_gallery_offers_every_project_and_opens_one(open_window, qtbot, settle):
    window = open_window()
    cards = {card.entry.name: card for card in window.gallery.cards}
    assert cards.keys() == shipped().keys()
    assert not window.commands["run"].isEnabled()
    qtbot.mouseClick(cards["genrec"], Qt.MouseButton.LeftButton)
    settle(window)
    assert "genrec" in window.windowTitle()
    assert window.commands["run"].isEnabled()


def test_a_dropped_project_opens_and_becomes_recent(open_window, tmp_path, wait, settle):
    file = shutil.copytree(shipped()["genrec"].parent, tmp_path / "mine") / "genrec.proj"
    window = open_window()
    drop(window, file, wait)
    settle(window)
    assert window.session.project.path == file
    assert open_window().preferences.recent == [file]


def test_a_bad_file_leaves_the_open_project_alone(window, click, tmp_path, wait, settle, notices):
    trained = click("run").weights.values
    (tmp_path / "bad.proj").write_text("format = ")
    drop(window, tmp_path / "bad.proj", wait)
    settle(window)
    notices.expect("bad.proj")
    assert window.project_in_sight
    assert np.array_equal(window.session.snapshot.weights.values, trained)


def test_a_projects_notices_outlast_other_news(open_window, project):
    window = open_window(project.edit({"notices": ["Its programs did not come in."]}))
    window.notify("Saved.")
    window.notify("")
    assert window.notices.message.text() == "Its programs did not come in."
    window.notices.close_button.click()
    assert not window.notices.isVisible()
    window.press("notes")
    assert "did not come in" in window.findChildren(QTextBrowser)[-1].toPlainText()


def test_the_window_stays_until_a_file_is_written(window, tmp_path, settle):
    window.session.save_weights(tmp_path / "a.wts")
    assert not window.close()
    settle(window)
    assert (tmp_path / "a.wts").exists()
    assert window.close()


LAUNCH = """
import sys
from plusphase_app.window import launch

def start(project, start=launch.start):
    window = start(project)
    window.project_opened.connect(lambda: print(window.windowTitle()[:7]))
    window.project_opened.connect(lambda: window.workspace.ticker.timeout.connect(window.close))
    return window

launch.start = start
sys.exit(launch.launch("genrec"))
"""


def test_a_real_start_opens_the_project_and_ends_cleanly():
    done = subprocess.run([sys.executable, "-c", LAUNCH], capture_output=True, timeout=180)
    assert (done.returncode, done.stdout.strip()) == (0, b"GeneRec"), done.stderr


def test_a_long_opening_says_that_it_compiles(open_window, project, wait, monkeypatch):
    monkeypatch.setattr("plusphase_app.window.opening_page.COMPILING_AFTER_SECONDS", 0)
    monkeypatch.setattr("plusphase_app.session.session.Session._reported", lambda *_: None)
    window = open_window()
    window.open_project(project)
    wait(lambda: "Compiling" in window.opening_page.detail.text())
    assert window.opening_page.isVisible()
