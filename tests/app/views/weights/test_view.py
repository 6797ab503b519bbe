import numpy as np
import pytest
from PySide6.QtCore import Qt

from plusphase.formats.project_file import open_project
from plusphase_app.painting.colors import ColorScale


@pytest.mark.parametrize("hidden", [[5, 5], [20, 10]])
def test_each_cell_has_the_colour_of_its_weight(open_window, settle, hidden):
    window = open_window(open_project("model_and_task").set({"layers.Hidden.size": hidden}))
    view = window.show_view("weights")
    settle(window)
    image = view.canvas.grab().toImage()
    weights = window.session.snapshot.weights.matrix("Input_to_Hidden")
    expected = ColorScale(0, 1).pixels(weights, view.theme)
    for receiver, sender in ((0, 0), (3, 7), (24, 21)):
        spot = view.placed.tile(receiver).cell(sender).center()
        assert image.pixelColor(int(spot.x()), int(spot.y())).getRgb() == tuple(
            expected[receiver, sender]
        )
        assert view.canvas.note_at(spot)[1:] == (f"from Input {sender}", f"to Hidden {receiver}")


def test_the_matrix_picks_a_unit_and_exports_every_connection(open_window, settle, qtbot):
    window = open_window("model_and_task")
    window.press("projection", "Hidden_to_Output")
    view = window.view("weights")
    settle(window)
    view.matrix_button.click()
    settle(window)
    view.canvas.grab()
    spot = view.placed.cell(6 * 25 + 2).center()
    assert view.canvas.note_at(spot)[1:] == ("from Hidden 2", "to Output H1")
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=spot.toPoint())
    assert window.session.selection == ("Output", 6)
    table = view.table()
    assert table.rows == 250
    assert np.array_equal(view.weights[table["receiver"], table["sender"]], table["weight"])


def test_a_large_projection_is_shown_a_page_at_a_time(open_window, settle):
    window = open_window(open_project("model_and_task").set({"layers.Hidden.size": [70, 60]}))
    view = window.show_view("weights")
    settle(window)
    view.page_buttons[0].click()
    settle(window)
    view.canvas.grab()
    assert np.array_equal(
        view.weights, window.session.snapshot.weights.matrix("Input_to_Hidden")[4000:]
    )
    assert view.canvas.note_at(view.placed.tile(199).rect.center())[2] == "to Hidden 4199"
