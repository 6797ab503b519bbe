"""The editor's page for an environment's events, whose patterns are painted with the mouse."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import (
    QLineF,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from plusphase.arrays import Floats
from plusphase.editing import events as editing
from plusphase.editing.pasting import events_text, paste_events
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_name
from plusphase.project.project import Project
from plusphase_app.editor.edits import Edits, on_paste, read_typed
from plusphase_app.editor.labels_row import LabelsRow
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.text import draw_paragraph, line_height, number
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.network.geometry import Geometry
from plusphase_app.views.network.layer_drawing import draw_layer
from plusphase_app.widgets.button_bar import Bar, stack
from plusphase_app.widgets.labels import tip

Index = QModelIndex | QPersistentModelIndex
ROOMY_ITEMS = "QListView::item { padding: 2px 6px; }"
PASTE = "Paste events"
NOTHING_TO_PAINT = (
    "This project's environments make their own events, so there are none to paint. "
    "Add one of patterns under Environments."
)


class PatternCanvas(Canvas):
    """A stroke paints with the brush or, if it starts on a unit that has that value, erases."""

    stroked = Signal(str, object, float)
    """The layer, its units that the stroke touched, and their new value."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The event's patterns")
        self.brush = 1.0
        self.hint = ""
        self.values: dict[str, Floats] = {}
        self.geometry_shown: Geometry | None = None
        self._layout = Layout({}, {})
        self._stroke: tuple[str, set[int], float] | None = None
        self._last = QPointF()
        self.pressed.connect(self._press)
        self.dragged.connect(self._drag)
        self.released.connect(self._release)

    def show_event(self, events: Events | None, index: int) -> None:
        self.values, self.geometry_shown = {}, None
        if events is not None:
            layers = {
                name: layer.model_copy(update={"position": None})
                for name, layer in events.layout.layers.items()
                if name in events.given
            }
            if layers != self._layout.layers:
                self._layout, self._stroke = Layout(layers, {}), None
            self.values = {name: events.pattern(name)[index].copy() for name in layers}
        if self._stroke and self.values:
            layer, units, value = self._stroke
            self.values[layer][list(units)] = value
        self.update()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        margin, line = self.theme.spacing, line_height(painter)
        area = rect.adjusted(margin, margin, -margin, -margin)
        if not self.values:
            draw_paragraph(painter, area, self.hint, self.theme.muted)
            return
        scale = ColorScale.around(*self.values.values(), high=1)
        bar = QRectF(area.left(), area.bottom() - line, area.width(), line)
        draw_color_bar(painter, bar, scale, self.theme, "value")
        area.setBottom(bar.top() - margin)
        self.geometry_shown = Geometry(self._layout, area, self.theme.font())
        for name, values in self.values.items():
            draw_layer(painter, self.geometry_shown, name, self.theme, values, scale)

    def _unit_at(self, point: QPointF) -> tuple[str, int] | None:
        return self.geometry_shown.unit_at(point) if self.geometry_shown else None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (found := self._unit_at(point)) is None:
            return ()
        layer, unit = found
        return unit_name(self._layout, layer, unit), number(float(self.values[layer][unit]))

    def _press(self, point: QPointF) -> None:
        if found := self._unit_at(point):
            layer, unit = found
            erases = abs(self.values[layer][unit] - self.brush) < 1e-6
            self._stroke, self._last = (layer, set(), 0.0 if erases else self.brush), point
            self._drag(point)

    def _drag(self, point: QPointF) -> None:
        if self._stroke is None:
            return
        layer, units, value = self._stroke
        # A quick hand skips units between one mouse event and the next.
        line, self._last = QLineF(self._last, point), point
        steps = int(line.length() / 2) + 1
        for step in range(1, steps + 1):
            if (found := self._unit_at(line.pointAt(step / steps))) and found[0] == layer:
                units.add(found[1])
                self.values[layer][found[1]] = value
        self.update()

    def _release(self, point: QPointF) -> None:
        if stroke := self._stroke:
            self._stroke = None
            self.stroked.emit(*stroke)


class Names(QStringListModel):
    """A typed name shows only once the project has taken it."""

    def __init__(self, renamed: Callable[[int, str], object]) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._renamed = renamed

    def show(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.setStringList(names)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self._names[index.row()]:
            self._renamed(index.row(), value)
        return True


class PatternsPage(QWidget):
    @property
    def hint(self) -> str:
        if not self.environment.count():
            return ""
        return "Click or drag to paint, and again to erase. Double-click a name to change it."

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._edits, self._session = edits, edits.session
        self._project: Project | None = None
        self._events: Events | None = None
        self._under_way, self._was_pasted = 0, False
        self._wanted_row: int | None = None
        self.bar = Bar()
        self.environment = self.bar.chooser("The environment to edit", self._choose)
        self.add = self.bar.button("plus", "Add a blank event", lambda: self._add(blank=True))
        self.copy = self.bar.button("content-copy", "Copy this event", lambda: self._add(False))
        self.delete = self.bar.button("delete-outline", "Delete this event", self._delete)
        self.bar.row.addStretch()
        self.sheet = self.bar.add(QPushButton("Spreadsheet"))
        self.sheet.setMenu(menu := QMenu(self))
        menu.addAction("Paste in Place of These Events", lambda: self._paste(append=False))
        menu.addAction("Paste After These Events", lambda: self._paste(append=True))
        menu.addAction("Copy All Events", self._copy_all)
        on_paste(self, lambda: self._paste(append=False))
        self.labels = LabelsRow()
        self.labels.changed.connect(self._set_label)
        self.labels.removed.connect(self._remove_label)
        brush_bar = Bar()
        brush_bar.row.addStretch()
        brush_bar.add(QLabel("Brush"))
        self.brush = brush_bar.add(QLineEdit("1"))
        self.brush.setToolTip(tip("The value that painting gives to a unit"))
        self.brush.setMaximumWidth(64)
        self.brush.textChanged.connect(self._set_brush)
        self.canvas = PatternCanvas()
        self.canvas.stroked.connect(self._paint)
        self._names = Names(self._rename)
        self.list = QListView()
        self.list.setAccessibleName("Events")
        self.list.setUniformItemSizes(True)
        self.list.setStyleSheet(ROOMY_ITEMS)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setModel(self._names)
        self.list.selectionModel().currentChanged.connect(self._show)
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.list)
        stack(right := QWidget(), brush_bar, self.canvas).setStretch(1, 1)
        halves.addWidget(right)
        halves.setSizes([1000, 2600])
        stack(self, self.bar, halves, self.labels).setStretch(1, 1)
        self.bar.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def _row(self) -> int:
        return max(self.list.currentIndex().row(), 0)

    def refresh(self, snapshot: Snapshot) -> None:
        if snapshot.project is not self._project:
            self._project = project = snapshot.project
            self.environment.offer(editing.editable(project), project.spec.training_environment)
            self._load()

    def choose(self, environment: str) -> None:
        self.environment.select(environment)
        self._choose()

    def _choose(self) -> None:
        self._loaded(None)
        self._load()

    def _load(self) -> None:
        name, project = self.environment.chosen, self._session.project
        self.canvas.hint = "" if name else NOTHING_TO_PAINT
        if name not in editing.editable(project):
            self._loaded(None)
        elif not self._under_way:  # or a stroke would vanish until its edit was through
            self._session.tasks.start(
                self, lambda _: editing.events_of(project, name), self._loaded, failed=self._failed
            )

    def _failed(self, message: str) -> None:
        self.canvas.hint = message
        self._loaded(None)

    def _loaded(self, events: Events | None) -> None:
        row = self._row if self._wanted_row is None else self._wanted_row
        self._events, self._wanted_row = None, None
        self._names.show(events.names if events else ())
        self._events = events
        if events and self._was_pasted:
            self._was_pasted, name = False, self.environment.chosen
            self._edits.tell(f"Pasted. Events in {name}: {len(events)}. Undo goes back.")
        if events:
            self.list.setCurrentIndex(self._names.index(min(row, len(events) - 1)))
        for widget in (self.bar, self.list, self.labels):
            widget.setVisible(bool(self.environment.count()))
        self._show()

    def _show(self) -> None:
        self.canvas.show_event(events := self._events, self._row)
        if events is not None:
            own = (each for each in events.labels if each not in events.given)
            self.labels.show_labels({each: str(events.labels[each][self._row]) for each in own})

    def _set_label(self, label: str, value: str) -> None:
        self._edit(f"Set {label}", partial(editing.set_label, label=label, value=value))

    def _remove_label(self, label: str) -> None:
        self._edit(f"Remove {label}", lambda p, name, _: editing.remove_label(p, name, label))

    def _paste(self, append: bool) -> None:
        text = QApplication.clipboard().text()
        self._edit(PASTE, lambda p, name, _: paste_events(p, name, text, append))

    def _copy_all(self) -> None:
        name, project = self.environment.chosen, self._session.project

        def copied(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._edits.tell("Copied. Paste them into a spreadsheet, and back when you are done.")

        self._session.tasks.start(self.sheet, lambda _: events_text(project, name), copied)

    def _set_brush(self, text: str) -> None:
        try:
            self.canvas.brush = read_typed(text)
            self._edits.tell("")
        except PlusphaseError as error:
            self._edits.refuse(f"{error} The brush is still {self.canvas.brush:g}.")

    def _edit(self, text: str, edit: Callable[[Project, str, int], Project], move: int = 0) -> None:
        if not self.environment.chosen:
            return
        name, row = self.environment.chosen, self._row

        def ended(accepted: bool) -> None:
            self._under_way -= 1
            self._was_pasted = accepted and text == PASTE
            if accepted and move:
                self._wanted_row = row + move
            self._load()

        self._under_way += 1
        self._session.tasks.drop(self)
        self._edits.adjust(text, lambda project: edit(project, name, row), ended)

    def _paint(self, layer: str, units: Collection[int], value: float) -> None:
        def edit(project: Project, name: str, row: int) -> Project:
            values = editing.events_of(project, name).pattern(layer)[row].copy()
            values[list(units)] = value
            return editing.paint(project, name, row, layer, values)

        self._edit("Paint", edit)

    def _add(self, blank: bool) -> None:
        self._edit("Add an event", partial(editing.add_event, blank=blank), move=1)

    def _delete(self) -> None:
        self._edit("Delete an event", editing.delete_event)

    def _rename(self, row: int, new: str) -> None:
        self._edit("Rename an event", lambda p, name, _: editing.rename_event(p, name, row, new))
