"""The projects that come with plusphase."""

from importlib.resources import files
from pathlib import Path


def shipped_folder() -> Path:
    return Path(str(files("plusphase_projects"))).resolve()


def shipped() -> dict[str, Path]:
    """Each shipped project's file, by name."""
    return {path.stem: path for path in sorted(shipped_folder().glob("*/*.proj"))}
