import tomllib
from pathlib import Path

import numpy as np
import pytest

from plusphase.formats.project_file import open_project
from plusphase.simulation.log import Log
from plusphase_app.plotting.colors import option_series
from plusphase_app.plotting.marks import Line, Milestones
from plusphase_app.theme import Theme
from plusphase_app.views.graph.figure import FaintRun, panels, run_plots, spread
from plusphase_app.views.graph.milestones import aligned
from plusphase_app.views.graph.smoothing import LongLine, is_noisy, named_curve, outline


def log(**columns):
    return Log({"epoch": np.arange(1, len(next(iter(columns.values()))) + 1), **columns})


def test_a_run_that_stopped_counts_with_its_last_value():
    epochs, mean, low, high = spread([log(e=[4.0, 0]), log(e=[6.0, 4, 2, 2])], "e")
    assert epochs.tolist() == [1, 2, 3, 4]
    assert mean.tolist() == [5, 2, 1, 1]
    assert low.min() == 0
    assert high.max() == 6


def test_the_spread_of_a_periodic_statistic_is_taken_where_it_was_measured():
    runs = [log(e=[np.nan, value, np.nan, 0]) for value in (1, 2, 3, 4, 5)]
    epochs, mean, _, high = spread(runs, "e")
    assert epochs.tolist() == [2, 4]
    assert high[0] - mean[0] == pytest.approx(np.std([1, 2, 3, 4, 5], ddof=1))


@pytest.mark.parametrize(
    ("sse", "expected"),
    [(60, [["cnt_err", "gen_cnt", "sse"]]), (5000, [["cnt_err", "gen_cnt"], ["sse"]])],
)
def test_a_much_larger_statistic_gets_its_own_axis(sse, expected):
    logs = [log(cnt_err=[35.0], gen_cnt=[9.0], sse=[float(sse)])]
    assert panels(open_project("model_and_task"), ["cnt_err", "gen_cnt", "sse"], logs) == expected


def test_a_very_long_run_keeps_its_spikes_and_its_beginning():
    values = np.random.default_rng(0).random(200_000)
    values[123_456], values[150_000:150_010] = 9, np.nan
    x, y = outline(np.arange(1, 200_001), values)
    assert len(x) <= 8000
    assert abs(x[y.argmax()] - 123_457) < 500
    assert (y.max(), y.min()) == (9, np.nanmin(values))
    assert np.array_equal(y[:20:2], values[:10])


def test_zooming_into_a_long_run_gives_every_epoch_again():
    values = np.random.default_rng(0).random(200_000)
    near = LongLine.of(np.arange(1.0, 200_001), values).within(150_000, 150_100)
    seen = (near.x >= 150_000) & (near.x <= 150_100)
    assert np.array_equal(near.y[seen], values[149_999:150_100])


def test_only_a_noisy_curve_is_smoothed_and_its_end_says_so():
    x = np.arange(1.0, 401)
    trend = 5 + 5 * np.exp(-x / 100)
    noisy = trend + np.random.default_rng(0).uniform(-1, 1, 400)
    assert is_noisy(noisy)
    assert not is_noisy(trend)
    raw, line = named_curve(x, noisy, True)
    assert np.array_equal(raw.y, noisy)
    assert np.abs(line.y - np.interp(line.x, x, trend))[20:].max() < 0.5
    assert line.end.startswith("≈")
    noisy[-1] = 0
    line = named_curve(x, noisy, True)[1]
    assert (line.y[-1], line.end) == (pytest.approx(0), "0")


def test_an_option_has_one_colour_in_every_shipped_project(qapp):
    colors = {}
    for path in sorted((Path(__file__).parents[4] / "projects").glob("*/*.proj")):
        choices = tomllib.loads(path.read_text("utf-8")).get("choices", {})
        for name, choice in choices.items():
            looks = option_series(choice["options"], Theme())
            assert len({(each.color.name(), each.marker) for each in looks.values()}) == len(looks)
            for option, look in looks.items():
                assert colors.setdefault((name, option), look.color) == look.color, (path, option)
    assert colors["learn_rule", "PURE_ERR"] == Theme().color("blue")


def test_runs_are_averaged_from_the_start_of_each_stage():
    quick = log(e=[1.0, 0, 1, 0], stage=np.array([*"AABB"], object))
    slow = log(e=[1.0, 1, 1, 0, 1, 0], stage=np.array([*"AAAABB"], object))
    (plot,) = run_plots(open_project("xor"), [quick, slow], Theme(), ["sse"])
    (flags,) = (mark for mark in plot.marks if isinstance(mark, Milestones))
    assert (list(flags.x), flags.texts) == ([0, 4], ["A", "B"])
    assert "slowest run" in plot.x.label
    assert spread(aligned([quick, slow]), "e").mean.tolist() == [1, 0.5, 0.5, 0, 1, 0]
    assert aligned([quick, slow])[1] is slow


def ends(plot):
    return [(m.name, m.end) for m in plot.marks if isinstance(m, Line) and m.end is not None]


def test_beside_a_statistics_name_each_earlier_curve_says_that_it_is_earlier():
    run = log(cnt_err=[9.0, 5], gen_cnt=[9.0, 7])
    earlier, present = [FaintRun(run, label) for label in "ABC"], FaintRun(run, "D")
    project = open_project("model_and_task")
    (both,) = run_plots(project, [run], Theme(), ["cnt_err", "gen_cnt"], earlier, present)
    assert ends(both).count(("A", "(earlier)")) == 2
    (one,) = run_plots(project, [run], Theme(), ["cnt_err"], earlier, present)
    assert ends(one) == [("A", ""), ("B", ""), ("C", ""), ("D", "5")]


def test_a_percentage_has_its_own_axis_and_a_setting_does_not_pass_for_a_statistic():
    run = log(topo_err=[9.0, 5], radius=[6.0, 0.7])
    earlier, present = [FaintRun(run, "radius = 6")], FaintRun(run, "radius = 1")
    names = ["topo_err", "radius"]
    tears, radius = run_plots(open_project("kohonen"), [run], Theme(), names, earlier, present)
    assert ends(tears) == [("radius = 6", ""), ("radius = 1", "5")]
    assert ends(radius) == [("radius = 6", "(earlier)"), ("radius", "0.7")]


def test_the_heading_says_which_curves_are_smoothed():
    run = log(cnt_err=np.arange(100.0) % 2, sse=np.linspace(1, 0, 100))
    project = open_project("genrec")
    assert run_plots(project, [run], Theme(), ["cnt_err", "sse"])[0].note == "cnt_err smoothed"
    assert run_plots(project, [run], Theme(), ["cnt_err"])[0].note == "cnt_err · smoothed"
    (plot,) = run_plots(project, [log(cnt_err=[1.0, 0])], Theme(), ["cnt_err"], [FaintRun(run)])
    assert plot.note == "cnt_err · faint curves smoothed"


def test_the_last_runs_stage_is_flagged_where_it_began_at_another_epoch():
    def flags(before):
        earlier = [FaintRun(log(sse=[1.0] * 4, stage=np.array([*before], object)), "intact")]
        run = log(sse=[1.0] * 4, stage=np.array([*"AAAB"], object))
        (plot,) = run_plots(open_project("xor"), [run], Theme(), ["sse"], earlier)
        return [(list(m.x), m.texts) for m in plot.marks if isinstance(m, Milestones)]

    assert flags("ABBB") == [([0, 3], ["A", "B"]), ([1], ["B (intact)"])]
    assert flags("AAAB") == [([0, 3], ["A", "B"])]


@pytest.mark.parametrize(("peak", "end"), [(1, "≈0"), (0.01, "0.0007")])
def test_a_last_value_too_small_to_see_is_about_zero(peak, end):
    assert named_curve(np.arange(2.0), np.array([peak, 0.0007]), False)[0].end == end
