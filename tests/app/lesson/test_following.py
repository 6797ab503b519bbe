"""The lesson pane while its lesson or its answers change elsewhere."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from plusphase.formats.project_save import save_project
from plusphase_app.lesson import rich_text

QUESTION = "::: question why\nWhy $x_i$?\n:::\n\n"
LONG = "".join(f"## Part {n}\n\nSome words.\n\nAnd more.\n\n" for n in range(20)) + QUESTION


def test_an_edited_lesson_keeps_its_place_and_an_unreadable_one_changes_nothing(
    open_window, with_lesson, tmp_path, wait, settle
):
    window = open_window(save_project(with_lesson(LONG), tmp_path).path)
    view = window.show_view("lesson")
    settle(window)
    bar = view.scroller.verticalScrollBar()
    view.cards["why"].box.insertPlainText("Because")
    wait(lambda: bar.maximum() > 900)
    bar.setValue(900)
    (tmp_path / "lesson.md").write_text(LONG.replace("Part 12", "Edited"))
    wait(lambda: any(part.heading == "Edited" for part in view.lesson.parts))
    settle(window)
    assert (bar.value(), view.cards["why"].box.toPlainText()) == (900, "Because")
    assert view.scroller.updatesEnabled()
    (tmp_path / "lesson.md").write_text("x" * 200_000)
    wait(lambda: view.message.text())
    assert "why" in view.cards


def test_two_windows_share_an_answer_box(open_window, with_lesson, wait, qtbot):
    first, second = (open_window(with_lesson(QUESTION)).show_view("lesson") for _ in range(2))
    wait(lambda: first.cards and second.cards)
    one, other = first.cards["why"].box, second.cards["why"].box
    one.insertPlainText("🙂 one")
    qtbot.keyClicks(first.student, "Ann")
    wait(lambda: (other.toPlainText(), second.student.text()) == ("🙂 one", "Ann"))
    qtbot.keyClick(other, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(other, " two")
    wait(lambda: one.toPlainText() == "🙂 one two")


def test_a_font_without_a_descent_sets_formulas(open_window, with_lesson, monkeypatch, settle):
    class Flat(QFontMetricsF):
        def descent(self):
            return 0.0

    monkeypatch.setattr(rich_text, "QFontMetricsF", Flat)
    monkeypatch.setattr(rich_text, "_descent", rich_text._descent.__wrapped__)
    window = open_window(with_lesson(QUESTION))
    view = window.show_view("lesson")
    settle(window)
    assert not view.cards["why"].grab().isNull()
