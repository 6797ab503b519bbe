"""The editor's page for layers, projections and the algorithm."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QWidget,
)

from plusphase.editing import layers, projections
from plusphase.editing.models import choose_algorithm
from plusphase.network.layout import Layout
from plusphase.project.plugins import ALGORITHMS
from plusphase.project.project import Project
from plusphase.project.spec import Role
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.form import Form, listed_paths
from plusphase_app.editor.network_canvas import NetworkCanvas, Part
from plusphase_app.editor.patterns_page import ROOMY_ITEMS
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme, current_theme, icon
from plusphase_app.widgets.button_bar import Bar, stack

FORM_WIDTH = 20
"""In the font's pixel sizes."""


class NetworkPage(QWidget):
    hint = "Drag a layer onto another to connect, or aside to move it."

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
        self.algorithm.offer(ALGORITHMS.names())
        self.canvas = NetworkCanvas()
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
        project = snapshot.project
        if (
            self._shown is None
            or self._shown[0] is not project
            or self._shown[1] != current_theme()
        ):
            self._shown = project, current_theme()
            spec = project.spec
            self.canvas.show_network(
                Layout(spec.layers, spec.projections), snapshot.layout.projections
            )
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
        icons = {"layers": icon("grid"), "projections": icon("arrow-up")}
        for part in parts:
            listed.addItem(QListWidgetItem(icons[part.section], part.name))
        for signal in (listed.clicked, listed.activated):
            signal.connect(lambda index: self.select(parts[index.row()]))
        return listed

    def _select_new(self, before: Project, after: Project) -> None:
        for section in ("layers", "projections"):
            if new := [
                n for n in getattr(after.spec, section) if n not in getattr(before.spec, section)
            ]:
                self.select(Part(section, new[0]))
                return

    def _add(self, role: Role) -> None:
        self._edits.restructure(
            "Add a layer", partial(layers.add_layer, role=role), self._select_new
        )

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
