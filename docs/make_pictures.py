"""Make the gallery's pictures and the manual's screenshots from the real window.

`python docs/make_pictures.py [PROJECT ...]` makes those projects' pictures, as each `cover` says.
With no names it makes them all, and the screenshots. `--to FOLDER` writes them elsewhere.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication
from scipy import ndimage

from plusphase import batch
from plusphase.errors import choose
from plusphase.project.nested import leaves
from plusphase.project.shipped import shipped
from plusphase.runs.typical import typical_run
from plusphase_app.painting.picture_files import Drawing
from plusphase_app.plotting.adapter.legend import Legend
from plusphase_app.views.experiment.view import ExperimentView
from plusphase_app.views.network.view import NetworkView
from plusphase_app.window.main_window import MainWindow

DRAWN = QSize(440, 440)
"""Small, so that lines and marks are thick for the picture's size."""
SIDE = 360
GUTTER = 9
"""In pixels of the drawn image: marks closer than this belong to one figure."""
LEAST_PART = 0.4
"""Of the largest figure's area. Legends and colour bars are smaller, and are left out."""
NAME_LAYERS = ("wires", "sheets", "layer_drawing")


def settle(window: MainWindow) -> None:
    calm = 0
    while calm < 8:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.005)
        calm = 0 if window.busy else calm + 1


def trained(window: MainWindow, name: str) -> None:
    window.open_project(name, lambda session: session.set_pace("full"))
    settle(window)
    session = window.workspace.session
    cover = session.project.spec.cover
    session.apply(lambda project: project.set(dict(leaves(cover.set))), None)
    if cover.weights:
        session.load_weights(cover.weights)
        session.test_trial()
    else:
        session.init(seed=0)
        session.run()
    settle(window)


def save(image: QImage, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(path)):
        sys.exit(f"{path} could not be written")


def uncaptioned() -> list[AbstractContextManager[object]]:
    """What leaves out the words above and below a network."""
    canvas = "plusphase_app.views.network.canvas"
    return [
        patch(f"{canvas}.draw_banner", lambda _, area, *rest: (area.top() + GUTTER, {})),
        patch(f"{canvas}.NetworkCanvas._draw_key"),
        patch(f"{canvas}.draw_text"),
    ]


def wordless() -> list[AbstractContextManager[object]]:
    """What leaves out text, and all that means nothing without it."""
    show, network = Legend.show, "plusphase_app.views.network"
    return [
        patch.object(QPainter, "drawText"),
        patch.object(Legend, "show", lambda self, room, _, *rest: show(self, room, (), *rest)),
        patch(f"{network}.wires.Wires._draw_numbers"),
        patch(f"{network}.wires.FULL_FLASH", np.inf),
        *(patch(f"{network}.{look}.draw_layer_name", return_value=0) for look in NAME_LAYERS),
    ]


def cover(window: MainWindow) -> QImage:
    """A view's main figure, without the text and keys that nobody could read in the gallery."""
    spec = window.workspace.session.project.spec
    results = [title for title, view in spec.views.items() if getattr(view, "result", False)]
    view = window.show_view(spec.cover.view or [*results, *spec.views, "network"][0])
    settle(window)
    if isinstance(view, ExperimentView):
        view.experiment()
        settle(window)
    with ExitStack() as stack:
        for each in uncaptioned() + ([] if spec.cover.words else wordless()):
            stack.enter_context(each)
        drawn = Drawing(view.paint_picture, DRAWN, view.theme, {}).image()
    drawn.setDevicePixelRatio(1)
    whole = spec.cover.words or isinstance(view, NetworkView)
    figure = drawn.copy(main_figure(drawn, 0 if whole else LEAST_PART)).scaled(
        SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    card = QImage(SIDE, SIDE, QImage.Format.Format_RGB32)
    card.fill(view.theme.surface)
    with QPainter(card) as painter:
        painter.drawImage((SIDE - figure.width()) // 2, (SIDE - figure.height()) // 2, figure)
    return card


def main_figure(image: QImage, least: float) -> QRect:
    """The bounds of the figures that are at least this share of the largest."""
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
    figures, _ = ndimage.label(ndimage.maximum_filter(pixels != pixels[0, 0], GUTTER))
    boxes = [
        QRect(x.start, y.start, x.stop - x.start, y.stop - y.start)
        for y, x in ndimage.find_objects(figures)
    ]
    largest, bounds = max((box.width() * box.height() for box in boxes), default=0), QRect()
    for box in boxes:
        if box.width() * box.height() >= least * largest:
            bounds |= box
    return bounds


def screenshots(window: MainWindow, folder: Path) -> None:
    trained(window, "model_and_task")
    window.notices.dismiss()
    save(window.grab().toImage(), folder / "window.png")
    window.display.set_projector(True)
    window.showNormal()
    window.resize(1024, 768)
    trained(window, "family_trees")
    window.notices.dismiss()
    save(window.grab().toImage(), folder / "projector.png")


def animation(window: MainWindow, path: Path) -> None:
    """genrec learning, an epoch a frame, as the room sees it."""
    window.display.set_dark(True)
    window.resize(1440, 810)
    window.open_project("genrec", lambda session: session.set_pace("full"))
    settle(window)
    session, frames = window.workspace.session, list[Image.Image]()
    session.init(seed=typical_run(batch(session.project, 20), "epochs").seed)
    while not frames or not session.snapshot.done:
        session.step("epoch")
        settle(window)
        window.notices.dismiss()
        shot = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        frame = Image.frombytes("RGBA", (shot.width(), shot.height()), bytes(shot.constBits()))
        frames.append(frame.convert("RGB").resize((960, 540), Image.Resampling.LANCZOS))
    # One palette for all, so that only what changes is stored.
    palette = frames[-1].quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    durations = [150] * len(rest) + [2500]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def main(root: Path, names: list[str]) -> None:
    window, failures = MainWindow(), list[str]()
    window.notices.added.connect(lambda text, failure: failures.extend([text] * failure))
    window.files.confirm_close = lambda: True  # type: ignore[method-assign]
    window.resize(1600, 900)
    window.show()
    for name in [choose("project", each, shipped()) for each in names] or shipped():
        trained(window, name)
        save(cover(window), root / "projects" / name / "picture.png")
        failures += [slot.error for slot in window.workspace.panes.slots.values() if slot.error]
    if not names:
        screenshots(window, root / "docs" / "pictures")
        animation(window, root / "docs" / "pictures" / "learning.gif")
    window.close()
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", metavar="PROJECT")
    parser.add_argument("--to", type=Path, default=Path(__file__).parents[1], metavar="FOLDER")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Neither the user's own layout and theme, nor their answers and recent files.
        for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = home
        os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = home
        QApplication(["plusphase", "-platform", "offscreen"])
        main(arguments.to, arguments.projects)
