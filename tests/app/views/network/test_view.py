import re
from dataclasses import replace
from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter
from PySide6.QtWidgets import QMenu

import plusphase
from plusphase.errors import PlusphaseError
from plusphase_app.painting.grid import Grid
from plusphase_app.painting.text import number
from plusphase_app.views.exporting import drawing_of
from plusphase_app.views.network.scene import weight_of
from plusphase_app.views.network.sheets import strongest

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window, qtbot, settle):
        self.window, self.session, self.qtbot = window, window.session, qtbot
        self.view = window.show_view("network")
        self.settle = lambda: (settle(window), self.view.canvas.grab())
        self.settle()

    def spot(self, layer, unit):
        return self.view.canvas.panels[0].scene.center(layer, unit)

    def click(self, layer, unit):
        self.qtbot.mouseClick(self.view.canvas, LEFT, pos=self.spot(layer, unit).toPoint())
        self.settle()

    def push(self, button):
        self.qtbot.mouseClick(button, LEFT)
        self.settle()

    def press(self, *words):
        self.window.press(*words)
        self.settle()

    def lesion(self, *path):
        self.push(self.view.lesion_button)
        menu = top = self.view.findChild(QMenu)
        for text in path:
            action = next(each for each in menu.actions() if each.text().startswith(text))
            menu = action.menu()
        action.trigger()
        top.hide()
        self.settle()

    def shown(self, layer):
        return self.view.canvas.shown[0].values[self.session.snapshot.layout.spans[layer]]


@pytest.fixture
def drive(open_window, qtbot, settle):
    return lambda project: Driver(open_window(project), qtbot, settle)


@pytest.fixture(params=["sheets", "flat"])
def net(drive, request):
    net = drive("model_and_task")
    net.press("look", request.param)
    return net


def test_units_have_the_colours_of_the_chosen_variable(drive):
    net = drive("model_and_task")
    net.press("look", "flat")
    net.press("step")
    net.press("variable", "act_dif")
    values = plusphase.load("model_and_task").step().frame().values("Hidden", "act_dif")
    assert values.min() < 0 < values.max()
    image = net.view.canvas.grab().toImage()
    seen = [image.pixelColor(net.spot("Hidden", unit).toPoint()).getRgb() for unit in range(25)]
    assert np.array_equal(seen, net.view.theme.colorize(values, -1, 1))
    note = net.view.canvas.note_at(net.spot("Output", 5))
    assert note[0] == "Output H0"
    assert len(note) == 1 + len(net.session.snapshot.frame.variables)
    net.press("variable", "phases")
    assert [each.name for each in net.view.canvas.shown] == ["act_m", "act_p", "act_dif"]
    assert len(net.view.canvas.panels) == 3


def test_a_clicked_unit_shows_its_weights_and_their_last_change(net):
    sim = plusphase.load("model_and_task")
    before = sim.weights.matrix("Input_to_Hidden")
    change = sim.step().weights.matrix("Input_to_Hidden") - before
    unit = int(abs(change).sum(axis=1).argmax())
    net.press("step")
    net.click("Hidden", unit)
    net.push(net.view.weight_buttons["r.wt"])
    assert np.array_equal(net.shown("Input"), sim.weights.matrix("Input_to_Hidden")[unit])
    assert np.isnan(net.shown("Hidden")).all()
    net.push(net.view.weight_buttons["r.dwt"])
    assert np.array_equal(net.shown("Input"), change[unit])
    net.push(net.view.weight_buttons["s.wt"])
    net.click("Input", 3)
    assert np.array_equal(net.shown("Hidden"), sim.weights.matrix("Input_to_Hidden")[:, 3])
    assert np.isfinite(net.view.table()["s.wt"]).sum() == 25


def test_painting_two_lines_gets_them_named(net):
    net.press("run")
    net.push(net.view.clear_button)
    for first in (0, 1):
        canvas = net.view.canvas
        net.qtbot.mousePress(canvas, LEFT, pos=net.spot("Input", first).toPoint())
        net.qtbot.mouseMove(canvas, net.spot("Input", 20 + first).toPoint())
        net.qtbot.mouseRelease(canvas, LEFT)
    net.settle()
    assert np.flatnonzero(net.shown("Input")).tolist() == [0, 1, 5, 6, 10, 11, 15, 16, 20, 21]
    assert np.flatnonzero(net.shown("Output") > 0.5).tolist() == [0, 1]
    net.click("Input", 5)
    assert net.shown("Input")[5] == 0


def test_lesions_are_made_and_restored_from_the_menu(net):
    net.click("Hidden", 4)
    net.lesion("Lesion Hidden 4")
    assert net.view.canvas.note_at(net.spot("Hidden", 4))[0] == "Hidden 4, lesioned"
    net.lesion("Lesion a layer", "Output", "50%")
    assert net.session.snapshot.frame.lesioned.sum() == 6
    net.lesion("Cut", "Input_to_Hidden", "100%")
    assert not net.session.snapshot.weights.matrix("Input_to_Hidden").any()
    net.lesion("Restore")
    assert not net.session.snapshot.weights.lesioned


def test_a_unit_is_crossed_once_its_last_input_is_cut(net):
    net.lesion("Cut", "Input_to_Hidden", "100%")
    assert not net.view.canvas.pictures[0].lesioned("Hidden").any()
    net.lesion("Cut", "Output_to_Hidden", "100%")
    net.press("test_trial")
    picture = net.view.canvas.pictures[0]
    assert picture.lesioned("Hidden").all()
    assert not picture.lesioned("Input").any()


def test_the_chosen_unit_is_plotted(net):
    net.press("step")
    net.press("unit", "Output V1")
    net.push(net.view.plot_button)
    assert net.window.view("trace").isVisible()
    with pytest.raises(PlusphaseError, match="units 0 to 9"):
        net.view.unit("Output 10")


def test_zoom_keeps_the_unit_under_the_pointer_and_fit_undoes_it(net):
    canvas = net.view.canvas
    fitted, spot = canvas.panels[0].scene.unit, net.spot("Hidden", 12)
    canvas.zoom_by(1.4, spot)
    net.settle()
    assert canvas.panels[0].scene.unit > 1.3 * fitted
    assert canvas.unit_at(spot) == ("Hidden", 12)
    net.push(net.view.fit)
    assert canvas.panels[0].scene.unit == fitted
    net.push(net.view.zoom_in)
    assert canvas.panels[0].scene.unit > fitted


@pytest.mark.parametrize("project", ["xor", "perceptron", "neuron", "genrec"])
def test_a_small_network_opens_with_every_connection_as_a_wire(drive, project):
    net = drive(project)
    wires = [each for each in net.view.canvas.panels[0].scene.wires if each.projection]
    assert len(set(wires)) == sum(net.session.snapshot.weights.wiring.counts.values())


def test_a_wire_is_read_and_dragged_and_the_drag_is_undone_in_one_step(drive):
    net = drive("xor")
    net.press("step")
    canvas, scene = net.view.canvas, net.view.canvas.panels[0].scene
    for wire in (scene.wires[4], scene.wires[-1]):
        start, at = weight_of(net.session.snapshot.weights, wire), scene.spot(wire).toPoint()
        assert canvas.note_at(QPointF(at))[1].endswith(number(start))
        answer = net.shown("Output").copy()
        net.qtbot.mousePress(canvas, LEFT, pos=at)
        for rise in (20, 50):
            net.qtbot.mouseMove(canvas, at - QPoint(0, rise))
            net.settle()
        net.qtbot.mouseRelease(canvas, LEFT)
        net.settle()
        assert weight_of(net.session.snapshot.weights, wire) == pytest.approx(start + 0.5, abs=0.01)
        assert weight_of(canvas.pictures[0].earlier, wire) < start + 0.4  # so it flashes
        assert net.shown("Output") != answer
        net.session.undo()
        net.settle()
        assert weight_of(net.session.snapshot.weights, wire) == start


def test_a_stopped_network_rests_on_its_guess(drive):
    net = drive("model_and_task")
    net.press("step")
    frame, canvas = net.session.snapshot.frame, net.view.canvas
    assert not np.array_equal(frame.values("Output"), frame.values("Output", "act_m"))
    assert np.array_equal(net.shown("Output"), frame.values("Output", "act_m"))
    assert (canvas.status.frame.phase, canvas.status.verdict.right) == ("minus", False)
    assert set(canvas.pictures[0].clamps) == {"Input"}
    net.qtbot.mouseClick(canvas, LEFT, pos=canvas.phases["plus"].center().toPoint())
    net.settle()
    assert np.array_equal(net.shown("Output"), frame.values("Output"))
    assert set(canvas.pictures[0].clamps) == {"Input", "Output"}


def test_act_p_is_blank_until_the_plus_phase_has_happened(drive):
    net = drive("genrec")
    net.press("step")
    net.press("variable", "phases")
    for happened in (False, True):
        net.session.step("phase")
        net.settle()
        seen = [np.isfinite(each.values).any() for each in net.view.canvas.shown]
        assert seen == [True, happened, happened]
    net.press("variable", "act")
    assert net.view.canvas.status.frame.phase == "plus"


def test_before_any_event_the_network_answers_the_first(drive):
    net = drive("neuron")
    net.session.set("example", "UNEQUAL")
    net.settle()
    assert net.shown("Neuron") == pytest.approx(3.1)


def test_a_click_hits_the_block_in_front_and_not_the_floor_behind_it(drive):
    net = drive("model_and_task")
    scene = net.view.canvas.panels[0].scene
    on = np.flatnonzero(net.shown("Input") > 0.5).tolist()
    assert len(on) > 4
    assert all(scene.unit_at(net.spot("Input", unit)) == ("Input", unit) for unit in on)


def test_units_show_their_weights_inside_them(drive):
    net = drive("self_org")
    net.press("run")
    net.push(net.view.inside_button)
    canvas = net.view.canvas
    cell = canvas.panels[0].scene.places["Hidden"].grid.cell(7)
    margin, image = cell.width() / 9, canvas.grab().toImage()
    inner = Grid(cell.adjusted(margin, margin, -margin, -margin), 5, 5)
    ink = [-image.pixelColor(inner.cell(n).center().toPoint()).lightness() for n in range(25)]
    weights = net.session.snapshot.weights.matrix("Input_to_Hidden")[7]
    assert abs(np.corrcoef(ink, weights)[0, 1]) > 0.99


def test_every_look_exports_as_vectors_with_its_verdict(drive):
    net = drive("genrec")
    net.press("step")
    for look in ("wires", "sheets", "flat"):
        net.press("look", look)
        text = replace(drawing_of(net.view), size=QSize(800, 600)).svg().decode()
        assert all(word in text for word in ("MINUS", "guess is", "Hidden", "Seed 0")), look
        assert "<image" not in text


def test_an_inhibitory_projection_is_drawn_apart_from_the_others(open_window, qtbot, settle):
    driver = Driver(open_window("inhib"), qtbot, settle)
    canvas = driver.view.canvas
    image, blue = canvas.grab().toImage(), driver.view.theme.color("blue")
    dotted = {
        route.projection
        for route in canvas.panels[0].scene.routes
        if image.pixelColor(route.points.last().toPoint()) == blue
    }
    assert dotted == {"Inhib_Hidden", "Inhib_Inhib"}


def test_a_weights_number_avoids_the_crossings_of_wires(open_window, qtbot, settle):
    scene = Driver(open_window("pat_assoc"), qtbot, settle).view.canvas.panels[0].scene
    for wire in scene.wires:
        spot = scene._spots_for_number(wire)[0]
        around = (spot + QPointF(across, 0) for across in (-3, 3))
        assert [scene.wire_at(each) for each in around] == [wire, wire]


def test_a_projection_scaled_to_zero_is_drawn_pale(drive):
    net = drive("inhib")
    canvas = net.view.canvas

    def head():
        route = next(r for r in canvas.panels[0].scene.routes if r.projection == "Input_Inhib")
        return canvas.grab().toImage().pixelColor(route.points.last().toPoint() + QPoint(0, 7))

    assert head() == net.view.theme.muted
    net.session.set("feedforward", 0)
    net.settle()
    assert head() == net.view.theme.border


def test_the_fan_has_all_of_a_few_equal_weights_and_is_blue_if_they_inhibit(drive):
    net = drive("inhib")
    net.press("unit", "Hidden 44")
    canvas, painter = net.view.canvas, Mock()
    canvas.panels[0].scene._draw_fan(painter, "Hidden", 44, canvas.pictures[0])
    colors = [call.args[0].color().rgb() for call in painter.setPen.call_args_list]
    assert colors.count(net.view.theme.color("blue").rgb()) == 20


def test_the_fan_samples_many_equal_weights_evenly():
    assert strongest(np.ones(101), 6).tolist() == [0, 20, 40, 60, 80, 100]


def words_of(net):
    return replace(drawing_of(net.view), size=QSize(900, 900)).svg().decode()


def test_a_target_that_is_never_clamped_is_no_outcome_to_see(drive):
    words = words_of(drive("a_not_b"))
    assert "then weights change" in words
    assert "sees the outcome" not in words


def test_the_preview_of_an_untrained_network_gets_no_verdict(drive):
    net = drive("genrec")
    assert net.view.canvas.status.preview
    assert net.view.canvas.status.verdict is None
    assert "of the untrained network" in words_of(net)
    net.press("step")
    assert net.view.canvas.status.verdict


def test_wires_have_a_colour_bar_once_activity_exceeds_one(drive):
    net = drive("neuron")
    net.session.set("example", "UNEQUAL")
    net.settle()
    assert ">act<" in words_of(net)


def test_wires_within_a_sheet_go_round_its_units_and_have_room_for_their_heads(drive):
    scene = drive("necker_cube").view.canvas.panels[0].scene
    for wire in scene.wires:
        assert not any(scene.unit_at(scene.spot(wire, share)) for share in (0.3, 0.5, 0.7))
    heads = [each.boundingRect() for each in scene._arrowheads.values()]
    assert not any(a.intersects(b) for a, b in combinations(heads, 2))


@pytest.mark.parametrize("look", ["sheets", "flat"])
def test_active_names_that_do_not_fit_are_left_out_whole(drive, look):
    net = drive("semantic")
    net.press("look", look)
    words = replace(drawing_of(net.view), size=QSize(420, 600)).svg().decode()
    assert ", …<" in words
    assert not re.search(r", \w+…", words)


def test_a_change_of_weights_is_shown_as_the_trial_ended(drive):
    net = drive("pat_assoc")
    net.press("step")
    net.press("variable", "r.dwt")
    assert net.view.canvas.status.frame.phase == "plus"


def test_a_number_that_starts_with_a_point_keeps_clear_of_its_circle(drive):
    scene, sizes = drive("xor").view.canvas.panels[0].scene, []
    width = QFontMetricsF(scene.theme.font(bold=True)).horizontalAdvance(".99") * 1.5
    for text in (".99", "99."):
        with QPainter(_image := QImage(9, 9, QImage.Format.Format_RGB32)) as painter:
            painter.setFont = Mock(wraps=painter.setFont)
            scene._write(painter, [QPointF()], [text], width, 99, [scene.theme.text])
            sizes.append(QFontMetricsF(painter.setFont.call_args_list[0].args[0]).height())
    assert sizes[0] < sizes[1]
