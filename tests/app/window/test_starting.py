import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from PySide6.QtWidgets import QFileDialog

from plusphase import PlusphaseError
from plusphase_app import precompile
from plusphase_app.widgets import file_dialogs

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these states are Linux's")

START = """
import os, pwd, resource, sys
from plusphase_app import precompile
from plusphase_app.window import launch

def start(project, start=launch.start):
    window = start(project)
    # It goes on once the gallery asks for the compiling.
    precompile.Precompiler.start = lambda _: window.open_project("genrec")
    window.project_opened.connect(lambda: print("opened"))
    window.project_opened.connect(lambda: window.workspace.ticker.timeout.connect(window.close))
    window.notices.added.connect(lambda text, failure: print(text))
    return window

{state}
launch.start = start
sys.exit(launch.launch(None))
"""
DAMAGED = r"""[General]
dark=@Rect(1 2 3 4)
recent=/gone/x.proj, a\0b, ~nobodyhere/x, @Invalid(), ""
geometry=@ByteArray(\x1\xd9\xd0\xcb\0\x3zz)
[zoom
False=a,b
"""
FULL_DISK_AND_NO_FOLDER = """
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
os.rmdir(os.getcwd())
"""
NO_HOME = """
pwd.getpwuid = {}.__getitem__
for name in [name for name in os.environ if name.endswith("HOME")]:
    del os.environ[name]
"""


@pytest.mark.slow
@on_linux
@pytest.mark.parametrize("state", [FULL_DISK_AND_NO_FOLDER, NO_HOME], ids=["full", "homeless"])
def test_no_state_of_the_disk_blocks_the_start(state, tmp_path):
    (config := Path(os.environ["XDG_CONFIG_HOME"], "plusphase")).mkdir(parents=True)
    (config / "window.ini").write_text(DAMAGED)
    (folder := tmp_path / "working").mkdir()
    line = [sys.executable, "-P", "-c", START.format(state=state)]
    done = subprocess.run(line, capture_output=True, text=True, cwd=folder, timeout=180)
    assert (done.returncode, done.stdout) == (0, "opened\n"), done.stderr
    assert "Traceback" not in done.stderr


@on_linux
def test_a_display_that_is_gone_is_a_message(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "QT_DEBUG_PLUGINS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "gone"))
    done = subprocess.run([sys.executable, "-m", "plusphase_app"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "no display answers for the window (WAYLAND_DISPLAY=" in done.stderr


def test_a_recent_project_that_is_gone_is_a_notice(open_window, notices, settle, tmp_path):
    window = open_window()
    for name in ("gone.proj", "x" * 300):
        window.open_project(tmp_path / name)
        settle(window)
        notices.expect(name[:4])
        assert window.gallery.isVisible()


def test_the_precompiler_starts_only_if_it_has_work_and_room(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda line, **_: started.append(line))
    (tmp_path / "file").touch()
    monkeypatch.setenv("PLUSPHASE_CACHE", str(tmp_path / "file"))
    precompile.Precompiler().start()
    assert not started
    monkeypatch.setenv("PLUSPHASE_CACHE", str(tmp_path))
    precompiler = precompile.Precompiler()
    precompiler.start(), precompiler.start()
    assert len(started) == 1
    precompile.done_mark().touch()
    precompile.Precompiler().start()
    assert len(started) == 1


@on_linux
def test_the_precompiler_ends_with_a_window_that_crashed(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUSPHASE_CACHE", str(tmp_path))
    (precompiler := precompile.Precompiler()).start()
    precompiler.process.stdin.close()
    assert precompiler.process.wait() == 0
    assert not precompile.done_mark().exists()


def test_the_precompiler_covers_every_shipped_algorithm(monkeypatch):
    from plusphase.project.plugins import ALGORITHMS

    monkeypatch.setattr("plusphase.Simulation", simulation := Mock(), raising=False)
    precompile.compile_shipped()
    built = [each.args[0] for each in simulation.call_args_list]
    simulation.return_value.events.assert_any_call("Imagined")  # of faces, with its own clamps
    own = {n for n in ALGORITHMS.names() if ALGORITHMS[n].__module__.startswith("plusphase.")}
    assert {project.spec.algorithm for project in built} == own - {"none", "ctleabra"}


def test_a_dialog_asks_about_the_name_that_gets_an_ending(qapp, tmp_path, monkeypatch):
    typed, asked = [tmp_path / "a.old", tmp_path / ("x" * 254)], []
    (tmp_path / "a.old.csv").touch()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(typed.pop(0)), "CSV"))
    monkeypatch.setattr(file_dialogs, "question", lambda _, text, *__: asked.append(text))
    assert file_dialogs.ask_to_save(None, "Export", "a.csv", {"CSV": ".csv"}) is None
    assert asked == ["Replace a.old.csv?"]
    with pytest.raises(PlusphaseError, match="over 255 letters"):
        file_dialogs.ask_to_save(None, "Export", "a.csv", {"CSV": ".csv"})


def test_dialogs_start_in_documents_and_then_where_the_last_file_was(qapp, tmp_path, monkeypatch):
    documents, starts = tmp_path / "Documents", []

    def choose(parent, title, start, kinds):
        starts.append(Path(start))
        return str(tmp_path / "a.proj"), ""

    documents.mkdir()
    monkeypatch.setattr(file_dialogs, "user_documents_path", lambda: documents)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", choose)
    for _ in range(2):
        file_dialogs.ask_to_open(None, "Open", "")
    assert starts == [documents, tmp_path]
