"""Starting from the desktop: the entry in Linux's menus, and messages where there is no console."""

import ctypes
import os
import re
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from typing import Annotated

import typer
from platformdirs import user_data_path

from plusphase.errors import PlusphaseError

ENTRY = """[Desktop Entry]
Type=Application
Name=plusphase
GenericName=Neural-network simulator
Exec={python} -P -m plusphase_app %f
Icon=plusphase
Terminal=false
Categories=Education;ArtificialIntelligence;
MimeType=application/x-plusphase-project;
StartupWMClass=plusphase
"""
FILE_TYPE = """<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-plusphase-project">
    <comment>plusphase project</comment>
    <sub-class-of type="text/plain"/>
    <icon name="plusphase"/>
    <glob pattern="*.proj"/>
  </mime-type>
</mime-info>
"""
ERROR_ICON = 0x10


def desktop_entry(
    remove: Annotated[bool, typer.Option("--remove", help="Take it away again.")] = False,
) -> None:
    """Put plusphase in Linux's menu of applications, and let it open .proj files."""
    from plusphase.files.disk import write_file

    if sys.platform != "linux":
        raise PlusphaseError("desktop entries are for Linux.")
    data = user_data_path()
    entry = ENTRY.format(python=_quoted(sys.executable))
    icon = files("plusphase_app") / "theme" / "icon.svg"
    for path, content in (
        (data / "applications" / "plusphase.desktop", os.fsencode(entry)),
        (data / "icons" / "hicolor" / "scalable" / "apps" / "plusphase.svg", icon.read_bytes()),
        (data / "mime" / "packages" / "plusphase.xml", FILE_TYPE.encode()),
    ):
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, content)
    for kind, folder in (("desktop", "applications"), ("mime", "mime")):
        with suppress(FileNotFoundError):  # a desktop without these keeps no list of file types
            subprocess.run([f"update-{kind}-database", data / folder], capture_output=True)
    print(f"plusphase is {'no longer' if remove else 'now'} in the menu of applications.")


def _quoted(program: str) -> str:
    """A desktop entry is unescaped twice: as a value, and then as a command."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", program)
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'


def message_box(text: str) -> None:
    """Windows' own box, since Qt may be what failed."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "plusphase cannot start", ERROR_ICON)
