"""A form for any table of parameters, made from its declarations, with the tables within it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args, get_origin

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from plusphase.editing.starters import required_keys
from plusphase.files.names import fresh_name
from plusphase.project.experiments import StageTable
from plusphase.project.listing import Parameter, describe
from plusphase.project.nested import Tables, leaves
from plusphase.project.params import AUTOMATIC, Params, fields_by_key
from plusphase.project.project import Project
from plusphase_app.editor.fields import Changed, Chips, Line, Pick, Suggest, tick
from plusphase_app.editor.sections import (
    OF_TESTS,
    OF_TRAINING,
    SETTING_KEYS,
    WORDS,
    first_keys,
    summary,
)
from plusphase_app.editor.typed import as_text, bare
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.button_bar import Caption, IconButton
from plusphase_app.widgets.labels import label, menu_text, tip

ADDING = {"set": "Add a setting", "vary": "Vary a setting", "stages": "Add a stage"}
LABEL_WIDTH = 6.6
"""In the font's pixel sizes."""


@dataclass(frozen=True)
class Context:
    """What the fields of one entry share."""

    project: Project
    suggestions: dict[str, list[str]]
    """By key: likely values, or keys, that no declaration lists."""
    unfolded: set[str]
    """The paths of the parts that are open. It outlasts the widgets."""
    choose_file: Callable[[], str | None]

    def options(self, parameter: Parameter) -> list[str]:
        if parameter.refers not in (None, "files"):
            return list(getattr(self.project.spec, str(parameter.refers)))
        return list(parameter.options) or self.suggestions.get(_key(parameter), [])


def _key(parameter: Parameter) -> str:
    return parameter.path.rpartition(".")[2]


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and get_origin(kind) is None and issubclass(kind, Params)


def field_for(parameter: Parameter, context: Context, changed: Changed) -> QWidget:
    """The editor that suits a declaration. It is named by the parameter's path."""
    widget = _field(parameter, context, changed)
    widget.setObjectName(parameter.path)
    widget.setAccessibleName(_key(parameter))
    return widget


def _field(parameter: Parameter, context: Context, changed: Changed) -> QWidget:
    value, default, options = parameter.value, parameter.default, context.options(parameter)
    kind, shown = bare(parameter.type, value), default if value is None else value
    origin, parts = get_origin(kind), [bare(each) for each in get_args(kind)]
    if _is_table(kind):
        return TableForm(kind, value or {}, parameter.path, context, changed)
    if origin is dict or (origin is list and _is_table(parts[0])):
        return Members(replace(parameter, type=kind, value=shown), context, changed)
    if parameter.refers == "files":
        button = QPushButton(icon("folder-open-outline"), menu_text(value or "Choose a file…"))
        button.clicked.connect(lambda: changed(name) if (name := context.choose_file()) else None)
        return button
    if kind is bool:
        three = {AUTOMATIC: None, "yes": True, "no": False}
        return Pick(three, value, changed) if parameter.optional else tick(bool(shown), changed)
    if origin is list and options and parts[0] is str:
        return Chips(options, shown or [], changed)
    if parameter.options or (parameter.refers and kind is str):
        none = {"—": None} if parameter.optional else {}
        return Pick(none | {each: each for each in options}, shown, changed)
    empty = as_text(default) or AUTOMATIC * parameter.optional
    if options and kind is str:
        return Suggest(options, value or "", changed, as_text(default) or "—")
    return Line(kind, value, changed, empty or "a, b, …" * (origin is list))


def _clear(layout: QGridLayout | QVBoxLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.setParent(None)
            widget.deleteLater()  # one of its own signals may have led here


def _make_room(form: QWidget) -> None:
    """Lay out a refilled form and all around it now, or Qt would first paint it squeezed flat."""
    if not form.isVisible():
        return
    for child in form.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        child.show()
    around: QWidget | None = form
    while around is not None:
        QApplication.sendEvent(around, QEvent(QEvent.Type.LayoutRequest))
        around = around.parentWidget()


def _link(name: str, text: str, pressed: Callable[[], object]) -> QToolButton:
    button = IconButton(name, "", pressed)
    button.setText(text)
    button.setAccessibleName(text)
    button.setProperty("look", "link")
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


class TableForm(QWidget):
    """A row for each key, with its help. The less usual ones wait behind More."""

    def __init__(
        self, model: type[Params], table: Tables, path: str, context: Context, changed: Changed
    ) -> None:
        super().__init__()
        self._model, self._table, self._path = model, dict(table), path
        self._context, self._changed = context, changed
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnMinimumWidth(0, round(LABEL_WIDTH * current_theme().font_px))
        self._grid.setColumnStretch(1, 1)
        self._fill()

    def _fill(self) -> None:
        _clear(self._grid)
        self._row = 0
        first, others = first_keys(self._model, self._table)
        if self._model is StageTable:
            self._add_task()
        is_open = f"{self._path}.more" in self._context.unfolded
        for key in first + [each for each in others if is_open or each in self._table]:
            field = fields_by_key(self._model)[key][1]
            parameter = describe(f"{self._path}.{key}", field, self._table.get(key))
            editor = field_for(parameter, self._context, partial(self._set, key))
            self._add(WORDS.get(key, key.replace("_", " ")), editor, parameter.help, key)
        if rest := [each for each in others if each not in self._table]:
            text = "Fewer settings" if is_open else f"More settings ({len(rest)})"
            more = _link("chevron-up" if is_open else "chevron-down", text, self._toggle)
            more.setObjectName(f"{self._path}.more")
            self._grid.addWidget(more, self._row, 0, 1, 2, Qt.AlignmentFlag.AlignLeft)
        _make_room(self)

    def _add(self, words: str, editor: QWidget, help: str, key: str) -> None:
        title, note = label(words.capitalize(), "heading", True), label(help.replace("`", ""))
        title.setToolTip(tip(f"In the project's file: {key}"))
        note.setWordWrap(True)
        note.setObjectName("help")
        grid, row = self._grid, self._row
        if isinstance(editor, Members | TableForm):  # it needs the whole width
            note.setContentsMargins(0, 0, 0, 0)
            editor.setContentsMargins(0, 0, 0, 8)
            for place, widget in enumerate((title, note, editor)):
                grid.addWidget(widget, row + place, 0, 1, 2)
        else:
            note.setContentsMargins(0, 0, 0, 8)
            grid.addWidget(title, row, 0)
            grid.addWidget(editor, row, 1)
            grid.addWidget(note, row + 1, 1)
        self._row += 3

    def _add_task(self) -> None:
        """`train` and `test` exclude each other, so they share one list."""
        names = self._context.project.spec.environments
        tasks = {f"{key.title()} on {n}": (key, n) for key in ("train", "test") for n in names}
        key = "test" if self._table.get("test") else "train"
        editor = Pick(tasks, (key, self._table.get(key)), self._set_task)
        editor.setObjectName(f"{self._path}.task")
        self._add("task", editor, "Training learns. A test only measures.", "train or test")

    def _set_task(self, task: tuple[str, str]) -> None:
        idle = ("train", *OF_TRAINING, "epochs") if task[0] == "test" else ("test", *OF_TESTS)
        if task[0] not in self._table:
            self._table = {key: each for key, each in self._table.items() if key not in idle}
        self._set(*task)
        self._fill()

    def _toggle(self) -> None:
        self._context.unfolded.symmetric_difference_update({f"{self._path}.more"})
        self._fill()

    def _set(self, key: str, value: Any) -> None:
        if value is None:
            self._table.pop(key, None)
        else:
            self._table[key] = value
        self._changed(dict(self._table))


class Members(QWidget):
    """A table's own entries: a line for each name and value, or a card for each inner table."""

    def __init__(self, parameter: Parameter, context: Context, changed: Changed) -> None:
        super().__init__()
        self._parameter, self._context, self._changed = parameter, context, changed
        self._is_list, key = get_origin(parameter.type) is list, _key(parameter)
        self._kind = bare(get_args(parameter.type)[-1])
        if key == "vary" or (key == "where" and self._kind is Any):
            self._kind = list[Any]
        value, inner = parameter.value or {}, get_args(self._kind)
        self._of_cards = get_origin(self._kind) is dict or any(map(_is_table, (self._kind, *inner)))
        items: Iterable[tuple[Any, Any]] = enumerate(value, 1) if self._is_list else value.items()
        self._items = [[str(n), v] for n, v in (leaves(value) if key in SETTING_KEYS else items)]
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 2, 0, 0)
        self._column.setSpacing(4)
        self._fill()

    def _fill(self) -> None:
        _clear(self._column)
        for place, item in enumerate(self._items):
            self._column.addWidget((self._card if self._of_cards else self._line)(place, item))
        add = _link("plus", ADDING.get(_key(self._parameter), "Add"), self._add)
        add.setObjectName(f"{self._parameter.path}.add")
        self._column.addWidget(add, 0, Qt.AlignmentFlag.AlignLeft)
        _make_room(self)

    def _name_field(self, place: int, item: list[Any]) -> QWidget:
        named, options = partial(self._set, item, 0), self._context.options(self._parameter)
        empty = "setting" if _key(self._parameter) in SETTING_KEYS else "name"
        field = Suggest(options, item[0], named, empty) if options else Line(str, item[0], named)
        field.setObjectName(f"{self._parameter.path}.{place}.name")
        return field

    def _value_field(self, place: int, item: list[Any]) -> QWidget:
        inner = Parameter(f"{self._parameter.path}.{place}.value", item[1], self._kind, "")
        field = field_for(inner, self._context, partial(self._set, item, 1))
        if isinstance(field, Line):
            field.setPlaceholderText("0, 0.5, 1" if self._kind == list[Any] else "value")
        return field

    def _line(self, place: int, item: list[Any]) -> QWidget:
        row = QHBoxLayout(line := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self._name_field(place, item), 3)
        row.addWidget(label("=", "muted"))
        row.addWidget(self._value_field(place, item), 2)
        row.addWidget(IconButton("close", "Remove this line", partial(self._move, place, None)))
        return line

    def _card(self, place: int, item: list[Any]) -> QWidget:
        column, row = QVBoxLayout(card := QFrame()), QHBoxLayout()
        card.setObjectName("part")
        column.setContentsMargins(6, 4, 6, 4)
        column.addLayout(row)
        row.setSpacing(2)
        is_open = (path := f"{self._parameter.path}.{place}") in self._context.unfolded
        arrow = "chevron-down" if is_open else "chevron-right"
        row.addWidget(IconButton(arrow, "Show or hide its settings", partial(self._toggle, path)))
        row.addWidget(label(item[0]) if self._is_list else self._name_field(place, item), 2)
        row.addWidget(caption := Caption(), 3)
        caption.setText(summary(item[1]) if isinstance(item[1], dict) and not is_open else "")
        for name, help, to in (
            ("arrow-up", "Move up", max(place - 1, 0)),
            ("arrow-down", "Move down", place + 1),
            ("close", "Remove", None),
        ):
            row.addWidget(IconButton(name, help, partial(self._move, place, to)))
        if is_open:
            column.addWidget(self._value_field(place, item))
        return card

    def _toggle(self, path: str) -> None:
        self._context.unfolded.symmetric_difference_update({path})
        self._fill()

    def _add(self) -> None:
        project, taken = self._context.project, [name for name, _ in self._items]
        item: list[Any] = ["", None]
        if self._is_list or _is_table(self._kind):
            stem = "stage" if self._kind is StageTable else "new"
            number = str(len(taken) + 1)
            name = number if self._is_list else fresh_name(f"{stem} {number}", taken, stem)
            item = [name, required_keys(project, self._kind)]
            item[1] |= {"train": project.spec.training_environment} if stem == "stage" else {}
        elif get_origin(self._kind) is dict:
            item[1] = {}
        self._context.unfolded.add(f"{self._parameter.path}.{len(taken)}")
        self._items.append(item)
        self._fill()
        if item[0]:
            self._emit()
        elif field := self.findChild(QWidget, f"{self._parameter.path}.{len(taken)}.name"):
            field.setFocus()

    def _move(self, place: int, to: int | None) -> None:
        item = self._items.pop(place)
        if to is not None:
            self._items.insert(to, item)
        self._fill()
        self._emit()

    def _set(self, item: list[Any], side: int, value: Any) -> None:
        if side == 0 and any(value == name for name, _ in self._items):
            self._fill()  # two of one name would silently become one
        elif value is not None or side == 1 or not self._of_cards:
            item[side] = {} if value is None and get_origin(self._kind) is dict and side else value
            self._emit()

    def _emit(self) -> None:
        """A line counts once it has both its name and its value."""
        whole = {name: value for name, value in self._items if name and value is not None}
        self._changed((list(whole.values()) if self._is_list else whole) or None)
