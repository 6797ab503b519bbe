"""The editors of single values. Each calls `changed` with the new one, or None for the default."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from plusphase_app.editor.typed import as_text, from_text
from plusphase_app.widgets.button_bar import Chooser
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import menu_text

Changed = Callable[[Any], object]


class Line(QLineEdit):
    def __init__(self, kind: Any, value: Any, changed: Changed, empty: str = "") -> None:
        super().__init__(maxLength=2**30, placeholderText=empty)
        self._kind, self._changed = kind, changed
        self.show_value(value)
        # Out of the field, Ctrl+Z undoes the edit and not the typing.
        self.returnPressed.connect(self.clearFocus)
        self.editingFinished.connect(self._finished)

    def show_value(self, value: Any) -> None:
        if not self.isModified():
            self.setText(as_text(value))
            self.setCursorPosition(0)

    def _finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.show_value(value := from_text(self.text(), self._kind))
            self._changed(value)


class Pick(Chooser):
    """One of some values, each shown by its words."""

    def __init__(self, values: dict[str, Any], value: Any, changed: Changed) -> None:
        super().__init__("")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if value not in values.values():
            values = {as_text(value) or "choose": value} | values
        self.offer(values, next(words for words, each in values.items() if each == value))
        self.picked.connect(lambda words: changed(values[words]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change it


class Suggest(QComboBox):
    """Any text, with a list to pick from that narrows as one types."""

    def __init__(self, options: Sequence[str], value: str, changed: Changed, empty: str) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._value, self._changed = value, changed
        self.addItems(options)
        self.setCurrentIndex(-1)
        self.setEditText(value)
        line, completer = self.lineEdit(), self.completer()
        assert line is not None
        assert completer is not None
        line.setPlaceholderText(empty)
        line.editingFinished.connect(self._finished)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.activated.connect(self._finished)

    def _finished(self) -> None:
        if (text := self.currentText().strip()) != self._value:
            self._value = text
            self._changed(text or None)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Chips(QWidget):
    """Any number of some names, in the order in which they were switched on."""

    def __init__(self, options: Sequence[str], value: Sequence[str], changed: Changed) -> None:
        super().__init__()
        self._on, self._changed = list(value), changed
        self.buttons: dict[str, QPushButton] = {}
        flow = Flow(self, 4, 4)
        flow.setContentsMargins(0, 0, 0, 0)
        for name in dict.fromkeys([*options, *value]):
            self.buttons[name] = button = QPushButton(menu_text(name))
            button.setObjectName("chip")
            button.setCheckable(True)
            button.setChecked(name in value)
            button.clicked.connect(lambda on, name=name: self._toggle(name, on))
            flow.addWidget(button)

    def _toggle(self, name: str, on: bool) -> None:
        self._on = [each for each in self._on if each != name] + [name] * on
        self._changed(list(self._on) or None)


def tick(value: bool, changed: Changed) -> QCheckBox:
    box = QCheckBox()
    box.setChecked(value)
    box.clicked.connect(changed)
    return box
