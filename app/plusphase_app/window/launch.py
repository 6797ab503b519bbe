"""Starting the window."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from plusphase_app.window.system_check import check_system, start_qt

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase_app.window.main_window import MainWindow

SWITCH_SECONDS = 0.0005
"""How long one thread may keep another waiting for Python's lock."""
PRECOMPILE_MS = 200
"""The gallery is painted first."""
WARM_UP_MS = 2000


def start(project: Project | str | None) -> MainWindow:
    """Show the window, on a project or on the gallery."""
    check_system()
    try:
        Path.home()
    except RuntimeError:  # an account without one is treated like one whose home is unwritable
        os.environ["HOME"] = os.devnull
    gc.disable()  # the GarbageCollector takes over
    # Nothing here draws with OpenGL, whose drivers Qt would load all the same.
    os.environ.setdefault("QT_XCB_GL_INTEGRATION", "none")
    from plusphase_app.window.garbage import GarbageCollector
    from plusphase_app.window.main_window import MainWindow

    sys.setswitchinterval(SWITCH_SECONDS)
    start_qt()
    window = MainWindow()
    window.project_opened.connect(GarbageCollector(window, lambda: window.busy).freeze_once)
    if project is not None:
        window.open_project(project)
    window.show()
    return window


def keep_worker_ready(window: MainWindow) -> None:
    """Start a worker process whenever the window is idle without one, so that no batch waits."""
    from PySide6.QtCore import QTimer

    def check() -> None:
        session = window.session
        if session and session.is_ready and session.idle and not session.present.is_large:
            from plusphase.runs.workers import warm_up

            threading.Thread(target=warm_up, args=(session.project,)).start()

    timer = QTimer(window, interval=WARM_UP_MS)
    timer.timeout.connect(check)
    timer.start()


def launch(project: str | None) -> int:
    """Run the window until it is closed."""
    window = start(project)
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from plusphase_app.precompile import Precompiler
    from plusphase_app.session.worker import explain

    sys.excepthook = lambda _, error, __: window.notify(explain(error), failure=True)
    # A handler runs in the middle of any slot, which must not go on in a closed window.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close))
    QTimer.singleShot(0, window, window.commands.guarded(window.files.offer_recovery))
    keep_worker_ready(window)
    precompiler = Precompiler()
    window.gallery.shown.connect(lambda: QTimer.singleShot(PRECOMPILE_MS, precompiler.start))
    try:
        return QApplication.exec()
    finally:
        precompiler.stop()
