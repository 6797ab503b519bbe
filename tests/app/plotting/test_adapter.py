import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsView

from plusphase.files.outputs import PICTURE, kind_of
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.picture_files import Drawing
from plusphase_app.plotting.adapter.axes import ThemedAxis
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Picture
from plusphase_app.plotting.plot import Plot


def tick_labels(canvas):
    """For each axis, the place and text of each label that pyqtgraph draws."""
    image = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        return {
            axis.orientation: [
                (axis.mapRectToScene(rect), text)
                for rect, _, text in axis.generateDrawSpecs(painter)[2]
            ]
            for axis in canvas.findChild(QGraphicsView).scene().items()
            if isinstance(axis, ThemedAxis) and axis.isVisible()
        }


@pytest.mark.parametrize("size", [(220, 130), (900, 500)])
@pytest.mark.parametrize(
    "axis",
    [
        Axis("a", -4, 4),
        Axis("a", 0, 2_000_000),
        Axis("a", 1000.001, 1000.002),
        Axis("a", log=True, high=1e9),
        Axis("a", -0.5, 99.5, names=[f"unit {n}" for n in range(100)]),
    ],
)
def test_tick_labels_are_distinct_apart_and_inside(shown, axis, size):
    canvas = shown(Plot(axis, axis, [Line([1, 2], [1, 2])]), size=size)
    for labels in tick_labels(canvas).values():
        assert len({text for _, text in labels}) == len(labels) >= 1
        assert all(QRectF(canvas.rect()).contains(rect) for rect, _ in labels)
        assert not any(a.intersects(b) for (a, _), (b, _) in combinations(labels, 2))


def test_a_step_is_kept_and_a_short_axis_has_two_ticks(shown):
    labels = tick_labels(shown(Plot(Axis("", 0, 180, step=45), Axis("", -4, 4)), size=(300, 80)))
    assert [text for _, text in labels["bottom"]] == ["0", "45", "90", "135", "180"]
    assert [text for _, text in labels["left"]] == ["−4", "4"]


def test_svg_and_pdf_hold_no_bitmap(shown):
    picture = Picture((0, 1), (0, 1), np.eye(3), ColorScale(), label="weight")
    canvas = shown(Plot(marks=[picture, Line([0, 1], [0, 1], name="line")]))
    drawing = Drawing(canvas.paint_picture, QSize(600, 400), canvas.theme, {"project": "p"})
    svg, pdf = drawing.svg(), drawing.pdf()
    assert b">weight<" in svg
    assert b"<image" not in svg
    assert b"/Subtype /Image" not in pdf
    assert kind_of(pdf) == PICTURE


def test_pyqtgraph_is_imported_with_the_canvas_and_not_with_the_window():
    script = (
        "import sys, plusphase_app.window.main_window; assert 'pyqtgraph' not in sys.modules;"
        "import plusphase_app.plotting.plot_canvas; assert 'pyqtgraph' in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_few_names_are_staggered_before_any_is_left_out(shown):
    names = ["cat", "cat, medium", "cat, large", "dog", "Olive"]
    canvas = shown(Plot(Axis("cue", -0.5, 4.5, names=names), Axis("y")), size=(290, 500))
    labels = tick_labels(canvas)["bottom"]
    assert [text for _, text in labels] == names
    assert not any(a.intersects(b) for (a, _), (b, _) in combinations(labels, 2))


@pytest.mark.parametrize("size", [(750, 600), (1100, 450)])
def test_a_grid_of_six_panels_keeps_pairs_together(shown, size):
    plots = [Plot(Axis("x"), Axis("y"), [Line([1, 2], [1, 2])], f"panel {n}") for n in range(6)]
    places = [paper.rect for paper in shown(*plots, size=size).drawn.papers]
    beside = [a.top() == b.top() for a, b in zip(places[::2], places[1::2], strict=True)]
    under = [a.left() == b.left() for a, b in zip(places[::2], places[1::2], strict=True)]
    assert all(beside) != all(under)
