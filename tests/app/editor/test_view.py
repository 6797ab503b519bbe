import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from plusphase.editing.events import events_of
from tests.support.student import LEFT


def test_a_student_builds_xor_from_nothing_and_it_learns(student):
    s = student()
    s.add("Hidden")
    s.connect("Input", "Hidden")
    s.connect("Hidden", "Output")
    s.click("Input")
    s.type(s.network.form.sides[1], "1")
    s.click("Output")
    s.type(s.network.form.sides[0], "1")
    s.turn_to("patterns")
    s.patterns.list.setCurrentIndex(s.patterns.list.model().index(1))
    s.paint("Output", 0)
    for _ in range(2):
        QTest.mouseClick(s.patterns.add, LEFT)
        s.wait()
    s.paint("Input", 0, 1)
    events = events_of(s.session.project, "Train")
    assert events.pattern("Input").tolist() == [[1, 0], [0, 1], [0, 0], [1, 1]]
    assert events.pattern("Output").ravel().tolist() == [1, 1, 0, 0]
    s.session.apply(lambda project: project.set(lrate=1, momentum=0.8, epochs=1000), "Set")
    s.press("run")
    assert s.session.snapshot.epoch_log["cnt_err"][-1] == 0


@pytest.mark.slow
def test_every_edit_is_undone_and_redone(student):
    s = student("model_and_task")
    states = [s.session.project]
    for edit in (
        lambda: s.add("Input"),
        lambda: s.type(s.network.form.name, "Cue"),
        lambda: s.connect("Cue", "Hidden"),
        lambda: s.choose(s.network.form.rows["projections.Cue_to_Hidden.pattern"].editor, "random"),
        lambda: s.drag(s.network.canvas, s.at("Output"), QPoint(12, 40)),
        lambda: s.choose(s.network.algorithm, "backprop"),
        lambda: (s.click("Hidden"), QTest.keyClick(s.network.canvas, Qt.Key.Key_Delete), s.wait()),
    ):
        edit()
        assert s.session.project != states[-1], s.editor.message.text()
        states.append(s.session.project)
    assert "unq_pats" in s.editor.message.text()
    s.undo_and_redo(states)


def test_a_rename_keeps_the_trained_network_and_the_selection(student):
    s = student("model_and_task")
    s.press("run")
    weights = s.session.snapshot.weights.matrix("Input_to_Hidden")
    s.click("Hidden")
    s.type(s.network.form.name, "Middle")
    assert np.array_equal(s.session.snapshot.weights.matrix("Input_to_Middle"), weights)
    assert (s.session.snapshot.epoch, s.network.canvas.selected.name) == (100, "Middle")
    assert not any(slot.error for slot in s.window.workspace.panes.slots.values())


def test_a_refusal_is_explained_and_the_form_goes_back(student):
    s = student()
    s.connect("Output", "Input")
    assert "set from outside" in s.editor.message.text()
    s.type(s.network.form.name, "input")
    assert (s.network.form.name.text(), s.editor.message.text()) == (
        "Output",
        "The name Input is taken.",
    )
    s.choose(s.network.algorithm, "td")
    assert s.network.algorithm.currentText() == "backprop"
    assert s.session.undo_stack.count() == 0


def test_a_stroke_paints_with_the_brush_and_a_second_one_erases(student):
    s = student("model_and_task")
    s.turn_to("patterns")
    s.type(s.patterns.brush, "0,5")
    s.paint("Input", 2, 4)
    assert events_of(s.session.project, "Train").pattern("Input")[0, :5].tolist() == [
        1,
        1,
        0.5,
        0.5,
        0.5,
    ]
    s.paint("Input", 3, 4)
    assert s.patterns.canvas.values["Input"][:5].tolist() == [1, 1, 0.5, 0, 0]


def test_events_are_renamed_copied_and_deleted(student):
    s = student()
    s.turn_to("patterns")
    names = s.patterns.list
    for typed in ("right side", "first"):
        names.edit(names.currentIndex())
        s.type(names.indexWidget(names.currentIndex()), typed)
        s.wait()
        assert ("already has" in s.editor.message.text()) == (typed == "right side")
    QTest.mouseClick(s.patterns.copy, LEFT)
    s.wait()
    assert names.model().stringList() == ["first", "first copy", "right side"]
    QTest.mouseClick(s.patterns.delete, LEFT)
    s.wait()
    assert events_of(s.session.project, "Train").names == ["first", "right side"]


def test_weights_and_biases_are_set_by_hand_and_outlast_init_once_pinned(student):
    s = student()
    s.turn_to("weights")
    s.set_weights((0, 0), (1, 4), "0")
    s.set_weights((1, 2), (1, 2), "-1,5")
    s.set_weights((0, 0), (0, 0), "2")
    s.set_weights((0, 1), (0, 1), "much")
    assert "not a number" in s.editor.message.text()
    QTest.mouseClick(s.editor.weights.pin, LEFT)
    s.wait()
    s.press("init")
    weights = s.session.snapshot.weights
    assert weights.matrix("Input_to_Output").tolist() == [[0, 0, 0, 0], [0, -1.5, 0, 0]]
    assert weights.biases("Output").tolist() == [2, 0]
    assert s.editor.table()["Input[1]"].tolist() == [0, -1.5]


def test_a_weight_outside_the_algorithm_s_range_is_refused(student):
    s = student("model_and_task")
    s.turn_to("weights")
    s.set_weights((0, 1), (0, 1), "3")
    assert "from 0 to 1" in s.editor.message.text()


@pytest.mark.parametrize("project", [None, "fsa"])
@pytest.mark.slow
def test_hasty_clicks_in_any_order_break_nothing(student, wait, project):
    s, chance = student(project), random.Random(0)

    def spot(widget):
        return QPoint(chance.randrange(widget.width()), chance.randrange(widget.height()))

    def drag(widget):
        QTest.mousePress(widget, LEFT, pos=spot(widget))
        QTest.mouseMove(widget, stop := spot(widget))
        QTest.mouseRelease(widget, LEFT, pos=stop)

    buttons = [s.network.delete, s.network.arrange, s.editor.weights.pin, s.editor.weights.unpin]
    buttons += [s.patterns.add, s.patterns.copy, s.patterns.delete]
    pages = list(s.editor.sections.values())
    buttons += [each for page in pages for each in (page.copy, page.up, page.delete)]
    moves = [
        lambda: chance.choice(chance.choice(pages[:-1]).add.menu().actions()).trigger(),
        lambda: drag(s.network.canvas),
        lambda: drag(s.patterns.canvas),
        lambda: chance.choice(s.network.add.menu().actions()).trigger(),
        lambda: chance.choice(buttons).click(),
        lambda: chance.choice(list(s.editor.tabs.values())).click(),
        lambda: s.window.commands[chance.choice(["undo", "redo", "step", "init"])].trigger(),
        lambda: wait(lambda: True),
        s.wait,
    ]
    for _ in range(120):
        chance.choice(moves)()
    s.wait()
    assert s.session.undo_stack.count() > 0
    assert s.window.view("editor") is s.editor
