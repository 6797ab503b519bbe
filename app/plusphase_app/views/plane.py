"""The plane view: points that the user adds and drags, over the decision regions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from plusphase.analysis.one_unit import unit_names
from plusphase.analysis.regions import Box, answers_over, classes_of, zero_lines
from plusphase.arrays import Doubles, Flags, Floats
from plusphase.environments.patterns import Patterns
from plusphase.errors import PlusphaseError
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.project.params import Params
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase.simulation.stage import layout_of
from plusphase_app.painting.strokes import DASHED, centered, draw_box
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Arrow, Line, Mark, Paper, Points, marker_radius
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents

MOST_SIDE, MOST_VALUES = 128, 1_500_000
MOST_LINES = 8


@dataclass(frozen=True, eq=False)
class Boundary:
    """Where one unit's net input meets its threshold."""

    name: str
    is_output: bool
    normal: Doubles
    offset: float


@dataclass(frozen=True, eq=False)
class Classification:
    environment: str
    box: Box
    axes: Sequence[str]
    class_names: Sequence[str]
    names: Sequence[str]
    points: Floats
    classes: NDArray[np.intp]
    wrong: Flags
    answers: Doubles
    """The target layer's activity over the box, by [row, column, unit]."""
    boundaries: list[Boundary]
    earlier: list[Boundary]
    """The output units' boundaries before the last weight change."""


def input_and_target(layout: Layout) -> tuple[str, str]:
    inputs, targets = layout.named("input"), layout.named("target")
    if len(inputs) != 1 or layout.layers[inputs[0]].count != 2 or not targets:
        raise PlusphaseError("The plane needs one input layer, of two units, and a target layer.")
    return inputs[0], targets[0]


def class_names(layout: Layout) -> list[str]:
    layer = layout.layers[input_and_target(layout)[1]]
    return ["0", "1"] if layer.count == 1 else unit_names(layer)


def classify(
    sim: Simulation, environment: str | None, box: Box | None, before: Weights | None
) -> Classification:
    """The box is kept if it holds the points, so that the axes stay still under a drag."""
    layout, (inputs, target) = sim.layout, input_and_target(sim.layout)
    environment = environment or sim.project.spec.training_environment
    events = sim.events(environment)
    points, classes = events.pattern(inputs), classes_of(events.pattern(target))
    box = box if box and box.holds(points) else Box.around(points)
    side = min(max(math.isqrt(MOST_VALUES // layout.width), 8), MOST_SIDE)
    earlier = _boundaries(sim, before) if before and before.wiring is sim.weights.wiring else []
    return Classification(
        environment,
        box,
        layout.layers[inputs].units or [f"{inputs} 0", f"{inputs} 1"],
        class_names(layout),
        events.names,
        points,
        classes,
        classes_of(sim.test(events, score=False).act(target)) != classes,
        answers_over(sim, inputs, target, box, side),
        _boundaries(sim, sim.weights),
        [each for each in earlier if each.is_output],
    )


def _boundaries(sim: Simulation, weights: Weights) -> list[Boundary]:
    """The boundaries of units that receive only from the inputs, in layers of few units."""
    layout, (inputs, target) = sim.layout, input_and_target(sim.layout)
    found = []
    for projection in layout.outgoing(inputs):
        name = layout.projections[projection].receiver
        layer = layout.layers[name]
        if layout.incoming(name) == [projection] and layer.count <= MOST_LINES:
            lines = zip(*zero_lines(sim.project, weights, projection), strict=True)
            for unit, (normal, offset) in enumerate(lines):
                is_output = name == target and layer.count == 1
                title = layer.units[unit] if layer.units else f"{name} {unit}"
                found.append(
                    Boundary("boundary" if is_output else title, is_output, normal, offset)
                )
    return found


FAINTEST, STRONGEST = 0.07, 0.3
DARK_GAIN = 1.5
"""A tint shows less on a dark ground."""
MOST_RINGS = 300
POINT_SIZE = 1.9


@dataclass(frozen=True, eq=False, kw_only=True)
class SmoothImage(Mark):
    """An image stretched smoothly between the two edges in `x` and the two in `y`."""

    linear_only = True

    image: QImage

    def draw(self, painter: QPainter, paper: Paper) -> None:
        x, y = self.pixels(paper)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(QPointF(x[0], y[1]), QPointF(x[1], y[0])), self.image)
        painter.restore()


@dataclass(frozen=True, eq=False, kw_only=True)
class Rings(Mark):
    size: float
    width: float = 1.0

    def draw(self, painter: QPainter, paper: Paper) -> None:
        for x, y in list(zip(*self.pixels(paper), strict=True))[:MOST_RINGS]:
            self._ring(painter, QPointF(x, y), self.size * marker_radius(paper.theme), paper.theme)

    def draw_sample(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        self._ring(painter, rect.center(), 0.33 * rect.height(), theme)

    def _ring(self, painter: QPainter, centre: QPointF, radius: float, theme: Theme) -> None:
        ring = centered(centre, 2 * radius, 2 * radius)
        width = self.width * (0.5 + theme.line_width * 0.6)
        draw_box(painter, ring, None, self.ink(theme), width, radius)


def region_image(answers: Doubles, theme: Theme) -> QImage:
    """The decision regions, each in its class's colour, and deeper where the network is surer."""
    side, _, units = answers.shape
    sure = abs(2 * answers[..., 0] - 1) if units == 1 else answers.max(axis=-1)
    shares = np.linspace(FAINTEST, STRONGEST, 32)[:, None] * (DARK_GAIN if theme.dark else 1)
    colors = np.array([theme.series(kind).color.getRgb() for kind in range(max(units, 2))])
    table = (colors[:, None] * shares + np.array(theme.surface.getRgb()) * (1 - shares)).round()
    pixels = table.astype(np.uint8)[classes_of(answers), (sure.clip(0, 1) * 31).astype(int)]
    upright = np.ascontiguousarray(pixels[::-1])
    image = QImage(upright.data, side, side, 4 * side, QImage.Format.Format_RGBX8888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def line_marks(classification: Classification, theme: Theme) -> list[Mark]:
    """Each boundary, with an arrow along the weights, to the side on which the unit is on."""
    box = classification.box
    marks: list[Mark] = [
        Line(*box.crossing(each.normal, each.offset).T, strength=0.4, dash=DASHED)
        for each in classification.earlier
    ]
    span = np.array([box.right - box.left, box.top - box.bottom])
    for number, each in enumerate(classification.boundaries):
        ends = box.crossing(each.normal, each.offset)
        color: QColor = theme.text if each.is_output else theme.series(2 + number % 4).color
        name, dash = ("", ()) if each.is_output else (each.name, theme.series(number).dash)
        marks.append(Line(*ends.T, color=color, name=name, dash=dash, width=1.25))
        if len(ends) == 2:
            middle, heading = ends.mean(axis=0), each.normal * span
            tip = middle + 0.13 * span * heading / np.hypot(*heading)
            marks.append(Arrow(*np.array([middle, tip]).T, color=color))
    return marks


def point_marks(
    classification: Classification, points: Doubles, current: str, theme: Theme
) -> list[Mark]:
    size = POINT_SIZE if len(points) <= 60 else 1
    marks: list[Mark] = []
    if current in classification.names:
        x, y = points[list(classification.names).index(current), :, None]
        marks.append(Rings(x, y, color=theme.selection, size=3 * size, width=2))
    for kind, name in enumerate(classification.class_names):
        own = np.flatnonzero(classification.classes == kind)
        labels = [f"{classification.names[each]}: class {name}" for each in own.tolist()]
        color, marker = theme.series(kind).color, theme.series(kind).marker
        marks.append(
            Points(*points[own].T, color=color, name=name, marker=marker, size=size, labels=labels)
        )
    return [*marks, Rings(*points[classification.wrong].T, name="wrong", size=2.2 * size)]


Events = dict[str, dict[str, Any]]
Edit = Callable[[Project], Project]
REMOVE = "remove"


def events_of(project: Project, environment: str) -> Events | None:
    """None for an environment that is not written out in the project."""
    found = project.spec.environments.get(environment)
    return found.events if isinstance(found, Patterns) else None


def unused_name(events: Events) -> str:
    return next(name for number in count(1) if (name := f"p{number}") not in events)


def place_point(environment: str, name: str, x: float, y: float, kind: int) -> Edit:
    """Move the point of this name or, if there is none, add one of this class."""

    def place(project: Project, events: Events) -> Events:
        layout = layout_of(project)
        inputs, target = input_and_target(layout)
        units = layout.layers[target].count
        pattern = [kind] if units == 1 else [int(unit == kind) for unit in range(units)]
        # A new point needs whatever other patterns and labels the environment has.
        event = events.get(name) or next(iter(events.values())) | {target: pattern}
        return events | {name: event | {inputs: [x, y]}}

    return _edit(environment, place)


def remove_point(environment: str, name: str) -> Edit:
    def remove(project: Project, events: Events) -> Events:
        if len(events) == 1:
            raise PlusphaseError("The last point cannot be removed: add another first.")
        return {each: event for each, event in events.items() if each != name}

    return _edit(environment, remove)


def _edit(environment: str, change: Callable[[Project, Events], Events]) -> Edit:
    def edit(project: Project) -> Project:
        if (events := events_of(project, environment)) is None:
            raise PlusphaseError(f"The points of {environment} are not written in the project.")
        wanted = change(project, events)
        edited = project.edit({f"environments.{environment}.events": wanted})
        if events_of(edited, environment) != wanted:
            raise PlusphaseError(f"One of the project's choices sets this point of {environment}.")
        return edited

    return edit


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
