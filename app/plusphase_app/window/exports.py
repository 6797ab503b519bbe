"""Copying and saving a view's picture or its numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from plusphase.errors import PlusphaseError
from plusphase.files.disk import write_file
from plusphase_app.views.exporting import drawing_of
from plusphase_app.widgets.file_dialogs import ask_to_save

if TYPE_CHECKING:
    from plusphase_app.window.pane import Slot


PICTURE_KINDS = {
    "PNG picture (*.png)": ".png",
    "SVG drawing (*.svg)": ".svg",
    "PDF drawing (*.pdf)": ".pdf",
}


def copy_picture(slot: Slot) -> None:
    QGuiApplication.clipboard().setImage(drawing_of(slot.required()).image())
    slot.session.notify(f"Copied {slot.title} to the clipboard.")


def export_picture(slot: Slot) -> None:
    view = slot.required()
    if path := ask_to_save(slot, "Export picture", _file_name(slot, ".png"), PICTURE_KINDS):
        write_file(path, drawing_of(view).content(path.suffix))
        slot.session.notify(f"Saved {path.name}.")


def export_table(slot: Slot) -> None:
    from plusphase.simulation.log import Log

    view = slot.required()
    if (table := view.table()) is None:
        raise PlusphaseError(f"{slot.title} has no numbers to export.")
    made = view.provenance()
    if "epoch" in table:  # its own column says more
        made.pop("epoch", None)
    log = table if table.provenance else Log(table, made)
    kinds = {"CSV (*.csv)": ".csv", "Tab-separated (*.tsv)": ".tsv"}
    if path := ask_to_save(slot, "Export table", _file_name(slot, ".csv"), kinds):
        slot.session.write(path, lambda _: log.save(path, replace=True))


def _file_name(slot: Slot, suffix: str) -> str:
    words = f"{slot.session.project.name} {slot.title}".casefold()
    return "".join(letter if letter.isalnum() else "_" for letter in words) + suffix
