"""A light to drag over an input sheet, each cell's response, and one cell's tuning curve.

It needs an input layer that sends to another layer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.one_unit import Property, tuning_curve, weights_of
from plusphase.arrays import Doubles, Floats
from plusphase.environments.stimuli import Shape, Stimuli, Stimulus
from plusphase.errors import choose
from plusphase.network.frame import Frame
from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.meters import draw_meters
from plusphase_app.painting.split_layout import ROW_LINES, SplitLayout
from plusphase_app.painting.text import draw_paragraph
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Paper, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Selection, Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import one_of
from plusphase_app.views.stimulus.sheet import LitSheet

MOST_CELLS = 500
AXES = {"angle": "angle (degrees)", "size": "size (units)", "x": "place across (units)"}
USUAL_PROPERTY = {"spot": "size", "bar": "angle", "edge": "x", "even": "x"}
HELP = {"place": "Drag to move the light", "size": "Drag to resize", "angle": "Drag to turn"}


class StimulusOptions(Params):
    layer: str | None = param(
        None, "The input layer to light; by default, the first.", refers="layers"
    )


@dataclass(frozen=True, eq=False)
class Responses:
    cells: dict[str, float]
    varied: Property
    values: Doubles
    curve: Floats
    at: tuple[float, float]
    """The stimulus itself, as a point of the curve."""


def cells_of(layout: Layout, retina: str) -> dict[str, Selection]:
    """The units that the retina sends to, by name."""
    cells = {}
    for projection in layout.outgoing(retina):
        name = layout.projections[projection].receiver
        layer = layout.layers[name]
        for unit, own in enumerate(unit_names(layer)[:MOST_CELLS]):
            cells[name if layer.count == 1 else f"{name} {own}"] = Selection(name, unit)
    return cells


class StimulusView(CanvasView[PlotCanvas]):
    Options = StimulusOptions
    options: StimulusOptions
    result: Responses | None
    offers = (
        Offer("shine", "Shine", help="Show a shape, or a named stimulus.", on_toolbar=False),
        Offer("cell", "Cell", help="Choose the cell to record from.", on_toolbar=False),
        Offer("tuning", "Tuning", help="Choose what the tuning curve varies.", on_toolbar=False),
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(self._draw, self._note), self._press, self._drag)
        self.stimulus = next(iter(self._named_stimuli().values()), Stimulus())
        self.sheet = LitSheet()
        self.meters: dict[str, QRectF] = {}
        self._cells: dict[str, Selection] = {}
        self._layer, self._size, self._weights = "", (1, 1), np.zeros(1)
        self._seen: tuple[Frame | None, Selection | None] = None, None
        self._handle: str | None = None
        self._paper: Paper | None = None

        bar = self.bar
        self.cell_box = bar.chooser("The cell to record from", lambda: self.cell())
        self.shape_box = bar.chooser("The shape of the light", lambda: self.shine())
        self.dark_button = bar.button(
            "invert-colors", "Dark on light", self._invert, checkable=True
        )
        bar.row.addStretch()
        self.varied_box = bar.chooser("What the tuning curve varies", self.refresh_wanted.emit)
        self.shape_box.offer(get_args(Shape))
        self.varied_box.offer(AXES, words=AXES)
        self._show_settings(self.stimulus)

    def _named_stimuli(self) -> dict[str, Stimulus]:
        environments = self.session.project.spec.environments.values()
        lights = (each.events for each in environments if isinstance(each, Stimuli))
        return {name: stimulus for events in lights for name, stimulus in events.items()}

    def refresh(self, snapshot: Snapshot) -> None:
        layout, frame, selection = snapshot.layout, snapshot.frame, self.session.selection
        senders = [name for name in layout.named("input") if layout.outgoing(name)]
        self._layer = retina = one_of("input layer that sends", self.options.layer, senders)
        self._cells = cells_of(layout, retina)
        self.cell_box.offer(self._cells)
        if frame is not self._seen[0] and (named := self._named_stimuli().get(frame.event)):
            self._show_settings(named)
        if selection and selection != self._seen[1] and selection in self._cells.values():
            self.cell_box.setCurrentIndex(list(self._cells.values()).index(selection))
        self._seen = frame, selection
        layer, unit = self._cells[chosen := self.cell_box.chosen]
        self._weights = weights_of(snapshot.weights, str(layout.between(retina, layer)), unit or 0)
        self._size = size = layout.layers[retina].size
        stimulus, varied, cells = self.stimulus, cast(Property, self.varied_box.chosen), self._cells

        def answer(sim: Simulation) -> Responses:
            values, outcome = tuning_curve(sim, retina, stimulus, varied)
            now, own = sim.probe({retina: stimulus.image(size)}), getattr(stimulus, varied)
            acts = {name: float(now.values(at.layer)[at.unit or 0]) for name, at in cells.items()}
            point = own % values[-1] if varied == "angle" else own, acts[chosen]
            return Responses(acts, varied, values, outcome.act(layer)[:, unit or 0], point)

        self.session.ask(
            self, answer, about=(snapshot.weights_version, stimulus, varied, chosen), share=0.5
        )
        self.canvas.update()

    def shine(self, name: str = "") -> None:
        shapes = {
            each: self.stimulus.model_copy(update={"shape": each}) for each in get_args(Shape)
        }
        known = shapes | self._named_stimuli() if name else shapes
        self._set(known[choose("stimulus", name or self.shape_box.chosen, known)])

    def cell(self, name: str = "") -> None:
        self.refresh(self.session.snapshot)
        name = choose("cell", name or self.cell_box.chosen, self._cells)
        self.cell_box.select(name)
        self.session.select(*self._cells[name])
        self.refresh_wanted.emit()

    def tuning(self, varied: str = "angle") -> None:
        self.varied_box.select(choose("property", varied, AXES))
        self.refresh_wanted.emit()

    def _invert(self) -> None:
        self._set(self.stimulus.model_copy(update={"dark": self.dark_button.isChecked()}))

    def _show_settings(self, stimulus: Stimulus) -> None:
        if stimulus.shape != self.stimulus.shape or not self._cells:
            self.varied_box.select(USUAL_PROPERTY[stimulus.shape])
        self.stimulus = stimulus
        self.shape_box.select(stimulus.shape)
        self.dark_button.setChecked(stimulus.dark)

    def _set(self, stimulus: Stimulus) -> None:
        self.refresh(self.session.snapshot)
        self._show_settings(stimulus)
        self.session.show_response({self._layer: stimulus.image(self._size)})
        self.refresh_wanted.emit()

    def _press(self, point: QPointF) -> None:
        self._handle = self.sheet.handle_at(self.stimulus, point)
        if self._paper is not None and self._paper.rect.contains(point):
            self._handle = "curve"
        for name, rect in self.meters.items():
            if rect.contains(point) and name in self._cells:
                self.cell(name)
        self._drag(point)

    def _drag(self, point: QPointF) -> None:
        if self._handle == "curve" and (paper := self._paper) is not None:
            value = min(max(paper.to_data(point)[0], paper.x.low), paper.x.high)
            self._set(self.stimulus.model_copy(update={self.varied_box.chosen: round(value, 1)}))
        elif self._handle in HELP:
            self._set(self.sheet.dragged(self.stimulus, self._handle, point))

    def _note(self, point: QPointF) -> Sequence[str]:
        handle = self.sheet.handle_at(self.stimulus, point)
        if handle == "place" and (unit := self.sheet.grid.index_at(point)) is not None:
            return f"weight {self._weights[unit : unit + 1].sum():.3f}", HELP[handle]
        return [HELP[handle]] if handle else ()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        bench, responses = SplitLayout.laid_out(painter, rect, self.theme), self.result
        theme, chosen = bench.theme, self.cell_box.chosen
        main, table, side = bench.with_table(len(self._cells) * ROW_LINES * bench.line)
        self.sheet.draw(painter, main, self._size, self._weights, self.stimulus, theme)
        self.meters, self._paper = {}, None
        if responses is None:
            draw_paragraph(painter, side, self.hint, theme.muted)
            return
        painter.setFont(theme.font())
        self.meters = draw_meters(painter, table, responses.cells, chosen, theme)
        marks = [
            Line(responses.values, responses.curve, color=theme.accent),
            Points([responses.at[0]], [responses.at[1]], color=theme.text, size=1.15),
        ]
        step = 45 if responses.varied == "angle" else 0
        low, high = responses.values[[0, -1]]
        across = Axis(AXES[responses.varied], low, high, step=step, bounded=True)
        up = Axis(
            chosen, high=1 if responses.curve.max() <= 1 else None, from_zero=True, brief="answer"
        )
        plot = Plot(across, up, marks, "Tuning curve", editable=True)
        drawn = self.canvas.draw_plots(painter, side, [plot], responses.varied, theme)
        self._paper = next(iter(drawn.papers), None)

    def tabulate(self, responses: Responses) -> Log:
        return Log({responses.varied: responses.values, "answer": responses.curve})
