"""The labels of the event on show, such as its condition or its frequency."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from plusphase_app.editor.fields import Line
from plusphase_app.theme import current_theme
from plusphase_app.widgets.button_bar import IconButton
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, tip

MOST_SHOWN = 8
HELP = (
    "Type the name of a label, such as condition or frequency. Each event then has a value for "
    "it, by which statistics can be split."
)


class LabelsRow(QWidget):
    changed = Signal(str, str)
    """A label, which may be new, and this event's value."""
    removed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, Line] = {}
        self._flow = Flow(self, 8, 4)
        self._flow.setContentsMargins(8, 4, 6, 4)
        self._parts: list[QWidget] = []
        self.new = Line(str, None, self._add, "+ New label")
        self.new.setToolTip(tip(HELP))
        self.new.setAccessibleName("New label")
        self.new.setFixedWidth(8 * current_theme().font_px)
        self._flow.addWidget(self.new)

    def show_labels(self, labels: Mapping[str, str]) -> None:
        if (names := list(labels)[:MOST_SHOWN]) != list(self.lines):
            for part in (*self._parts, self.new):
                self._flow.removeWidget(part)
            for part in self._parts:
                part.hide()
                part.deleteLater()
            self.lines = {}
            self._parts = list(map(self._part, names))
            for part in (*self._parts, self.new):
                self._flow.addWidget(part)
        for name, line in self.lines.items():
            line.show_value(labels[name])

    def _part(self, name: str) -> QWidget:
        row = QHBoxLayout(part := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        self.lines[name] = line = Line(str, None, lambda text: self.changed.emit(name, text or ""))
        line.setAccessibleName(name)
        line.setFixedWidth(6 * current_theme().font_px)
        row.addWidget(label(name[:24]))
        row.addWidget(line)
        remove = partial(self.removed.emit, name)
        row.addWidget(IconButton("close", "Remove this label from every event", remove))
        return part

    def _add(self, name: str | None) -> None:
        self.new.clear()
        if name and name not in self.lines:
            self.changed.emit(name, "1" if name.casefold().startswith("freq") else "none")
