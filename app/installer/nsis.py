"""Packing a folder into an installer, with `plusphase.nsi`."""

import subprocess
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).parent
ICON = HERE.parent / "plusphase_app" / "theme" / "icon.svg"
ICON_SIDES = 256, 64, 48, 40, 32, 24, 20, 16
PANEL = 164, 314
"""The picture beside the first and last pages, in NSIS's units. It is drawn at twice the size."""
SCRIPTS = {
    "plusphase.cmd": r'@"%~dp0..\python\python.exe" -I -m plusphase_app %*',
    "plusphase-prompt.cmd": r"""@echo off
set "PATH=%~dp0;%~dp0..\python;%PATH%"
echo Type plusphase --help, or python SCRIPT.py to run a script that imports plusphase.""",
}


def pack(folder: Path, version: str, work: Path, fast: bool) -> Path:
    write_icon(folder / "plusphase.ico")
    _write_panel(work / "panel.bmp")
    (folder / "bin").mkdir()
    for name, text in SCRIPTS.items():
        (folder / "bin" / name).write_text(f"{text}\n", "ascii", newline="\r\n")
    (work / "remove.nsh").write_text(removals(folder), "utf-8-sig")
    installer = work / f"plusphase-{version}-setup.exe"
    values = {
        "BUNDLE": folder,
        "WORK": work,
        "PYTHON_DLL": next(folder.glob("python/python3??.dll")).name,
        "OUT": installer,
        "VERSION": version,
        "KILOBYTES": sum(each.stat().st_size for each in folder.rglob("*")) // 1024,
        "COMPRESSOR": "zlib" if fast else "/SOLID lzma",
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run(["makensis", "-V2", "-WX", *defines, HERE / "plusphase.nsi"], check=True)
    return installer


def removals(folder: Path) -> str:
    """NSIS lines that remove these files by name, and so leave any that a user put among them."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):  # a folder comes after its content
        name = "\\".join(path.relative_to(folder).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def write_icon(path: Path) -> None:
    largest, *others = pictures = [_drawn(side) for side in ICON_SIDES]
    largest.save(path, sizes=[each.size for each in pictures], append_images=others)


def _write_panel(path: Path) -> None:
    width, height = (2 * side for side in PANEL)
    icon = _drawn(width * 3 // 4)
    panel = Image.new("RGB", (width, height), icon.getpixel((icon.width // 2, 1)))
    panel.paste(icon, (width // 8, width // 6), icon)
    panel.save(path)


def _drawn(side: int) -> Image.Image:
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    return ImageQt.fromqimage(image)
