"""Starting the window, or saying which system packages or display Qt lacks before it aborts."""

from __future__ import annotations

import ctypes
import gc
import logging
import os
import signal
import sys
import threading
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase_app.window.main_window import MainWindow

SWITCH_SECONDS = 0.0005
"""How long one thread may keep another waiting for Python's lock."""
PRECOMPILE_MS = 200
"""The gallery is painted first."""
WARM_UP_MS = 2000
COLLECT_MS = 200
MOST_COLLECTED = 25_000
"""Objects. Collecting more would be a visible pause."""
HEADLESS = "`plusphase run PROJECT` works without one."
# Each library, with its package on Debian and Ubuntu, and on Fedora.
ALWAYS = {
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def start(project: Project | str | None) -> MainWindow:
    """Show the window, on a project or on the gallery."""
    check_system()
    try:
        Path.home()
    except RuntimeError:  # an account without one is treated like one whose home is unwritable
        os.environ["HOME"] = os.devnull
    gc.disable()  # `_collect_garbage` takes over
    # Nothing here draws with OpenGL, whose drivers Qt would load all the same.
    os.environ.setdefault("QT_XCB_GL_INTEGRATION", "none")
    from plusphase_app.window.main_window import MainWindow

    sys.setswitchinterval(SWITCH_SECONDS)
    start_qt()
    window = MainWindow()
    _collect_garbage(window)
    if project is not None:
        window.open_project(project)
    window.show()
    return window


def _collect_garbage(window: MainWindow) -> None:
    """Collect garbage from now on, on the window's thread only.

    Python's collector runs on whichever thread happens to allocate, and a Qt object must not be
    destroyed on another thread than its own. Left to itself it would also walk all of Numba's
    objects every so often, which is a visible pause.
    """
    from PySide6.QtCore import Qt, QTimer

    has_set_aside = False

    def collect() -> None:
        nonlocal has_set_aside
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if not due[0] or (window.session is None and window.busy):  # all is about to be frozen
            return
        if not due[2] or window.session is None or window.busy:
            gc.collect(int(due[1]))
        elif len(gc.get_objects(2)) < MOST_COLLECTED:
            gc.collect()
        else:  # mostly a library that was loaded since, or a kernel that was compiled
            gc.freeze()
            has_set_aside = True

    def catch_up() -> None:
        """Opening a project is a pause anyway, so what was set aside is looked through then."""
        nonlocal has_set_aside
        if has_set_aside:
            has_set_aside = False
            gc.unfreeze()
            gc.collect()
            gc.freeze()

    # What exists once the first project is open is mostly libraries, which never go.
    window.project_opened.connect(lambda: gc.freeze(), Qt.ConnectionType.SingleShotConnection)
    window.project_opened.connect(catch_up)
    timer = QTimer(window, interval=COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()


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


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_system(offscreen: bool = False) -> None:
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = not offscreen and (os.environ.get("QT_QPA_PLATFORM") or usual).startswith("xcb")
    if on_x11 and not os.environ.get("DISPLAY"):
        raise PlusphaseError(f"there is no display for the window: DISPLAY is not set. {HEADLESS}")
    if advice := _missing(ALWAYS | (FOR_X11 if on_x11 else {})):
        raise PlusphaseError(advice)


def start_qt() -> None:
    """Make the application. If no display answers, end with a message, as Qt cannot go on."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    def heard(kind: QtMsgType, _: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"plusphase: {_no_display()}", file=sys.stderr, flush=True)
            os._exit(2)
        logging.getLogger("plusphase.qt").info(text)

    if os.environ.get("QT_QPA_PLATFORM") == "wayland":
        os.environ["QT_QPA_PLATFORM"] = "wayland;xcb"  # as Qt tries them when it is left to choose
    # Whoever debugs Qt's plug-ins wants its own words.
    qInstallMessageHandler(None if os.environ.get("QT_DEBUG_PLUGINS") else heard)
    try:
        QApplication(["plusphase"])
    finally:
        qInstallMessageHandler(None)
    QApplication.setWindowIcon(QIcon(str(files("plusphase_app") / "theme" / "icon.svg")))
    QApplication.setDesktopFileName("plusphase")  # by which Wayland finds the icon


def _no_display() -> str:
    if sys.platform == "linux" and os.environ.get("DISPLAY") and (advice := _missing(FOR_X11)):
        return advice
    names = "WAYLAND_DISPLAY", "DISPLAY", "QT_QPA_PLATFORM"
    given = ", ".join(f"{name}={os.environ[name]}" for name in names if os.environ.get(name))
    return (
        f"no display answers for the window ({given or 'none is named'}). A terminal that "
        f"outlived its login names a display that is gone: try a new one. {HEADLESS}"
    )


def _missing(needed: dict[str, tuple[str, str]]) -> str:
    """How to install those that do not load, or nothing."""
    if not (missing := [packages for library, packages in needed.items() if not _loads(library)]):
        return ""
    debian, fedora = (" ".join(dict.fromkeys(each)) for each in zip(*missing, strict=True))
    return (
        "the window needs system libraries that are not installed.\n"
        f"  Debian, Ubuntu: sudo apt install {debian}\n"
        f"  Fedora:         sudo dnf install {fedora}"
    )
