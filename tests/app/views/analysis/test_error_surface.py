import numpy as np
import pytest

import plusphase
from plusphase.analysis.error_surface import weight_addresses
from tests.support.mouse import drag


@pytest.fixture
def window(open_window, settle):
    window = open_window("xor")
    window.show_view("error_surface")
    window.press("run")
    settle(window)
    return window


def true_path(names):
    sim = plusphase.load("xor")
    pair = [weight_addresses(sim.weights)[name] for name in names]
    path = [[site.read(sim.weights) for site in pair]]
    while not sim.done:
        sim.step("epoch")
        path.append([site.read(sim.weights) for site in pair])
    return np.array(path)


def test_the_path_has_every_epoch_of_a_run_at_full_speed(window, settle):
    view = window.view("error_surface")
    assert np.array_equal(view.result.path[:-1], true_path(view.result.names))
    assert view.result.surface.here < 0.04
    window.press("up", "bias -> h2")
    window.session.playback.scrub_epoch(200)
    settle(window)
    assert view.result.names[1] == "bias → h2"
    assert np.array_equal(view.result.path[:-1], true_path(view.result.names)[:201])


def test_a_click_moves_the_weights_and_the_descent_goes_on_from_there(window, settle):
    view = window.view("error_surface")
    before = view.result.path
    drag(view.canvas, view.canvas.paper.to_pixel(3, -2))
    settle(window)
    assert view.result.path[-1] == pytest.approx([3, -2], abs=0.1)
    assert view.result.surface.here > 0.5
    window.press("step")
    settle(window)
    assert (window.session.snapshot.seed, window.session.snapshot.trials) == (0, 4 * 289 + 1)
    window.press("undo")
    settle(window)
    assert np.array_equal(view.result.path, before)


def test_one_weight_twice_is_explained(window, settle):
    view = window.view("error_surface")
    window.press("up", view.result.names[0])
    settle(window)
    assert view.canvas.plots[0].hint == "Choose two different weights."


def test_a_weight_that_is_gone_gives_way_to_another(open_window):
    view = {"kind": "error_surface", "across": "h1 -> y", "up": "h3 -> y"}
    window = open_window(plusphase.open_project("xor").edit({"views": {"Surface": view}}))
    assert window.view("error_surface").result.names == ("h1 → y", "x1 → h2")
