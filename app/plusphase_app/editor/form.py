"""The form for the selected layer or projection, made from its parameters' declarations."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from plusphase.editing import layers
from plusphase.editing.models import set_value
from plusphase.project.project import Project
from plusphase.project.spec import MOST_UNITS, Role
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.network_canvas import Part
from plusphase_app.theme import current_theme
from plusphase_app.widgets.button_bar import Chooser
from plusphase_app.widgets.control_row import ControlRow
from plusphase_app.widgets.labels import label, tip

CONTEXT_ONLY = ("copies", "fm_hid", "fm_prv")
RANDOM_ONLY = ("share", "wiring_seed")


def listed_paths(project: Project, part: Part) -> list[str]:
    """The part's single values: its own, then those that the algorithm has for it."""
    own = f"{part.section}.{part.name}"
    entry = getattr(project.spec, part.section)[part.name]
    hidden = {"from", "to"}
    hidden.update(() if getattr(entry, "role", "") == "context" else CONTEXT_ONLY)
    hidden.update(() if getattr(entry, "pattern", "") == "random" else RANDOM_ONLY)
    return [
        path
        for table in (own, f"{project.spec.algorithm}.{own}")
        for path, parameter in project.parameters.items()
        if path.rpartition(".")[0] == table
        and parameter.type in (int, float, bool, str)
        and path.rpartition(".")[2] not in hidden
    ]


class Row(ControlRow):
    """A change that needs a new network is an edit, which keeps the weights that still fit."""

    def __init__(self, edits: Edits, part: Part, path: str) -> None:
        self._edits, self._part = edits, part
        super().__init__(edits.session, path.rpartition(".")[2], path, "plain")
        self.label.setText(self.name)
        self.reset.setFixedSize(0, 0)  # these values are the project's own, not settings

    def _set(self, value: object) -> None:
        project, layer = self._session.project, self._part.name
        if (parameter := project.parameters.get(self.path)) is None or value == parameter.value:
            return
        edit: Callable[[Project], Project] = partial(set_value, path=self.path, value=value)
        if self.path == f"layers.{layer}.role":
            edit = partial(layers.set_role, name=layer, role=cast(Role, value))
        elif self.path == f"layers.{layer}.copies":
            edit = partial(layers.set_role, name=layer, role="context", copies=str(value))
        if parameter.rebuilds:
            self._edits.restructure(f"Set {self.name}", edit)
        else:
            self._edits.adjust(f"Set {self.name}", edit)


class Form(QWidget):
    """For one part and one set of rows. `refresh` shows the values that are in force."""

    joined = Signal(str, str)
    renamed = Signal(object, str)
    """The Part, and the name that the user wants for it."""

    def __init__(self, edits: Edits, part: Part) -> None:
        super().__init__()
        self._edits, self._part = edits, part
        project, gap = edits.session.project, current_theme().spacing
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(gap + 2, gap, 2, gap)
        self._column.setSpacing(gap // 2)
        self.name = self._line("name", "Letters, digits, spaces, - and _.", self._rename)
        self.sides: list[QSpinBox] = []
        if part.section == "layers":
            self._add_layer_fields(project)
        self.rows = {path: Row(edits, part, path) for path in listed_paths(project, part)}
        heading = label(project.spec.algorithm, "heading")
        heading.setContentsMargins(0, gap, 0, 0)
        for path, row in self.rows.items():
            if not path.startswith(part.section) and heading.parent() is None:
                self._column.addWidget(heading)
            self._column.addWidget(row)
        self._column.addStretch()
        self.refresh()

    def _add_layer_fields(self, project: Project) -> None:
        for _ in range(2):
            side = QSpinBox(minimum=1, maximum=MOST_UNITS)
            side.setKeyboardTracking(False)
            side.setMinimumWidth(4 * current_theme().font_px)
            side.valueChanged.connect(self._resize)
            self.sides.append(side)
        for side, name in zip(self.sides, ("Units across", "Units up"), strict=True):
            side.setAccessibleName(name)
            side.setToolTip(name)
        self._add("size", self.sides[0], label("×"), self.sides[1])
        help = "A name for each unit from the bottom left, with commas between."
        self.units = self._line("units", help, self._name_units)
        self.units.setPlaceholderText("unnamed")
        self.receiver = Chooser("Add a projection from this layer, even to itself")
        self.receiver.setPlaceholderText("choose")
        self.receiver.offer(project.spec.layers)
        self.receiver.picked.connect(self._connect)
        self._add("send to", self.receiver).insertStretch(1)
        for widget in (*self.sides, self.receiver):
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not resize the layer."""
        if is_wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()
        return is_wheel

    def _add(self, name: str, *widgets: QWidget) -> QHBoxLayout:
        row, title = QHBoxLayout(), label(name)
        title.setMinimumWidth(round(4.2 * current_theme().font_px))
        row.setContentsMargins(0, 0, 6, 0)
        for widget in (title, *widgets):
            row.addWidget(widget, isinstance(widget, QLineEdit | QSpinBox))
        self._column.addLayout(row)
        return row

    def _line(self, name: str, help: str, typed: Callable[[str], object]) -> QLineEdit:
        line = QLineEdit(maxLength=2**30)
        line.setToolTip(tip(help))
        line.setAccessibleName(name)

        def finished() -> None:
            if line.isModified():
                line.setModified(False)
                typed(line.text())

        line.editingFinished.connect(finished)
        self._add(name, line)
        return line

    def refresh(self) -> None:
        texts = {self.name: self._part.name}
        if self.sides:
            layer = self._edits.session.project.spec.layers[self._part.name]
            texts[self.units] = ", ".join(layer.units)
            for side, length in zip(self.sides, layer.size, strict=True):
                if not self._edits.session.working or not side.hasFocus():
                    with QSignalBlocker(side):
                        side.setValue(length)
        for line, text in texts.items():
            if not line.isModified():
                line.setText(text)
                line.setCursorPosition(0)
        for row in self.rows.values():
            row.refresh()

    def _rename(self, new: str) -> None:
        if new.strip() != self._part.name:
            self.renamed.emit(self._part, new.strip())

    def _resize(self) -> None:
        name, size = self._part.name, (self.sides[0].value(), self.sides[1].value())
        self._edits.restructure(
            f"Resize {name}", partial(layers.resize_layer, name=name, size=size)
        )

    def _name_units(self, text: str) -> None:
        units = [each.strip() for each in text.split(",")] if text.strip() else []
        edit = partial(layers.name_units, name=self._part.name, units=units)
        self._edits.adjust("Name units", edit)

    def _connect(self, receiver: str) -> None:
        self.receiver.setCurrentIndex(-1)
        self.joined.emit(self._part.name, receiver)
