"""The project's main controls, all its other parameters, and the What if bar."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from plusphase.errors import PlusphaseError
from plusphase.project.listing import Parameter
from plusphase.project.project import Project
from plusphase_app.session.session import Session
from plusphase_app.session.setting_words import setting_text
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.button_bar import Chooser, IconButton
from plusphase_app.widgets.control_row import ControlRow, Scale, is_number, options_of
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, menu_text, tip

NOT_PARAMETERS = ("weights", "views", "experiments", "cover")
MOST_FOUND = 40
PATIENCE_MS = 120
"""During a drag, a batch gets this long to show something before the next value replaces it."""


def main_controls(project: Project) -> dict[str, str]:
    """Their paths by name. A project that names none gets the usual ones."""
    if project.controls:
        return {name: each.path for name, each in project.controls.items()}
    usual = {"lrate": f"{project.spec.algorithm}.lrate", "epochs": "training.epochs"}
    if project.spec.plan and all(
        s.test or s.epochs is not None for s in project.spec.plan.values()
    ):
        del usual["epochs"]  # no stage takes its length from there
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
            arrow = icon("chevron-down" if paths else "chevron-right")
            heading = QPushButton(arrow, menu_text(text))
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


class WhatIfBar(QFrame):
    """A slider that reruns a small batch as it is dragged, and changes nothing."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("whatIf")
        self._session = session
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.name = Chooser("The setting to vary")
        self.name.picked.connect(self._vary)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("The value to try")
        self.slider.valueChanged.connect(lambda at: self._try(self._scale.value(at)))
        self._shown = label(look="changed")
        self.keep = QPushButton("Keep")
        self.keep.setToolTip(tip("Make this value the project's setting."))
        self.keep.clicked.connect(self._keep)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 4, 6, 4)
        for widget in (label("What if"), self.name, label("were"), self._shown):
            row.addWidget(widget)
        row.addWidget(self.slider, 1)
        row.addWidget(self.keep)
        row.addWidget(IconButton("close", "Close What if", self.end))
        self._asked: float | None = None
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._catch_up)
        session.project_changed.connect(self._follow)
        self.hide()

    def _numbers(self) -> list[str]:
        project = self._session.project
        paths = main_controls(project)
        numbers = [name for name in paths if is_number(project.parameters[paths[name]])]
        return numbers or ["epochs"]

    def begin(self, name: str | None = None) -> None:
        numbers = self._numbers()
        name = name or numbers[0]
        if not is_number(self._session.project.parameter(name)):
            raise PlusphaseError(f"What if varies a number, which {name} is not. Try Compare.")
        self.name.offer(dict.fromkeys([*numbers, name]))
        self.name.select(name)
        self.show()
        self._vary(name)

    def end(self) -> None:
        self.hide()
        self._patience.stop()
        self._session.batches.end_what_if()

    def _follow(self) -> None:
        """Close if the setting has gone, as when another algorithm is chosen."""
        project = self._session.project
        if not self.isHidden():
            if self._path not in project.parameters or not project.in_force(self._path):
                self.end()
            else:
                self._try(self._value)

    def _vary(self, name: str) -> None:
        try:
            parameter = self._session.project.parameter(name)
        except PlusphaseError as error:
            self._session.fail(error)
            return
        self._path, self._scale = parameter.path, Scale.around(parameter)
        self._shown.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000005"))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(self._scale.steps)
            self.slider.setValue(self._scale.position(parameter.value or 0))
        self._try(parameter.value)

    def _try(self, value: float | None) -> None:
        self._value = value
        self._shown.setText(setting_text(value))
        if not (self._patience.isActive() and self.slider.isSliderDown()):
            self._asked = value
            self._patience.start()
            self._session.batches.what_if(self.name.chosen, value)

    def _catch_up(self) -> None:
        if self._asked != self._value:
            self._try(self._value)

    def _keep(self) -> None:
        self.end()
        self._session.set(self._path, self._value)
