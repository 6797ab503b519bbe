"""Translations stay with their lesson through saves, edits and merges."""

from plusphase import open_project
from plusphase.editing.layers import rename_layer
from plusphase.formats.project_save import save_project
from plusphase.project.translations import split_heading, translation


def test_a_region_falls_back_to_its_language():
    names = ["lesson.pt.md", "lesson.pt-BR.md", "notes.fi.md", "lesson.draft.md"]
    found = [translation("lesson.md", names, each) for each in ("pt_BR", "pt_PT", "fi_FI", "")]
    assert found == ["lesson.pt-BR.md", "lesson.pt.md", None, None]


def test_a_heading_is_taken_off_and_the_lines_keep_their_numbers():
    heading, text = split_heading('---\ntitle: "A: b"\nsummary: c\n---\n# A\n')
    assert (heading, text) == ({"title": "A: b", "summary": "c"}, "\n\n\n\n# A\n")
    assert split_heading("---\nA rule above.\n---\n") == ({}, "---\nA rule above.\n---\n")


def test_translations_follow_a_lesson_that_is_saved_under_a_numbered_name(tmp_path):
    (tmp_path / "lesson.pl.md").write_text("Someone else's")
    project = open_project("genrec")
    saved = open_project(save_project(project, tmp_path).path)
    assert saved.lessons == ["lesson~2.md", "lesson~2.pl.md"]
    assert saved.files["lesson~2.pl.md"] == project.files["lesson.pl.md"]
    assert (tmp_path / "lesson.pl.md").read_text() == "Someone else's"


def test_a_renamed_layer_is_renamed_in_the_links_of_a_translation():
    renamed = rename_layer(open_project("model_and_task"), "Hidden", "Middle")
    assert b"press unit with Middle 12" in renamed.files["lesson.pl.md"]


def test_a_save_keeps_a_translation_that_was_edited_meanwhile(tmp_path):
    ours = save_project(open_project("genrec"), tmp_path)
    (tmp_path / "lesson.pl.md").write_text("# Nowa")
    saved = save_project(ours.edit({}, {"lesson.md": b"# New"}), ours.path)
    stored = open_project(saved.path)
    assert [stored.files[name] for name in stored.lessons] == [b"# New", b"# Nowa"]
