"""The confusion matrix: for each class of event, how often each answer is given."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.confusion import Confusion, confusion
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_cell_texts, draw_grid
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents


class ConfusionOptions(ShownEvents):
    layer: str | None = param(None, "The target layer; by default, the first.", refers="layers")


class Matrix(PlotCanvas):
    """Right answers are blue and mistakes warm, deeper with their share of the row."""

    def __init__(self) -> None:
        super().__init__()
        self.result: Confusion | None = None
        self.overlay = self._draw_cells

    def show_result(self, result: Confusion | None, hint: str) -> None:
        self.result = result
        if result is None:
            self.set_plots(Plot(Axis("answer"), Axis("right answer"), hint=hint))
            return
        ends, counts = (-0.5, len(result.classes) - 0.5), result.counts
        title = f"{result.accuracy:.1%} right: {np.trace(counts):,} of {counts.sum():,}"
        across = Axis("answer", *ends, names=result.classes)
        self.set_plots(
            Plot(across, Axis("right answer", *ends, names=result.classes[::-1]), (), title)
        )

    @staticmethod
    def _grid(rect: QRectF, result: Confusion) -> Grid:
        return Grid(rect, *result.counts.shape)

    def _draw_cells(self, painter: QPainter, paper: Paper) -> None:
        if self.result is None:
            return
        counts, grid = self.result.counts, self._grid(paper.rect, self.result)
        # The root makes a single mistake visible beside a full diagonal.
        depth = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))
        depth = np.where(np.eye(len(counts)), -0.8 * depth, depth)
        pixels = ColorScale(-1, 1).pixels(depth[::-1], paper.theme)
        draw_grid(painter, grid, pixels, paper.theme.surface)
        texts = [str(count or "") for count in counts[::-1].ravel().tolist()]
        draw_cell_texts(painter, grid, pixels, texts)

    def note_at(self, point: QPointF) -> Sequence[str]:
        result, paper = self.result, self.paper
        if (
            not (result and paper)
            or (cell := self._grid(paper.rect, result).index_at(point)) is None
        ):
            return ()
        row, answer = divmod(cell, len(result.classes))
        counts = result.counts[-1 - row]
        heading = f"{result.classes[-1 - row]} answered as {result.classes[answer]}"
        return heading, f"{counts[answer]:,} of {counts.sum():,} events"


class ConfusionView(CanvasView[Matrix]):
    Options = ConfusionOptions
    options: ConfusionOptions
    result: Confusion | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Matrix())
        self.environments = self.bar.chooser("The events to test", self.refresh_wanted.emit)
        self.bar.row.addStretch()

    def refresh(self, snapshot: Snapshot) -> None:
        spec, layer = snapshot.project.spec, self.options.layer
        default = self.options.environment or spec.training_environment
        chosen = self.environments.offer(spec.environments, default)
        self.session.ask(
            self,
            lambda sim: confusion(sim, layer, chosen),
            about=(snapshot.weights_version, chosen),
        )
        self.canvas.show_result(self.result, self.hint)

    def table(self) -> Log | None:
        if self.result is None:
            return None
        classes = self.result.classes
        columns = zip(classes, self.result.counts.T, strict=True)
        given = {f"answered {name}": column for name, column in columns}
        return Log({"right answer": np.array(classes, object), **given})
