import numpy as np
import pytest

import plusphase
from plusphase_app.painting.grid import Grid
from plusphase_app.views.map.marks import MeshLines
from tests.support.mouse import drag, wheel


def marks(view, name):
    return [mark for mark in view.canvas.plots[0].marks if mark.name == name]


def test_dead_units_are_marked_and_clicks_present_or_select(open_window, settle):
    project = plusphase.open_project("competitive").set(start="CORNER", remedy="NONE")
    window = open_window(project)
    window.press("run")
    settle(window)
    view, expected = window.view("Map"), plusphase.Simulation(project).run()
    dead = 4 - len(set(expected.test().act("Units").argmax(axis=1)))
    assert len(marks(view, f"{dead} dead")[0].x) == dead > 0
    assert not marks(view, "input")

    drag(view.canvas, view.canvas.paper.to_pixel(0.9, 0.1))
    settle(window)
    assert window.session.snapshot.frame.values("Input") == pytest.approx([0.9, 0.1], abs=0.01)
    assert marks(view, "input")[0].x == pytest.approx([0.9], abs=0.01)

    weights = expected.weights.matrix("Input_to_Units")
    winner = weights.sum(axis=1).argmax()
    drag(view.canvas, view.canvas.paper.to_pixel(*weights[winner].tolist()))
    assert window.session.selection == ("Units", winner)


def test_each_region_has_the_tint_of_the_unit_that_wins_there(open_window, settle):
    window = open_window("competitive")
    window.press("run")
    settle(window)
    view = window.view("Map")
    image, tints = view.canvas.grab().toImage(), {}
    for point in [(x, y) for x in (-0.03, 1.03) for y in np.linspace(-0.03, 1.03, 8)]:
        winner = np.linalg.norm(view.vectors - point, axis=1).argmin()
        tint = image.pixel(view.canvas.paper.to_pixel(*point).toPoint())
        assert tints.setdefault(winner, tint) == tint
    assert len(set(tints.values())) == len(tints) > 2


def test_a_sheet_is_a_mesh_and_colours_are_painted(open_window, settle):
    window = open_window("kohonen")
    window.press("run")
    settle(window)
    view = window.view("Map")
    sheet = window.session.snapshot.weights.matrix("Input_to_Map").reshape(12, 12, 2)
    assert np.array_equal(marks(view, "rows")[0].x, sheet[..., 0])
    assert np.array_equal(marks(view, "columns")[0].y, sheet[..., 1].T)

    window.session.set("data", "COLOURS")
    settle(window)
    view = window.view("Map")
    image = view.canvas.grab().toImage()
    middle = Grid(view.canvas.paper.rect, 12, 12).cell(30).center()
    assert image.pixelColor(middle.toPoint()).getRgbF()[:3] == pytest.approx(
        view.table()["from red"][30:31].tolist() + view.vectors[30, 1:].tolist(), abs=0.005
    )
    drag(view.canvas, middle)
    assert window.session.selection == ("Map", 30)
    wheel(view.canvas, view.canvas.paper.rect.topRight(), 6)
    drag(view.canvas, view.canvas.paper.to_pixel(12, 12))
    assert window.session.selection == ("Map", 143)


@pytest.mark.parametrize("inputs", [1, 5])
def test_other_inputs_are_drawn_on_their_components(open_window, inputs):
    changes = {"layers.Input": {"size": inputs, "role": "input"}, "layers.Map.size": [1, 9]}
    (plot,) = open_window(plusphase.open_project("kohonen").edit(changes)).view("Map").canvas.plots
    assert plot.x.label == "component 1"
    assert [np.shape(mark.x) for mark in plot.marks if isinstance(mark, MeshLines)] == [(1, 9)]
