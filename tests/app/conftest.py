"""A real window, off the screen, with settings and data of its own."""

import math
import os
import threading
import time
from types import SimpleNamespace

import pytest

from plusphase.runs.workers import kill_workers

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", f"{os.environ['WINDIR']}/Fonts")

PATIENCE_SECONDS = 180  # a first run compiles


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    from platformdirs import user_cache_path

    kernels = os.environ.get("PLUSPHASE_CACHE") or user_cache_path("plusphase", appauthor=False)
    monkeypatch.setenv("PLUSPHASE_CACHE", str(kernels))
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))


@pytest.fixture(autouse=True)
def english_system(monkeypatch):
    monkeypatch.setattr("plusphase_app.preferences.system_language", lambda: "en_GB")


@pytest.fixture(autouse=True)
def no_time_limits(monkeypatch):
    """However slow the machine, no drag is cut in two and no notice fades."""
    monkeypatch.setattr("plusphase_app.session.undo.MERGE_SECONDS", math.inf)
    monkeypatch.setattr("plusphase_app.window.notices.SHOWN_MS", 10**9)


@pytest.fixture(autouse=True)
def no_keys_held():
    """Qt takes a simulated Shift or Ctrl to be held still, which would alter later selections."""
    yield
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QWidget

    if QApplication.instance() and QApplication.keyboardModifiers():
        QTest.mouseClick(QWidget(), Qt.MouseButton.LeftButton)


@pytest.fixture(autouse=True)
def usual_theme():
    """The theme is the application's, so a test that ends on the projector would pass it on."""
    yield
    from plusphase_app.theme import Theme, apply_theme, current_theme

    if current_theme() != Theme():
        apply_theme(Theme())


@pytest.fixture
def few_seeds(monkeypatch):
    """Batches, experiments and sweeps take two seeds at most, and start no worker process."""
    from plusphase.runs.batch import seeds_of
    from plusphase_app.session import batches

    train = batches._train
    monkeypatch.setattr("plusphase.runs.executor.cores", lambda: 1)
    monkeypatch.setattr("plusphase.runs.sweeps.grid.seeds_of", lambda *given: seeds_of(*given)[:2])
    monkeypatch.setattr(
        batches, "_train", lambda *given: train(*given[:4], given[4][:2], *given[5:])
    )


@pytest.fixture
def chosen_paces(monkeypatch):
    """Each pace that is chosen. The test does not sit through it, nor wait for the next frame."""
    from plusphase_app.session.session import Session

    set_pace, chosen = Session.set_pace, []

    def hurried(session, pace):
        set_pace(session, pace)
        chosen.append(session.pace)
        set_pace(session, "full")

    monkeypatch.setattr(Session, "set_pace", hurried)
    monkeypatch.setattr("plusphase_app.window.pane.FRAME_SECONDS", 0)
    # Background work that gives way to the window is traced, which makes it several times slower.
    untraced = SimpleNamespace(gettrace=lambda: None, settrace=lambda _: None)
    monkeypatch.setattr("plusphase_app.session.priority.sys", untraced)
    return chosen


@pytest.fixture
def wait(qapp):
    """`wait(condition)` handles events until it holds."""
    from PySide6.QtCore import QEvent

    def until(condition, seconds=PATIENCE_SECONDS):
        deadline = time.monotonic() + seconds
        while True:
            qapp.processEvents()
            qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.002)

    return until


@pytest.fixture
def settle(wait):
    """`settle(window)` waits until all that was asked for is done and drawn."""
    return lambda window: wait(lambda: not window.busy)


class Notices(list):
    """The text of each notice. A failure that no `expect` takes fails the test."""

    def __init__(self):
        self.failures = []

    def add(self, text, failure):
        self.append(text)
        if failure:
            self.failures.append(text)

    def expect(self, part):
        matching = [text for text in self.failures if part in text]
        assert matching, f"no failure mentions {part!r}: {self.failures}"
        self.failures = [text for text in self.failures if part not in text]
        return matching[-1]


@pytest.fixture
def notices():
    seen = Notices()
    yield seen
    assert not seen.failures


@pytest.fixture
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    left = set(threading.enumerate()) - before
    kill_workers()  # they are kept between batches on purpose, each with its threads
    for thread in left:
        thread.join(PATIENCE_SECONDS)
        assert not thread.is_alive(), f"{thread.name} was left running"


@pytest.fixture
def open_window(no_leaked_threads, qtbot, wait, settle, notices, caplog, monkeypatch):
    """`open_window(project)` gives a settled window at full pace; without one, the gallery."""
    from plusphase_app.window.main_window import MainWindow

    windows = []

    def opened(project=None, size=(1366, 768), pace="full"):
        window = MainWindow()
        windows.append(window)
        window.notices.added.connect(notices.add)
        window.resize(*size)
        if project is not None:
            window.open_project(project, lambda session: session.set_pace(pace))
        window.show()
        settle(window)
        return window

    yield opened
    # A view that fails says so in its own place, and gives no notice.
    crashes = [r.exc_info[1] for r in caplog.get_records("call") if r.name == "plusphase"]
    unexpected = [each for each in crashes if not any(repr(each) in text for text in notices)]
    monkeypatch.setattr(MainWindow, "_confirm_close", lambda self: True)
    for window in windows:
        window.close()
        window.deleteLater()
    wait(lambda: True)
    assert not unexpected
