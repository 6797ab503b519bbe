"""A project that is changed here and on the disk at once."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from plusphase import PlusphaseError, open_project
from plusphase.formats.project_file import find_project
from plusphase.formats.project_merge import WHOLE, merge
from plusphase.formats.project_save import save_project
from plusphase.project.shipped import shipped
from tests.engine.formats.test_project_files import TEXT, contents

TABLE = "data/t.csv"


@pytest.fixture
def ours(tmp_path):
    (tmp_path / "data").mkdir()
    for name, text in {TABLE: "In,Out\n01,1\n", "lesson.md": "# Lesson", "p.proj": TEXT}.items():
        (tmp_path / name).write_bytes(text.encode())
    return open_project(tmp_path)


def rewrite(project, old, new):
    text = project.path.read_text()
    assert old in text
    project.path.write_text(text.replace(old, new))


def table(project):
    return project.files[project["environments.train.file"]]


def test_a_save_keeps_edits_made_elsewhere_to_every_kind_of_file(ours, tmp_path):
    rewrite(ours, "[leabra]", "# Added outside.\n[training]\nepochs = 7\n\n[leabra]")
    (tmp_path / "lesson.md").write_bytes(b"# Edited")
    (tmp_path / TABLE).write_bytes(b"In,Out\n11,0\n")
    saved = save_project(ours.set(lrate=0.5), ours.path)
    assert open_project(tmp_path) == saved
    assert (saved["lrate"], saved["epochs"]) == (0.5, 7)
    assert saved.files == {"lesson.md": b"# Edited", TABLE: b"In,Out\n11,0\n"}
    assert "# Added outside." in ours.path.read_text()
    assert len(contents(tmp_path)) == 3


def test_saves_of_different_things_from_two_copies_both_survive(ours, tmp_path):
    save_project(ours.edit({"title": "A"}, {"lesson.md": b"A"}), ours.path)
    second = ours.edit({"summary": "B"}, {TABLE: b"In,Out\n10,0\n"})
    saved = save_project(second, tmp_path / "data" / ".." / "p.proj")
    assert (saved.spec.title, saved.spec.summary) == ("A", "B")
    assert (saved.files[saved.spec.lesson], table(saved)) == (b"A", b"In,Out\n10,0\n")
    assert len(list(tmp_path.glob("*.proj"))) == 1


def test_saves_at_the_same_moment_all_survive(ours):
    edits = [ours.edit({f"layers.L{n}.size": 1}) for n in range(6)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda each: save_project(each, ours.path), edits))
    assert len(open_project(ours.path).spec.layers) == 8


def test_after_a_conflict_the_disks_version_is_beside_the_saved_one(ours, tmp_path):
    save_project(ours.set(lrate=0.2).edit({}, {TABLE: b"In,Out\n00,0\n"}), ours.path)
    mine = ours.set(lrate=0.5).edit({}, {TABLE: b"In,Out\n11,1\n"})
    assert merge(mine, open_project(ours.path)).conflicts == (
        TABLE,
        "leabra.lrate (0.5 here, 0.2 there)",
    )
    save_project(mine, ours.path)
    saved, other = open_project(tmp_path), open_project(tmp_path / "p~2.proj")
    assert (saved["lrate"], table(saved)) == (0.5, b"In,Out\n11,1\n")
    assert (other["lrate"], table(other)) == (0.2, b"In,Out\n00,0\n")


def test_a_save_keeps_a_half_written_file(ours, tmp_path):
    ours.path.write_text(half := TEXT + "[layers.Ne")
    save_project(ours.set(lrate=0.5), ours.path)
    assert open_project(ours.path)["lrate"] == 0.5
    assert (tmp_path / "p~2.proj").read_text() == half


def test_a_save_does_not_take_in_a_half_written_table(ours, tmp_path):
    (tmp_path / TABLE).write_bytes(half := b"In,Out\n01,1\n1")
    assert table(save_project(ours, ours.path)) == table(ours)
    assert table(open_project(tmp_path / "p~2.proj")) == half


def test_a_numbered_copy_goes_only_when_a_newer_one_takes_its_place(ours, tmp_path):
    saved = save_project(ours.edit({}, {"lesson.md": b"mine"}), ours.path)
    save_project(saved.edit({"lesson": None}), ours.path)
    assert (tmp_path / "lesson~2.md").read_bytes() == b"mine"


def test_a_save_brings_back_missing_files(ours, tmp_path):
    before = contents(tmp_path)
    for gone in (tmp_path / TABLE, ours.path):
        gone.unlink()
        save_project(ours, ours.path)
        assert contents(tmp_path) == before


def test_changes_that_are_invalid_together_conflict(ours):
    base = save_project(ours.edit({"layers.Mid.size": 3}), ours.path)
    theirs = save_project(base.edit({"projections.up": {"from": "In", "to": "Mid"}}), ours.path)
    mine = base.edit({"layers.Mid": None})
    assert merge(mine, theirs) == (mine, (WHOLE,))
    assert merge(mine, theirs, prefer_ours=False) == (theirs, (WHOLE,))


def test_settings_stay_settings_and_layers_keep_their_places(ours):
    rewrite(ours, "# Taught.", "Mid = { size = 3 }")
    merged = merge(ours.edit({"layers.Last.size": 1}).set(lrate=0.5), open_project(ours.path))
    assert list(merged.project.spec.layers) == ["In", "Mid", "Out", "Last"]
    assert merged.project.settings == {"leabra.lrate": 0.5}
    assert merged.project.reset("lrate")["lrate"] == 0.01


def test_a_key_added_elsewhere_reads_the_table_as_it_was_changed_here(ours):
    rewrite(ours, "[leabra]", f'[environments.test]\nkind = "table"\nfile = "{TABLE}"\n[leabra]')
    merged = merge(ours.edit({}, {TABLE: b"In,Out\n11,1\n"}), open_project(ours.path)).project
    assert merged["environments.test.file"] == merged["environments.train.file"]
    assert table(merged) == b"In,Out\n11,1\n"


@pytest.mark.parametrize("reopened", [False, True])
def test_a_numbered_copy_that_someone_edited_is_never_deleted(ours, tmp_path, reopened):
    project = save_project(ours.edit({}, {"lesson.md": b"first"}), ours.path)
    (copy := tmp_path / "lesson~2.md").write_bytes(b"by hand")
    saved = open_project(ours.path) if reopened else save_project(project, ours.path)
    for version in (b"second", b"third", b"fourth"):
        saved = save_project(saved.edit({}, {saved.spec.lesson: version}), ours.path)
    assert copy.read_bytes() == b"by hand"


def test_the_users_project_comes_before_a_shipped_namesake(ours, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits").mkdir()
    (tmp_path / "xor").write_text("some output")
    assert [find_project(name) for name in ("digits", "xor")] == [
        shipped()[name] for name in ("digits", "xor")
    ]
    for name, place in (("digits", "digits/digits.proj"), ("fsa", "fsa.proj")):
        assert open_project(name).path == shipped()[name]
        assert save_project(ours, place).path == open_project(name).path
        assert find_project(shipped()[name]) == shipped()[name]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
@pytest.mark.parametrize("name", ["lesson.md", "p.proj"])
def test_a_loop_of_links_gives_a_message(ours, tmp_path, name):
    (tmp_path / name).unlink()
    (tmp_path / name).symlink_to(name)
    for use in (lambda: open_project(tmp_path), lambda: save_project(ours, ours.path)):
        with pytest.raises(PlusphaseError, match=name):
            use()
