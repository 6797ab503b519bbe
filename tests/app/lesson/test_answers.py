from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plusphase import open_project
from plusphase_app.lesson import answers as module
from plusphase_app.lesson.answers import Answer, Answers, merged_text
from tests.support.example_files import seeded


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr(module, "INTERVAL_MS", 5)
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


def test_answers_reach_the_disk_without_a_close(opened, shipped, wait):
    first = opened(shipped)
    first.set_student("Zoë")
    first.attach("a/../b", b"picture", "A graph")
    for typed in ("Z", "Za", "Zażółć\nδ"):
        first.set_text("a/../b", typed)
    wait(lambda: opened(shipped)["a/../b"].text == "Zażółć\nδ" and opened(shipped).student)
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


def test_a_renamed_project_finds_its_answers(opened, shipped, tmp_path):
    window = opened(old := saved(shipped, tmp_path / "old.proj"))
    window.set_text("q", "kept")
    window.close()
    old.path.unlink()
    assert opened(saved(shipped, tmp_path / "elsewhere" / "new.proj"))["q"].text == ""
    assert opened(saved(shipped, tmp_path / "new.proj"))["q"].text == "kept"


def test_a_figure_goes_with_the_last_answer_that_has_it(opened, shipped, data):
    window = opened(shipped)
    for question, png in (("a", b"shared"), ("b", b"shared"), ("b", b"own")):
        window.attach(question, png, "")
    for figure in window["b"].figures:
        window.detach("b", figure)
    window.close()
    assert [each.read_bytes() for each in data.rglob("*.png")] == [b"shared"]


def test_a_failing_disk_is_reported_once(opened, shipped, data, wait):
    data.write_text("a file where the folder should be")
    window, told = opened(shipped), []
    window.failed.connect(lambda text, _: told.append(text))
    window.set_text("q", "a")
    window.set_text("q", "ab")
    window.close()
    wait(lambda: bool(told))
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


def test_typing_over_a_damaged_answer_keeps_its_words(opened, shipped, data):
    window = opened(shipped)
    window.set_text("a", "first")
    window.close()
    [file] = data.rglob("*.json")
    file.write_text(cut := file.read_text()[:-20])
    later = opened(shipped)
    later.set_text("a", "new")
    later.close()
    assert [each.read_text() for each in data.rglob("*.damaged")] == [cut]


@pytest.mark.parametrize("is_slow", [False, True])
def test_typing_in_a_window_that_is_behind_loses_nothing(opened, shipped, is_slow):
    first, second = opened(shipped), opened(shipped)
    first.set_text("q", "the cat sat")
    first.attach("q", b"one", "")
    first.set_student("Ann")
    first.close()
    for letter in "the dog ran":
        second.set_text("q", second["q"].text + letter)
        if is_slow:
            second._disk.submit(int).result()
    second.attach("q", b"two", "")
    second.set_student("Lee")
    second.close()
    later = opened(shipped)
    assert later["q"].text == "the dog ran\nthe cat sat"
    assert [later.picture(each) for each in later["q"].figures] == [b"one", b"two"]
    assert later.student == "Lee Ann"


def test_a_window_follows_the_other(opened, shipped, wait):
    first, second = opened(shipped), opened(shipped)
    first.set_text("q", "one two")
    first.attach("q", b"picture", "")
    first.set_student("Ann")
    wait(lambda: (second["q"], second.student) == (first["q"], "Ann"))
    second.set_text("q", "one")
    second.detach("q", second["q"].figures[0])
    wait(lambda: first["q"] == Answer("one"))


def test_a_figure_stays_while_another_window_uses_it(opened, shipped):
    first, second = opened(shipped), opened(shipped)
    first.attach("a", b"shared", "")
    first.close()
    second.attach("b", b"shared", "")
    second._disk.submit(int).result()
    second.detach("b", second["b"].figures[0])
    second.close()
    assert len(opened(shipped)["a"].figures) == 1


def test_save_as_onto_a_project_with_answers_keeps_both(opened, shipped, tmp_path):
    mine = saved(shipped, tmp_path / "mine.proj")
    earlier, window = opened(mine), opened(shipped)
    for each, texts in ((earlier, ("there", "begun")), (window, ("here", "begun and ended"))):
        each.set_text("a", texts[0])
        each.set_text("b", texts[1])
        each.attach("a", texts[0].encode(), "")
    earlier.close()
    window.follow(mine)
    window.close()
    later = opened(mine)
    assert (later["a"].text, later["b"].text) == ("here\nthere", "begun and ended")
    assert len(later["a"].figures) == 2


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("A b c", "a b C", "A b C"),
        ("a b c d", "b c", "b c d"),
        ("a X c", "a Y c", "a X\nY c"),
        ("", "a b new c", "a b new c"),
    ],
)
def test_edits_of_one_text_are_joined(ours, theirs, merged):
    assert merged_text("a b c", ours, theirs) == merged


texts = st.lists(st.sampled_from(["a", "b", "c", "d", "e", " ", " ", "\n"])).map("".join)


@seeded
@given(texts, texts, texts)
def test_no_new_word_is_lost(base, ours, theirs):
    new = {*ours.split(), *theirs.split()} - set(base.split())
    assert new <= set(merged_text(base, ours, theirs).split())
