"""The dialog of New from table: a preview, and what each column is for."""

from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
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

from plusphase.files.pictures import read_table_or_pictures
from plusphase.files.tables.table import Table
from plusphase.formats.column_roles import ColumnRole, Role, guess_roles
from plusphase.formats.from_table import GAP_RULES, how_read, open_table, project_from_table
from plusphase.formats.table_memory import MEMORY
from plusphase.formats.table_network import ALGORITHMS
from plusphase.project.project import Project
from plusphase_app.painting.text import LEFT
from plusphase_app.session.worker import explain
from plusphase_app.theme import current_theme
from plusphase_app.widgets.button_bar import Chooser
from plusphase_app.widgets.dialogs import in_background
from plusphase_app.widgets.labels import label, set_look

ROLES = get_args(Role)
SHOWN_ROWS, ROWS_IN_SIGHT = 4, 60
HEADINGS = ("Column", "Use as", "Why, and what it holds", "First rows")
GAP_WORDS = dict(zip(GAP_RULES, ("fill them", "skip their rows", "refuse them"), strict=True))


class Preview(NamedTuple):
    path: Path
    table: Table
    columns: list[ColumnRole]
    cells: list[list[str]]


def read_preview(path: Path, sheet: str | None = None, header: bool | None = None) -> Preview:
    table = open_table(*read_table_or_pictures(path), sheet, header)
    columns = guess_roles(table)

    def first_cells(column: ColumnRole) -> list[str]:
        parts = table.matrices[column.name][:8] if column.kind == "matrix" else [column.name]
        rows = zip(*(table.text(part)[:SHOWN_ROWS] for part in parts), strict=True)
        return [" ".join(row)[:60] for row in rows]

    return Preview(path, table, columns, list(map(first_cells, columns)))


class TableDialog(QDialog):
    """A line for each of the table's columns, as there may be hundreds. Gives `project`."""

    def __init__(self, preview: Preview, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New from table")
        self.project: Project | None = None
        self._preview = preview
        self.roles: list[Role] = []
        self.title = label("", "heading", wrap=True)
        self.sheet = Chooser("The workbook's sheet that holds the data")
        self.sheet.offer(preview.table.sheets, preview.table.sheet or "")
        self.sheet.activated.connect(lambda _: self._read_again(None))
        self.header = QCheckBox("The first row names the columns")
        self.header.clicked.connect(self._read_again)
        self.gaps = Chooser("What is done about empty cells, NA and the like")
        self.gaps.offer(GAP_RULES, words=GAP_WORDS)
        self.gaps.currentIndexChanged.connect(self._show_roles)
        self.columns = self._listed()
        self.columns.cellClicked.connect(self._offer_roles)
        self.use_as = Chooser("What the selected columns are for")
        self.use_as.setPlaceholderText("choose")
        self.use_as.offer(ROLES)
        self.use_as.picked.connect(self.set_role)
        self.algorithm = Chooser("A learning algorithm, or a memory that is wired from the rows")
        self.algorithm.offer((*ALGORITHMS, MEMORY), ALGORITHMS[0], {MEMORY: "memory"})
        self.algorithm.currentIndexChanged.connect(self._show_roles)
        self.held_out = QSpinBox(minimum=0, maximum=90, value=20, singleStep=5, suffix=" %")
        self.held_out.setToolTip("The share of the rows that is kept for testing")
        self.message = label(wrap=True)
        self.buttons, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        self.buttons.addButton("Cancel", roles.RejectRole)
        self.create_button = self.buttons.addButton("Create", roles.AcceptRole)
        self.buttons.accepted.connect(self._create)
        self.buttons.rejected.connect(self.reject)
        self._arrange()
        self._show_preview(preview)

    def _listed(self) -> QTableWidget:
        table = QTableWidget(0, len(HEADINGS))
        table.setHorizontalHeaderLabels(HEADINGS)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.setStyleSheet("QTableView { outline: none; } QTableView::item { padding: 0 6px; }")
        table.horizontalHeader().setDefaultAlignment(LEFT)
        table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().sectionResized.connect(self._fit_rows)
        table.verticalScrollBar().valueChanged.connect(self._fit_rows)
        table.verticalScrollBar().rangeChanged.connect(self._fit_rows)
        return table

    def _fit_rows(self) -> None:
        """Only those in sight, as there may be thousands."""
        table, metrics = self.columns, self.columns.fontMetrics()
        line = metrics.height()
        first, room = max(table.rowAt(0), 0), table.columnWidth(2) - 2 * line
        for row in range(first, min(first + ROWS_IN_SIGHT, table.rowCount())):
            if (item := table.item(row, 2)) is not None:
                text = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, item.text())
                table.setRowHeight(row, max(text.height(), line) + line // 2 + 2)

    def _show_preview(self, preview: Preview) -> None:
        self._preview, self.roles = preview, [each.role for each in preview.columns]
        size = f"{len(preview.table):,} rows, {len(preview.columns):,} columns"
        self.title.setText(f"{preview.path.name}: {size}")
        table, font = self.columns, current_theme().font_px
        table.setRowCount(len(preview.columns))
        for row, (column, cells) in enumerate(zip(preview.columns, preview.cells, strict=True)):
            first = table.fontMetrics().elidedText(
                " · ".join(cells), Qt.TextElideMode.ElideRight, 15 * font
            )
            for place, text in enumerate([column.name[:60], "unused ▾", "", first]):
                table.setItem(row, place, QTableWidgetItem(text))
        for place in (0, 1, 3):
            table.resizeColumnToContents(place)
            table.setColumnWidth(place, min(table.columnWidth(place), 18 * font))
        self._show_roles()

    def _read_again(self, header: bool | None) -> None:
        path, sheet = self._preview.path, self.sheet.chosen or None
        try:
            self._show_preview(
                in_background(self, "Reading the table…", lambda: read_preview(path, sheet, header))
            )
        except Exception as error:
            self._show_roles()
            self._tell(explain(error), "bad")

    def _arrange(self) -> None:
        preview, theme = self._preview, current_theme()
        top = QHBoxLayout()
        top.addWidget(self.title, 1)
        if len(preview.table.sheets) > 1:
            top.addWidget(QLabel("Sheet"))
            top.addWidget(self.sheet)
            top.addSpacing(2 * theme.spacing)
        top.addWidget(self.header)
        options = QHBoxLayout()
        for text, widget in (
            ("Use selected as", self.use_as),
            ("Gaps", self.gaps),
            ("Algorithm", self.algorithm),
            ("Hold out", self.held_out),
        ):
            options.addWidget(QLabel(text))
            options.addWidget(widget)
            options.addSpacing(2 * theme.spacing)
        options.addStretch()
        column = QVBoxLayout(self)
        column.addLayout(top)
        column.addWidget(self.columns)
        column.addLayout(options)
        column.addWidget(self.message)
        column.addWidget(self.buttons)
        room = self.screen().availableSize() * 0.9
        high = (16 + 2.4 * min(len(preview.columns), 14)) * theme.font_px
        self.resize(min(72 * theme.font_px, room.width()), min(round(high), room.height()))

    def _offer_roles(self, row: int, place: int) -> None:
        if HEADINGS[place : place + 1] == ("Use as",):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for role in ROLES:
                menu.addAction(role, partial(self.set_role, role))
            cell = self.columns.visualRect(self.columns.model().index(row, place))
            menu.popup(self.columns.viewport().mapToGlobal(cell.bottomLeft()))

    def set_role(self, role: Role) -> None:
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
        memory = self.algorithm.chosen == MEMORY
        table, rule = self._preview.table, "fill" if memory else self.gaps.chosen
        self.gaps.setEnabled(not memory)
        self.held_out.setEnabled(not memory)
        self.sheet.select(table.sheet or "")
        self.header.setChecked(table.headed)
        for row, (column, role) in enumerate(zip(self._preview.columns, self.roles, strict=True)):
            use, why = self.columns.item(row, 1), self.columns.item(row, 2)
            if memory and role == "target":
                column, role = column.used_as("input", ""), "input"
            if use is not None and why is not None:
                use.setText(f"{role} ▾")
                use.setForeground(colors.get(role, theme.muted))
                why.setText(column.used_as(role).note(rule))
        self._fit_rows()
        inputs, targets = len(self._having("input")), self._having("target")
        self.create_button.setEnabled(bool(inputs or targets if memory else inputs and targets))
        if memory and not (inputs or targets):
            self._tell("Choose at least one input column.", "bad")
        elif memory:
            self._tell("Each row gets an instance unit, joined to a unit for each of its features.")
        elif inputs and targets:
            sources = f"{inputs:,} input column{'s' * (inputs > 1)}"
            learned = ", ".join(targets)[:80] if len(targets) < 7 else f"{len(targets):,} columns"
            self._tell(f"Learns {learned} from {sources}. {how_read(table)}".strip())
        else:
            self._tell("Choose at least one input column and one target column.", "bad")

    def _tell(self, text: str, look: str = "muted") -> None:
        self.message.setText(text)
        set_look(self.message, look)

    def _create(self) -> None:
        """Read the file again, so that a cell can be mended while the dialog is open."""
        path, table = self._preview.path, self._preview.table
        columns = self._having("input"), self._having("target"), "".join(self._having("name"))
        choices = self.algorithm.chosen, self.held_out.value() / 100, self.gaps.chosen

        def make() -> Project:
            content, name = read_table_or_pictures(path)
            return project_from_table(content, name, *columns, *choices, table.sheet, table.headed)

        try:
            self.project = in_background(self, "Making the network…", make)
        except Exception as error:
            self._tell(explain(error), "bad")
        else:
            self.accept()
