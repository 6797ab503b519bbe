import numpy as np

from plusphase_app.plotting import labels
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line
from plusphase_app.plotting.plot import Plot


def test_a_faint_curves_name_does_not_cover_the_strong_curve(shown):
    x = np.arange(101.0)
    faint = Line(x[:20], np.full(20, 0.5), name="before", end="", strength=0.5)
    strong = Line(x, np.full(101, 0.5), name="now", end="0.5")
    drawn = shown(Plot(Axis(), Axis(low=0, high=1), [faint, strong])).drawn
    box, (paper,) = drawn.legend["before"], drawn.papers
    assert box.left() < paper.x.pixel(30)
    assert not box.top() <= paper.y.pixel(0.5) <= box.bottom()


def test_a_long_name_breaks_at_its_commas_and_stays_at_its_curves_end(shown):
    name = "HEBB_AND_ERR, fm_hid = 0.3, fm_prv = 0.7"
    lines = [Line([0, 1], [0, 1], name=name, end="1"), Line([0, 1], [0, 0], name="a", end="0")]
    drawn = shown(Plot(marks=lines), size=(450, 300)).drawn
    assert drawn.legend[name].left() > drawn.papers[0].rect.right()
    assert drawn.legend[name].height() > 1.9 * drawn.legend["a"].height()


def test_a_long_title_takes_another_line(shown):
    short, long = (
        shown(Plot(marks=[Line([0, 1], [0, 1])], title=title), size=(250, 300)).drawn.papers[0]
        for title in ("Choices", "The share of choices that take the richer option")
    )
    assert long.rect.top() > short.rect.top() + 10


def test_a_faint_curves_words_follow_its_name(shown):
    def width(end):
        line = Line([0, 1], [0, 1], name="a", end=end, strength=0.5)
        return shown(Plot(marks=[line])).drawn.legend["a"].width()

    assert width("(earlier)") > 3 * width("")


def test_a_value_is_kept_apart_from_a_names_last_number(shown, monkeypatch):
    written = set()
    monkeypatch.setattr(labels, "draw_text", lambda _p, _box, text, _ink: written.add(text))
    shown(Plot(marks=[Line([0, 1], [0, 1], name=name, end="1") for name in ("us", "cs1")]))
    assert written == {"us: 1", "cs1: 1"}
    written.clear()
    shown(Plot(marks=[Line([0, 1], [0, 1], name="gain = 1", end="8")]))
    assert written == {"8  (gain = 1)"}
