import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction

import plusphase
from plusphase.analysis.activity import layer_activity
from plusphase.analysis.distances import distance_ratio
from plusphase_app.plotting.axis import spread
from plusphase_app.views.cluster import canvas, group_labels
from tests.support.mouse import drag, wheel

WEIGHTS = "family_trees_hebb_and_err.wts"
LEFT = Qt.MouseButton.LeftButton


def ratio(sim, label, metric="euclidean", layer="Hidden"):
    return distance_ratio(sim.test().act(layer), sim.events().labels[label], metric)


def ratios(view):
    return [panel.analysis.ratio for panel in view.canvas.figure.panels]


@pytest.fixture
def written(monkeypatch):
    """`written(view)` gives the place and text of each name beside the leaves."""
    seen = []
    monkeypatch.setattr(
        group_labels, "draw_text", lambda _, rect, text, *more: seen.append((rect, text))
    )

    def names(view):
        seen.clear()
        view.canvas.grab()
        return list(seen)

    return names


def test_the_menu_averages_by_a_label_and_compares_with_an_earlier_epoch(open_window, settle):
    window = open_window("family_trees")
    window.session.set("epochs", 2)
    for command in ("run", "cluster_run"):
        window.press(command)
        settle(window)
    view = window.view("cluster")
    for title, entry in (("Average by", "Agent"), ("Compare with epoch", "1")):
        view.more_button.click()
        opener = next(each for each in view.menu.actions() if title in each.text())
        submenu = opener.menu()  # which PySide 6.9 forgets with the action
        next(each for each in submenu.actions() if each.text() == entry).trigger()
        view.menu.close()
        settle(window)
    left = view.canvas.figure.panels[0]
    expected = layer_activity(
        plusphase.load("family_trees").step("epoch"), "Hidden", average="Agent"
    )
    assert left.title == "After epoch 1"
    assert np.array_equal(left.analysis.activity.values, expected.values)


def test_cluster_run_compares_untrained_and_current_weights(open_window, settle, notices):
    window = open_window("family_trees")
    window.press("cluster_run")
    settle(window)
    view, fresh = window.view("cluster"), plusphase.load("family_trees")
    assert ratios(view) == [ratio(fresh, "Patient")] * 2

    window.session.load_weights(WEIGHTS)
    settle(window)
    trained = fresh.fork().load_weights(WEIGHTS)
    assert ratios(view) == [ratio(fresh, "Patient"), ratio(trained, "Patient")]

    window.press("label_by", "agent")
    window.press("cluster_run", "agent_code")
    view.more_button.click()
    for choice in ("ward", "cosine"):
        next(each for each in view.menu.findChildren(QAction) if each.text() == choice).trigger()
    view.menu.close()
    settle(window)
    assert ratios(view)[1] == ratio(trained, "Agent", "cosine", "Agent_Code")
    assert view.labels.currentText() == "Agent"
    for method, column in [("pca", "pc1"), ("similarity", "similarity"), ("dendrogram", "leaf")]:
        view.methods[method].click()
        assert len(view.table()[column]) == 2 * 104

    window.press("label_by", "Agnet")
    settle(window)
    notices.expect("Did you mean 'Agent'")


def test_104_leaves_read_on_a_small_projector(open_window, settle, qtbot, written):
    window = open_window("family_trees")
    window.display.set_projector(True)
    window.showNormal()
    window.resize(1024, 768)
    window.session.load_weights(WEIGHTS)
    window.press("cluster_run")
    settle(window)
    view = window.view("cluster")
    canvas, analysis = view.canvas, view.canvas.figure.panels[1].analysis
    names = [each for each in written(view) if each[0].left() > canvas.width() / 2]
    assert len(names) >= 12
    assert {text for _, text in names} <= set(analysis.groups.names)
    assert np.diff([rect.top() for rect, _ in names]).min() >= 20

    point = QPoint(canvas.width() * 3 // 4, canvas.height() // 2)
    event = analysis.activity.names.index(canvas.note_at(QPointF(point))[0])
    qtbot.mouseClick(canvas, LEFT, pos=point)
    assert {text for _, text in written(view)} == {analysis.activity.labels["Patient"][event]}

    qtbot.mouseDClick(canvas, LEFT, pos=point)
    assert view.zoom_button.isChecked()
    assert analysis.activity.names[event] in [text for _, text in written(view)]
    reached, step = set(), QPointF(0, canvas.paper.rect.height() / 2)
    for way in (1, -1):
        for _ in range(16):
            start = canvas.paper.rect.center() - way * step / 2
            drag(canvas, start, start + way * step)
            reached |= {text for _, text in written(view)}
    assert reached == set(analysis.activity.names)
    assert canvas.figure.highlighted is None  # a drag is no click

    qtbot.mouseClick(canvas, LEFT, pos=canvas.button_rect("Reset").center().toPoint())
    assert {text for _, text in written(view)} <= set(analysis.groups.names)
    assert not view.zoom_button.isChecked()


@pytest.mark.parametrize("method", ["dendrogram", "similarity", "pca"])
def test_zooming_keeps_the_event_under_the_pointer(open_window, settle, method):
    window = open_window("family_trees")
    window.press("method", method)
    settle(window)
    canvas = window.view("cluster").canvas
    canvas.grab()
    whole, scores = canvas.paper, canvas.figure.panels[0].analysis.components.scores
    point = whole.to_pixel(*scores[0]) if method == "pca" else whole.to_pixel(0.5, 30.5)
    note = canvas.note_at(point)
    wheel(canvas, point, 8)
    assert canvas.paper.y.high - canvas.paper.y.low < (whole.y.high - whole.y.low) / 4
    assert canvas.note_at(point) == note != ()


def test_a_silent_layer_without_labels_draws_at_any_size(open_window, settle):
    window = open_window("model_and_task")
    view = window.show_view("cluster")
    window.session.change("Lesion", lambda sim: sim.lesion("Hidden", 1.0))
    view.canvas.run_button.click()
    settle(window)
    assert not view.canvas.figure.panels[1].analysis.activity.values.any()
    for method, button in view.methods.items():
        button.click()
        drawn = 1 if method == "dendrogram" else 2  # equal patterns make no tree
        for size, panels in [((60, 40), 0), ((300, 160), drawn), ((1800, 900), drawn)]:
            view.canvas.resize(*size)
            view.canvas.grab()
            assert len(view.canvas.events_at) == panels


def test_it_stops_following_a_layer_that_is_gone(open_window, settle):
    window = open_window("fsa")
    window.press("cluster_run")
    settle(window)
    canvas = window.view("cluster").canvas
    assert canvas.figure.panels
    window.session.set("learn_rule", "MARKOV")
    settle(window)
    assert not canvas.figure.panels
    assert canvas.run_button.isVisible()


def test_crowded_names_are_spread_within_their_column():
    places = spread(np.array([0.0, 1, 2, 50, 99, 100]), 10, 0, 100)
    assert places.tolist() == [5, 15, 25, 50, 85, 95]


def test_both_trees_share_a_scale_and_name_their_leaves(open_window, settle, written):
    window = open_window("family_trees")
    window.session.load_weights(WEIGHTS)
    window.press("cluster_run")
    settle(window)
    view = window.view("cluster")
    names = written(view)
    before, now = (scene.drawn.papers[0] for _, scene in view.canvas._shown)
    assert (before.x.low, before.x.high) == (now.x.low, now.x.high)
    assert sum(rect.left() < now.rect.left() for rect, _ in names) >= 20
    groups = view.canvas.figure.panels[0].analysis.groups.names
    assert "Arthur & Charles" in groups
    assert "Arthur Charles" not in groups


def test_a_panel_of_equal_patterns_gives_up_its_room(open_window, settle, monkeypatch):
    texts = []
    monkeypatch.setattr(canvas, "draw_text", lambda _, rect, text, *more: texts.append(text))
    window = open_window("faces")
    window.session.load_weights("trained")
    window.press("cluster_run", "Emotion")
    settle(window)
    window.view("cluster").canvas.grab()
    assert {text for text in texts if "Untrained" in text} == {"Untrained: all patterns alike"}


def test_a_tree_has_a_key_if_its_leaves_do_not_name_their_groups(open_window, settle, monkeypatch):
    keys = []
    monkeypatch.setattr(canvas, "draw_key", lambda _, rect, rows, ink: keys.append(rows))
    window = open_window("faces")
    window.press("cluster_run", "Input")
    for label, entries in (("Emotion", 0), ("Gender", 2)):
        window.press("label_by", label)
        settle(window)
        keys.clear()
        window.view("cluster").canvas.grab()
        assert sum(len(row) for rows in keys[-1:] for row in rows) == entries


def test_both_components_are_drawn_to_one_scale(open_window, settle):
    window = open_window("faces")
    window.press("method", "pca")
    window.press("cluster_run", "Input")
    settle(window)
    shown = window.view("cluster").canvas
    shown.grab()
    step = shown.paper.to_pixel(1, 1) - shown.paper.to_pixel(0, 0)
    assert step.x() == pytest.approx(-step.y(), rel=0.01)
