"""The editor's page for setting weights and biases by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QPushButton, QTableView, QWidget

from plusphase.arrays import Floats
from plusphase.editing.carrying import carry_on
from plusphase.editing.pasting import paste_weights
from plusphase.editing.weights import set_weights, with_starting_weights, without_starting_weights
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.editor.edits import Edits, on_paste, read_typed
from plusphase_app.editor.patterns_page import Index
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.text import number
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.undo import BY_HAND, PIN_WEIGHTS
from plusphase_app.theme import current_theme
from plusphase_app.widgets.button_bar import Bar, Caption, stack
from plusphase_app.widgets.labels import tip

Role = Qt.ItemDataRole
ROOT = QModelIndex()


class WeightTable(QAbstractTableModel):
    """A row for each receiver: its bias, if units have any, then its weight from each sender."""

    def __init__(self, typed: Callable[[Index, str], object]) -> None:
        super().__init__()
        self.projection, self.first_sender = "", 0
        self._typed = typed
        self._weights: Weights | None = None
        self._layout = Layout({}, {})
        self._rows: dict[int, Floats] = {}
        self._scale = ColorScale()

    def show(self, weights: Weights, projection: str, has_biases: bool) -> None:
        shape = weights.layout, projection, int(has_biases)
        if another := shape != (self._layout, self.projection, self.first_sender):
            self.beginResetModel()
        self._layout, self.projection, self.first_sender = shape
        self._weights, self._rows = weights, {}
        if projection:
            values = weights.values[weights.wiring.span(projection)]
            self._scale = ColorScale.around(values[:: 1 + len(values) // 50_000], low=-1, high=1)
        if another:
            self.endResetModel()

    @property
    def ends(self) -> tuple[str, str]:
        projection = self._layout.projections[self.projection]
        return projection.sender, projection.receiver

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._layout.layers[self.ends[1]].count if self.projection else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._layout.layers[self.ends[0]].count + self.first_sender if self.projection else 0

    def row(self, receiver: int) -> Floats:
        """Read when first shown, so that a huge projection costs no more than a small one."""
        if receiver not in self._rows:
            assert self._weights is not None
            bias = self._weights.biases(self.ends[1])[receiver : receiver + self.first_sender]
            self._rows[receiver] = np.append(
                bias, self._weights.receiving(self.projection, receiver)
            )
        return self._rows[receiver]

    def headerData(self, section: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole or not self.projection:
            return None
        sending = way == Qt.Orientation.Horizontal
        unit = section - self.first_sender * sending
        names = self._layout.layers[self.ends[not sending]].units
        return "bias" if unit < 0 else names[unit][:24] if names else str(unit)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if np.isnan(value := self.row(index.row())[index.column()]):
            return None
        if role in (Role.DisplayRole, Role.EditRole):
            return number(round(float(value), 3)) if role == Role.DisplayRole else str(value)
        if role in (Role.BackgroundRole, Role.ForegroundRole):
            color = QColor(*self._scale.pixels([value], current_theme())[0].tolist())
            return color if role == Role.BackgroundRole else ink_on(color)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or np.isnan(self.row(index.row())[index.column()]):
            return Qt.ItemFlag.NoItemFlags
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self._typed(index, value)
        return True


class WeightsPage(QWidget):
    hint = "Columns send to rows. Type in cells, or paste a block. The pin keeps them through Init."

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._edits = edits
        self._shown: object = None
        self.bar = Bar()
        self.projection = self.bar.chooser(
            "The projection to edit", lambda: self.refresh(edits.session.snapshot)
        )
        self._caption = self.bar.add(Caption(), 1)
        self.paste = self.bar.add(QPushButton("Paste"))
        self.paste.setToolTip(tip("Paste cells from a spreadsheet: a row for each receiving unit."))
        self.paste.clicked.connect(self._paste)
        on_paste(self, self._paste)
        self.pin = self.bar.button("pin-outline", "Start every run from these weights", self._pin)
        self.unpin = self.bar.button("pin-off-outline", "Start from random weights", self._unpin)
        self.model = WeightTable(self._set)
        self.cells = QTableView()
        self.cells.setAccessibleName("Weights")
        self.cells.setModel(self.model)
        self.cells.setWordWrap(False)
        stack(self, self.bar, self.cells)

    def refresh(self, snapshot: Snapshot) -> None:
        projections = snapshot.layout.projections
        name = self.projection.offer(projections, next(iter(projections), ""))
        self.unpin.setEnabled(snapshot.project.spec.training.weights is not None)
        shown = snapshot.weights, snapshot.weights_version, name, current_theme()
        if shown == self._shown:
            return
        self._shown = shown
        self.model.show(snapshot.weights, name, "bias" in snapshot.frame.variables)
        self._caption.setText("" if name else "No projections yet")
        size = current_theme().font_px
        self.cells.horizontalHeader().setDefaultSectionSize(round(4.8 * size))
        self.cells.verticalHeader().setDefaultSectionSize(2 * size)
        # Not dataChanged, which would overwrite what the user is typing while a run goes on.
        self.cells.viewport().update()

    def table(self) -> Log | None:
        model = self.model
        if not model.projection:
            return None
        rows = np.array([model.row(each) for each in range(model.rowCount())])
        units = [model.headerData(each, Qt.Orientation.Vertical) for each in range(len(rows))]
        biases = {"bias": rows[:, 0]} if model.first_sender else {}
        senders = enumerate(rows[:, model.first_sender :].T)
        weights = {f"{model.ends[0]}[{unit}]": column for unit, column in senders}
        return Log({model.ends[1]: np.array(units, object)} | biases | weights, {})

    def _set(self, index: Index, text: str) -> None:
        model, chosen = self.model, self.cells.selectionModel()
        blocks = [(r.top(), r.bottom(), r.left(), r.right()) for r in chosen.selection().toList()]
        single = index.row(), index.row(), index.column(), index.column()
        blocks = blocks if chosen.isSelected(index) else [single]
        if blocks == [single] and text == model.data(index, Role.EditRole):
            return
        try:
            value = read_typed(text)
        except PlusphaseError as error:
            self._edits.refuse(str(error))
            return
        projection, first = model.projection, model.first_sender

        def edit(sim: Simulation) -> None:
            for top, bottom, left, right in blocks:
                senders = range(left - first, right + 1 - first)
                set_weights(sim, projection, senders, range(top, bottom + 1), value)

        self._edits.change(BY_HAND, edit)

    def _paste(self) -> None:
        projection, text = self.model.projection, QApplication.clipboard().text()
        chosen, first = self.cells.selectionModel().selection().toList(), self.model.first_sender
        sender = min((each.left() for each in chosen), default=first) - first
        receiver = min((each.top() for each in chosen), default=0)
        if projection:
            self._edits.change(
                BY_HAND,
                lambda sim: paste_weights(sim, projection, text, sender, receiver),
                "Pasted. The pin keeps these weights through Init.",
            )

    def _pin(self) -> None:
        self._edits.change(
            PIN_WEIGHTS,
            lambda sim: carry_on(sim, with_starting_weights(sim)),
            "Every run now starts from these weights.",
        )

    def _unpin(self) -> None:
        self._edits.change(
            "Unpin the weights",
            lambda sim: carry_on(sim, without_starting_weights(sim.project)),
            "The next run starts from random weights.",
        )
