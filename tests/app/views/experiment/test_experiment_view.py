import numpy as np
from PySide6.QtCore import QPoint

import plusphase
from plusphase_app.plotting.marks import Line, Milestones
from plusphase_app.theme import Theme
from plusphase_app.views.experiment.figure import Bars, ExperimentFigure
from tests.support.staged import with_experiments


def test_the_menu_gives_the_same_table_as_python(open_window, settle, notices):
    window = open_window(project := with_experiments())
    window.menus.experiments.aboutToShow.emit()
    window.menus.experiments.actions()[1].trigger()
    settle(window)
    view, expected = window.view("Experiment"), plusphase.experiment(project, "Forgetting", jobs=1)
    assert view.isVisible()
    np.testing.assert_equal(dict(view.table()), dict(expected.table))
    marks = view.canvas.plots[0].marks
    assert [each.texts for each in marks if isinstance(each, Milestones)] == [["AB", "AC"]]
    assert list(marks[-1].y) == [each.mean for each in expected.shown()]

    window.press("experiment", "damage", from_lesson=True)
    settle(window)
    lines = [each for each in view.canvas.plots[0].marks if isinstance(each, Line)]
    assert [(each.name, list(each.x)) for each in lines] == [
        (stage, [0, 0.4, 0.8]) for stage in ("learn", "look")
    ]
    window.session.set("lrate", 0.1)
    settle(window)
    assert "before the last change" in view.status.text()
    view.button.click()
    settle(window)
    assert (view.status.text(), view.shown.grid.project["lrate"]) == ("", 0.1)


def test_no_factor_is_averaged_away(qapp):
    figure = {"experiments.Damage.across": "stage", "experiments.Damage.vary.hebb": [0, 0.1]}
    project = with_experiments().edit(figure | {"experiments.Damage.panels": "hebb"})
    found = plusphase.experiment(project, "Damage", runs=2, jobs=1)
    plots = ExperimentFigure(found).plots(Theme())
    assert [plot.title for plot in plots] == ["hebb 0", "hebb 0.1"]
    heights = [y for plot in plots for bars in plot.marks if isinstance(bars, Bars) for y in bars.y]
    assert sorted(heights) == sorted(found.summary()["mean"])
    assert len(heights) == 12


def test_unlike_measures_have_their_own_axes(qapp):
    project = with_experiments().edit({"experiments.Damage.statistics": ["ab_err", "cnt_err"]})
    found = plusphase.experiment(project, "Damage", runs=2, jobs=1)
    figure = ExperimentFigure(found, ["ab_err", "cnt_err", "epochs"])
    share, count, epochs = figure.plots(Theme())
    assert [plot.y.brief for plot in (share, count, epochs)] == ["ab_err", "cnt_err", "epochs"]
    assert share.y.high < 15 <= epochs.y.high
    assert figure.lines_at(2, 0)[1].startswith("learn: 15")

    found = plusphase.experiment(project, "Forgetting", runs=2, jobs=1)
    assert len(ExperimentFigure(found, ["ab_err", "epochs"]).plots(Theme())) == 1


def test_the_epoch_slider_goes_back_into_an_earlier_stage(open_window, settle):
    stages = {
        "learn": {"train": "AB", "epochs": 3},
        "hurt": {"test": "AB", "set": {"lesions.hit.share": 0.5}},
        "relearn": {"train": "AC", "epochs": 3},
    }
    window = open_window(with_experiments().edit({"stages": stages}))
    window.press("run")
    settle(window)
    silent, told = [], []
    for epoch in (3, 4, 5):
        window.session.playback.scrub_epoch(epoch)
        settle(window)
        silent.append(window.session.snapshot.frame.lesioned.sum())
        told.append(window.session.snapshot.description)
    assert silent == [0, 8, 0]
    assert told[1] == "Run for 4 epochs · stage: hurt · lesioned · seed 0"
    window.press("batch_run")
    settle(window)
    assert window.view("Graph").table()["stage"].tolist().count("hurt") == 5


def test_in_a_narrow_pane_the_status_goes_below_the_buttons(open_window, settle):
    window = open_window(with_experiments())
    view = window.show_view("experiment")
    settle(window)
    view.button.click()
    settle(window)
    window.session.set("lrate", 0.1)
    for width, below in ((290, True), (700, False)):
        view.setFixedWidth(width)
        settle(window)
        status, runs = (
            each.rect().translated(each.mapTo(view, QPoint())) for each in (view.status, view.runs)
        )
        assert (status.top() > runs.bottom()) == below
        assert status.width() > 120


def test_an_axis_of_errors_starts_at_zero(qapp):
    project = plusphase.open_project("abac").edit({"stages.AB.epochs": 1, "stages.AC.epochs": 1})
    found = plusphase.experiment(project, "Speed", runs=1, jobs=1)
    assert ExperimentFigure(found, ["ab_err"]).plots(Theme())[0].y.low == 0
