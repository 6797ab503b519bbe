from itertools import combinations, pairwise

import pytest
from PySide6.QtCore import QLineF, QRectF

from plusphase.formats.project_file import open_project
from plusphase.network.layout import Layout
from plusphase.project.shipped import shipped
from plusphase.project.structure import Layer, Projection
from plusphase_app.theme import Theme
from plusphase_app.views.network.flat import Flat
from plusphase_app.views.network.geometry import Geometry
from plusphase_app.views.network.layer_order import rows_of
from plusphase_app.views.network.routes import routes_of
from plusphase_app.views.network.sheets import Sheets
from plusphase_app.views.network.wires import Wires

AREA = QRectF(10, 20, 480, 440)


def layout_of(name):
    spec = open_project(name).spec
    return Layout(spec.layers, spec.projections, spec.rule.signals(spec))


def joined(layers, *pairs):
    links = {a + b: Projection.model_validate({"from": a, "to": b}) for a, b in pairs}
    return Layout(layers, links)


def test_inputs_and_contexts_are_at_the_bottom():
    assert rows_of(layout_of("fsa")) == [["Input", "Context"], ["Hidden"], ["Output", "Targets"]]


def test_a_loop_that_is_not_marked_as_feedback_still_has_rows():
    layers = {
        "O": Layer(size=2, role="target"),
        "H": Layer(size=2),
        "I": Layer(size=2, role="input"),
    }
    assert rows_of(joined(layers, "OH", "HH", "HO", "IH")) == [["I"], ["H"], ["O"]]


@pytest.mark.parametrize("projector", [False, True])
def test_no_shipped_network_overlaps_or_leaves_its_pane(qapp, projector):
    for name in shipped():
        geometry = Flat(layout_of(name), AREA, Theme(projector=projector))
        rects = [r for place in geometry.places.values() for r in (place.grid.rect, place.title)]
        assert all(AREA.adjusted(-2, -2, 2, 2).contains(rect) for rect in rects), name
        inner = [rect.adjusted(1, 1, -1, -1) for rect in rects]
        assert not any(a.intersects(b) for a, b in combinations(inner, 2)), name


def test_unit_0_is_at_the_bottom_left_and_every_unit_can_be_picked(qapp):
    geometry = Geometry(layout_of("model_and_task"), AREA, Theme().font())
    grid = geometry.places["Output"].grid
    assert grid.cell(0).bottomLeft() == grid.rect.bottomLeft()
    assert grid.cell(9).topRight() == grid.rect.topRight()
    for unit in range(10):
        assert geometry.unit_at(grid.cell(unit).center()) == ("Output", unit)


def test_positions_are_kept(qapp):
    layers = {"A": Layer(size=(2, 2), position=(3, 8)), "B": Layer(size=4, position=(-4, 1))}
    geometry = Geometry(joined(layers | {"C": Layer(size=1)}), AREA, Theme().font())
    for name, layer in layers.items():
        corner = geometry.places[name].grid.rect.bottomLeft()
        assert geometry.position_at(corner) == pytest.approx(layer.position, abs=0.05)
    assert AREA.contains(geometry.places["C"].grid.rect.center())


@pytest.mark.parametrize("size", [1, (40, 40), (20, 3)])
@pytest.mark.parametrize("sender", "ABC")
def test_an_arrow_goes_round_a_layer_that_it_skips(qapp, size, sender):
    layers = {name: Layer(size=2, role="input") for name in "ABC"}
    layers |= {"H": Layer(size=size), "O": Layer(size=2)}
    layout = joined(layers, "AH", "BH", "CH", "HO", sender + "O")
    geometry = Geometry(layout, AREA, Theme(projector=True).font())
    points = next(r for r in routes_of(geometry) if r.projection == sender + "O").points.toList()
    along = [a + (b - a) * (n / 20) for a, b in pairwise(points) for n in range(21)]
    assert all(map(AREA.contains, along))
    for name in set(layers) - {sender, "O"}:
        assert not any(map(geometry.places[name].box.contains, along)), name
    assert points[0].y() > points[-1].y()


def test_a_long_row_is_folded_so_that_its_units_stay_visible(qapp):
    layers = {"I": Layer(size=500, role="input"), "O": Layer(size=2)}
    grid = Geometry(joined(layers, "IO"), AREA, Theme().font()).places["I"].grid
    assert (grid.columns, grid.rows) == (25, 20)
    assert grid.cell_width > 10


@pytest.mark.parametrize("look", [Flat, Sheets, Wires])
def test_thirty_six_layers_keep_their_names(qapp, look):
    targets = {f"gene_{n}": Layer(size=1, role="target") for n in range(36)}
    layout = joined({"I": Layer(size=4, role="input")} | targets, *(("I", n) for n in targets))
    scene = look(layout, QRectF(0, 0, 800, 600), Theme())
    titles = [place.title.adjusted(1, 1, -1, -1) for place in scene.places.values()]
    assert all(scene.places[n].title.width() >= scene.title_width(n) - 1 for n in targets)
    assert all(map(scene.area.contains, titles))
    assert not any(a.intersects(b) for a, b in combinations(titles, 2))


NARROW = QRectF(0, 0, 275, 450)


@pytest.mark.parametrize("name", ["stroop", "a_not_b"])
def test_wires_in_a_narrow_pane_have_large_units_and_their_titles_inside_it(qapp, name):
    scene = Wires(layout_of(name), NARROW, Theme())
    assert scene.unit > 25
    titles = [place.title.adjusted(1, 1, -1, -1) for place in scene.places.values()]
    assert all(map(NARROW.contains, titles))
    assert not any(a.intersects(b) for a, b in combinations(titles, 2))


@pytest.mark.parametrize("name", ["hip", "dyslexia"])
def test_a_wide_network_is_turned_in_a_narrow_pane(qapp, name):
    layout = layout_of(name)
    assert Flat(layout, NARROW, Theme()).unit > 1.25 * Geometry(layout, NARROW, Theme().font()).unit


@pytest.mark.parametrize("area", [NARROW, AREA, QRectF(0, 0, 570, 800)])
@pytest.mark.parametrize("look", [Flat, Sheets])
@pytest.mark.parametrize("name", ["hip", "dyslexia"])
def test_a_layers_loop_is_clear_of_the_arrows(qapp, name, look, area):
    routes = look(layout_of(name), area, Theme()).routes
    loops = [each for each in routes if each.sender == each.receiver]
    arrows = [each for each in routes if each.sender != each.receiver]
    assert loops
    for loop in loops:
        assert area.contains(loop.points.boundingRect())
        for arrow in arrows:
            lines = [QLineF(*ends) for ends in pairwise(arrow.points.toList())]
            points = (line.pointAt(n / 50) for line in lines for n in range(51))
            assert not any(map(loop.points.boundingRect().contains, points))


def test_no_arrow_of_a_crowded_network_lies_along_one_from_another_layer(qapp):
    routes = Flat(layout_of("sir"), QRectF(0, 0, 412, 430), Theme()).routes

    def pixels(route):
        lines = [QLineF(*ends) for ends in pairwise(route.points.toList())]
        along = (line.pointAt(n / 400).toPoint() for line in lines for n in range(401))
        return {(point.x(), point.y()) for point in along}

    for (one, own), (other, others) in combinations([(r, pixels(r)) for r in routes], 2):
        assert one.sender == other.sender or len(own & others) < 10, (one, other)


def test_a_layer_of_one_unit_has_room_for_its_number_in_a_narrow_pane(qapp):
    scene = Flat(layout_of("bg"), NARROW, Theme())
    assert scene.places["Gate"].grid.cell_width >= 0.7 * scene.metrics.horizontalAdvance("0.00") + 4


def test_a_hub_with_six_partners_has_arrows_that_go_round_the_layers_between(qapp):
    assert not any(route.faint for route in Flat(layout_of("cats_dogs"), AREA, Theme()).routes)
