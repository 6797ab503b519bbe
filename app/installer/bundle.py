"""The folder that is installed: conda-forge's Python for Windows, and the wheels inside it."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from .notices import Part

HERE = Path(__file__).parent
PYTHON = "3.12"

UNUSED_PACKAGES = {"ca-certificates", "packaging", "pip", "setuptools", "tk", "tzdata", "wheel"}
PART_OF_WINDOWS = {"ucrt", "vc"}
UNUSED_IN_PYTHON = """
    include libs Scripts Tools Library/include Library/lib Library/share Library/ssl etc **/*.pdb
    Library/bin/*.exe Library/bin/*.pl Library/bin/msvcp* Library/bin/vc* Library/bin/concrt*
    DLLs/_test* DLLs/_tkinter.pyd **/__pycache__
    Lib/ensurepip Lib/idlelib Lib/lib2to3 Lib/test Lib/tkinter Lib/turtledemo Lib/venv
"""
# Windows loads one library of each name. Qt's copies of the C++ runtime are older than Python's,
# and a library that was built for the newer can crash in them.
UNUSED_IN_LIBRARIES = """
    bin .lock *.dist-info/direct_url.json **/*.lib
    numba/**/tests numpy/**/tests scipy/**/tests pyqtgraph/examples
    PySide6/**/*.pyi PySide6/*.exe PySide6/opengl32sw.dll PySide6/pyside6qml*
    PySide6/doc PySide6/glue PySide6/include PySide6/lib PySide6/metatypes PySide6/qml
    PySide6/resources PySide6/scripts PySide6/translations PySide6/typesystems
    PySide6/plugins/imageformats/qpdf.dll PySide6/plugins/platforms/qdirect2d.dll
    PySide6/msvcp* PySide6/vc* PySide6/concrt* shiboken6/msvcp* shiboken6/vc* shiboken6/concrt*
"""
QT_MODULES = {"Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test"}
"""pyqtgraph imports the last three."""
QT_PLUGINS = {"iconengines", "imageformats", "platforms", "styles"}


def build_wheel(folder: Path) -> Path:
    """By way of a source archive, so that nothing left by an earlier build gets in."""
    _uv("build", "--out-dir", folder, HERE.parents[1])
    return next(folder.glob("*.whl"))


def add_python(home: Path, scratch: Path) -> list[Part]:
    """Copy Python and what it needs to `home`, and return those packages."""
    _create_environment(scratch, "--platform", "win-64")
    parts = []
    for record in sorted((scratch / "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        if package["name"] in UNUSED_PACKAGES | PART_OF_WINDOWS:
            continue
        for name in package["files"]:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(scratch / name, home / name)
        texts = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
        parts.append(Part.of(package["name"], package["version"], package["license"], texts))
    _remove(path for pattern in UNUSED_IN_PYTHON.split() for path in home.glob(pattern))
    return parts


def add_libraries(home: Path, wheel: Path) -> Path:
    """Install plusphase and its dependencies, and return their folder.

    pip would choose dependencies by this machine's markers, and miss those that Windows needs.
    """
    site = home / "Lib" / "site-packages"
    platform = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON
    versions = "--constraints", HERE / "versions.txt", "--only-binary", ":all:"
    _uv("pip", "install", *platform, *versions, "--link-mode", "copy", "--target", site, wheel)
    _remove(path for pattern in UNUSED_IN_LIBRARIES.split() for path in site.glob(pattern))
    qt = site / "PySide6"
    modules = [*qt.glob("Qt*.dll"), *qt.glob("Qt*.pyd")]
    _remove(each for each in modules if each.stem[2:].removeprefix("6") not in QT_MODULES)
    _remove(each for each in (qt / "plugins").iterdir() if each.name not in QT_PLUGINS)
    return site


def compile_bytecode(home: Path, scratch: Path) -> None:
    """Spare the first start that work. The sources stay: Numba's cache is keyed by them."""
    _create_environment(scratch)
    # An installer need not keep files' times, by which bytecode is usually checked.
    options = "-q", "-f", "--invalidation-mode", "unchecked-hash", "-s", home
    python = scratch / "bin" / "python", "-I", "-W", "ignore"
    subprocess.run([*python, "-m", "compileall", *options, home / "Lib"], check=True)


def _create_environment(folder: Path, *options: str) -> None:
    command = "micromamba", "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"
    subprocess.run([*command, *options, "--prefix", folder, f"python={PYTHON}"], check=True)


def _uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
