"""The confusion matrix: for each class of event, how often each answer is given.

It needs a target layer.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from plusphase.analysis.confusion import Confusion, confusion
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Cells
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents


class ConfusionOptions(ShownEvents):
    layer: str | None = param(None, "The target layer; by default, the first.", refers="layers")


def confusion_plot(result: Confusion) -> Plot:
    """Right answers are blue and mistakes warm, deeper with their share of the row."""
    ends, counts = (-0.5, len(result.classes) - 0.5), result.counts
    # The root makes a single mistake visible beside a full diagonal.
    depth = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))
    depth = np.where(np.eye(len(counts)), -0.8 * depth, depth)
    texts = [str(count or "") for count in counts[::-1].ravel().tolist()]
    return Plot(
        Axis("the network's answer", *ends, brief="answer", names=result.classes),
        Axis("right answer", *ends, names=result.classes[::-1]),
        [Cells(ends, ends, depth[::-1], ColorScale(-1, 1), texts=[texts], ruled=True)],
        f"{result.accuracy:.1%} right: {np.trace(counts):,} of {counts.sum():,} "
        f"in {result.environment}",
    )


class ConfusionView(CanvasView[PlotCanvas]):
    Options = ConfusionOptions
    options: ConfusionOptions
    result: Confusion | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(note=self._note))
        (self.environments,) = self.add_choosers("The events to test")

    def refresh(self, snapshot: Snapshot) -> None:
        spec, layer = snapshot.project.spec, self.options.layer
        default = self.options.environment or spec.training_environment
        chosen = self.environments.offer(spec.environments, default)
        about = snapshot.weights_version, chosen
        self.session.ask(self, lambda sim: confusion(sim, layer, chosen), about=about)
        if self.result is None:
            self.canvas.set_plots(
                Plot(Axis("the network's answer"), Axis("right answer"), hint=self.hint)
            )
        else:
            self.canvas.set_plots(confusion_plot(self.result))

    def _note(self, point: QPointF) -> Sequence[str]:
        result, paper = self.result, self.canvas.paper
        if not (result and paper and paper.rect.contains(point)):
            return ()
        answer, row = np.clip(paper.to_data(point), 0, len(result.classes) - 1).round().astype(int)
        counts = result.counts[-1 - row]
        heading = f"{result.classes[-1 - row]} answered as {result.classes[answer]}"
        return heading, f"{counts[answer]:,} of {counts.sum():,} events"

    def tabulate(self, result: Confusion) -> Log:
        columns = zip(result.classes, result.counts.T, strict=True)
        given = {f"answered {name}": column for name, column in columns}
        return Log({"right answer": np.array(result.classes, object), **given})
