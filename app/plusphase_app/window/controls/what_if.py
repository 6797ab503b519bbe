"""What if: a slider that reruns a small batch as it is dragged, and changes nothing."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QSlider

from plusphase.errors import PlusphaseError
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import setting_text
from plusphase_app.widgets.button_bar import Chooser, IconButton
from plusphase_app.widgets.control_row import Scale, is_number
from plusphase_app.widgets.labels import label, tip
from plusphase_app.window.controls.panel import main_controls

PATIENCE_MS = 120
"""During a drag, a batch gets this long to show something before the next value replaces it."""


class WhatIfBar(QFrame):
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
