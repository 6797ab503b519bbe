import configparser
import sys

import pytest
from platformdirs import user_data_path

from plusphase_app.cli import main
from tests.support.command import command


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_a_desktop_entry_starts_this_python_and_can_be_removed(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/home/zażółć $x/100%/python")
    assert command("desktop-entry")[0] == 0
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(user_data_path() / "applications" / "plusphase.desktop", encoding="utf-8")
    expected = r'"/home/zażółć \\$x/100%%/python" -P -m plusphase_app %f'
    assert entry["Desktop Entry"]["Exec"] == expected
    assert {".desktop", ".svg", ".xml"} == {p.suffix for p in user_data_path().rglob("plusphase.*")}
    for _ in range(2):
        assert command("desktop-entry", "--remove")[0] == 0
    assert not list(user_data_path().rglob("plusphase.*"))


def test_other_systems_are_told_that_it_is_not_for_them(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert command("desktop-entry") == (2, "", "plusphase: desktop entries are for Linux.\n")


def test_without_a_console_only_the_window_fails_in_a_box(monkeypatch):
    def fail(error, *arguments):
        monkeypatch.setattr(sys, "stdout", None)
        monkeypatch.setattr(sys, "stderr", None)
        with pytest.raises(error):
            main.main(list(arguments))

    shown = []
    monkeypatch.setattr(main, "message_box", shown.append)
    fail(SystemExit, "run", "gone")
    assert not shown
    fail(SystemExit, "gone")
    assert "no command or project 'gone'" in shown.pop()
    monkeypatch.setitem(sys.modules, "plusphase_app.window.launch", None)
    fail(ImportError)
    assert "plusphase_app.window.launch" in shown.pop()
