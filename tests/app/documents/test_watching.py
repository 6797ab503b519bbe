"""An open project and the edits that are made to its files elsewhere."""

import numpy as np
import pytest

from plusphase import load, open_project
from plusphase.files.disk import write_file
from plusphase.formats.project_save import save_project
from plusphase_app.documents import watching


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(watching, "INTERVAL_MS", 5)


@pytest.fixture
def path(tmp_path):
    return save_project(open_project("model_and_task").set(epochs=3), tmp_path).path


@pytest.fixture
def window(open_window, path, settle):
    window = open_window(path)
    window.press("run")
    settle(window)
    return window


def edit_elsewhere(path, changes):
    save_project(open_project(path).edit(changes), path)


@pytest.fixture
def until(wait, settle):
    def project_is(window, condition):
        wait(lambda: condition(window.session.project))
        settle(window)

    return project_is


def save(window, replies, *answers):
    replies += answers
    assert window.files.save()


def test_every_kind_of_file_is_followed_and_the_network_is_kept(window, path, until):
    trained = window.session.snapshot.weights.values.copy()
    table = b"".join((path.parent / "train.tsv").read_bytes().splitlines(keepends=True)[:5])
    for name, content in (("lesson.md", b"# One"), ("lesson.md", b"# Two"), ("train.tsv", table)):
        write_file(path.parent / name, content)
        until(window, lambda project: project.files[name] == content)  # noqa: B023
    edit_elsewhere(path, {"title": "Mine"})
    until(window, lambda project: project.spec.title == "Mine")
    assert "Mine" in window.windowTitle()
    assert np.array_equal(window.session.snapshot.weights.values, trained)
    assert not window.isWindowModified()


@pytest.mark.parametrize(
    ("name", "tail"),
    [("model_and_task.proj", b"[lay"), ("train.tsv", b"x\t1"), ("lesson.md", b"\0")],
)
def test_a_half_written_file_changes_nothing_until_it_is_whole(
    window, path, wait, until, notices, name, tail
):
    before, whole = window.session.project, (path.parent / name).read_bytes()
    write_file(path.parent / name, whole + tail)
    wait(lambda: notices.failures)
    assert name in notices.expect("not taken in")
    assert window.session.project is before
    write_file(path.parent / name, whole + b"\n")
    until(window, lambda project: project is not before)
    assert "not taken in" not in window.notices.message.text()


def test_a_file_that_is_named_before_it_exists_is_awaited(window, path, wait, until, notices):
    write_file(path, path.read_bytes().replace(b"lesson.md", b"new.md"))
    wait(lambda: notices.failures)
    notices.expect("new.md")
    write_file(path.parent / "new.md", b"# New")
    until(window, lambda project: project.spec.lesson == "new.md")


def test_undo_takes_back_own_edits_and_leaves_outside_ones(window, path, until, settle, replies):
    window.session.set("hebb", 0.25)
    edit_elsewhere(path, {"title": "Theirs"})
    write_file(path.parent / "lesson.md", b"# Theirs")
    until(window, lambda project: project.files["lesson.md"] == b"# Theirs")
    save(window, replies, "Keep them")
    assert open_project(path)["hebb"] == 0.25
    window.press("undo")
    settle(window)
    save(window, replies)
    stored = open_project(path)
    assert stored["hebb"] == open_project("model_and_task")["hebb"]
    assert (stored.spec.title, stored.files[stored.spec.lesson]) == ("Theirs", b"# Theirs")
    assert list(stored.spec.weights) == ["Saved"]
    assert list(path.parent.glob("*.proj")) == [path]


def test_undo_brings_back_a_network_and_save_then_asks(window, path, until, settle, replies):
    trained = window.session.snapshot.weights.values.copy()
    edit_elsewhere(path, {"layers.Extra.size": 2})
    until(window, lambda project: "Extra" in project.spec.layers)
    window.press("undo")
    settle(window)
    assert np.array_equal(window.session.snapshot.weights.values, trained)
    replies.append("Cancel")
    assert not window.files.save()
    assert "Extra" in open_project(path).spec.layers
    save(window, replies, watching.MINE, "Leave them out")
    assert "Extra" not in open_project(path).spec.layers
    assert "Extra" in open_project(path.with_stem(f"{path.stem}~2")).spec.layers


@pytest.mark.parametrize("answer", [watching.MINE, watching.THEIRS])
@pytest.mark.parametrize("is_put_off", [False, True])
def test_a_conflict_asks_and_both_survive(window, path, wait, settle, replies, answer, is_put_off):
    window.session.apply(lambda p: p.edit({"summary": "Here"}, {"lesson.md": b"mine"}), "Edit")
    settle(window)
    replies.append("Later" if is_put_off else answer)
    write_file(path.parent / "lesson.md", b"theirs")
    wait(lambda: not replies)
    settle(window)
    assert "lesson.md" in replies.asked[0]
    save(window, replies, *[answer] * is_put_off, "Leave them out")
    chosen, other = open_project(path), open_project(path.with_stem(f"{path.stem}~2"))
    lessons = [each.files[each.spec.lesson] for each in (chosen, other)]
    assert lessons == [b"mine", b"theirs"][:: 1 if answer == watching.MINE else -1]
    assert chosen.spec.summary == "Here"
    assert not window.isWindowModified()


def test_saving_over_a_half_written_file_asks_and_keeps_it(window, path, replies, notices):
    write_file(path, half := path.read_bytes() + b"[lay")
    save(window, replies, "Save", "Leave them out")
    assert open_project(path) == window.session.project
    assert path.with_stem(f"{path.stem}~2").read_bytes() == half


def test_two_windows_keep_each_others_edits_and_weights(
    window, open_window, path, settle, until, replies
):
    other = open_window(path)
    other.press("init")
    other.press("run")
    settle(other)
    for each, key in ((window, "title"), (other, "summary")):
        each.session.apply(lambda project, key=key: project.edit({key: "Edited"}), "Edit")
    save(window, replies, "Keep them")
    save(other, replies, "Keep them")
    stored = open_project(path)
    assert stored.spec.title == stored.spec.summary == "Edited"
    for each, name in ((window, "Saved_2"), (other, "Saved")):
        kept = load(path).load_weights(name).weights.values
        assert np.array_equal(kept, each.session.snapshot.weights.values)
    until(window, lambda project: project == stored)
    assert not window.isWindowModified()


def test_a_weights_file_is_followed_once_it_is_whole(window, path, wait, until, notices, replies):
    save(window, replies, "Keep them")
    file = path.with_name(name := window.session.project.spec.weights["Saved"].file)
    write_file(file, file.read_bytes()[:50])
    wait(lambda: notices.failures)
    notices.expect(name)
    load("model_and_task", seed=7).save_weights(other := path.with_name("other.wts.gz"))
    write_file(file, other.read_bytes())
    until(window, lambda project: project.files[name] == other.read_bytes())
