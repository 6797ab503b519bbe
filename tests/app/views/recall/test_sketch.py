import pytest


def test_it_draws_the_cubes_and_agrees_with_the_pools_traces(open_window, settle):
    window = open_window("necker_cube")
    view, trace = window.show_view("Cubes"), window.show_view("Rivalry")
    settle(window)
    assert len(view.lines) == 24
    faces = [view.act[units].mean() for units in view.faces.values()]
    assert sorted(faces) == pytest.approx([0, 0.95], abs=0.01)
    pools = [trace.table()[f"Corners pool {pool} mean act"][-1] for pool in (0, 1)]
    assert pools == pytest.approx(faces, abs=0.01)
    view.canvas.grab()
    assert view._note(view._points[0])[0] == "A fll"

    window.session.step("trial")  # which ends the run, with noise of its own
    settle(window)
    shown = window.session.snapshot.frame.values("Corners")
    assert (view.act == shown).all()
    assert trace.table()["Corners pool 0 mean act"][-1] == pytest.approx(
        shown.reshape(4, 4)[:, :2].mean(), rel=1e-5, abs=0
    )

    window.session.set("noise", 0)
    settle(window)
    assert view.table()["act"] == pytest.approx(0.277, abs=0.001)


def test_the_cue_of_modern_leabra_is_what_was_given_not_what_is_active(open_window, settle):
    window = open_window("cats_dogs")
    view = window.show_view("Retrieval")
    settle(window)
    assert view.field.text() == "cat"
