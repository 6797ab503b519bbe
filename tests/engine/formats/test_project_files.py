import gzip
import os
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from plusphase import PlusphaseError, open_project
from plusphase.formats import project_save
from plusphase.formats.project_save import project_text, save_project
from plusphase.formats.toml_text import fresh_text, revised_text
from plusphase.project.shipped import shipped_folder
from tests.support.example_files import PROJECT, seeded
from tests.support.shipped import every_project

TEXT = """# What it is for.
format = 1
lesson = "lesson.md"

[layers]
# Clamped.
In = { size = 2, role = "input" }  # two bits
# Taught.
Out = { size = 1, role = "target" }

# The only one.
[projections.main]
from = "In"
to = "Out"

[environments.train]
kind = "table"
file = "data/t.csv"

[leabra]
lrate = 0.01  # small
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/t.csv").write_bytes(b"In,Out\n01,1\n")
    (tmp_path / "lesson.md").write_bytes(b"# Lesson")
    (tmp_path / "p.proj").write_bytes(TEXT.encode())
    return open_project(tmp_path / "p.proj")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_setting_changes_one_line(project):
    assert project_text(project) == TEXT
    assert project_text(project.set(lrate=0.5)) == TEXT.replace("0.01", "0.5")


def test_a_renamed_layer_keeps_its_place_among_the_comments():
    renamed = TEXT.replace("In =", "Bits =").replace('"In"', '"Bits"').replace(".main]", ".only]")
    assert revised_text(TEXT, tomllib.loads(renamed)) == renamed


def test_new_entries_follow_the_style_of_their_siblings(project):
    changes = {"layers.Mid": {"size": 3}, "projections.more": {"from": "In", "to": "Mid"}}
    text = project_text(project.edit(changes | {"training.epochs": 9, "title": "T"}))
    assert "Mid = { size = 3 }\n" in text
    assert "[projections.more]\n" in text
    assert "# The only one.\n[projections.main]" in text
    lines = iter(text.splitlines())
    assert all(line in lines for line in TEXT.splitlines())


def test_a_removed_table_leaves_the_comments_of_the_next(project):
    text = TEXT.replace("[leabra]", "[training]\nepochs = 5\n\n# Why.\n[leabra]")
    assert revised_text(text, project.data) == TEXT.replace("[leabra]", "# Why.\n[leabra]")


DOTTED = """[leabra]
# Few on.
layers.A = { k = 1 }  # one
layers.B.k = 2  # two
projections = { C = { rel = 1 } }  # inline
note = '''a # b
[c]'''

[[other.list]]
x = [  # first
  1,
]
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("layers.A", "layers.Z"),
        ("layers.B.k = 2  # two\n", ""),
        ("layers.B.k", "layers.M = { k = 3 }\nlayers.B.k"),
        ("k = 2", "k = 5"),
        ("{ C = {", "{ D = {"),
    ],
)
def test_dotted_keys_are_changed_where_they_stand(old, new):
    wanted = DOTTED.replace(old, new)
    assert revised_text(DOTTED, tomllib.loads(wanted)) == wanted


keys = st.sampled_from(["a", "b", "c", "d e", "ż.x"])
values = st.integers() | st.floats(allow_nan=False) | st.booleans() | st.text(max_size=60)
tables = st.dictionaries(
    keys, st.recursive(values | st.lists(values), lambda inner: st.dictionaries(keys, inner))
)


@seeded
@given(tables, tables)
def test_any_tables_come_back_and_no_comment_is_lost(old, new):
    text = "# kept\n" + fresh_text(old)
    assert tomllib.loads(text) == old
    revised = revised_text(text, new)
    assert tomllib.loads(revised) == new
    assert "# kept\n" in revised


@pytest.mark.parametrize("name", every_project("xor", "digits", "fsa"))
def test_shipped_projects_keep_their_comments_through_a_save(name, tmp_path):
    original = open_project(name)
    saved = save_project(original.edit({"training.epochs": 7, "layers.Extra.size": 2}), tmp_path)
    assert open_project(saved.path) == saved
    assert saved.files == original.files
    assert saved.text.count("#") == original.text.count("#")
    assert saved.text.index("format") == original.text.index("format")


def test_save_as_takes_the_files_along_and_spares_those_of_others(project, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "lesson.md").write_text("someone else's")
    saved = save_project(project.set(lrate=0.5), other / "copy")
    assert (other / "lesson.md").read_text() == "someone else's"
    reopened = open_project(other / "copy.proj")
    assert reopened == saved
    assert reopened["lrate"] == 0.5
    assert reopened.files == {"lesson~2.md": b"# Lesson", "data/t.csv": b"In,Out\n01,1\n"}
    before = contents(other)
    save_project(saved, saved.path)
    assert contents(other) == before


def test_saving_again_and_again_leaves_one_numbered_copy(project):
    for version in range(4):
        project = save_project(
            project.edit({}, {project.spec.lesson: b"v%d" % version}), project.path
        )
    lessons = sorted(each.read_bytes() for each in project.path.parent.glob("lesson*"))
    assert lessons == [b"# Lesson", b"v3"]


def test_a_failed_write_leaves_everything_as_it_was(project, tmp_path, monkeypatch):
    before, write = contents(tmp_path), project_save.write_file

    def disk_full(path, content):
        if path.suffix == ".proj":
            raise PlusphaseError("No space left on device.")
        write(path, content)

    monkeypatch.setattr(project_save, "write_file", disk_full)
    with pytest.raises(PlusphaseError, match="No space"):
        save_project(project.edit({"title": "T"}, {"lesson.md": b"new"}), project.path)
    assert contents(tmp_path) == before


def test_shipped_projects_and_originals_are_never_replaced(project, tmp_path):
    with pytest.raises(PlusphaseError, match="shipped"):
        save_project(project, shipped_folder() / "mine" / "mine.proj")
    (old := tmp_path / "old.proj").write_bytes(gzip.compress(PROJECT))
    with pytest.raises(PlusphaseError, match="emergent project"):
        save_project(open_project(old), old)


@pytest.mark.parametrize(
    "text", [TEXT.replace("\n", "\r"), TEXT.replace(" = ", "\xa0=\xa0"), "\ufeff" + TEXT]
)
def test_unseen_differences_make_none(project, text):
    project.path.write_bytes(text.encode())
    assert open_project(project.path) == project


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.01", "0,01", "line 21.*decimals with a point"),
        ('"table"', "“table”", "straight quotes"),
        ('"table"', "table", "text in quotes"),
        ("data/t.csv", "../t.csv", "outside the project's folder"),
        ("data/t.csv", "/t.csv", "outside the project's folder"),
        ("data/t.csv", "C:t.csv", "outside the project's folder"),
        ("data/t.csv", ".private/t.csv", "is hidden"),
    ],
)
def test_slips_are_explained(project, old, new, cause):
    project.path.write_bytes(TEXT.replace(old, new).encode())
    with pytest.raises(PlusphaseError, match=cause):
        open_project(project.path)


def test_a_table_opened_as_a_project_is_pointed_the_right_way(project):
    with pytest.raises(PlusphaseError, match="To use a table"):
        open_project(project.path.parent / "data/t.csv")


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_link_leads_neither_reading_nor_saving_out_of_the_folder(project, tmp_path_factory):
    outside, copy = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("copy")
    (copy / "data").symlink_to(outside)
    with pytest.raises(PlusphaseError, match="outside the project's folder"):
        save_project(project, copy)
    assert not list(outside.iterdir())
    table = project.path.parent / "data/t.csv"
    table.symlink_to(table.rename(outside / "t.csv"))
    with pytest.raises(PlusphaseError, match="outside the project's folder"):
        open_project(project.path)


def test_save_as_puts_no_file_more_than_one_folder_down(project, tmp_path_factory):
    folder = project.path.parent
    (folder / "a/b").mkdir(parents=True)
    (folder / "data").rename(folder / "a/b/data")
    project.path.write_bytes(TEXT.replace("data/t.csv", "a/b/data/t.csv").encode())
    saved = save_project(open_project(project.path), tmp_path_factory.mktemp("copy"))
    assert open_project(saved.path).files["data/t.csv"] == project.files["data/t.csv"]


def test_a_renamed_or_new_heading_keeps_its_place_and_spacing():
    text = "[layers.A]\nsize = 1\n\n# Second.\n[layers.B]  # b\nsize = 2\n\n[layers.B.x]\ny = 1\n"
    text = "format = 1\n\n" + text
    for old, new in [
        ("layers.B", 'layers."B 2"'),
        ("[layers.A]", "[layers.N]\nk = 1\n\n[layers.A]"),
    ]:
        wanted = text.replace(old, new)
        assert revised_text(text, tomllib.loads(wanted)) == wanted


def test_lists_of_numbers_stay_as_written_wherever_they_stand():
    numbers = "[0.50,  1e0,\n  -1, 0, 1]"
    text = f"a = {numbers}\nb = '''{numbers} [0x0_0_0_0]'''  # [1, 2, 3, 4, 5]\nc = 1\n"
    wanted = text.replace("c = 1", "c = [1, 2, 3, 4, 5, 6]")
    assert revised_text(text, tomllib.loads(wanted)) == wanted


def test_long_lists_are_wrapped_which_tomlkits_writer_does_not_do():
    data = {"events": {"a": {"In": [0.5] * 100}}}
    assert max(map(len, fresh_text(data).splitlines())) <= 100
    assert max(map(len, tomlkit.dumps(data).splitlines())) > 100
