"""The project's main controls, and all its other parameters."""

from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from plusphase.project.listing import Parameter
from plusphase.project.project import Project
from plusphase_app.session.session import Session
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.control_row import ControlRow, options_of
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, menu_text

NOT_PARAMETERS = ("weights", "views")
MOST_FOUND = 40


def main_controls(project: Project) -> dict[str, str]:
    """Their paths by name. A project that names none gets the usual ones."""
    if project.controls:
        return {name: each.path for name, each in project.controls.items()}
    usual = {"lrate": f"{project.spec.algorithm}.lrate", "epochs": "training.epochs"}
    return {name: path for name, path in usual.items() if path in project.parameters}


def _is_listed(parameter: Parameter, project: Project) -> bool:
    parts = parameter.path.split(".")
    simple = parameter.type in (int, float, bool, str) or parts[-1] == "size"
    hidden = parts[0] in NOT_PARAMETERS or parts[-1] in ("kind", "help")
    return len(parts) > 1 and simple and not hidden and project.in_force(parameter.path)


class Controls(QFrame):
    """Rows that follow the project, and are made again when they are no longer the same rows."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[ControlRow] = []
        self._made_for: object = None
        self._body: QWidget | None = None
        self._outer = QVBoxLayout(self)
        self._outer.setContentsMargins(0, 0, 0, 0)
        session.project_changed.connect(self.refresh)
        session.noticed.connect(self.refresh)  # a refused value goes back to the one in force

    def _rows_key(self, project: Project) -> object:
        raise NotImplementedError

    def _fill(self, body: QWidget) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        project, theme = self._session.project, current_theme()
        made_for = self._rows_key(project), theme.font_px
        if made_for == self._made_for:
            for row in self.rows:
                row.refresh()
            return
        self._made_for, self.rows = made_for, []
        if self._body is not None:
            self._body.hide()
            self._body.deleteLater()
        self._body = QWidget(self)
        self._fill(self._body)
        self._outer.addWidget(self._body)
        self._body.show()

    def _row(self, name: str, path: str, shape: str) -> ControlRow:
        self.rows.append(ControlRow(self._session, name, path, shape))
        return self.rows[-1]


class MainControls(Controls):
    def _rows_key(self, project: Project) -> object:
        paths = main_controls(project)
        return paths, [options_of(project.parameters[path], project) for path in paths.values()]

    def _fill(self, body: QWidget) -> None:
        column, gap = QVBoxLayout(body), current_theme().spacing
        column.setContentsMargins(gap + 4, gap, 2, gap)
        column.setSpacing(gap // 2)
        for name, path in main_controls(self._session.project).items():
            column.addWidget(self._row(name, path, "stacked"))
        column.addStretch()
        bold = QFontMetrics(current_theme().font(bold=True))
        widest = max((bold.horizontalAdvance(row.label.text()) for row in self.rows), default=0)
        for row in self.rows:
            if row.slider is not None:
                row.label.setFixedWidth(widest + 2)
            elif isinstance(row.editor, QComboBox):
                row.label.setMaximumWidth(widest + 2)


class ControlStrip(MainControls):
    """The main controls along the top of a projected window."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setObjectName("strip")

    def _fill(self, body: QWidget) -> None:
        flow = Flow(body, 18, 4)
        flow.setContentsMargins(12, 2, 8, 5)
        for name, path in main_controls(self._session.project).items():
            flow.addWidget(self._row(name, path, "inline"))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        """Sliders are left out where they would cost another row."""
        if self._body is None or (flow := self._body.layout()) is None:
            return

        def height(with_sliders: bool) -> int:
            for row in self.rows:
                if row.slider is not None:
                    row.slider.setVisible(with_sliders)
                row.updateGeometry()
            return flow.heightForWidth(self.width())

        for row in self.rows:
            row.show()
        if height(False) < height(True):
            height(False)


class AllParameters(Controls):
    """Every parameter in force, by table. Only open tables are built."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._opened = {session.project.spec.algorithm}
        self.search = QLineEdit(placeholderText="Find a parameter", clearButtonEnabled=True)
        self.search.textChanged.connect(self.refresh)
        self._outer.setContentsMargins(8, 8, 2, 8)
        self._outer.addWidget(self.search)

    def _tables(self, project: Project) -> dict[str, list[str]]:
        """The paths to show under each heading."""
        wanted = self.search.text().strip().casefold()
        listed = [each for each in project.parameters.values() if _is_listed(each, project)]
        listed.sort(key=lambda each: each.path.count(".") > 1)
        if wanted:
            listed = [p for p in listed if wanted in f"{p.path} {p.help}".casefold()][:MOST_FOUND]
        tables: dict[str, list[str]] = {}
        for parameter in listed:
            table = parameter.path.rpartition(".")[0]
            paths = tables.setdefault(table, [])
            if wanted or table in self._opened:
                paths.append(parameter.path)
        return tables

    def _rows_key(self, project: Project) -> object:
        return self._tables(project), self._changed_tables(project), current_theme()

    def _changed_tables(self, project: Project) -> set[str]:
        return {path.rpartition(".")[0] for path in project.settings} - self._opened

    def _fill(self, body: QWidget) -> None:
        column, project = QVBoxLayout(body), self._session.project
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        tables, changed = self._tables(project), self._changed_tables(project)
        for table, paths in tables.items():
            text = table.replace(".", " › ") + "  ●" * (table in changed)
            heading = QPushButton(
                icon("chevron-down" if paths else "chevron-right"), menu_text(text)
            )
            heading.setObjectName("heading")
            heading.setMinimumWidth(100)
            heading.clicked.connect(lambda _=False, table=table: self._toggle(table))
            column.addWidget(heading)
            for path in paths:
                row = self._row(path.rpartition(".")[2], path, "plain")
                row.setContentsMargins(12, 0, 0, 0)
                column.addWidget(row)
        if not tables:
            column.addWidget(label("No parameter has that in its name or help.", "muted", True))
        column.addStretch()

    def _toggle(self, table: str) -> None:
        self._opened ^= {table}
        self.refresh()


def scrolled(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    return area
