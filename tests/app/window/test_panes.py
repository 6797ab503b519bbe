import time
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QListWidget, QTabBar

from plusphase.project.params import Params, param
from plusphase_app.painting.canvas import Canvas
from plusphase_app.session import priority
from plusphase_app.views.base import Offer, View
from plusphase_app.views.registry import VIEWS
from plusphase_app.window import pane as pane_module


class CounterOptions(Params):
    layer: str = param("Hidden", "Any layer.", refers="layers")
    seconds: float = param(0.0, "How long a refresh takes.")


class Counter(View):
    Options = CounterOptions
    offers = (Offer("shout", "Shout"),)

    def __init__(self, session, options):
        super().__init__(session, options)
        self.seen, self.shouts = [], 0

    def refresh(self, snapshot):
        self.seen.append(snapshot)
        until = time.thread_time() + self.options.seconds
        while time.thread_time() < until:
            pass

    def shout(self):
        self.shouts += 1


@pytest.fixture
def with_views(open_window, project, monkeypatch):
    monkeypatch.setitem(VIEWS._parts, "counter", Counter)
    return lambda **views: open_window(project.edit({"views": views}))


def test_a_users_view_is_built_lazily_and_offers_a_button(with_views, settle):
    window = with_views(Front={"kind": "graph"}, Behind={"kind": "counter", "place": "right"})
    assert window.workspace.panes.slots["Behind"].view is None
    window.toolbar.buttons["offer shout"].click()
    view = window.view("Behind")
    assert (view.shouts, view.isVisible()) == (1, True)
    window.show_view("Front")
    window.press("run")
    settle(window)
    assert len(view.seen) == 1, "a view out of sight costs nothing"


@pytest.mark.slow
def test_a_slow_view_is_refreshed_less_often_but_ends_up_to_date(
    with_views, wait, settle, monkeypatch
):
    """By a clock that only frames move."""
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now, thread_time=time.thread_time)
    monkeypatch.setattr(pane_module, "time", clock)
    seconds = 3 * pane_module.QUICK_SECONDS
    window = with_views(
        Quick={"kind": "counter", "place": "left"}, Slow={"kind": "counter", "seconds": seconds}
    )
    window.workspace.refresher.frame_begins.connect(
        lambda: setattr(clock, "now", clock.now + pane_module.FRAME_SECONDS / 2)
    )
    quick, slow = window.view("Quick"), window.view("Slow")
    window.session.set("epochs", 10**6)
    window.press("run")
    wait(lambda: len(slow.seen) > 6)
    window.press("stop")
    settle(window)
    assert len(quick.seen) > len(slow.seen)
    assert slow.seen[-1] is quick.seen[-1] is window.session.snapshot


def test_input_is_handled_before_a_view_that_takes_long_over_its_news(
    with_views, settle, monkeypatch
):
    """Each view takes most of a frame, by a clock that only they move."""
    clock = SimpleNamespace(now=time.perf_counter() + 1)
    clock.perf_counter = clock.thread_time = lambda: clock.now
    window = with_views(First={"kind": "counter", "place": "left"}, Second={"kind": "counter"})
    monkeypatch.setattr(pane_module, "time", clock)
    views, order = {title: window.view(title) for title in ("First", "Second")}, []
    for title, view in views.items():

        def refresh(_, title=title):
            clock.now += 0.7 * pane_module.FRAME_SECONDS
            order.append(title)
            QTimer.singleShot(0, lambda: order.append("input"))

        view.refresh = refresh
    for _ in range(2):  # the first round shows what it costs
        order.clear()
        for title, view in views.items():
            window.workspace.panes.slots[title].cost = 0  # as after frames with nothing to draw
            view.refresh_wanted.emit()
        settle(window)
    assert order[order.index("First") :][:3] == ["First", "input", "Second"]


def test_background_work_waits_for_any_painting_and_for_the_rest_of_its_frame(qtbot):
    idle, seen = priority._window_is_idle, []
    qtbot.addWidget(canvas := Canvas(lambda *_: seen.append(idle.is_set())))
    canvas.grab()
    assert (seen, idle.is_set()) == ([False], True)
    with priority.window_at_work():
        canvas.grab()
        assert not idle.is_set()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "grpah"}, "Did you mean 'graph'"),
        ({"kind": "counter", "layr": "Hidden"}, "views.Mine.layr"),
        ({"kind": "counter", "layer": "Hiden"}, "Did you mean 'Hidden'"),
        ({"kind": "counter", "place": "middle"}, "left, right, below"),
    ],
)
def test_a_mistake_in_a_view_is_shown_in_its_place(with_views, settle, table, message):
    window = with_views(Mine=table)
    assert message in window.workspace.panes.slots["Mine"].findChild(QLabel).text()
    window.session.apply(lambda p: p.edit({"views.Mine": {"kind": "counter"}}), "Mend")
    settle(window)
    assert window.view("Mine").isVisible()


def test_a_view_fills_the_window_and_escape_returns(window, click, key):
    docks = window.workspace.panes.docks
    width = docks["left"].width()
    click(docks["left"].fill)
    assert docks["left"].width() > window.width() - 20
    key("Esc")
    assert (docks["left"].width(), docks["right"].isVisible()) == (width, True)


def test_the_layout_is_remembered_until_it_is_reset(
    window, open_window, project, choose, qtbot, wait
):
    panes = window.workspace.panes
    opening = panes.docks["left"].width()
    assert opening < 0.7 * panes.docks["right"].width(), "the result has the room"
    choose(panes.docks["below"].menu, "Move Left")
    usual = panes.docks["left"].width()
    edge = QPoint(panes.docks["left"].geometry().right() + 3, 200)
    qtbot.mouseMove(panes, edge)
    qtbot.mousePress(panes, Qt.MouseButton.LeftButton, pos=edge)
    qtbot.mouseMove(panes, edge + QPoint(100, 0))
    wait(lambda: panes.docks["left"].width() > usual + 90)
    qtbot.mouseRelease(panes, Qt.MouseButton.LeftButton, pos=edge + QPoint(100, 0))
    later = open_window(project)
    docks = later.workspace.panes.docks
    assert [page.title for page in docks["left"].pages] == ["Network", "Weights"]
    assert docks["left"].width() == pytest.approx(usual + 100, abs=8)
    later.press("reset_layout")
    wait(lambda: docks["left"].width() == opening and docks["below"].isVisible())


def test_projector_mode_fits_a_small_screen_with_large_text(window, key, settle):
    key("F5")
    assert window.isFullScreen()
    window.showNormal()
    window.resize(1024, 768)
    settle(window)
    key("PgDown")
    assert window.session.snapshot.trials == 1
    assert window.size().toTuple() == (1024, 768)
    assert [row.name for row in window.workspace.strip.rows] == list(
        window.session.project.controls
    )
    for kind in (QAbstractButton, QComboBox, QLabel, QLineEdit, QTabBar):
        for widget in window.findChildren(kind):
            assert not widget.isVisible() or widget.font().pixelSize() >= 20, widget
    for button in window.toolbar.buttons.values():
        assert not button.isVisible() or button.width() >= button.sizeHint().width()
    key("F5")
    assert window.menuBar().isVisible()


def test_beside_the_lesson_a_small_projector_shows_the_view_in_question(open_window, settle):
    window = open_window("model_and_task")
    window.press("projector")
    window.showNormal()
    window.resize(1024, 768)

    def in_sight(action):
        window.press(action)
        settle(window)
        return {title for title, slot in window.workspace.panes.slots.items() if slot.isVisible()}

    assert in_sight("lesson") == {"Lesson", "Network"}
    assert in_sight("batch_run") == {"Lesson", "Learning"}
    assert in_sight("lesson") == {"Network", "Learning", "Runs"}


def test_build_takes_the_room_while_it_is_in_front(open_window, settle):
    window = open_window("family_trees")
    window.press("projector")
    window.showNormal()
    window.resize(1024, 768)
    widths = []
    for name in ("network", "editor", "network"):
        view = window.show_view(name)
        settle(window)
        widths.append(view.width())
        if listed := view.findChild(QListWidget):
            assert not listed.horizontalScrollBar().isVisible()
    assert widths[1] > 650 > 450 > widths[0] == widths[2]


def test_zoom_and_theme_reach_the_views_and_are_remembered(window, key, open_window):
    key("Ctrl+=")
    key("Ctrl+D")
    theme = window.view("network").theme
    assert (theme.dark, theme.font_px) == (True, 14)
    assert open_window().display.theme == theme


def test_tabs_that_do_not_fit_go_whole_into_a_menu(open_window, settle):
    window = open_window("digits", size=(1024, 768))
    pane = window.workspace.panes.docks["right"]
    row, tabs = pane.tab_row, pane.tabs
    row.menu.aboutToShow.emit()
    assert (row.more.isVisible(), row.menu.actions()[-1].text()) == (True, "Weights")
    row.menu.actions()[-1].trigger()
    settle(window)
    assert pane.front.title == "Weights"
    for width, mode in (
        (1024, ""),
        (1300, ""),
        (1300, "projector"),
        (1024, ""),
        (1024, "projector"),
    ):
        window.resize(width, 768)
        if mode:
            window.press(mode)
        settle(window)
        shown = [index for index in range(tabs.count()) if tabs.isTabVisible(index)]
        assert tabs.currentIndex() in shown
        assert sum(tabs.tabSizeHint(each).width() for each in shown) == tabs.width(), (width, mode)
    pane.fill.click()
    settle(window)
    assert not row.more.isVisible()
    assert all(map(tabs.isTabVisible, range(tabs.count())))
