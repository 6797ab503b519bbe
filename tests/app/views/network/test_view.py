import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

import plusphase
from plusphase.errors import PlusphaseError

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window, qtbot, settle):
        self.window, self.session, self.qtbot = window, window.session, qtbot
        self.view = window.show_view("network")
        self.settle = lambda: (settle(window), self.view.canvas.grab())
        self.settle()

    def spot(self, layer, unit):
        return self.view.canvas.panels[0].geometry.places[layer].grid.cell(unit).center()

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
def net(open_window, qtbot, settle):
    return Driver(open_window("model_and_task"), qtbot, settle)


def test_units_have_the_colours_of_the_chosen_variable(net):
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


def test_one_unit_is_plotted_over_the_trials_cycles(net):
    net.press("step")
    net.press("unit", "Output V1")
    net.push(net.view.plot_button)
    cycles = net.session.snapshot.cycles
    act = next(mark for mark in net.view.plot.plots[0].marks if mark.name == "act")
    assert len(cycles) > 30
    assert np.array_equal(act.y, [frame.values("Output")[1] for frame in cycles])
    with pytest.raises(PlusphaseError, match="units 0 to 9"):
        net.view.unit("Output 10")


def test_zoom_keeps_the_unit_under_the_pointer_and_fit_undoes_it(net):
    canvas = net.view.canvas
    fitted, spot = canvas.panels[0].geometry.unit, net.spot("Hidden", 12)
    canvas.zoom_by(1.4, spot)
    net.settle()
    assert canvas.panels[0].geometry.unit > 1.3 * fitted
    assert canvas.unit_at(spot) == ("Hidden", 12)
    net.push(net.view.fit)
    assert canvas.panels[0].geometry.unit == fitted
    net.push(net.view.zoom_in)
    assert canvas.panels[0].geometry.unit > fitted
