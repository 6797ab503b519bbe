"""A layer's weight vectors among the inputs, or as colours if that is what the inputs are.

It needs a projection from an input layer.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF

from plusphase.analysis.components import Components, principal_components
from plusphase.arrays import Doubles, Flags
from plusphase.environments.events import Events
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.plotting.readout import nearest_point
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.map.marks import ColoredUnits, MeshLines, ScaledPoints, VoronoiCell
from plusphase_app.views.options import ShownEvents, input_projection

COLOURS = ["red", "green", "blue"]
MOST_POINTS = 400
MOST_REGIONS = 16
MOST_MARKED = 200
"""A mesh of more units is drawn without a dot for each."""
TRAIL = 300


class MapOptions(ShownEvents):
    projection: str | None = param(
        None, "The weights to show; by default, the first from an input.", refers="projections"
    )
    mesh: bool | None = param(
        None, "Join units that are neighbours in their layer. Auto: if it has rows and columns."
    )


@dataclass(frozen=True, eq=False)
class InputSpace:
    """Some inputs, and the plane in which they are drawn."""

    points: Doubles
    components: Components | None
    """The projection onto the plane, unless the input layer has two units."""

    def project(self, vectors: ArrayLike) -> Doubles:
        return self.components.project(vectors) if self.components else np.asarray(vectors, float)

    def axes(self, names: list[str]) -> tuple[Axis, Axis]:
        """Fixed ranges, so that only the weights move. Inputs from 0 to 1 get that square."""
        flat = self.project(self.points)
        low, high = flat.min(axis=0), flat.max(axis=0)
        if not self.components and low.min() > -0.1 and high.max() < 1.1:
            low, high = np.zeros(2), np.ones(2)
        middle, reach = (low + high) / 2, 0.56 * ((high - low).max() or 1)
        if self.components or not names:
            names = [f"{'component' if self.components else 'input'} {n}" for n in (1, 2)]
        x, y = (Axis(n, m - reach, m + reach) for n, m in zip(names, middle.tolist(), strict=True))
        return x, y


class MapView(CanvasView[PlotCanvas]):
    Options = MapOptions
    options: MapOptions
    result: InputSpace | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(), self._pressed, self._present)
        self._trail: deque[tuple[int, Doubles]] = deque(maxlen=TRAIL)
        self._trail_of: object = None
        self._places: Doubles | None = None
        self._winner: int | None = None

    def _read_weights(self, snapshot: Snapshot) -> None:
        layout, frame = snapshot.layout, snapshot.frame
        name = input_projection(layout, self.options.projection)
        ends = layout.projections[name]
        self._sender, self._receiver = ends.sender, ends.receiver
        self._inputs, self._layer = layout.layers[ends.sender], layout.layers[ends.receiver]
        self._shows_colours = [name.casefold() for name in self._inputs.units] == COLOURS
        self.vectors = np.nan_to_num(snapshot.weights.matrix(name)).astype(float)
        self._intact: Flags = ~frame.lesioned[layout.spans[ends.receiver]]
        act = frame.values(ends.receiver)
        self._winner = int(act.argmax()) if self.session.trial_is_watched and act.any() else None

    def refresh(self, snapshot: Snapshot) -> None:
        self._read_weights(snapshot)
        if self._shows_colours:
            self._places = None
            self.canvas.set_plots(self._colour_plot())
            return
        sender, environment = self._sender, self.options.environment

        def gather(sim: Simulation) -> InputSpace:
            points = sim.events(environment).pattern(sender).astype(float)
            if len(points) > MOST_POINTS:
                points = np.random.default_rng(0).choice(points, MOST_POINTS, replace=False)
            return InputSpace(
                points, None if points.shape[1] == 2 else principal_components(points)
            )

        project = snapshot.project
        self.session.ask(
            self, gather, about=(snapshot.run_id, project.spec.environments, project.files)
        )
        space = self.result
        if space is None or space.points.shape[1] != self._inputs.count:
            self._places = None
            self.canvas.set_plots(Plot(hint=self.hint, square=True))
            return
        self._places = places = space.project(self.vectors)
        mesh = min(self._layer.size) > 1 if self.options.mesh is None else self.options.mesh
        marks = (
            self._mesh(space, places) if mesh else self._competing_units(snapshot, space, places)
        )
        marks += self._trial_marks(snapshot, space, places)
        across, up = space.axes(self._inputs.units)
        self.canvas.set_plots(
            Plot(across, up, marks, square=True, editable=self._inputs.count == 2)
        )

    def _units(self, places: Doubles, which: Flags, **look: object) -> ScaledPoints:
        names, units = self._layer.units, np.flatnonzero(which).tolist()
        labels = [names[unit] if names else f"{self._receiver} {unit}" for unit in units]
        return ScaledPoints(*places[which].T, labels=labels, **look)  # type: ignore[arg-type]

    def _mesh(self, space: InputSpace, places: Doubles) -> list[Mark]:
        theme, (columns, rows) = self.theme, self._layer.size
        x, y = places.T.reshape(2, rows, columns)
        data = space.project(space.points).T
        marks: list[Mark] = [
            ScaledPoints(*data, color=theme.muted, strength=0.4, size=0.5, name="data")
        ]
        if columns > 1:
            name = "rows" if rows > 1 else "neighbours"
            marks.append(MeshLines(x, y, color=theme.color("blue"), width=0.8, name=name))
        if rows > 1:
            marks.append(
                MeshLines(x.T, y.T, color=theme.color("orange"), width=0.8, name="columns")
            )
        if len(places) <= MOST_MARKED:
            marks.append(self._units(places, self._intact, size=0.5, name="units"))
        return marks

    def _competing_units(
        self, snapshot: Snapshot, space: InputSpace, places: Doubles
    ) -> list[Mark]:
        """Each unit in a colour of its own, with the inputs that it would win."""
        theme, live = self.theme, np.flatnonzero(self._intact)
        if not len(live):
            return [ScaledPoints(*space.project(space.points).T, color=theme.muted, name="data")]
        weights = self.vectors[live]
        winners = live[((weights**2).sum(axis=1) - 2 * space.points @ weights.T).argmin(axis=1)]
        used, data = np.isin(np.arange(len(places)), winners), space.project(space.points)
        marks: list[Mark] = []
        if len(places) > MOST_REGIONS:
            marks.append(
                ScaledPoints(*data.T, color=theme.muted, strength=0.5, size=0.8, name="data")
            )
            marks.append(self._units(places, used, color=theme.accent, marker="d", name="weights"))
        else:
            colors = [theme.series(unit).color for unit in live.tolist()]
            trail = self._extend_trail(snapshot, space, places)
            if not space.components:
                marks += [
                    VoronoiCell(*places[live].T, index=i, color=c) for i, c in enumerate(colors)
                ]
            for unit, color in zip(live.tolist(), colors, strict=True):
                marks.append(
                    ScaledPoints(*data[winners == unit].T, color=color, strength=0.7, size=0.75)
                )
                marks.append(Line(*trail[:, unit].T, color=color, width=0.5))
            marks.append(ScaledPoints([], [], color=theme.muted, name="data"))
            marks.append(self._units(places, used, marker="d", size=1.45, name="weights"))
            for unit, color in zip(live.tolist(), colors, strict=True):
                only = used & (np.arange(len(places)) == unit)
                marks.append(self._units(places, only, color=color, marker="d", size=0.9))
        if (dead := self._intact & ~used).any():
            name = f"{dead.sum()} dead"
            marks.append(
                self._units(places, dead, color=theme.text, marker="x", size=1.6, name=name)
            )
        return marks

    def _extend_trail(self, snapshot: Snapshot, space: InputSpace, places: Doubles) -> Doubles:
        """[moment, unit, 2]: where the units were in the snapshots so far, less any undone."""
        if self._trail_of != (run := (snapshot.run_id, places.shape, space.points.tobytes())):
            self._trail_of = run
            self._trail.clear()
        while self._trail and self._trail[-1][0] >= snapshot.trials:
            self._trail.pop()
        if len(self._trail) == TRAIL:
            self._trail = deque(list(self._trail)[::2], TRAIL)
        self._trail.append((snapshot.trials, places))
        return np.array([each for _, each in self._trail])

    def _trial_marks(self, snapshot: Snapshot, space: InputSpace, places: Doubles) -> list[Mark]:
        """The selected unit, and the present input joined to its winner."""
        theme, selection, marks = self.theme, self.session.selection, list[Mark]()
        if selection and selection.layer == self._receiver and selection.unit is not None:
            marks.append(ScaledPoints(*places[[selection.unit]].T, color=theme.selection, size=1.5))
        if self._winner is not None:
            shown = space.project([snapshot.frame.values(self._sender)])
            marks += [
                Line(*np.vstack((shown, places[self._winner])).T, color=theme.bad),
                ScaledPoints(*shown.T, color=theme.bad, marker="star", size=1.7, name="input"),
            ]
        return marks

    def _colour_plot(self) -> Plot:
        columns, rows = self._layer.size
        across, up = (0.5, columns + 0.5), (0.5, rows + 0.5)
        rgba = (255 * np.column_stack((self.vectors.clip(0, 1), self._intact))).round()
        pixels = rgba.astype(np.uint8).reshape(rows, columns, 4)
        return Plot(
            Axis("column", *across, whole=True, bounded=True),
            Axis("row", *up, whole=True, bounded=True),
            [ColoredUnits(across, up, rgba=pixels, winner=self._winner)],
            "Weights as colours",
            square=min(columns, rows) > 1,
        )

    def _pressed(self, point: QPointF) -> None:
        paper, unit = self.canvas.paper, None
        if paper is None or not paper.rect.contains(point):
            return
        if self._shows_colours:
            column, row = np.clip(paper.to_data(point), 1, self._layer.size).round().astype(int) - 1
            unit = int(row * self._layer.size[0] + column)
        elif self._places is not None:
            unit = nearest_point(Mark(*self._places.T), paper, point)
        if unit is None:
            self._present(point)
        else:
            self.session.select(self._receiver, unit)

    def _present(self, point: QPointF) -> None:
        paper = self.canvas.paper
        if paper and paper.rect.contains(point) and self._inputs.count == 2:
            patterns = {self._sender: [paper.to_data(point)]}
            self.session.show(
                lambda sim: sim.trace(Events.of(sim.layout, ["clicked"], patterns), 0),
                animate=False,
            )

    def table(self) -> Log | None:
        row, column = np.divmod(np.arange(self._layer.count), self._layer.size[0])
        names = unit_names(self._inputs)
        weights = {f"from {name}": each for name, each in zip(names, self.vectors.T, strict=True)}
        return Log({"unit": np.arange(len(row)), "column": column + 1, "row": row + 1, **weights})
