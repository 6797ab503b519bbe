import sys

import pytest

from plusphase import PlusphaseError
from plusphase_app.window import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt brings its own elsewhere")


def test_missing_libraries_are_named_as_packages(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "present")
    monkeypatch.setattr(launch, "ALWAYS", {})
    monkeypatch.setattr(launch, "FOR_X11", {"libnot-here.so.0": ("libnot0", "not-libs")})
    with pytest.raises(PlusphaseError, match=r"(?s)apt install libnot0.*dnf install not-libs"):
        launch.check_system()
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    launch.check_system()


def test_no_display_is_a_message(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(PlusphaseError, match="plusphase run"):
        launch.check_system()
