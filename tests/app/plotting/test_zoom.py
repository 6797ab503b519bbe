import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from tests.support.mouse import wheel

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def rising(top=10, label="x", **more):
    return Plot(Axis(label), Axis("y"), [Line([0, top], [0, top])], **more)


def drag(canvas, start, stop, keys=PLAIN):
    for kind, point, button, held in (
        (QEvent.Type.MouseButtonPress, start, LEFT, LEFT),
        (QEvent.Type.MouseMove, stop, NONE, LEFT),
        (QEvent.Type.MouseButtonRelease, stop, LEFT, NONE),
    ):
        QApplication.sendEvent(canvas, QMouseEvent(kind, point, point, button, held, keys))
    canvas.grab()


def press(canvas, text):
    drag(canvas, *[canvas.button_rect(text).center()] * 2)


def ends(canvas):
    paper = canvas.paper
    return pytest.approx([paper.x.low, paper.x.high, paper.y.low, paper.y.high])


def test_a_zoom_is_about_the_pointer_and_outlasts_new_data_until_reset(shown):
    canvas = shown(rising(label="trial of epoch 9"))
    wheel(canvas, canvas.paper.to_pixel(5, 2.5), 1)
    assert ends(canvas) == [1, 9, 0.5, 8.5]
    canvas.set_plots(rising(100, "trial of epoch 10"))
    canvas.grab()
    assert ends(canvas) == [1, 9, 0.5, 8.5]
    press(canvas, "Reset")
    assert ends(canvas) == [0, 100, 0, 100]


def test_over_an_axis_only_that_zooms_and_zooming_out_follows_the_data_again(shown):
    canvas = shown(rising())
    below = canvas.paper.to_pixel(5, 0) + QPointF(0, 10)
    wheel(canvas, below, 1)
    assert ends(canvas) == [1, 9, 0, 10]
    wheel(canvas, below, -3)
    assert canvas.zoom_of() == (None, None)


@pytest.mark.parametrize(
    ("editable", "keys", "pans"), [(False, PLAIN, True), (True, PLAIN, False), (True, SHIFT, True)]
)
def test_a_drag_pans_unless_it_belongs_to_the_view(shown, editable, keys, pans):
    canvas, heard = shown(rising(editable=editable)), []
    canvas.dragged.connect(heard.append)
    drag(canvas, canvas.paper.to_pixel(5, 5), canvas.paper.to_pixel(3, 4), keys)
    assert ends(canvas) == ([2, 12, 1, 11] if pans else [0, 10, 0, 10])
    assert bool(heard) != pans


def test_a_log_axis_spaces_decades_evenly_and_zero_leaves_the_plot(shown):
    canvas = shown(Plot(marks=[Line([0, 1, 2, 3], [100, 10, 1, 0], width=2)]))
    press(canvas, "log y")
    paper, image = canvas.paper, canvas.grab().toImage()
    assert (paper.y.low, paper.y.high) == (1, 100)
    assert paper.y.pixel(10) == pytest.approx(paper.rect.center().y())
    assert image.pixelColor(paper.to_pixel(1, 10).toPoint()) == canvas.theme.text
    assert image.pixelColor(paper.to_pixel(2.5, 1.02).toPoint()) != canvas.theme.text


def test_data_of_both_signs_get_no_log_axis(shown):
    canvas = shown(Plot(marks=[Line([0, 1], [-1, 1])]))
    assert canvas.button_rect("log x")
    with pytest.raises(StopIteration):
        canvas.button_rect("log y")


def test_a_line_keeps_its_slope_far_into_a_zoom(shown):
    canvas = shown(Plot(marks=[Line([0, 10], [0, 5], width=2)]))
    canvas.set_zoom(x=(2, 2.01), y=(1, 1.01))
    image = canvas.grab().toImage()
    assert image.pixelColor(canvas.paper.to_pixel(2.008, 1.004).toPoint()) == canvas.theme.text


def test_a_long_curve_keeps_its_spike_at_any_zoom(shown):
    y = np.zeros(100_000)
    y[54_321] = 1
    canvas = shown(Plot(marks=[Line(np.arange(100_000), y, width=2)]))
    for x in (None, (54_000, 55_000), None):
        canvas.set_zoom(x=x)
        image, spot = canvas.grab().toImage(), canvas.paper.to_pixel(54_321, 0.9).toPoint()
        near = [image.pixelColor(spot + QPoint(n, 0)) for n in range(-8, 9)]
        assert canvas.theme.text in near


def test_plots_on_one_canvas_zoom_apart(qtbot):
    def draw(painter, rect):
        for key in (0, 1):
            canvas.draw_plots(painter, QRectF(300 * key, 0, 300, 300), [rising()], key)

    qtbot.addWidget(canvas := PlotCanvas(draw))
    canvas.resize(600, 300)
    canvas.grab()
    wheel(canvas, QPointF(450, 150), 2)
    assert canvas.zoom_of(0) == (None, None)
    assert None not in canvas.zoom_of(1)


def test_zooming_in_stops_while_an_axis_of_whole_numbers_still_shows_two(shown):
    canvas = shown(Plot(Axis("epoch", whole=True), marks=[Line([0, 100], [0, 1])]))
    wheel(canvas, canvas.paper.rect.center(), 60)
    assert ends(canvas) == [49, 51, 0.49995, 0.50005]
