"""Make the gallery's pictures and the manual's screenshots from the real window.

`python docs/make_pictures.py [FOLDER]` writes them into the repository, or under FOLDER.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from plusphase.project.shipped import shipped
from plusphase_app.painting.picture_files import Drawing
from plusphase_app.window.main_window import MainWindow

CARD = QSize(560, 280)
SETTINGS = {"model_and_task": {"learn_rule": "HEBB_AND_ERR"}}
COVERS = {"digits": "Confusion", "genrec": "Network", "rl_cond": "History", "xor": "Surface"}
"""Other projects show their first view that is not one of the usual two."""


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
    for setting, value in SETTINGS.get(name, {}).items():
        window.workspace.session.set(setting, value)
    window.press("run")
    settle(window)


def save(image: QImage, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(path)):
        sys.exit(f"{path} could not be written")


def cover(window: MainWindow, name: str) -> QImage:
    views = window.workspace.session.project.spec.views
    own = [
        title for title, view in views.items() if view.kind not in ("network", "graph", "cluster")
    ]
    view = window.show_view(COVERS.get(name, own[0]))
    settle(window)
    return Drawing(view.paint_picture, CARD, view.theme, {"project": name}).image()


def main(root: Path) -> None:
    window, failures = MainWindow(), list[str]()
    window.notices.added.connect(lambda text, failure: failures.extend([text] * failure))
    window.files.confirm_close = lambda: True  # type: ignore[method-assign]
    window.resize(1600, 900)
    window.show()
    for name in shipped():
        trained(window, name)
        if name == "model_and_task":
            save(window.grab().toImage(), root / "docs" / "pictures" / "window.png")
        save(cover(window, name), root / "projects" / name / "picture.png")
        failures += [slot.error for slot in window.workspace.panes.slots.values() if slot.error]
    window.display.set_projector(True)
    window.showNormal()
    window.resize(1024, 768)
    trained(window, "family_trees")
    save(window.grab().toImage(), root / "docs" / "pictures" / "projector.png")
    window.close()
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Neither the user's own layout and theme, nor their answers and recent files.
        for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = home
        os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = home
        QApplication(["plusphase", "-platform", "offscreen"])
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1])
