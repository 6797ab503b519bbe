"""Lessons in other languages: the shipped ones, and choosing between them in the window."""

import re

import pytest

from plusphase import open_project
from plusphase.formats.project_save import save_project
from plusphase.project.shipped import catalogue
from plusphase.project.translations import split_heading, translations

LANGUAGES = {"Leabra": "pl", "First course": "fi"}
MARKS = {"pl": "model językowy", "fi": "Kielimalli"}
TRANSLATED = [entry for entry in catalogue() if entry.course in LANGUAGES]
KEPT = {
    "links": r"\]\(<do:[^>]*>\)",
    "questions": r"(?m)^::: question .*",
    "equations": r"(?s)\$\$.*?\$\$",
    "steps": r"(?m)^\d+\. ",
}


@pytest.mark.parametrize("entry", TRANSLATED, ids=lambda entry: entry.name)
def test_a_translation_keeps_the_links_and_questions_of_its_original(entry):
    language = LANGUAGES[entry.course]
    original = entry.path.with_name("lesson.md").read_text(encoding="utf-8")
    heading, text = split_heading(
        entry.path.with_name(f"lesson.{language}.md").read_text(encoding="utf-8")
    )
    assert heading.keys() == {"title", "summary"}
    assert heading["summary"] != entry.summary
    assert MARKS[language] in text
    for what, pattern in KEPT.items():
        assert re.findall(pattern, text) == re.findall(pattern, original) != [], what


def choose(window, text):
    menu = window.menus.languages
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()


def first_heading(window, settle):
    view = window.show_view("lesson")
    settle(window)
    assert not view.lesson.faults
    return view.lesson.parts[0].heading


def test_the_system_picks_the_language_and_the_menu_changes_it(open_window, settle, monkeypatch):
    monkeypatch.setattr("plusphase_app.preferences.system_language", lambda: "fi_FI")
    window = open_window("perceptron")
    view = window.view("lesson")
    assert first_heading(window, settle) == "Perseptroni"
    assert window.windowTitle().startswith("Perseptroni")
    view.cards["no-bias"].box.insertPlainText("Origon kautta.")
    for language, title in ("Polski", "The perceptron"), ("As the System", "Perseptroni"):
        choose(window, language)
        assert first_heading(window, settle) == title
        assert window.windowTitle().startswith(title)
        assert view.cards["no-bias"].box.toPlainText() == "Origon kautta."


def test_the_gallery_is_translated_and_the_choice_is_remembered(open_window):
    def titles(window):
        return {card.entry.name: card.entry.title for card in window.gallery.cards}

    window = open_window()
    choose(window, "Polski")
    assert titles(window)["family_trees"] == "Drzewa genealogiczne"
    assert titles(window)["perceptron"] == "The perceptron"
    assert titles(open_window()) == titles(window)


def test_a_translation_added_to_an_open_project_is_shown(open_window, tmp_path, wait, settle):
    window = open_window(save_project(open_project("perceptron"), tmp_path).path)
    text = "---\r\nTitle: Żółć\r\n\r\n---\r\n# Zażółć gęślą jaźń\r\n\r\nSieć się uczy błędów.\r\n"
    (tmp_path / "Lesson.PL.md").write_bytes(text.encode("cp1250"))
    wait(lambda: "pl" in translations("lesson.md", window.session.project.files))
    choose(window, "Polski")
    assert first_heading(window, settle) == "Zażółć gęślą jaźń"
    assert window.windowTitle().startswith("Żółć")
