"""The editor's page for layers, projections and the algorithm, with the selected part's form."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from plusphase.editing import layers, projections
from plusphase.editing.models import choose_algorithm, set_value
from plusphase.network.layout import Layout
from plusphase.project.plugins import ALGORITHMS, PATTERNS
from plusphase.project.project import Project
from plusphase.project.structure import MOST_UNITS, Role
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.network_canvas import EditorCanvas, Part
from plusphase_app.editor.patterns_page import ROOMY_ITEMS
from plusphase_app.editor.typed import as_text, from_text
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme, current_theme, icon
from plusphase_app.widgets.button_bar import Bar, Chooser, stack
from plusphase_app.widgets.control_row import ControlRow
from plusphase_app.widgets.labels import label, tip

CONTEXT_ONLY = ("copies", "fm_hid", "fm_prv")
ELSEWHERE = ("units", "position", "bias", "weights", "groups")
RANDOM_ONLY = ("share", "wiring_seed")
ALGORITHM_WORDS = {
    "leabra": "classic Leabra",
    "xcal": "modern Leabra",
    "ctleabra": "Leabra of emergent 7",
}
FORM_WIDTH = 20
"""In the font's pixel sizes."""


def listed_paths(project: Project, part: Part) -> list[str]:
    """The part's values: its own, then those that the algorithm has for it."""
    own = f"{part.section}.{part.name}"
    entry = getattr(project.spec, part.section)[part.name]
    hidden = {"from", "to", *ELSEWHERE, *["size"] * (part.section == "layers")}
    hidden.update(() if getattr(entry, "clamp", None) else ["clamp_phases"])
    hidden.update(() if getattr(entry, "role", "") == "context" else CONTEXT_ONLY)
    hidden.update(() if getattr(entry, "pattern", "") == "random" else RANDOM_ONLY)
    return [
        path
        for table in (own, f"{project.spec.algorithm}.{own}")
        for path in project.parameters
        if path.rpartition(".")[0] == table and path.rpartition(".")[2] not in hidden
    ]


class Row(ControlRow):
    """A change that needs a new network is an edit, which keeps the weights that still fit."""

    def __init__(self, edits: Edits, part: Part, path: str) -> None:
        self._edits, self._part = edits, part
        super().__init__(edits.session, path.rpartition(".")[2], path, "plain")
        self.label.setText(self.name)
        self.reset.setFixedSize(0, 0)  # these values are the project's own, not settings

    def refresh(self) -> None:
        super().refresh()
        value = self._session.project.parameters[self.path].value
        if isinstance(line := self.editor, QLineEdit) and isinstance(value, list | tuple):
            line.setText(line.text() if line.isModified() else as_text(value))
            line.setCursorPosition(0)

    def _set(self, value: object) -> None:
        project, layer = self._session.project, self._part.name
        if (parameter := project.parameters.get(self.path)) is None or value == parameter.value:
            return
        if isinstance(value, str) and parameter.type not in (int, float, bool, str):
            typed = from_text(value, parameter.type)
            value = parameter.default if typed is None else typed
        edit: Callable[[Project], Project] = partial(set_value, path=self.path, value=value)
        if self.path == f"layers.{layer}.role":
            edit = partial(layers.set_role, name=layer, role=cast(Role, value))
        elif self.path == f"layers.{layer}.copies":
            edit = partial(layers.set_role, name=layer, role="context", copies=str(value))
        elif self.path == f"projections.{layer}.pattern":
            edit = partial(projections.set_pattern, name=layer, pattern=str(value))
        if parameter.rebuilds:
            self._edits.restructure(f"Set {self.name}", edit)
        else:
            self._edits.adjust(f"Set {self.name}", edit)


class Form(QWidget):
    """Made from a part's parameters. `refresh` shows the values that are in force."""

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
        for name in ("Units across", "Units up"):
            side = QSpinBox(minimum=1, maximum=MOST_UNITS)
            side.setKeyboardTracking(False)
            side.setMinimumWidth(4 * current_theme().font_px)
            side.setAccessibleName(name)
            side.setToolTip(name)
            side.valueChanged.connect(self._resize)
            self.sides.append(side)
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
        edit = partial(layers.resize_layer, name=name, size=size)
        self._edits.restructure(f"Resize {name}", edit)

    def _name_units(self, text: str) -> None:
        units = [each.strip() for each in text.split(",")] if text.strip() else []
        edit = partial(layers.name_units, name=self._part.name, units=units)
        self._edits.adjust("Name units", edit)

    def _connect(self, receiver: str) -> None:
        self.receiver.setCurrentIndex(-1)
        self.joined.emit(self._part.name, receiver)


class NetworkPage(QWidget):
    hint = "Drag a layer onto another to connect them."

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._edits, self._session = edits, edits.session
        self._shown: tuple[Project, Theme] | None = None
        self._made_for: tuple[object, object, Theme] | None = None
        self.form: Form | None = None
        self.bar = Bar()
        self.add = self.bar.button("plus", "Add a layer", bool)
        self.add.setText("Layer")
        self.add.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.add.setMenu(menu := QMenu(self))
        for role in get_args(Role):
            menu.addAction(role.capitalize(), partial(self._add, role))
        self.delete = self.bar.button("delete-outline", "Delete the selection (Del)", self._delete)
        self.arrange = self.bar.button("auto-fix", "Arrange the layers in rows", self._arrange)
        self.bar.row.addStretch()
        self.algorithm = self.bar.chooser("The learning algorithm", self._choose_algorithm)
        self.algorithm.offer(ALGORITHMS.names(), words=ALGORITHM_WORDS)
        PATTERNS.names()  # so that installed wiring patterns are among a projection's options
        self.canvas = EditorCanvas()
        self.canvas.picked.connect(self.select)
        self.canvas.joined.connect(self._join)
        self.canvas.moved.connect(self._move)
        self.canvas.deleted.connect(self._delete)
        self._scroll = QScrollArea(widgetResizable=True)
        self._halves = QSplitter(childrenCollapsible=False)
        self._halves.addWidget(self.canvas)
        self._halves.addWidget(self._scroll)
        stack(self, self.bar, self._halves)
        self.bar.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        edits.reported.connect(self._show_values)  # a refused value goes back to the one in force

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide()

    def _divide(self) -> None:
        """The form keeps its room with nothing selected, so that a click moves no layer."""
        wide, high = self.width(), self.height() - self.bar.sizeHint().height()
        form = FORM_WIDTH * current_theme().font_px
        beside = wide > 2.1 * form or wide > 1.3 * high
        self._halves.setOrientation(
            Qt.Orientation.Horizontal if beside else Qt.Orientation.Vertical
        )
        length, part = (wide, min(form, wide // 2)) if beside else (high, min(form, high * 2 // 5))
        self._halves.setSizes([length - part, part])

    def refresh(self, snapshot: Snapshot) -> None:
        project, theme = snapshot.project, current_theme()
        if self._shown is None or self._shown[0] is not project or self._shown[1] != theme:
            self._shown, spec = (project, theme), project.spec
            layout = Layout(spec.layers, spec.projections)
            self.canvas.show_network(layout, snapshot.layout.projections)
            self.arrange.setEnabled(any(layer.position for layer in spec.layers.values()))
            self._show_values()

    def select(self, part: Part | None) -> None:
        self.canvas.selected = part
        self._show_values()

    def _show_values(self) -> None:
        project, part = self._session.project, self.canvas.selected
        if part and part.name not in getattr(project.spec, part.section):
            part = self.canvas.selected = None
        self.canvas.update()
        self.delete.setEnabled(part is not None)
        self.algorithm.select(project.spec.algorithm)
        spec = project.spec
        rows = listed_paths(project, part) if part else list(spec.projections), list(spec.layers)
        made_for = part, rows, current_theme()
        if made_for != self._made_for:
            if self._made_for is None or self._made_for[2] != made_for[2]:
                self._divide()
            self._made_for = made_for
            self._make_form(part)
        elif self.form is not None:
            self.form.refresh()

    def _make_form(self, part: Part | None) -> None:
        if (focused := self.window().focusWidget()) and self._scroll.isAncestorOf(focused):
            self.canvas.setFocus()  # or it would pass to the toolbar
        # One of the old form's own signals may have led here.
        if (old := self._scroll.takeWidget()) is not None:
            old.deleteLater()
        self.form = part and Form(self._edits, part)
        if self.form is None:
            self._scroll.setWidget(self._list_of_parts())
        else:
            self.form.joined.connect(self._join)
            self.form.renamed.connect(self._rename)
            self._scroll.setWidget(self.form)

    def _list_of_parts(self) -> QListWidget:
        """For the keyboard, and for arrows that are hard to hit."""
        spec, listed = self._session.project.spec, QListWidget()
        parts = [Part("layers", name) for name in spec.layers]
        parts += [Part("projections", name) for name in spec.projections]
        listed.setAccessibleName("Layers and projections")
        listed.setStyleSheet(ROOMY_ITEMS)
        listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listed.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        icons = {"layers": icon("grid"), "projections": icon("arrow-up")}
        for part in parts:
            listed.addItem(QListWidgetItem(icons[part.section], part.name))
        for signal in (listed.clicked, listed.activated):
            signal.connect(lambda index: self.select(parts[index.row()]))
        return listed

    def _select_new(self, before: Project, after: Project) -> None:
        for section in ("layers", "projections"):
            old = getattr(before.spec, section)
            if new := [name for name in getattr(after.spec, section) if name not in old]:
                self.select(Part(section, new[0]))
                return

    def _add(self, role: Role) -> None:
        edit = partial(layers.add_layer, role=role)
        self._edits.restructure("Add a layer", edit, self._select_new)

    def _join(self, sender: str, receiver: str) -> None:
        edit = partial(projections.add_projection, sender=sender, receiver=receiver)
        self._edits.restructure(f"Connect {sender} to {receiver}", edit, self._select_new)

    def _rename(self, part: Part, new: str) -> None:
        rename = layers.rename_layer if part.section == "layers" else projections.rename_projection

        def keep_selected(*_: Project) -> None:
            if self.canvas.selected is None:
                self.select(Part(part.section, new))

        edit = partial(rename, old=part.name, new=new)
        self._edits.restructure(f"Rename {part.name}", edit, keep_selected)

    def _delete(self) -> None:
        if part := self.canvas.selected:
            self.select(None)
            remove = (
                layers.remove_layer if part.section == "layers" else projections.remove_projection
            )
            self._edits.restructure(f"Delete {part.name}", partial(remove, name=part.name))

    def _move(self, positions: Mapping[str, tuple[float, float] | None]) -> None:
        self._edits.adjust("Move layers", partial(layers.move_layers, positions=positions))

    def _arrange(self) -> None:
        self._move(dict.fromkeys(self._session.project.spec.layers))

    def _choose_algorithm(self) -> None:
        if (name := self.algorithm.chosen) != self._session.project.spec.algorithm:
            self._edits.restructure(f"Choose {name}", partial(choose_algorithm, algorithm=name))
