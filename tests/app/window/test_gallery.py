"""Finding a project, coming back to it, and following its lesson by key."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from plusphase_app.documents import project_files


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def go_to(window, qtbot, settle):
    def gone(name):
        if window.project_in_sight:
            window.toolbar.buttons["gallery"].click()
        qtbot.keyClicks(window.gallery.search, name)
        qtbot.keyClick(window.gallery.search, Qt.Key.Key_Return)
        settle(window)
        window.session.set_pace("full")
        assert window.session.project.name == name
        return window.session.snapshot

    return gone


def test_search_and_courses_narrow_the_gallery(window, qtbot):
    def shown():
        return {card.entry.name for card in gallery.cards if card.isVisible()}

    gallery = window.gallery
    assert list(gallery.courses)[:3] == ["All", "First course", "Leabra"]
    qtbot.keyClicks(gallery.search, "xor BACKPROP")
    assert shown() & {"xor", "genrec"} == {"xor"}
    gallery.courses["Leabra"].click()
    assert (shown(), gallery.nothing.isVisible()) == (set(), True)
    gallery.search.clear()
    assert shown() == {card.entry.name for card in gallery.cards if card.entry.course == "Leabra"}


def test_a_search_ends_when_its_project_is_opened(window, go_to, click):
    go_to("perceptron")
    click("gallery")
    assert all(card.isVisible() for card in window.gallery.cards)


def test_going_to_another_project_and_back_keeps_the_network(window, go_to, click, settle):
    go_to("perceptron")
    window.session.set("task", "CLOUDS")
    left = click("run")
    assert go_to("neuron").trials == 0
    back = go_to("perceptron")
    assert (back.description, back.project["task"]) == (left.description, "CLOUDS")
    assert np.array_equal(back.weights.values, left.weights.values)
    assert not window.isWindowModified()
    window.workspace.time_bar.epoch.setValue(1)
    settle(window)
    assert window.session.snapshot.epoch == 1


def test_what_was_discarded_stays_gone(window, go_to, click, monkeypatch):
    go_to("perceptron")
    window.session.apply(lambda project: project.edit({"title": "Mine"}), "Edit")
    assert click("run").trials
    monkeypatch.setattr(project_files, "question", lambda *_: "Discard")
    assert go_to("perceptron").trials == 0


def test_the_keys_follow_a_hidden_lesson_from_its_first_link(window, go_to, key):
    key("F5")
    go_to("xor")
    key("F6")
    forward = window.session.snapshot.frame
    assert forward.cycle
    key("F6")
    assert window.session.snapshot.frame.phase != forward.phase
    key("Shift+F6")
    assert (window.session.snapshot.frame.phase, window.session.next_link) == (forward.phase, 1)
