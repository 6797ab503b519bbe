from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QSize, Qt

from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.picture_files import Drawing
from plusphase_app.painting.strokes import thinned
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Line, Picture, Points
from plusphase_app.plotting.plot import Plot


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(-(2.0**40), 2.0**40, width=32), st.floats(0, 2.0**40, width=32))
def test_an_axis_holds_its_data(least, span):
    low, high = Axis().ends(least, least + span)
    slack = (high - low) * 1e-5
    assert low - slack <= least <= least + span <= high + slack


def test_thinning_keeps_a_spike():
    x, y = np.linspace(0, 500, 100_000), np.zeros(100_000)
    y[54_321] = 7
    fewer_x, fewer_y = thinned(x, y, 4)
    assert len(fewer_x) < 300
    assert fewer_x[fewer_y.argmax()] == pytest.approx(x[54_321], abs=4)
    assert fewer_y.max() == 7


def test_a_thinned_curve_ends_at_its_last_value():
    x, y = np.linspace(0, 99, 1000), np.tile([0.0, 9, 1, 5], 250)
    assert [each[-1] for each in thinned(x, y, 4)] == [99, 5]


def test_the_legend_stays_with_a_square_plot_in_a_tall_pane(shown):
    marks = [Points([0, 1], [0, 1], name="data")]
    canvas = shown(Plot(marks=marks, square=True), size=(300, 900))
    for _ in range(2):
        assert 0 < canvas.paper.rect.top() - canvas.drawn.legend["data"].bottom() < 30
        canvas.grab()


def test_a_curve_is_drawn_where_the_paper_maps_it_and_bridges_gaps(shown):
    canvas = shown(Plot(marks=[Line([0, 1, 2, 3], [0.3, np.nan, 0.3, 1], width=3)]))
    image, paper = canvas.grab().toImage(), canvas.paper
    assert image.pixelColor(paper.to_pixel(1, 0.3).toPoint()) == canvas.theme.text
    assert paper.to_data(paper.to_pixel(1.5, 0.7)) == pytest.approx((1.5, 0.7))


def test_a_click_on_the_legend_hides_a_series_and_rescales(shown, qtbot):
    small, large = Line([0, 1], [0, 1], name="small"), Line([0, 1], [0, 100], name="large")
    canvas = shown(Plot(marks=[small, large]))
    for top in (1, 100):
        entry = canvas.drawn.legend["large"].center().toPoint()
        qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=entry)
        canvas.grab()
        assert canvas.paper.y.high == top


def test_the_pointer_reads_each_series_where_it_was_measured(shown):
    marks = [Line([1, 2, 3], [5, 6, 7], name="a"), Line([1, 2, 3], [np.nan, np.nan, 9], name="b")]
    canvas = shown(Plot(Axis("epoch"), marks=marks))
    assert canvas.note_at(canvas.paper.to_pixel(2.1, 6)) == ["epoch 2", "a  6", "b  9  (at 3)"]
    assert not canvas.note_at(QPointF(1, 399))


def test_a_pictures_first_row_is_at_the_bottom(shown):
    picture = Picture((0, 1), (0, 2), [[1.0], [-1.0]], ColorScale(-1, 1), label="td")
    canvas = shown(Plot(marks=[picture]))
    bottom = canvas.paper.to_pixel(0.5, 0.4)
    color = canvas.grab().toImage().pixelColor(bottom.toPoint())
    assert color.getRgb() == tuple(canvas.theme.diverging[-1])
    assert canvas.note_at(bottom)[0] == "td 1"


def test_markup_stays_text_in_an_svg(shown):
    name = "<b>x</b> & y"
    canvas = shown(Plot(Axis(name), marks=[Line([0, 1], [0, 1], name=name)]))
    svg = Drawing(canvas.paint_picture, QSize(600, 400), canvas.theme, {"project": "p"}).svg()
    texts = [each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("text")]
    assert texts.count(name) == 2


@pytest.mark.parametrize("values", [[], [np.nan], [np.inf, 1], [3e38, -3e38], [5, 5], [1e-40, 0]])
def test_odd_data_give_a_sound_axis(shown, values):
    x = np.arange(len(values))
    canvas = shown(Plot(marks=[Band(x, values, values), Line(x, values), Points(x, values)]))
    assert np.isfinite([canvas.paper.y.low, canvas.paper.y.high]).all()
    assert canvas.paper.y.low < canvas.paper.y.high


def test_a_scale_shows_sign_only_where_there_is_any():
    assert ColorScale.around([0.1, 0.95], high=1) == ColorScale(0, 1)
    assert ColorScale.around([-0.2, 2.7, np.nan]) == ColorScale(-3, 3)
    assert ColorScale.around([np.nan]) == ColorScale(0, 1)
