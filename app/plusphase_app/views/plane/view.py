"""The decision regions over the plane of two inputs, with points to add and drag.

It needs two input units and a target layer.
"""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage

from plusphase.analysis.regions import Box, Classification, class_names, classify
from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents
from plusphase_app.views.plane.edits import events_of, place_point, remove_point, unused_name
from plusphase_app.views.plane.marks import SmoothImage, line_marks, point_marks, region_image

REMOVE = "remove"


class PlaneView(CanvasView[PlotCanvas]):
    Options = ShownEvents
    options: ShownEvents
    result: tuple[Classification, QImage] | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(), self._press, self._drag)
        self._dragged: str | None = None
        self._dragged_at: tuple[float, float] | None = None
        self._ended = -1, 0
        """When the run last ended. An edit lets it go on, but no trial is under way."""
        (self.tool,) = self.add_choosers("What a click does. A right click removes a point.")
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._remove)
        self.canvas.released.connect(self._release)

    @property
    def classification(self) -> Classification | None:
        return self.result[0] if self.result else None

    def refresh(self, snapshot: Snapshot) -> None:
        environment = self.options.environment or snapshot.project.spec.training_environment
        adding = {str(i): f"Click adds {c}" for i, c in enumerate(class_names(snapshot.layout))}
        self.tool.offer([*adding, REMOVE], max(adding, key=int), adding | {REMOVE: "Click removes"})
        self.tool.setVisible(events_of(snapshot.project, environment) is not None)
        last, theme = self.classification, self.theme
        box: Box | None = last.box if last and last.environment == environment else None
        before = snapshot.weights_before

        def look(sim: Simulation) -> tuple[Classification, QImage]:
            found = classify(sim, self.options.environment, box, before)
            return found, region_image(found.answers, theme)

        self.session.ask(self, look, about=(snapshot.weights_version, theme), share=0.5)
        self._show(snapshot)

    def _show(self, snapshot: Snapshot) -> None:
        if self.result is None:
            self.canvas.set_plots(Plot(hint=self.hint))
            return
        found, image = self.result
        box, points = found.box, found.points.astype(float)
        if self._dragged and self._dragged_at and self._dragged in found.names:
            points[list(found.names).index(self._dragged)] = self._dragged_at
        moment = snapshot.run_id, snapshot.trials
        self._ended = moment if snapshot.done else self._ended
        current = "" if moment == self._ended else snapshot.frame.event
        marks = [
            SmoothImage((box.left, box.right), (box.bottom, box.top), image=image),
            *line_marks(found, self.theme),
            *point_marks(found, points, current, self.theme),
        ]
        across = Axis(found.axes[0], box.left, box.right, bounded=True)
        up = Axis(found.axes[1], box.bottom, box.top, bounded=True)
        square = 0.5 < (box.right - box.left) / (box.top - box.bottom) < 2
        title = f"{found.wrong.sum()} of {len(points)} wrong"
        self.canvas.set_plots(Plot(across, up, marks, title, square, editable=True))

    def _name_at(self, point: QPointF) -> str | None:
        found, paper = self.classification, self.canvas.paper
        if found is None or paper is None:
            return None
        index = nearest_point(Mark(*found.points.T), paper, point)
        return None if index is None else found.names[index]

    def _press(self, point: QPointF) -> None:
        found, paper = self.classification, self.canvas.paper
        events = found and events_of(self.session.project, found.environment)
        if not events or paper is None or not paper.rect.contains(point):
            return
        if self.tool.chosen == REMOVE:
            self._remove(point.toPoint())
        elif name := self._name_at(point):
            self._dragged = name
        else:
            self._dragged = unused_name(events)
            self._drag(point)

    def _drag(self, point: QPointF) -> None:
        found, paper = self.classification, self.canvas.paper
        if self._dragged is None or found is None or paper is None:
            return
        x, y = (
            _rounded_inside(ruler.value(at), ruler.low, ruler.high)
            for ruler, at in ((paper.x, point.x()), (paper.y, point.y()))
        )
        self._dragged_at = x, y
        edit = place_point(found.environment, self._dragged, x, y, self.tool.currentIndex())
        self.session.apply(edit, "Place point", merge=("point", self._dragged))
        self._show(self.session.snapshot)

    def _release(self, point: QPointF) -> None:
        self._dragged = self._dragged_at = None
        self.session.end_merge()

    def _remove(self, point: QPoint) -> None:
        if (found := self.classification) and (name := self._name_at(QPointF(point))):
            self.session.apply(remove_point(found.environment, name), "Remove point")

    def table(self) -> Log | None:
        if (found := self.classification) is None:
            return None
        kinds = np.array(found.class_names, object)[found.classes]
        x, y = found.points.T
        names = np.array(found.names, object)
        return Log({"name": names, "x": x, "y": y, "class": kinds, "wrong": found.wrong})


def _rounded_inside(value: float, low: float, high: float) -> float:
    """Just inside the axis, and with few enough digits to read well in the project file."""
    span = high - low
    inside = min(max(value, low + span / 50), high - span / 50)
    return round(inside, 2 - int(np.floor(np.log10(span))))
