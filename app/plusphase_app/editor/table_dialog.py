"""The dialog of New from table: a preview, and what each column is for."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QMenu,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from plusphase.environments.table import cached_table
from plusphase.formats.files import read_file
from plusphase.formats.from_table import ColumnRole, guess_roles, project_from_table
from plusphase.formats.table_network import ALGORITHMS
from plusphase.project.project import Project
from plusphase_app.session.worker import explain
from plusphase_app.theme import current_theme
from plusphase_app.views.drawing.bar import Chooser
from plusphase_app.views.drawing.text import LEFT
from plusphase_app.widgets.dialogs import in_background
from plusphase_app.widgets.small import label, set_look

ROLES = ("input", "target", "name", "unused")
SHOWN_ROWS = 6
HEADINGS = ("Column", "Use as", "Holds")
KINDS = {"number": "numbers", "category": "categories", "text": "text", "matrix": "patterns"}


class Preview(NamedTuple):
    path: Path
    rows: int
    columns: list[ColumnRole]
    cells: list[list[str]]


def read_preview(path: Path) -> Preview:
    table = cached_table(read_file(path), path.name)
    columns = guess_roles(table)

    def first_cells(column: ColumnRole) -> list[str]:
        parts = table.matrices[column.name][:8] if column.kind == "matrix" else [column.name]
        rows = zip(*(table.text(part)[:SHOWN_ROWS] for part in parts), strict=True)
        return [" ".join(row)[:60] for row in rows]

    return Preview(path, len(table), columns, list(map(first_cells, columns)))


class TableDialog(QDialog):
    """A line for each of the table's columns, as there may be hundreds. Gives `project`."""

    def __init__(self, preview: Preview, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New from table")
        self.project: Project | None = None
        self._preview = preview
        self.roles: list[str] = [each.role for each in preview.columns]
        self.columns = self._listed()
        self.columns.cellClicked.connect(self._offer_roles)
        self.use_as = Chooser("What the selected columns are for")
        self.use_as.setPlaceholderText("choose")
        self.use_as.addItems(ROLES)
        self.use_as.textActivated.connect(self.set_role)
        self.algorithm = Chooser("The learning algorithm, which can be changed later")
        self.algorithm.offer(ALGORITHMS, ALGORITHMS[0])
        self.held_out = QSpinBox(minimum=0, maximum=90, value=20, singleStep=5, suffix=" %")
        self.held_out.setToolTip("The share of the rows that is kept for testing")
        self.message = label(wrap=True)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.create_button = self.buttons.addButton(
            "Create", QDialogButtonBox.ButtonRole.AcceptRole
        )
        self.buttons.accepted.connect(self._create)
        self.buttons.rejected.connect(self.reject)
        self._arrange()
        self._show_roles()

    def _listed(self) -> QTableWidget:
        preview = self._preview
        shown = min(preview.rows, SHOWN_ROWS)
        table = QTableWidget(len(preview.columns), len(HEADINGS) + shown)
        table.setHorizontalHeaderLabels([*HEADINGS, *(f"Row {n + 1}" for n in range(shown))])
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.setWordWrap(False)
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.setStyleSheet("QTableView { outline: none; } QTableView::item { padding: 0 6px; }")
        table.horizontalHeader().setDefaultAlignment(LEFT)
        for row, (column, cells) in enumerate(zip(preview.columns, preview.cells, strict=True)):
            for place, text in enumerate(
                [column.name[:60], "unused ▾", KINDS[column.kind], *cells]
            ):
                table.setItem(row, place, QTableWidgetItem(text))
        table.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setStretchLastSection(True)
        return table

    def _arrange(self) -> None:
        preview, theme = self._preview, current_theme()
        options = QHBoxLayout()
        for text, widget in (
            ("Use selected as", self.use_as),
            ("Algorithm", self.algorithm),
            ("Hold out", self.held_out),
        ):
            options.addWidget(QLabel(text))
            options.addWidget(widget)
            options.addSpacing(2 * theme.spacing)
        options.addStretch()
        title = f"{preview.path.name}: {preview.rows:,} rows, {len(preview.columns):,} columns"
        column = QVBoxLayout(self)
        column.addWidget(label(title, "heading", wrap=True))
        column.addWidget(self.columns)
        column.addLayout(options)
        column.addWidget(self.message)
        column.addWidget(self.buttons)
        room = self.screen().availableSize() * 0.9
        high = (16 + 2.4 * min(len(preview.columns), 14)) * theme.font_px
        self.resize(min(60 * theme.font_px, room.width()), min(round(high), room.height()))

    def _offer_roles(self, row: int, place: int) -> None:
        if HEADINGS[place : place + 1] == ("Use as",):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for role in ROLES:
                menu.addAction(role, partial(self.set_role, role))
            cell = self.columns.visualRect(self.columns.model().index(row, place))
            menu.popup(self.columns.viewport().mapToGlobal(cell.bottomLeft()))

    def set_role(self, role: str) -> None:
        """Give the selected columns a role. Only one column names the events."""
        rows = [index.row() for index in self.columns.selectionModel().selectedRows()]
        if role == "name" and rows:
            self.roles = ["unused" if each == "name" else each for each in self.roles]
            rows = rows[:1]
        for row in rows:
            self.roles[row] = role
        self.use_as.setCurrentIndex(-1)
        self._show_roles()

    def _having(self, role: str) -> list[str]:
        pairs = zip(self._preview.columns, self.roles, strict=True)
        return [column.name for column, each in pairs if each == role]

    def _show_roles(self) -> None:
        theme = current_theme()
        colors = {"input": theme.accent, "target": theme.good, "name": theme.text}
        for row, role in enumerate(self.roles):
            if (item := self.columns.item(row, 1)) is not None:
                item.setText(f"{role} ▾")
                item.setForeground(colors.get(role, theme.muted))
        inputs, targets = len(self._having("input")), self._having("target")
        self.create_button.setEnabled(bool(inputs and targets))
        if inputs and targets:
            sources = f"{inputs:,} input column{'s' * (inputs > 1)}"
            self._tell(f"Learns {', '.join(targets)[:80]} from {sources}.")
        else:
            self._tell("Choose at least one input column and one target column.", "bad")

    def _tell(self, text: str, look: str = "muted") -> None:
        self.message.setText(text)
        set_look(self.message, look)

    def _create(self) -> None:
        """It reads the file again, so that a cell can be mended while the dialog is open."""
        path, choices = (
            self._preview.path,
            (
                self._having("input"),
                self._having("target"),
                "".join(self._having("name")),
                self.algorithm.currentText(),
                self.held_out.value() / 100,
            ),
        )
        try:
            self.project = in_background(
                self,
                "Making the network…",
                lambda: project_from_table(read_file(path), path.name, *choices),
            )
        except Exception as error:
            self._tell(explain(error), "bad")
        else:
            self.accept()
