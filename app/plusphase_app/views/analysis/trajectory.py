"""A layer's state over time, in the plane of its first two principal components.

The path follows trials that are stepped through, or else the first sequence. It needs a hidden or
target layer.
"""

from collections import deque
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from plusphase.analysis.activity import Activity, Groups, activity_in
from plusphase.analysis.components import Components, principal_components
from plusphase.arrays import Floats
from plusphase.environments.events import NAME
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Arrow, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.cluster.group_labels import GroupColors
from plusphase_app.views.cluster.scatter import scatter
from plusphase_app.views.options import ShownEvents, one_of

MOST_STATES = 300


class TrajectoryOptions(ShownEvents):
    layer: str | None = param(None, "The layer; by default, the first hidden.", refers="layers")
    label: str | None = param(None, "The events' label that colours the states.")
    steps: int = param(4, "How many of the latest steps the path shows.", 1, 100)


@dataclass(frozen=True, eq=False)
class States:
    """A layer's states after the first events of an environment, in their order."""

    components: Components
    activity: Activity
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


class TrajectoryView(CanvasView[PlotCanvas]):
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
            self.canvas.set_plots(Plot(Axis("PC1"), Axis("PC2"), hint=self.hint))
            return
        self._follow(snapshot, layer)
        components, labels = states.components, states.activity.labels
        self.path = components.scores[: min(states.first_sequence, options.steps + 1)]
        if self._visited:
            self.path = components.project(self._visited)
        groups = Groups.of(labels[self.labels.offer(labels, options.label)])
        plot = scatter(components, GroupColors(groups, self.theme), legend=True)
        marks = list(plot.marks)
        for age, (start, end) in enumerate(reversed(list(pairwise(self.path)))):
            short_of_end = np.array([start, start + 0.97 * (end - start)])
            marks.append(Arrow(*short_of_end.T, width=1.2, strength=max(1 - age / 5, 0.3)))
        last = "now" if self._visited else f"step {len(self.path)} of the first sequence"
        marks.append(Points(*self.path[-1:].T, size=1.3, name=last))
        # States on one line would otherwise lie on the x axis, among its ticks.
        up = plot.y if components.explained[1] > 1e-6 else replace(plot.y, low=-1, high=1)
        self.canvas.set_plots(replace(plot, y=up, marks=marks))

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

    def tabulate(self, states: States) -> Log:
        texts = {NAME: states.activity.names, **states.activity.labels}
        first, second = states.components.scores.T
        columns = {name: np.array(each, object) for name, each in texts.items()}
        return Log({**columns, "component 1": first, "component 2": second})


def _states(sim: Simulation, layer: str, options: TrajectoryOptions) -> States:
    events = sim.events(options.environment)
    kept = slice(MOST_STATES)
    start = replace(events, patterns=events.patterns[kept], starts=events.starts[kept])
    outcome = sim.test(start, score=False)
    activity = activity_in(outcome, layer)
    activity.label_name(options.label)  # refuses one that the events lack
    # An environment that responds has made its events only now.
    later = np.flatnonzero(outcome.events.starts[kept][1:])
    length = int(later[0]) + 1 if len(later) else len(start)
    return States(principal_components(activity.values), activity, length)
