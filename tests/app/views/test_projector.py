"""What the back row needs of every view, on the smallest projector."""

import math

import pytest
from PySide6.QtGui import QFontInfo, QPainter
from PySide6.QtWidgets import QAbstractButton

from tests.support.shipped import every_project

LEAST_PIXELS = 20


@pytest.fixture
def projected(open_window, settle):
    def opened(name):
        window = open_window(name)
        window.display.set_projector(True)
        window.showNormal()
        window.resize(1024, 768)
        settle(window)
        return window

    return opened


@pytest.fixture
def painted(monkeypatch):
    """Each text that reaches a painter, with the height of its font on the screen."""
    seen, draw = set(), QPainter.drawText

    def recorded(painter, *arguments):
        turn = painter.worldTransform()
        pixels = QFontInfo(painter.font()).pixelSize() * math.hypot(turn.m21(), turn.m22())
        seen.add((round(pixels, 1), arguments[-1]))
        return draw(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", recorded)
    return seen


@pytest.mark.parametrize("name", every_project("genrec", "xor"))
def test_no_view_paints_small_text_and_no_events_scroll_sideways(
    name, bounded, projected, painted, settle
):
    window = projected(name)
    window.session.step("epoch")
    settle(window)
    panes = window.workspace.panes
    for title, slot in panes.slots.items():
        if slot.kind == "lesson":
            continue
        view = window.show_view(title)
        if slot.kind == "cluster" and slot.declared:
            window.press("cluster_run")
        settle(window)
        painted.clear()
        view.grab()
        assert painted or not slot.declared, title
        assert not [each for each in painted if each[0] < LEAST_PIXELS and each[1]], title
        if slot.kind == "events":
            assert view.grid.horizontalScrollBar().maximum() == 0


def test_a_low_pane_keeps_its_buttons(projected, settle):
    window = projected("model_and_task")
    for title in ("Learning", "Weights"):
        view = window.show_view(title)
        settle(window)
        buttons = [each for each in view.bar.findChildren(QAbstractButton) if each.isVisible()]
        assert buttons
        assert view.chooser.isVisible()
        assert view.canvas.height() > 0.8 * view.height()
        view.chooser.showPopup()
        listed = view.chooser.view()
        assert listed.viewport().width() >= listed.sizeHintForColumn(0)
        view.chooser.hidePopup()


def test_zoomed_leaves_have_their_whole_names(projected, painted, settle):
    window = projected("family_trees")
    window.press("cluster_run")
    settle(window)
    view = window.view("cluster")
    view.zoom_button.click()
    painted.clear()
    view.grab()
    names = view.canvas.figure.panels[-1].analysis.activity.names
    assert len({text for _, text in painted} & set(names)) > 12
    assert not [text for _, text in painted if text.endswith("…")]
