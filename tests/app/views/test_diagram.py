from itertools import combinations

import pytest
from PySide6.QtCore import QRectF, Qt

from plusphase.formats.project_file import open_project
from plusphase_app.theme import Theme
from plusphase_app.views.diagram.drawing import place
from plusphase_app.views.diagram.view import DiagramOptions


@pytest.fixture
def table():
    extra = open_project("family_trees").spec.views["Trees"].model_extra
    return {key: value for key, value in extra.items() if key != "place"}


def said(view):
    return [name for name, value in view.given.items() if value >= 0.5]


def test_a_question_is_asked_by_picking_a_relation_and_clicking_a_name(open_window, settle, qtbot):
    window = open_window("family_trees", size=(1920, 1080))
    view = window.show_view("diagram")
    window.press("step")
    settle(window)
    assert view.right
    assert said(view) != view.right, "the plus phase shows the target, which is no answer"

    window.session.load_weights("family_trees_hebb_and_err")
    settle(window)
    window.press("ask", "colin uncle")
    settle(window)
    assert view.question == "Colin’s uncle?"
    assert said(view) == view.right == ["Arthur", "Charles"]
    for name, right in (("Sophia", ["Emilio", "Tomaso"]), ("Andrew", [])):
        view.canvas.grab()
        spot = view.placed.boxes[name].center().toPoint()
        qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=spot)
        settle(window)
        assert (view.subjects, view.right) == ([name], right)


@pytest.mark.parametrize("area", [QRectF(0, 0, 480, 200), QRectF(5, 5, 1800, 900)])
def test_names_neither_overlap_nor_leave_the_pane(qapp, table, area):
    boxes = place(table["nodes"], area, Theme(projector=True).font()).boxes.values()
    assert all(area.adjusted(-2, -2, 2, 2).contains(box) for box in boxes)
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))


def test_a_misspelt_name_is_refused(table):
    with pytest.raises(ValueError, match="Did you mean 'Colin'"):
        DiagramOptions.model_validate(table | {"pairs": [["Collin", "Maria"]]})
