"""The network view: units coloured by a variable or by one unit's weights."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QToolButton

from plusphase.arrays import Floats
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.network.frame import Frame
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.network.canvas import ZOOM_STEP, NetworkCanvas
from plusphase_app.views.network.unit_values import (
    SIDE_BY_SIDE,
    WEIGHTS,
    choices,
    unit_name,
    unit_values,
)
from plusphase_app.widgets.button_bar import Bar, Caption
from plusphase_app.widgets.labels import menu_text, tip

PERCENTS = (10, 25, 50, 75, 100)
PLOT_SHARE = 1 / 3


class NetworkOptions(Params):
    variable: str = param("act", "What the units show at first.")


class NetworkView(CanvasView[NetworkCanvas]):
    Options = NetworkOptions
    options: NetworkOptions
    offers = (
        Offer("variable", "Show a variable", on_toolbar=False),
        Offer("unit", "Choose a unit", on_toolbar=False),
    )

    def __init__(self, session: Session, options: NetworkOptions) -> None:
        super().__init__(session, options)
        self.build(NetworkCanvas(), self._pressed, self._dragged)
        self._brush = Brush(session)
        self._stroke: QPointF | None = None
        self._painting = False
        self._build_bar()
        self._build_unit_bar()
        canvas = self.canvas
        canvas.zoomed.connect(self.refresh_wanted)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._context_menu)

    def _build_bar(self) -> None:
        bar, canvas = self.bar, self.canvas
        self.chooser = bar.chooser("What the units show", self.refresh_wanted.emit)
        self.chooser.setMaxVisibleItems(20)
        self.caption = bar.add(Caption(optional=True), 1)
        self.clear_button = bar.button(
            "eraser", "Clear the inputs, to paint a pattern", self._brush.clear
        )
        self.lesion_button = bar.button("content-cut", "Lesion or restore", self._lesion_menu)
        self.zoom_out = bar.button(
            "magnify-minus-outline", "Zoom out", lambda: canvas.zoom_by(1 / ZOOM_STEP)
        )
        self.zoom_in = bar.button(
            "magnify-plus-outline",
            "Zoom in. The wheel zooms too, and a drag pans.",
            lambda: canvas.zoom_by(ZOOM_STEP),
        )
        self.fit = bar.button(
            "fit-to-screen-outline", "Fit the whole network", lambda: canvas.zoom_by(0)
        )

    def _build_unit_bar(self) -> None:
        self.unit_bar = bar = Bar()
        self.unit_caption = bar.add(Caption(optional=True), 1)
        self.weight_buttons: dict[str, QToolButton] = {}
        for name in list(WEIGHTS)[:3]:
            self.weight_buttons[name] = button = bar.add(QToolButton())
            button.setText(name)
            button.setCheckable(True)
            button.setToolTip(WEIGHTS[name])
            button.clicked.connect(partial(self._toggle_weights, name))
        self.plot_button = bar.button(
            "chart-bell-curve-cumulative",
            "Plot the unit over cycles",
            self.refresh_wanted.emit,
            True,
        )
        self.plot = PlotCanvas()
        self.column.setStretchFactor(self.canvas, round(1 / PLOT_SHARE) - 1)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(bar)

    def variable(self, name: str = "act") -> None:
        """Show a variable or a kind of weights; "phases" is side by side."""
        known = choices(self.session.snapshot.frame)
        self.chooser.offer(known)
        wanted = SIDE_BY_SIDE if name.casefold() == "phases" else name
        self.chooser.select(choose("variable", wanted, known))
        self.refresh_wanted.emit()

    def unit(self, words: str = "") -> None:
        """Choose a unit by its layer and its name or number, such as "Hidden 3"; or none."""
        if not words:
            self.session.select(None)
            return
        layers = self.session.snapshot.layout.layers
        written, _, unit = words.strip().rpartition(" ")
        layer = layers[name := choose("layer", written, layers)]
        if (named := spelled(unit, layer.units)) is not None:
            self.session.select(name, layer.units.index(named))
        elif unit.isdecimal() and int(unit) < layer.count:
            self.session.select(name, int(unit))
        else:
            raise PlusphaseError(f"{name} has units 0 to {layer.count - 1}, and no '{unit}'.")

    def _toggle_weights(self, name: str, _checked: bool = False) -> None:
        self.variable(self.chooser.options[0] if self.chooser.chosen == name else name)

    def _chosen_unit(self) -> tuple[str, int] | None:
        chosen, layers = self.session.selection, self.session.snapshot.layout.layers
        if chosen is None or chosen.unit is None or chosen.layer not in layers:
            return None
        return chosen.layer, chosen.unit

    def _pressed(self, point: QPointF) -> None:
        hit, inputs = self.canvas.unit_at(point), self.session.snapshot.layout.named("input")
        self._stroke, self._painting = point, False
        if hit and hit[0] in inputs and self.chooser.chosen not in WEIGHTS:
            self._painting = True
            self._brush.begin(*hit)
        elif hit and hit != self._chosen_unit():
            self.session.select(*hit)
        elif hit or self.canvas.zoom == 1:
            self.session.select(None)

    def _dragged(self, point: QPointF) -> None:
        last, self._stroke = self._stroke or point, point
        if not self._painting:
            self.canvas.pan(point - last)
            return
        # A quick hand skips units between two events.
        for share in np.linspace(0, 1, int((point - last).manhattanLength() / 4) + 2).tolist():
            if hit := self.canvas.unit_at(last + (point - last) * share):
                self._brush.paint(*hit)

    def _pop_up(self, menu: QMenu, unit: tuple[str, int] | None, where: QPoint) -> None:
        fill_lesion_menu(menu, self.session, unit)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(where)

    def _lesion_menu(self) -> None:
        corner = self.lesion_button.mapToGlobal(self.lesion_button.rect().bottomLeft())
        self._pop_up(QMenu(self), self._chosen_unit(), corner)

    def _context_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        if hit := self.canvas.unit_at(QPointF(point)):
            self.session.select(*hit)
            for name in WEIGHTS:
                menu.addAction(f"Show {name}", partial(self.variable, name))
            menu.addSeparator()
        self._pop_up(menu, hit, self.canvas.mapToGlobal(point))

    def refresh(self, snapshot: Snapshot) -> None:
        frame, canvas, unit = snapshot.frame, self.canvas, self._chosen_unit()
        choice = self.chooser.offer(choices(frame), self.options.variable)
        helps = {name: each.help for name, each in frame.variables.items()} | WEIGHTS
        if (told := helps.get(choice, ", ".join(frame.side_by_side))) != self.caption.text():
            self.caption.setText(told)
            self.caption.setToolTip(tip(told))
        canvas.frame, canvas.selection = frame, self.session.selection
        canvas.shown = unit_values(snapshot, choice, self.session.selection)
        canvas.update()
        self.clear_button.setEnabled(bool(frame.layout.named("input")))
        for button in (self.zoom_out, self.fit):
            button.setEnabled(canvas.zoom > 1)

        self.unit_bar.setVisible(unit is not None or not self.theme.projector)
        hint = "Click a unit, or paint on an input."
        self.unit_caption.setText(unit_name(frame.layout, *unit) if unit else hint)
        for name, button in self.weight_buttons.items():
            button.setChecked(name == choice)
        self.plot_button.setEnabled(unit is not None)
        self.plot.setVisible(unit is not None and self.plot_button.isChecked())
        if unit is not None and self.plot_button.isChecked():
            self.plot.set_plots(cycle_plot(snapshot.cycles, *unit, choice, self.theme))

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        if not self.plot.isHidden():
            edge = rect.height() * PLOT_SHARE
            self.plot.paint_picture(painter, rect.adjusted(0, rect.height() - edge, 0, 0))
            rect = rect.adjusted(0, 0, 0, -edge)
        super().paint_picture(painter, rect)

    def table(self) -> Log:
        """A row for each unit, with every variable and the weights on show."""
        snapshot = self.session.snapshot
        layers, spans = snapshot.layout.layers, snapshot.layout.spans
        places = np.concatenate([np.arange(spans[name].start, spans[name].stop) for name in layers])
        flat = dict(snapshot.frame.units) | {each.name: each.values for each in self.canvas.shown}
        return Log(
            {
                "layer": np.repeat(list(layers), [layer.count for layer in layers.values()]),
                "unit": np.concatenate([np.arange(layer.count) for layer in layers.values()]),
                "name": [
                    name for each in layers.values() for name in each.units or [""] * each.count
                ],
                **{name: values[places] for name, values in flat.items()},
            }
        )


def cycle_plot(frames: Sequence[Frame], layer: str, unit: int, chosen: str, theme: Theme) -> Plot:
    """The first variable, the chosen one, and the others that move from cycle to cycle."""
    last = frames[-1]
    place, x = last.layout.spans[layer].start + unit, np.arange(1, len(frames) + 1)
    marks: list[Mark] = [
        Rule(index + 0.5, math.nan, label=frame.phase)
        for index, frame in enumerate(frames)
        if frame.phase and (index == 0 or frame.phase != frames[index - 1].phase)
    ]
    lines = 0
    for index, name in enumerate(last.variables):
        y = np.array([frame.units[name][place] for frame in frames])
        moves = name not in last.side_by_side and len(np.unique(y)) > 2
        if index == 0 or name == chosen or moves:
            look = theme.series(lines)
            marks.append(Line(x, y, color=look.color, dash=look.dash, name=name))
            lines += 1
    up = Axis(unit_name(last.layout, layer, unit), from_zero=True)
    return Plot(Axis("cycle", 0, whole=True), up, marks, hint="" if last.cycle else "Press Step.")


def lesion_share(session: Session, part: str, percent: float) -> None:
    session.change(f"Lesion {percent:g}% of {part}", lambda sim: sim.lesion(part, percent / 100))


def fill_lesion_menu(menu: QMenu, session: Session, unit: tuple[str, int] | None) -> None:
    snapshot = session.snapshot
    if unit is not None:
        layer, number = unit
        text = f"Lesion {unit_name(snapshot.layout, layer, number)}"
        lesion = partial(session.change, text, lambda sim: sim.lesion_units(layer, [number]))
        menu.addAction(menu_text(text), lesion)
    for title, parts in (
        ("Lesion a layer's units", snapshot.layout.layers),
        ("Cut a projection's connections", snapshot.layout.projections),
    ):
        kinds = menu.addMenu(title)
        kinds.setEnabled(bool(parts))
        for part in parts:
            shares = kinds.addMenu(menu_text(part))
            for percent in PERCENTS:
                shares.addAction(f"{percent}%", partial(lesion_share, session, part, percent))
    restore = menu.addAction(
        "Restore all", lambda: session.change("Restore", lambda sim: sim.restore())
    )
    restore.setEnabled(snapshot.weights.lesioned)


class Brush:
    """A stroke starts from the inputs on show, and sets units to the opposite of its first."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._patterns: dict[str, Floats] = {}
        self._value = 1.0

    def begin(self, layer: str, unit: int) -> None:
        self._read()
        pattern = self._patterns[layer]
        # Patterns of −1 and 1 stay so.
        self._value = min(float(pattern.min()), 0) if pattern[unit] >= 0.5 else 1
        self.paint(layer, unit)

    def paint(self, layer: str, unit: int) -> None:
        pattern = self._patterns.get(layer)
        if pattern is not None and unit < len(pattern) and pattern[unit] != self._value:
            pattern[unit] = self._value
            self._show()

    def clear(self) -> None:
        self._read()
        for pattern in self._patterns.values():
            pattern[:] = 0
        self._show()

    def _read(self) -> None:
        frame = self._session.snapshot.frame
        seen = {name: frame.values(name).copy() for name in frame.layout.named("input")}
        fits = {n: len(p) for n, p in seen.items()} == {
            n: len(p) for n, p in self._patterns.items()
        }
        # The frame lags behind quick clicks.
        if not (fits and self._session.playback.testing):
            self._patterns = seen

    def _show(self) -> None:
        patterns = {name: pattern.copy() for name, pattern in self._patterns.items()}
        self._session.show(
            lambda sim: sim.trace(Events.of(sim.layout, ["painted"], patterns), 0), animate=False
        )
