"""One unit's input and weights as vectors that can be dragged, and its output.

It needs a projection from an input layer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.activity import answers_to, as_patterns
from plusphase.analysis.one_unit import length, responses, turned, weights_of
from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params, param, typed_number
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.split_layout import SplitLayout
from plusphase_app.painting.text import draw_paragraph
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import input_projection
from plusphase_app.views.vectors.drawing import (
    TITLES,
    Neuron,
    SumTable,
    VectorDiagram,
    VectorName,
    rounded,
)

TURN_HELP = "Point the input along the weights, and keep its length."
ACROSS_A_JUMP = 32


class VectorsOptions(Params):
    projection: str | None = param(
        None, "A projection from an input layer; by default, the first.", refers="projections"
    )
    unit: int = param(0, "The receiving unit, until another is selected.", 0)


@dataclass(frozen=True, eq=False)
class Response:
    run_id: int
    x: Doubles
    output: float
    sums: Doubles
    outputs: Doubles


def _upright(
    sim: Simulation, projection: str, unit: int, sums: Doubles, outputs: Doubles
) -> tuple[Doubles, Doubles]:
    """The curve, sampled finely across a jump, which would otherwise slant and start early."""
    rises = abs(np.diff(outputs))
    if not len(rises) or not rises.max() > np.ptp(outputs) / 2:
        return sums, outputs
    after, ends = int(rises.argmax()) + 1, sim.layout.projections[projection]
    fine = np.linspace(sums[after - 1], sums[after], ACROSS_A_JUMP)[1:-1]
    w = weights_of(sim.weights, projection, unit)
    answers = answers_to(sim, ends.sender, np.outer(fine, w / length(w) ** 2)).act(ends.receiver)
    sums = np.insert(sums, after, fine)
    outputs = np.insert(outputs, after, as_patterns(answers)[:, unit])
    # A line of many points is thinned for drawing, which would slant the jump again.
    changes = np.diff(outputs) != 0
    corners = np.append(True, changes) | np.append(changes, True)
    return sums[corners], outputs[corners]


class VectorsView(CanvasView[PlotCanvas]):
    Options = VectorsOptions
    options: VectorsOptions
    result: Response | None
    offers = (Offer("turn_input", "Turn input", "angle-acute", TURN_HELP, on_toolbar=False),)

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(self._draw, self._note), self._press, self._drag)
        self.diagram, self.sums = VectorDiagram(), SumTable()
        self.neuron: Neuron | None = None
        self._projection, self._sender, self._unit = "", "", self.options.unit
        self._x: Doubles | None = None
        self._seen: tuple[int, Frame] | None = None
        self._grip: tuple[VectorName, int | None] | None = None
        self._gripped_length = 0.0
        self._turn_to: float | None = None
        """An angle that waits until the input is known."""
        self.canvas.released.connect(self._release)

    def refresh(self, snapshot: Snapshot) -> None:
        self._find_unit(snapshot)
        self._follow(snapshot)
        name, sender, unit, x = self._projection, self._sender, self._unit, self._x
        w = weights_of(snapshot.weights, name, unit)

        def respond(sim: Simulation) -> Response:
            shown = sim.events().pattern(sender)[0].astype(float) if x is None else x
            reach = 2 * math.ceil(0.55 * max(length(shown) * length(w), 3))
            output, sums, outputs = responses(sim, name, unit, shown, reach)
            return Response(
                snapshot.run_id, shown, output, *_upright(sim, name, unit, sums, outputs)
            )

        about = snapshot.weights_version, name, unit, None if x is None else x.tobytes()
        self.session.ask(self, respond, about=about, share=0.5)
        if self._grip is None:
            names = unit_names(snapshot.layout.layers[sender])
            self.neuron = Neuron(names, np.zeros(len(w)) if x is None else x, w)
            self.diagram.fit(self.neuron)
            self.sums.fit(self.neuron)
            if x is not None and (angle := self._turn_to) is not None:
                self._turn_to = None
                self._set("x", turned(x, w, self.diagram.plane, angle))
        self.canvas.update()

    def _find_unit(self, snapshot: Snapshot) -> None:
        layout, selection = snapshot.layout, self.session.selection
        self._projection = input_projection(layout, self.options.projection)
        ends = layout.projections[self._projection]
        if selection and selection.layer == ends.receiver and selection.unit is not None:
            self._unit = selection.unit
        self._sender = ends.sender
        self._unit = min(self._unit, layout.layers[ends.receiver].count - 1)

    def _follow(self, snapshot: Snapshot) -> None:
        """Take the input of each event that is run or painted. A new run starts with the first."""
        frame, seen = snapshot.frame, self._seen
        if seen is None or seen[0] != snapshot.run_id:
            self._x = self._grip = None
        if frame.event and self._grip is None and (seen is None or seen[1] is not frame):
            self._x = frame.values(self._sender).astype(float)
        self._seen, first = (snapshot.run_id, frame), self.result
        if self._x is None and first is not None and first.run_id == snapshot.run_id:
            self._x = first.x

    def turn_input(self, degrees: str = "0") -> None:
        try:
            angle = float(typed_number(degrees))
        except ValueError:
            angle = math.nan
        if not math.isfinite(angle):
            raise PlusphaseError(f"'{degrees:.40}' is not a number of degrees.")
        self._turn_to = angle
        self.refresh(self.session.snapshot)

    def _press(self, point: QPointF) -> None:
        if self.neuron is None:
            return
        self._grip = self.sums.slider_at(point)
        if self._grip is None and (which := self.diagram.nearest(self.neuron, point)):
            self._grip, self._gripped_length = (which, None), length(self.neuron[which])
        self._drag(point)

    def _drag(self, point: QPointF) -> None:
        if self._grip is None or self.neuron is None:
            return
        which, index = self._grip
        if index is None:
            self._set(which, self.diagram.vector_at(point, self._gripped_length))
        elif (which, index) in self.sums.sliders:
            vector = self.neuron[which].copy()
            vector[index] = self.sums.value_at((which, index), point)
            self._set(which, vector)

    def _release(self, point: QPointF) -> None:
        self._grip = None
        self.session.end_merge()
        self.refresh_wanted.emit()

    def _set(self, which: VectorName, vector: Doubles) -> None:
        assert self.neuron is not None
        x, w = (vector, self.neuron.w) if which == "x" else (self.neuron.x, vector)
        self.neuron = Neuron(self.neuron.names, x, w)
        name, unit, self._x = self._projection, self._unit, x
        if self._grip is None or self._grip[1] is not None:
            self.diagram.fit(self.neuron)

        def set_weights(sim: Simulation) -> None:
            now, wanted = sim.weights.receiving(name, unit), vector.clip(*sim.network.weight_limits)
            for sender in np.flatnonzero(abs(now - wanted) > 0).tolist():
                sim.set_weight(name, sender, unit, wanted[sender])

        if which == "w":
            self.session.change("Set weights", set_weights, merge="weights")
        self.session.show_response({self._sender: self._x})
        self.refresh_wanted.emit()
        self.canvas.update()

    def _note(self, point: QPointF) -> Sequence[str]:
        if self.neuron is None:
            return ()
        if slider := self.sums.slider_at(point):
            return f"{TITLES[slider[0]]}: {self.neuron.names[slider[1]]}", "Drag to change it"
        which = self.diagram.nearest(self.neuron, point)
        if which and (self.diagram.tip(self.neuron[which]) - point).manhattanLength() < 40:
            return TITLES[which], f"length {rounded(length(self.neuron[which]))}", "Drag the tip"
        return ()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        if (neuron := self.neuron) is None or self.result is None:
            draw_paragraph(painter, rect, self.hint, self.theme.muted)
            return
        bench = SplitLayout.laid_out(painter, rect, self.theme)
        diagram, table, plot = bench.with_table(self.sums.height(painter, neuron))
        for part, room in ((self.diagram, diagram), (self.sums, table)):
            painter.save()
            part.draw(painter, room, neuron, bench.theme)
            painter.restore()
        output = self._output_plot(self.result, neuron.net)
        self.canvas.draw_plots(painter, plot, [output], "output", bench.theme)

    def _output_plot(self, response: Response, net: float) -> Plot:
        reach = float(np.abs(response.sums).max(initial=1))
        marks = [
            Line(response.sums, response.outputs, color=self.theme.muted),
            Points([net], [response.output], color=self.theme.color("green"), size=1.15),
        ]
        title = f"output = {rounded(response.output)}"
        return Plot(Axis("net", -reach, reach), Axis("output", from_zero=True), marks, title)

    def table(self) -> Log | None:
        if (neuron := self.neuron) is None:
            return None
        columns = {"input": neuron.x, "weight": neuron.w, "product": neuron.x * neuron.w}
        return Log({"unit": np.array(neuron.names, object), **columns})
