"""The manual's own algorithm and environment, from outside the package, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from plusphase.project.plugins import ALGORITHMS, ENVIRONMENTS
from tests.support.pages import ROOT, blocks


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package of the user's, which makes its parts known through entry points alone."""
    source = next(
        text for kind, text in blocks(ROOT / "docs" / "architecture.md") if kind == "python"
    )
    classes, _, use = source.partition("ALGORITHMS.register")
    (tmp_path / "users_parts.py").write_text(classes, encoding="utf-8")
    (info := tmp_path / "users_parts-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: users-parts\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[plusphase.algorithms]\noja = users_parts:Oja\n"
        "[plusphase.environments]\nline = users_parts:Line\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for registry in (ALGORITHMS, ENVIRONMENTS):
        monkeypatch.setattr(registry, "_parts", dict(registry._parts))
        monkeypatch.setattr(registry, "_searched", False)
    names = {}
    exec(
        "from plusphase import Project\n" + use[use.index("project =") : use.index("learned =")],
        names,
    )
    return names["project"]


def test_an_outside_algorithm_and_environment_work_in_the_window(
    installed, open_window, settle, qtbot
):
    window = open_window(installed, size=(1600, 900))
    session = window.session
    assert list(session.project.controls) == ["lrate", "slope"]
    session.set("slope", "0,5")
    window.press("step", "phase")
    settle(window)
    assert session.snapshot.frame.phase == "respond"
    buttons = window.toolbar.findChildren(QToolButton)
    qtbot.mouseClick(
        next(each for each in buttons if each.text() == "Run"), Qt.MouseButton.LeftButton
    )
    settle(window)
    session.set("epochs", 200)
    window.press("run")
    settle(window)
    assert np.allclose(session.snapshot.weights.matrix("Up"), np.array([2, 1]) / 5**0.5, atol=0.01)
    for kind in ("network", "weights", "events", "graph", "logs", "cluster", "editor"):
        assert window.show_view(kind).isVisible()
        settle(window)
    assert not [slot.error for slot in window.workspace.panes.slots.values() if slot.error]
