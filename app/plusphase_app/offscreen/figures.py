"""Figures of results, drawn by the views' own code, without a display."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    from PySide6.QtCore import QRectF
    from PySide6.QtGui import QPainter

    from plusphase.runs.batch import Batch
    from plusphase.runs.experiments.results import ExperimentResults
    from plusphase.runs.sweeps.results import Sweep
    from plusphase_app.painting.picture_files import Drawing
    from plusphase_app.plotting.plot import Plot
    from plusphase_app.theme import Theme
    from plusphase_app.views.cluster.panels import Method, Panel

    Draw = Callable[[QPainter, QRectF, Theme], object]
    Provenance = Mapping[str, object]

SIZE = 900, 560
PANEL_SIDE = 620
LEAF_HEIGHT = 15
MOST_NAMED_LEAVES = 250


def picture_suffix(path: Path) -> str:
    if (suffix := path.suffix.casefold()) not in (".png", ".svg", ".pdf"):
        raise PlusphaseError(f"{path}: a picture's name should end in .png, .svg or .pdf.")
    return suffix


def check_drawing() -> None:
    """Say which system libraries are missing, before Qt would abort."""
    from plusphase_app.window.launch import check_system

    check_system(offscreen=True)


def start_drawing() -> None:
    from PySide6.QtWidgets import QApplication

    if QApplication.instance() is None:
        # Windows and macOS always have a display, and find their fonts only through it.
        has_display = sys.platform in ("win32", "darwin")
        QApplication(["plusphase", *(() if has_display else ("-platform", "offscreen"))])


def batch_figure(batch: Batch) -> Drawing:
    from plusphase_app.views.graph.figure import batch_plots

    made = batch.provenance | {"seed": batch.runs[0].seed, "runs": len(batch.runs)}
    made["outcome"] = batch.coverage if len(batch.runs) > 1 else batch.divergence
    return _plots(lambda theme: batch_plots(batch, theme), made)


def sweep_figure(sweep: Sweep, measure: str) -> Drawing:
    from plusphase_app.views.sweep.figure import SweepFigure

    return _plots(lambda theme: [SweepFigure(sweep, measure).plot(theme)], sweep.provenance)


def experiment_figure(found: ExperimentResults, measures: Sequence[str] = ()) -> Drawing:
    from plusphase_app.views.experiment.figure import ExperimentCanvas, ExperimentFigure

    figure = ExperimentFigure(found, measures)
    size = SIZE if figure.panel_count == 1 else (1200, 360 + 140 * min(figure.panel_count, 4))

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        canvas = ExperimentCanvas()
        canvas.show_figure(figure, theme)
        canvas.draw(painter, rect, theme)

    return _drawing(size, draw, found.provenance)


def analysis_figure(panels: Sequence[Panel], method: Method, made: Provenance) -> Drawing:
    """A dendrogram grows as tall as it must to name each leaf, unless there are very many."""
    from plusphase_app.views.cluster.canvas import ClusterCanvas

    height, leaves = PANEL_SIDE, len(panels[0].analysis.activity.names)
    if method == "dendrogram" and leaves <= MOST_NAMED_LEAVES:
        height = max(height, LEAF_HEIGHT * (leaves + 6))

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        canvas = ClusterCanvas(theme)
        canvas.change(panels=panels, method=method)
        canvas.paint_picture(painter, rect)

    return _drawing((PANEL_SIDE * len(panels), height), draw, made)


def _plots(plots: Callable[[Theme], Sequence[Plot]], made: Provenance) -> Drawing:
    from plusphase_app.plotting.plot_canvas import PlotCanvas

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        PlotCanvas().draw_plots(painter, rect, plots(theme), theme=theme)

    return _drawing(SIZE, draw, made)


def _drawing(size: tuple[int, int], draw: Draw, made: Provenance) -> Drawing:
    from PySide6.QtCore import QSize

    from plusphase.simulation.provenance import caption
    from plusphase_app.painting.picture_files import Drawing
    from plusphase_app.theme import Theme

    start_drawing()
    theme = Theme()
    return Drawing(
        lambda painter, rect: draw(painter, rect, theme), QSize(*size), theme, made, caption(made)
    )
