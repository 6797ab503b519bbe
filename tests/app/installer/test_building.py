import re
import tomllib

import pytest
from packaging.requirements import Requirement
from PIL import Image

from app.installer import notices, nsis
from tests.support.pages import ROOT


def test_the_pinned_versions_meet_the_requirements():
    pinned = dict(re.findall(r"^(\S+)==(\S+)", (nsis.HERE / "versions.txt").read_text(), re.M))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for each in map(Requirement, project["dependencies"]):
        assert pinned[each.name.lower()] in each.specifier, each


def test_files_are_removed_by_name_and_before_their_folders(tmp_path):
    for name in ("a/b/$c.txt", "a/d", "a.b"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert nsis.removals(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\a.b"',
        r'Delete "$INSTDIR\a\d"',
        r'Delete "$INSTDIR\a\b\$$c.txt"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
    ]


def test_the_icon_is_drawn_at_each_size(tmp_path):
    nsis.write_icon(tmp_path / "a.ico")
    with Image.open(tmp_path / "a.ico") as icon:
        assert {width for width, _ in icon.ico.sizes()} == set(nsis.ICON_SIDES)
        assert icon.ico.getimage((16, 16)).getpixel((8, 3)) == (255, 255, 255, 255)


def installed(site, name, **files):
    (folder := site / f"{name}-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\nLicense-Expression: MIT\n")
    (folder / "RECORD").write_text("".join(f"{folder.name}/{file},,\n" for file in files))
    for file, content in files.items():
        (folder / file).write_bytes(content)


def test_every_library_has_its_licence_or_the_build_fails(tmp_path):
    installed(tmp_path, "tidy", COPYING="© Väinö".encode("cp1252"), README=b"How to use it")
    installed(tmp_path, "PySide6_Essentials")
    notices.write(tmp_path / "all.txt", notices.wheels_in(tmp_path))
    text = (tmp_path / "all.txt").read_text("utf-8-sig")
    for part in ("tidy 1.0: MIT", "© Väinö", "The Qt Company", "GNU LESSER GENERAL PUBLIC LICENSE"):
        assert part in text
    assert "How to use it" not in text
    installed(tmp_path, "bare")
    with pytest.raises(notices.NoLicenceError, match="bare has no licence"):
        notices.wheels_in(tmp_path)
