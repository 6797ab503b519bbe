from dataclasses import replace

import pytest

from plusphase import open_project
from plusphase_app.session import answers as module
from plusphase_app.session.answers import Answer, Answers


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def opened(data, qapp):
    made = []

    def open_answers(project):
        made.append(Answers())
        made[-1].follow(project)
        return made[-1]

    yield open_answers
    for each in made:
        each.close()


@pytest.fixture(scope="module")
def shipped():
    return open_project("genrec")


def saved(project, path):
    path.parent.mkdir(exist_ok=True)
    path.touch()
    return replace(project, name=path.stem, path=path)


def test_answers_reach_the_disk_without_a_close(opened, shipped, qtbot):
    first = opened(shipped)
    first.set_student("Zoë")
    first.attach("a/../b", b"picture", "A graph")
    for typed in ("Z", "Za", "Zażółć\nδ"):
        first.set_text("a/../b", typed)
    qtbot.waitUntil(lambda: opened(shipped)["a/../b"].text == "Zażółć\nδ")
    second = opened(shipped)
    [figure] = second["a/../b"].figures
    assert (second.student, second.picture(figure), figure.caption) == (
        "Zoë",
        b"picture",
        "A graph",
    )


def test_two_windows_keep_each_others_answers(opened, shipped):
    for question, window in {"a": opened(shipped), "b": opened(shipped)}.items():
        window.set_text(question, question)
        window.close()
    later = opened(shipped)
    assert (later["a"].text, later["b"].text) == ("a", "b")


def test_save_as_takes_a_copy_along(opened, shipped, tmp_path):
    mine, window = saved(shipped, tmp_path / "mine.proj"), opened(shipped)
    window.set_text("q", "before")
    window.attach("q", b"picture", "")
    window.follow(mine)
    window.set_text("q", "after")
    window.close()
    assert opened(shipped)["q"].text == "before"
    assert opened(mine)["q"] == Answer("after", window["q"].figures)


def test_a_moved_project_finds_its_answers_and_a_namesake_does_not(opened, shipped, tmp_path):
    old = saved(shipped, tmp_path / "old" / "mine.proj")
    window = opened(old)
    window.set_text("q", "kept")
    window.close()
    new = saved(shipped, tmp_path / "new" / "mine.proj")
    assert opened(new)["q"].text == ""
    old.path.unlink()
    assert opened(new)["q"].text == "kept"


def test_a_figure_goes_with_the_last_answer_that_has_it(opened, shipped, data):
    window = opened(shipped)
    for question, png in (("a", b"shared"), ("b", b"shared"), ("b", b"own")):
        window.attach(question, png, "")
    for figure in window["b"].figures:
        window.detach("b", figure)
    window.close()
    assert [each.read_bytes() for each in data.rglob("*.png")] == [b"shared"]


def test_a_failing_disk_is_reported_once(opened, shipped, data, qtbot):
    data.write_text("a file where the folder should be")
    window, told = opened(shipped), []
    window.failed.connect(lambda text, _: told.append(text))
    window.set_text("q", "a")
    window.set_text("q", "ab")
    window.close()
    qtbot.waitUntil(lambda: bool(told))
    assert len(told) == 1
    assert "cannot be kept" in told[0]
    assert window["q"].text == "ab"


def test_a_damaged_answer_spares_the_others(opened, shipped, data):
    window = opened(shipped)
    window.set_text("a", "first")
    window.set_text("b", "second")
    window.close()
    next(each for each in data.rglob("*.json") if "first" in each.read_text()).write_text("{")
    later = opened(shipped)
    assert (later["a"].text, later["b"].text) == ("", "second")
