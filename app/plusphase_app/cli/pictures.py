"""The command line's picture files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plusphase_app.painting.picture_files import Drawing


def check_picture(path: Path) -> None:
    """Call it before the work that a picture is to show: it refuses what could not be drawn."""
    from plusphase.files.outputs import PICTURE, check_output
    from plusphase_app.offscreen.figures import check_drawing, picture_suffix

    picture_suffix(path)
    check_output(path, PICTURE)
    check_drawing()


def save_picture(drawing: Drawing, path: Path) -> None:
    from plusphase.files.outputs import write_output

    write_output(path, drawing.content(path.suffix))
