"""One parameter: its name, its editor, a slider if it is a main control, and a reset button."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QWidget,
)

from plusphase.errors import PlusphaseError
from plusphase.project.listing import Parameter
from plusphase.project.nested import leaves
from plusphase.project.params import AUTOMATIC
from plusphase.project.project import Project
from plusphase_app.session.session import Session
from plusphase_app.session.setting_words import setting_text
from plusphase_app.widgets.button_bar import Chooser, IconButton
from plusphase_app.widgets.labels import label, set_look, tip

STEPS = 200
MARGIN = 18
LONGEST_INLINE = 8
REBUILDS = "Changing it can build a new network; Undo brings this one back."


def is_number(parameter: Parameter) -> bool:
    return parameter.type in (int, float) and not parameter.options


@dataclass(frozen=True)
class Scale:
    """A declared range may be vast, so a slider covers the part around the starting value."""

    low: float
    high: float
    whole: bool
    power: int
    """Above 1, small values get more of the slider, as a learning rate needs."""

    @classmethod
    def around(cls, parameter: Parameter) -> "Scale":
        value, whole = parameter.value or 0, parameter.type is int
        low = -math.inf if parameter.low is None else parameter.low
        high = math.inf if parameter.high is None else parameter.high
        reach = max(4 * abs(value), 10 if whole else 1)
        if high - low > 2 * reach:
            low, high = max(low, -reach), min(high, reach)
        is_small = not whole and low >= 0 and value - low < (high - low) / 10
        return cls(low, high, whole, 3 if is_small else 1)

    @property
    def steps(self) -> int:
        return min(round(self.high - self.low), STEPS) if self.whole else STEPS

    def value(self, position: int) -> float:
        value = self.low + (self.high - self.low) * (position / max(self.steps, 1)) ** self.power
        rounded = round(value) if self.whole else float(f"{value:.{4 - min(self.power, 2)}g}")
        return min(max(rounded, self.low), self.high)

    def position(self, value: float) -> int:
        share = min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1)
        return round(self.steps * math.pow(share, 1 / self.power))


def as_typed(value: object) -> str:
    return json.dumps(value) if isinstance(value, list | tuple) else setting_text(value)


def options_of(parameter: Parameter, project: Project) -> list[str]:
    if parameter.type is str and parameter.refers not in (None, "files"):
        return [AUTOMATIC] * parameter.optional + list(getattr(project.spec, parameter.refers))
    return [AUTOMATIC] * (parameter.optional and bool(parameter.options)) + list(parameter.options)


def describe(parameter: Parameter) -> str:
    lines = [parameter.help]
    if parameter.low is not None and parameter.high is not None:
        lines.append(f"From {parameter.low:g} to {parameter.high:g}.")
    return "\n".join([*lines, *[REBUILDS] * parameter.rebuilds, parameter.path])


def overrides(project: Project, path: str) -> str:
    """Which stages have a value of their own for this setting, in words."""
    stages: dict[str, list[str]] = {}
    for name, stage in project.spec.plan.items():
        with suppress(PlusphaseError):  # a mistaken stage is reported when it is built
            paths = {project.parameter(key).path for key, _ in leaves(stage.set)}
            chosen = (project.choices[each].paths for each in paths & project.choices.keys())
            if path in paths or any(path.casefold() in each for each in chosen):
                stages.setdefault(as_typed(project.under(stage.set)[path]), []).append(name)
    told = (f"{value} in stage {', '.join(names)}" for value, names in stages.items())
    return "fixed at " + "; ".join(told) if stages else ""


class ControlRow(QWidget):
    """`shape` is "stacked" for the panel, "inline" for the projector's strip, or "plain"."""

    def __init__(self, session: Session, name: str, path: str, shape: str) -> None:
        super().__init__()
        self._session, self.name, self.path = session, name, path
        parameter = session.project.parameters[path]
        self.label = label(name + " ↻" * parameter.rebuilds)
        self.override = label(look="muted", wrap=shape != "inline")
        self.override.setParent(self)
        self.reset = IconButton("undo-variant", f"Reset {name}", self._reset)
        self.reset.setParent(self)
        self._shape = shape
        self.slider: QSlider | None = None
        self.editor = self._editor(parameter, shape)
        self.editor.setAccessibleName(name)
        self.setToolTip(tip(describe(parameter)))
        if is_number(parameter) and shape != "plain":
            self._scale = self._usual_scale = Scale.around(parameter)
            self.slider = QSlider(Qt.Orientation.Horizontal)
            self.slider.setMaximum(self._scale.steps)
            self.slider.setTracking(not parameter.rebuilds)
            self.slider.valueChanged.connect(lambda at: self._set(self._scale.value(at)))
            self.slider.sliderReleased.connect(session.end_merge)
        for widget in filter(None, (self.editor, self.slider)):
            widget.installEventFilter(self)
        self._lay_out(shape)
        self.refresh()

    def _editor(self, parameter: Parameter, shape: str) -> QWidget:
        if options := options_of(parameter, self._session.project):
            box = Chooser(describe(parameter))
            box.offer(options)
            box.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            box.setMinimumWidth(60)
            box.picked.connect(self._set_once)
            return box
        if parameter.type is bool:
            check = QCheckBox()
            check.clicked.connect(self._set_once)
            return check
        line = QLineEdit()
        room, now = "0.00005", as_typed(parameter.value)
        if shape == "inline":
            room = max("00" if parameter.type is int else "0.005", now, key=len)
        elif not is_number(parameter):
            room = "0" * 12
        line.setFixedWidth(self.fontMetrics().horizontalAdvance(room) + MARGIN)
        # Out of the field, Ctrl+Z undoes the edit and not the typing.
        line.returnPressed.connect(line.clearFocus)
        line.editingFinished.connect(lambda: self._typed(line))
        return line

    def _lay_out(self, shape: str) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(self.label, 0, 0)
        if shape == "inline":
            grid.setHorizontalSpacing(6)
            grid.addWidget(self.editor, 0, 1)
            if self.slider is not None:
                self.slider.setFixedWidth(5 * self.fontMetrics().height())
                grid.addWidget(self.slider, 0, 2)
            grid.addWidget(self.override, 0, 3)
            return
        policy = self.reset.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.reset.setSizePolicy(policy)
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        if self.slider is not None:
            grid.addWidget(self.slider, 0, 1)
            grid.setColumnStretch(1, 1)
        elif shape == "stacked" and isinstance(self.editor, Chooser):
            # The name takes what it may, so that the box starts where the sliders do.
            self.editor.setMinimumWidth(min(self.editor.sizeHint().width(), 130))
            grid.setColumnStretch(0, 100)
            grid.setColumnStretch(2, 1)
        else:
            grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(6)
        grid.addWidget(self.editor, 0, 2)
        grid.addWidget(self.reset, 0, 3)
        grid.addWidget(self.override, 1, 0, 1, 4)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the panel must not change the values that pass under the pointer."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def refresh(self) -> None:
        project = self._session.project
        value, editor = project.parameters[self.path].value, self.editor
        choice = project.choices.get(self.path)
        changed = value != choice.default if choice else self.path in project.settings
        set_look(self.label, "changed" if changed else "")
        if self._shape != "inline":  # a changed name is bold, and so wider
            self.label.setMinimumWidth(min(self.label.sizeHint().width(), 150))
        self.reset.setVisible(changed and self._shape != "inline")
        staged = overrides(project, self.path)
        brief = f"({shorten(staged.removeprefix('fixed at '), 30, placeholder='…')})"
        self.override.setText(brief if self._shape == "inline" else shorten(staged, 120))
        self.override.setToolTip(tip(f"A stage's own value holds while it lasts: {staged}."))
        self.override.setVisible(bool(staged))
        if isinstance(editor, Chooser):
            editor.select(setting_text(value))
        elif isinstance(editor, QCheckBox):
            editor.setChecked(bool(value))
        elif isinstance(editor, QLineEdit) and not editor.isModified():
            is_row = self.path.endswith(".size") and isinstance(value, tuple) and value[1:] == (1,)
            editor.setText(text := as_typed(value[0] if is_row else value))
            if self._shape == "inline":
                needed = self.fontMetrics().horizontalAdvance(text[:LONGEST_INLINE]) + MARGIN
                editor.setFixedWidth(max(editor.minimumWidth(), needed))
            editor.setCursorPosition(0)
        if self.slider is not None and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                if self._scale.value(self.slider.value()) != value:  # it was set some other way
                    scale = self._usual_scale
                    if not scale.low <= (value or 0) <= scale.high:
                        scale = Scale.around(project.parameters[self.path])
                    self._scale = scale
                    self.slider.setMaximum(scale.steps)
                    self.slider.setValue(scale.position(value or 0))

    def _typed(self, line: QLineEdit) -> None:
        if line.isModified():
            line.setModified(False)
            self._set_once(line.text())

    def _set_once(self, value: object) -> None:
        self._set(value)
        self._session.end_merge()

    def _set(self, value: object) -> None:
        self._session.set(self.path, value)

    def _reset(self) -> None:
        path = self.path
        self._session.apply(lambda project: project.reset(path), f"Reset {self.name}")
