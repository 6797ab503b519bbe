"""A single run that a lesson shows is the one nearest the median of seeds 0–19, and it says so."""

import pytest

from plusphase import batch, open_project
from plusphase.errors import PlusphaseError
from plusphase.project.shipped import shipped
from plusphase.runs.typical import typical_run
from plusphase_app.lesson.commands import parse_link
from tests.support.typical_seeds import LINK, lesson_file, with_typical_seeds


def text_of(name):
    return lesson_file(name).read_text(encoding="utf-8")


def claims(name):
    commands = (each for link in LINK.findall(text_of(name)) for each in parse_link(link))
    return any(each.verb == "seed" and each.name for each in commands)


CLAIMING = [name for name in shipped() if claims(name)]


def test_the_typical_run_is_nearest_the_median_and_the_first_of_equals():
    runs = batch(open_project("perceptron").set(task="CLOUDS"), 9, jobs=1)
    epochs = [run.epochs for run in runs.runs]
    assert len(set(epochs)) > 2
    assert typical_run(runs, "epochs").seed == epochs.index(sorted(epochs)[4])
    assert typical_run(runs, "cnt_err").seed == 0
    with pytest.raises(PlusphaseError, match="cnt_err"):
        typical_run(runs, "cnt_er")


def test_lessons_say_that_their_runs_are_typical():
    assert not [name for name in CLAIMING if "median" not in text_of(name)]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name != "perceptron")) for name in CLAIMING],
)
def test_each_typical_seed_is_the_measured_one(name):
    assert text_of(name) == with_typical_seeds(name)
