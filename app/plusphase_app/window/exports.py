"""Views as pictures and tables, and the dialogs that ask where files are."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from plusphase.errors import PlusphaseError
from plusphase.formats.files import write_file
from plusphase_app.window.preferences import Preferences

if TYPE_CHECKING:
    from plusphase_app.views.base import View
    from plusphase_app.window.panes.slot import Slot

PIXEL_RATIO = 2


def _provenance(view: View) -> dict[str, object]:
    from plusphase.simulation.loop import provenance

    return provenance(view.session.project, view.session.snapshot.seed)


def _paint(view: View, device: QPaintDevice) -> None:
    rect = QRectF(view.rect())
    with QPainter(device) as painter:
        painter.fillRect(rect, view.theme.surface)
        painter.setFont(view.theme.font())
        view.paint_picture(painter, rect)


def picture(view: View) -> QImage:
    """The view at twice its size on the screen."""
    image = QImage(view.size() * PIXEL_RATIO, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(PIXEL_RATIO)
    _paint(view, image)
    image.setText("Description", json.dumps(_provenance(view)))
    return image


def png(view: View) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture(view))
    return bytes(buffer.data().data())


def svg(view: View) -> bytes:
    from PySide6.QtSvg import QSvgGenerator

    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(view.size())
    generator.setViewBox(view.rect())
    generator.setResolution(view.logicalDpiX())
    generator.setTitle(view.session.project.name)
    generator.setDescription(json.dumps(_provenance(view)))
    _paint(view, generator)
    return bytes(buffer.data().data())


def copy_picture(slot: Slot) -> None:
    QGuiApplication.clipboard().setImage(picture(slot.required()))
    slot.session.notify(f"Copied {slot.title} to the clipboard.")


def export_picture(slot: Slot) -> None:
    view, kinds = slot.required(), {"PNG picture (*.png)": ".png", "SVG drawing (*.svg)": ".svg"}
    if path := ask_to_save(slot, "Export picture", _file_name(slot, ".png"), kinds):
        write_file(path, svg(view) if path.suffix.casefold() == ".svg" else png(view))
        slot.session.notify(f"Saved {path.name}.")


def export_table(slot: Slot) -> None:
    from plusphase.simulation.log import Log

    view = slot.required()
    if (table := view.table()) is None:
        raise PlusphaseError(f"{slot.title} has no numbers to export.")
    log = table if table.provenance else Log(table, _provenance(view))
    kinds = {"CSV (*.csv)": ".csv", "Tab-separated (*.tsv)": ".tsv"}
    if path := ask_to_save(slot, "Export table", _file_name(slot, ".csv"), kinds):
        session = slot.session
        session.ask(path, lambda _: log.save(path), lambda _: session.notify(f"Saved {path.name}."))


def _file_name(slot: Slot, suffix: str) -> str:
    words = f"{slot.session.project.name} {slot.title}".casefold()
    return "".join(letter if letter.isalnum() else "_" for letter in words) + suffix


def _folder() -> Path:
    return Path(str(Preferences().value("folder", str(Path.home()))))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    Preferences().setValue("folder", str(Path(name).parent))
    return Path(name)


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _chosen(QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0])


def ask_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` gives the ending for each filter, which a name without one gets."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(_folder() / name), ";;".join(kinds))
    if (path := _chosen(name)) is None or name.casefold().endswith(tuple(kinds.values())):
        return path
    path = Path(name + kinds.get(kind, next(iter(kinds.values()))))
    # The dialog asked only about the name as it was typed.
    if path.exists():
        answer = QMessageBox.question(parent, title, "A file of that name exists. Replace it?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path
