"""Pictures for the command line, drawn by the views' own code, without a display."""

from __future__ import annotations

import os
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
    from plusphase_app.plotting.plot import Plot
    from plusphase_app.theme import Theme
    from plusphase_app.views.analysis.panels import Method, Panel

    Draw = Callable[[QPainter, QRectF, Theme], object]
    Provenance = Mapping[str, object]

SIZE = 900, 560
PANEL_SIDE = 620
LEAF_HEIGHT = 15
MOST_NAMED_LEAVES = 250


def check_picture(path: Path) -> None:
    """Call it before the work that a picture is to show: it refuses what could not be drawn."""
    from plusphase.files.outputs import PICTURE, check_output
    from plusphase_app.window.launch import check_system

    if path.suffix.casefold() not in (".png", ".svg", ".pdf"):
        raise PlusphaseError(f"{path}: a picture's name should end in .png, .svg or .pdf.")
    check_output(path, PICTURE)
    # Windows and macOS always have a display, and find their fonts only through it.
    if sys.platform not in ("win32", "darwin"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()


def plot_batch(batch: Batch, path: Path) -> None:
    from plusphase_app.views.graph.figure import batch_plots

    made = batch.provenance | {"seed": batch.runs[0].seed, "runs": len(batch.runs)}
    made["outcome"] = batch.coverage if len(batch.runs) > 1 else batch.divergence
    _save_plots(path, lambda theme: batch_plots(batch, theme), made)


def plot_sweep(sweep: Sweep, measure: str, path: Path) -> None:
    from plusphase_app.views.sweep.figure import SweepFigure

    _save_plots(path, lambda theme: [SweepFigure(sweep, measure).plot(theme)], sweep.provenance)


def plot_experiment(found: ExperimentResults, path: Path) -> None:
    from plusphase_app.views.experiment.figure import ExperimentCanvas, ExperimentFigure

    figure = ExperimentFigure(found)
    size = SIZE if figure.panel_count == 1 else (1200, 360 + 140 * min(figure.panel_count, 4))

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        canvas = ExperimentCanvas()
        canvas.show_figure(figure, theme)
        canvas.draw(painter, rect, theme)

    _save(path, size, draw, found.provenance)


def plot_analysis(panels: Sequence[Panel], method: Method, path: Path, made: Provenance) -> None:
    """A dendrogram grows as tall as it must to name each leaf, unless there are very many."""
    from plusphase_app.views.analysis.canvas import AnalysisCanvas

    height, leaves = PANEL_SIDE, len(panels[0].analysis.activity.names)
    if method == "dendrogram" and leaves <= MOST_NAMED_LEAVES:
        height = max(height, LEAF_HEIGHT * (leaves + 6))

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        canvas = AnalysisCanvas(theme)
        canvas.change(panels=panels, method=method)
        canvas.paint_picture(painter, rect)

    _save(path, (PANEL_SIDE * len(panels), height), draw, made)


def _save_plots(path: Path, plots: Callable[[Theme], Sequence[Plot]], made: Provenance) -> None:
    from plusphase_app.plotting.plot_canvas import PlotCanvas

    def draw(painter: QPainter, rect: QRectF, theme: Theme) -> None:
        PlotCanvas().draw_plots(painter, rect, plots(theme), theme=theme)

    _save(path, SIZE, draw, made)


def _save(path: Path, size: tuple[int, int], draw: Draw, made: Provenance) -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtWidgets import QApplication

    from plusphase.files.outputs import write_output
    from plusphase.simulation.provenance import caption
    from plusphase_app.painting.picture_files import Drawing
    from plusphase_app.theme import Theme

    if QApplication.instance() is None:
        QApplication(["plusphase"])
    theme = Theme()
    drawing = Drawing(
        lambda painter, rect: draw(painter, rect, theme), QSize(*size), theme, made, caption(made)
    )
    write_output(path, drawing.content(path.suffix))
