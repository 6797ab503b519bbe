"""Saying which system packages or display Qt lacks, where it would otherwise abort."""

import ctypes
import logging
import os
import sys

from plusphase.errors import PlusphaseError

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


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_system() -> None:
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or usual).startswith("xcb")
    if on_x11 and not os.environ.get("DISPLAY"):
        raise PlusphaseError(f"there is no display for the window: DISPLAY is not set. {HEADLESS}")
    if advice := _missing(ALWAYS | (FOR_X11 if on_x11 else {})):
        raise PlusphaseError(advice)


def start_qt() -> None:
    """Make the application. If no display answers, end with a message, as Qt cannot go on."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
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
