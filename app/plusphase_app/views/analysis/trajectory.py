"""A layer's state over time, in the plane of its first two principal components."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from plusphase.analysis.components import Components, principal_components
from plusphase.arrays import Doubles, Floats
from plusphase.errors import PlusphaseError, unknown
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Arrow, Mark, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.cluster.group_labels import PointLabels
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents, one_of

MOST_STATES = 300
MOST_GROUPS = 16


class TrajectoryOptions(ShownEvents):
    layer: str | None = param(None, "The layer; by default, the first hidden.", refers="layers")
    label: str | None = param(None, "The events' label that colours the states.")
    steps: int = param(4, "How many of the latest steps the path shows.", 1, 100)


@dataclass(frozen=True, eq=False)
class States:
    """A layer's states after the first events of an environment, in their order."""

    components: Components
    names: list[str]
    labels: dict[str, list[str]]
    first_sequence: int
    """The number of events in the first sequence."""

    def aligned_with(self, earlier: "States | None") -> "States":
        """These states with the components' signs of earlier ones, so the plot never flips."""
        own = self.components
        if earlier is None or earlier.components.axes.shape != own.axes.shape:
            return self
        signs = np.where((own.axes * earlier.components.axes).sum(axis=1) < 0, -1, 1)
        turned = replace(own, scores=own.scores * signs, axes=own.axes * signs[:, None])
        return replace(self, components=turned)

    def groups(self, label: str) -> dict[str, Doubles]:
        """The states under each value of a label, if it has few enough to tell apart."""
        values = np.array(self.labels.get(label, ()))
        distinct = sorted(np.unique(values).tolist(), key=lambda value: -len(value))
        few = distinct if len(distinct) <= MOST_GROUPS else []
        return {value: self.components.scores[values == value] for value in few}


class TrajectoryView(CanvasView[PlotCanvas]):
    """The path follows trials that are stepped through; otherwise it is the first sequence's."""

    Options = TrajectoryOptions
    options: TrajectoryOptions
    result: States | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        (self.labels,) = self.add_choosers("The label that colours the states")
        self._visited: deque[Floats] = deque(maxlen=self.options.steps + 1)
        self._last_trial: tuple[object, int] = None, 0
        self.path = np.zeros((0, 2))

    def refresh(self, snapshot: Snapshot) -> None:
        options, earlier = self.options, self.result
        layers = snapshot.layout.named("hidden") + snapshot.layout.named("target")
        layer = options.layer or one_of("hidden layer", None, layers)
        self.session.ask(
            self,
            lambda sim: _states(sim, layer, options).aligned_with(earlier),
            about=snapshot.weights_version,
        )
        states = self.result
        if states is None or states.components.mean.shape != snapshot.frame.values(layer).shape:
            self.canvas.set_plots(Plot(Axis("component 1"), Axis("component 2"), hint=self.hint))
            return
        self._follow(snapshot, layer)
        components, theme = states.components, self.theme
        self.path = components.scores[: min(states.first_sequence, options.steps + 1)]
        if self._visited:
            self.path = components.project(self._visited)
        label = self.labels.offer(states.labels, options.label)
        groups, marks = states.groups(label), list[Mark]()
        for index, (value, scores) in enumerate(groups.items()):
            look = theme.series(index)
            marks.append(
                Points(*scores.T, color=look.color, marker=look.marker, size=0.85, name=value)
            )
        marks = marks or [Points(*components.scores.T, color=theme.accent, labels=states.names)]
        marks.append(self._group_labels(groups, components.scores))
        for age, (start, end) in enumerate(reversed(list(pairwise(self.path)))):
            short_of_end = np.array([start, start + 0.97 * (end - start)])
            marks.append(Arrow(*short_of_end.T, width=1.2, strength=max(1 - age / 5, 0.3)))
        marks.append(Points(*self.path[-1:].T, size=1.3, name="now"))
        x, y = (Axis(f"component {n + 1} ({components.explained[n]:.0%})") for n in (0, 1))
        self.canvas.set_plots(Plot(x, y, marks))

    def _follow(self, snapshot: Snapshot, layer: str) -> None:
        frame = snapshot.frame
        if not self.session.trial_is_watched:
            self._visited.clear()
            return
        same_pass = snapshot.run_id, frame.training, frame.epoch
        if self._last_trial == (same_pass, frame.trial) and self._visited:
            self._visited.pop()
        elif self._last_trial != (same_pass, frame.trial - 1):
            self._visited.clear()
        self._last_trial = same_pass, frame.trial
        self._visited.append(frame.values(layer))

    def _group_labels(self, groups: dict[str, Doubles], scores: Doubles) -> PointLabels:
        """The name of each group that holds together, at its middle."""
        widest = scores.var(axis=0).sum() / 2
        middles = {
            name: np.median(own, axis=0)
            for name, own in groups.items()
            if own.var(axis=0).sum() < widest
        }
        colors = [self.theme.series(list(groups).index(name)).color for name in middles]
        x, y = np.reshape(list(middles.values()), (-1, 2)).T
        return PointLabels(x, y, texts=list(middles), colors=colors, filled=True)

    def tabulate(self, states: States) -> Log:
        texts = {"name": states.names, **states.labels}
        first, second = states.components.scores.T
        columns = {name: np.array(each, object) for name, each in texts.items()}
        return Log({**columns, "component 1": first, "component 2": second})


def _states(sim: Simulation, layer: str, options: TrajectoryOptions) -> States:
    events = sim.events(options.environment)
    if options.label and options.label not in events.labels:
        raise PlusphaseError(unknown("label", options.label, events.labels))
    kept = slice(MOST_STATES)
    start = replace(events, patterns=events.patterns[kept], starts=events.starts[kept])
    outcome = sim.test(start, score=False)
    events = outcome.events  # an environment that responds has made them only now
    later = np.flatnonzero(events.starts[kept][1:])
    return States(
        principal_components(outcome.act(layer)),
        list(events.names[kept]),
        {name: list(map(str, values[kept])) for name, values in events.labels.items()},
        int(later[0]) + 1 if len(later) else len(start),
    )
