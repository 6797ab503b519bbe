import pytest
from PySide6.QtCore import Qt

from plusphase import load
from tests.support.texts import reader, themes


def enter(qtbot, entry, text):
    entry.lineEdit().selectAll()
    qtbot.keyClicks(entry, text)
    qtbot.keyClick(entry, Qt.Key.Key_Return)


def click(qtbot, view, where):
    view.canvas.grab()
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=where().center().toPoint())


def test_a_typed_word_is_said_and_played_at_each_place(open_window, settle, qtbot):
    window = open_window(reader())
    view = window.show_view("Say")
    window.press("run")
    settle(window)
    assert view.verdict(view.result)[0].startswith("A training word, said correctly")
    enter(qtbot, view.entry, "C")
    settle(window)
    assert list(view.table()["answered_sound"]) == ["hi hi"] * 3
    assert view.sounds(view.result.answers[0]) == ["hi"]
    click(qtbot, view, lambda: view.rows[2])
    settle(window)
    assert window.session.snapshot.frame.values("In").argmax() == 8
    enter(qtbot, view.entry, "abab")
    settle(window)
    assert "room for 3" in view.failure
    assert view.table() is None


def test_phrases_are_compared_and_listed(open_window, settle, qtbot):
    window = open_window(themes())
    view = window.show_view("phrases")
    window.press("compare_phrases", "cat, dog")
    enter(qtbot, view.entries[1], "whale")
    settle(window)
    assert "no word 'whale'" in view.failure
    enter(qtbot, view.entries[1], "the sea")
    settle(window)
    assert list(view.table()["second"]) == ["the sea", "dog"]
    assert view.table()["correlation"].round(2).tolist() == [-1, 1]
    click(qtbot, view, lambda: view.rows[1])
    settle(window)
    assert view.entries[1].currentText() == view.table()["second"][0] == "dog"
    window.press("clear_phrases")
    settle(window)
    assert view.table() is None


def test_a_units_words_and_the_quiz(open_window, settle, qtbot, notices):
    window = open_window(themes())
    view = window.show_view("senders")
    enter(qtbot, view.entry, "Sail")
    settle(window)
    assert list(view.table()["sender"][:3]) == ["ship", "sea", "sail"]
    click(qtbot, view, lambda: view.grid.cell(1))
    settle(window)
    assert (view.unit, view.table()["sender"][0]) == (1, "cat")
    enter(qtbot, view.entry, "sails")
    assert "Did you mean 'sail'" in notices[-1]
    quiz = window.show_view("quiz")
    settle(window)
    assert quiz.caption.text().startswith("1 of 3 right")
    assert list(quiz.table()["option"][quiz.table()["chosen"]]) == ["pet", "sail"]


@pytest.mark.slow
def test_a_narrow_quiz_gives_each_option_a_row(open_window, settle):
    window = open_window(load("sem").project)
    quiz = window.show_view("quiz")
    quiz.setFixedWidth(430)
    settle(window)
    questions, options, _ = quiz.grid.content.columns
    assert (questions.text(3)[2:], options.text(3)) == ("salmon", "freshwater fish silvery")
    quiz.grid.picked.emit(5)
    settle(window)
    assert window.session.snapshot.frame.event == "salmon"


def test_the_word_being_typed_is_completed_from_those_known(open_window, settle, qtbot):
    window = open_window(themes())
    view = window.show_view("phrases")
    settle(window)
    enter(qtbot, view.entries[0], "sea")
    qtbot.keyClicks(view.entries[1], "cat sh")
    popup = view.entries[1].completer().popup()
    qtbot.keyClick(popup, Qt.Key.Key_Down)
    qtbot.keyClick(popup, Qt.Key.Key_Return)
    settle(window)
    assert list(view.table()["second"]) == ["cat ship"]


def test_the_map_of_a_senders_weights_has_a_colour_bar(open_window, settle, monkeypatch):
    bars = []
    monkeypatch.setattr(
        "plusphase_app.views.weights.senders.draw_color_bar", lambda *given: bars.append(given[-1])
    )
    window = open_window(themes())
    view = window.show_view("senders")
    settle(window)
    view.canvas.grab()
    assert set(bars) == {"weight"}
