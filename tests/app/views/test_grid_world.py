from dataclasses import replace

import numpy as np

import plusphase
from plusphase.editing.layers import rename_layer
from plusphase_app.views.grid_world import route_in_words


def test_the_maze_follows_the_agent_and_shows_what_was_learned(open_window, settle):
    window = open_window("actor_critic")
    view = window.show_view("grid_world")
    window.press("step")
    settle(window)
    view.canvas.grab()
    assert view.agent == "0,0"
    assert view.canvas.note_at(view.grid.cell(0).center())[1:3] == ("value 0", "up 25%")
    assert route_in_words(view.result) == "This network has no preferred route"
    into_the_wall = np.tile([0, 0, 0, 1.0], (len(view.result.values), 1))
    stuck = replace(view.result, chances=into_the_wall)
    assert route_in_words(stuck) == "The likeliest route finds no reward"

    window.press("run")
    settle(window)
    view.canvas.grab()
    table = view.table()
    (beside_goal,) = np.flatnonzero((table["x"] == 5) & (table["y"] == 2))
    assert min(table["value"][beside_goal], table["up"][beside_goal]) > 0.8
    assert route_in_words(view.result) == "Likeliest route: 8 moves to G"


def test_the_value_is_that_of_the_layer_that_predicts_whatever_its_name(open_window):
    project = rename_layer(plusphase.open_project("actor_critic"), "TDRewPred", "Critic")
    assert open_window(project).view("grid_world").table().rows == 16
