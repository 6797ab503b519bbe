"""What a project pickles, and how the work of opening it grows."""

import pickle
import random
import sys
from dataclasses import fields

import pytest

from plusphase import PlusphaseError, open_project
from plusphase.project.nested import put, put_all


def test_a_project_pickles_only_its_fields():
    project = open_project("genrec").set(lrate=0.1)
    assert project.controls
    assert not project.rebuilds(project)
    twin = pickle.loads(pickle.dumps(project))
    assert vars(twin).keys() == {each.name for each in fields(project)}
    assert (twin, twin.spec, twin["lrate"]) == (project, project.spec, 0.1)


def with_choices(count, options):
    choice = {"default": "o0", "options": options}
    return open_project("xor").edit({f"choices.c{i}": choice for i in range(count)})


def calls_to_check(count, options):
    project = with_choices(
        count, {f"o{i}": {"backprop": {"lrate": i / 99}} for i in range(options)}
    )
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        project.check_alternatives()
    finally:
        sys.setprofile(None)
    return len(calls)


def test_the_work_of_checking_options_grows_with_their_number():
    few = calls_to_check(5, 6)
    assert calls_to_check(20, 6) < 4.5 * few
    assert calls_to_check(5, 21) < 4.5 * few


def test_many_changes_at_once_give_what_they_give_one_by_one():
    rng = random.Random(0)
    for _ in range(300):
        paths = [".".join(rng.choices("abAB", k=rng.randint(1, 3))) for _ in range(8)]
        changes = [(path, rng.choice([None, {}, 1, 2])) for path in paths]
        start = expected = {"a": {"b": 0, "A": {"a": 0}}}
        for path, value in changes:
            expected = put(expected, path, value)
        assert repr(put_all(start, changes)) == repr(expected)
        assert start == {"a": {"b": 0, "A": {"a": 0}}}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"backprop.decay": 7}, "backprop.decay"),
        ({"training.criterion": "none"}, "no statistic 'none'"),
        ({"layers.Hidden.size": 0}, "layers.Hidden.size"),
        ({"statistics": {}}, "training.criterion"),
    ],
)
def test_a_mistake_in_an_option_is_found_on_opening_and_on_choosing(option, message):
    project = with_choices(1, {"o0": {}, "o1": {"backprop.decay": 0.1}, "bad": option})
    with pytest.raises(PlusphaseError, match=f"c0.options.bad: .*{message}"):
        project.check_alternatives()
    with pytest.raises(PlusphaseError, match=message):
        project.set(c0="bad")
