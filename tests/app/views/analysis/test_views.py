"""The views that show a test of the weights: confusion, damage, steps and trajectory."""

import numpy as np
import pytest

import plusphase
from plusphase.analysis.confusion import confusion
from plusphase.analysis.damage import damage_curve
from plusphase.analysis.steps import mean_by_step
from plusphase_app.painting.grid import Grid
from tests.support.mouse import pick, wheel


@pytest.fixture
def trained(open_window, settle):
    """The view of one kind in a finished run's window, and the same run without a window."""

    def opened(name, view, **settings):
        project = plusphase.open_project(name).set(settings).edit({"views": {"It": view}})
        window = open_window(project)
        window.press("run")
        settle(window)
        return window, window.view("It"), plusphase.Simulation(project).run()

    return opened


def test_confusion_has_the_first_class_on_top(trained, settle):
    window, view, sim = trained("digits", {"kind": "confusion"}, epochs=1)
    pick(view.environments, "Test")
    settle(window)
    counts = confusion(sim, environment="Test").counts
    assert view.table()["answered 3"].tolist() == counts[:, 3].tolist()
    top_left = Grid(view.canvas.paper.rect, 10, 10).cell(90).center()
    note = "0 answered as 0", f"{counts[0, 0]} of {counts[0].sum()} events"
    assert view.canvas.note_at(top_left) == note
    wheel(view.canvas, view.canvas.paper.rect.bottomRight(), 6)
    assert view.canvas.note_at(top_left)[0] == "7 answered as 7"


def test_damage_follows_the_chosen_part(trained, settle):
    options = {"kind": "damage", "part": "Memory_to_Memory", "draws": 3}
    window, view, sim = trained("autoassociator", options)
    for part, noun in (("Memory_to_Memory", "connections"), ("Cue", "units")):
        pick(view.parts, part)
        settle(window)
        expected = damage_curve(sim, part, "failed", draws=range(3)).values
        assert view.table()["failed"].tolist() == expected.ravel().tolist()
        assert noun in view.canvas.plots[0].x.label


def test_steps_show_the_trained_means(trained):
    _, view, sim = trained("elman", {"kind": "steps"}, epochs=3)
    assert np.array_equal(view.table()["mean error"], mean_by_step(sim, "error").means)


def test_the_trajectory_follows_tested_trials(trained, settle):
    window, view, _ = trained("elman", {"kind": "trajectory", "label": "latest"}, epochs=3)
    assert view.canvas.plots[0].marks[-1].name == "step 5 of the first sequence"
    for _ in range(7):
        window.press("test_trial")
        settle(window)
    table = view.table()
    states = np.column_stack((table["component 1"], table["component 2"]))
    assert view.path == pytest.approx(states[2:7], abs=1e-5)
    pick(view.labels, "next")
    settle(window)
    assert set(view.canvas.drawn.legend) == {"parity", "random", "now"}


def test_the_trajectory_of_an_agent_is_labelled_by_where_it_went(trained):
    _, view, _ = trained("actor_critic", {"kind": "trajectory", "label": "cell"}, epochs=1)
    assert len(set(view.table()["cell"])) > 3


def test_a_view_that_does_not_suit_its_project_says_why(trained):
    _, view, _ = trained("competitive", {"kind": "confusion"})
    assert 'role "target"' in view.canvas.plots[0].hint
