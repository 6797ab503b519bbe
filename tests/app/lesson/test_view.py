import shutil
import subprocess
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from plusphase_app.lesson.question import AnswerBox, Thumbnail
from plusphase_app.window.actions import ACTIONS

QUESTIONS = "::: question why\nWhy $x^2$?\n:::\n\n::: question how\nHow?\n:::\n"


@pytest.fixture
def opened(open_window, with_lesson):
    def open_lesson(text, **options):
        window = open_window(with_lesson(text), **options)
        return window, window.view("lesson")

    return open_lesson


def test_each_command_waits_for_the_one_before(opened, click_link, settle):
    window, view = opened("[Go](<do: set env_type=easy; seed 3; press run; press test>)")
    click_link(view, 0)
    settle(window)
    now = window.session.snapshot
    assert (now.seed, now.tested.environment, now.met_criterion) == (3, "Easy", True)
    assert now.tested.weights_version == now.weights_version


def test_one_undo_takes_back_a_whole_link(opened, click_link, settle):
    window, view = opened("[Go](<do: reset; set learn_rule=BACKPROP; seed 5; press run>)")
    window.session.set("lrate", 0.02)
    window.press("run")
    settle(window)
    before = window.session.snapshot
    click_link(view, 0)
    settle(window)
    assert window.session.snapshot.seed == 5
    window.press("undo")
    settle(window)
    now = window.session.snapshot
    assert (now.project, now.seed, now.epoch) == (before.project, 0, before.epoch)
    assert (now.weights.values == before.weights.values).all()


def test_stop_drops_the_waiting_commands(opened, click_link, settle, wait):
    window, view = opened("[Go](<do: press run; set lrate=0.5>)", pace="cycles")
    click_link(view, 0)
    wait(lambda: window.session.running)
    window.commands["stop"].trigger()
    settle(window)
    assert not window.session.project.settings


def test_a_link_works_beside_a_run_and_can_stop_it(opened, click_link, settle, wait):
    text = "[a](<do: reset; set lrate=0.5; level epoch>) [b](<do: press stop; level phase>)"
    window, view = opened(text, pace="cycles")
    window.press("run")
    wait(lambda: window.session.running)
    click_link(view, 0)
    wait(lambda: window.session.step_level == "epoch")
    assert window.session.running
    click_link(view, 1)
    settle(window)
    assert window.session.step_level == "phase"


def test_a_failing_command_is_reported_and_ends_its_link(opened, settle, notices, tmp_path):
    window, view = opened("# Lesson")
    window.session.save_weights(weights := tmp_path / "mine.wts")
    settle(window)
    causes = {
        "set lrate=7": "lrate",
        "show Nothing": "no view 'Nothing'",
        "press nothing": "no action 'nothing'",
        "press export_to with a.pdf in Lesson": "no action 'export_to'",
        f"load {weights}": "no shipped weights file",
    }
    causes |= {
        f"press {n.upper()}": f"cannot press {n}" for n, a in ACTIONS.items() if not a.for_lessons
    }
    for command, cause in causes.items():
        view.follow(f"do: {command}; level cycle")
        settle(window)
        notices.expect(cause)
        assert window.session.step_level == "trial"


def test_a_refused_lesson_leaves_the_project_usable(opened, settle):
    window, view = opened("> " * 100 + "deep")
    assert "over the limit of 16 levels" in view.message.text()
    window.press("run")
    settle(window)
    assert window.session.snapshot.done


@pytest.mark.parametrize("dark", [False, True])
def test_a_formula_is_drawn_in_the_texts_colour_within_the_pane(opened, settle, dark):
    window, view = opened(r"$$\rule{2em}{2em}" + " + x" * 30 + r" + \rule{2em}{2em}$$")
    window.display.set_dark(dark)
    settle(window)
    [passage] = view.passages
    image = passage.grab().toImage()
    row = image.height() // 2
    inked = [x for x in range(image.width()) if image.pixelColor(x, row) == view.theme.text]
    window.display.set_dark(False)
    assert inked[0] < 20 < image.width() - 20 < inked[-1] < image.width() - 1


def test_the_contents_jump_to_a_section_and_follow_the_scrolling(opened, wait):
    _, view = opened("".join(f"## Part *{n}*\n\n" + "Words.\n\n" * 60 for n in range(3)))
    bar = view.scroller.verticalScrollBar()
    wait(lambda: bar.maximum() > view.passages[2].y() > 0)
    view.sections.activated.emit(2)
    assert bar.value() == view.passages[2].y()
    bar.setValue(view.passages[1].y())
    assert view.sections.currentText() == "Part 1"


def test_answers_outlast_a_restart_and_an_edited_lesson(opened, qtbot):
    window, view = opened(QUESTIONS)
    qtbot.keyClicks(view.cards["how"].box, "Like <b>this</b>")
    qtbot.keyClicks(view.student, "A. Student")
    window.close()
    _, view = opened("::: question how\nHow, exactly?\n:::\n::: question new\nNew?\n:::")
    assert [card.box.toPlainText() for card in view.cards.values()] == ["Like <b>this</b>", ""]
    assert view.student.text() == "A. Student"


def test_answers_follow_a_project_to_its_new_name(opened, open_window, qtbot, settle, tmp_path):
    window, view = opened(QUESTIONS)
    qtbot.keyClicks(view.cards["why"].box, "Because")
    window.session.apply(lambda p: replace(p, name="mine", path=tmp_path / "mine.proj"), None)
    settle(window)
    qtbot.keyClicks(window.view("lesson").cards["why"].box, " of Hebb")
    mine = window.session.project
    window.close()
    assert open_window(mine).view("lesson").cards["why"].box.toPlainText() == "Because of Hebb"


def attach(card, title):
    card.menu.aboutToShow.emit()
    next(action for action in card.menu.actions() if action.text() == title).trigger()


def test_a_figure_is_attached_with_its_settings_and_removed(opened, settle, qtbot):
    window, view = opened(QUESTIONS)
    window.session.set("lrate", "0,2")
    attach(view.cards["why"], "Learning")
    settle(window)
    [figure] = window.answers["why"].figures
    assert figure.caption.startswith("Learning. Seed 0, epoch 0, learn_rule = CHL")
    assert "lrate = 0.2" in figure.caption
    qtbot.mouseClick(view.findChild(Thumbnail).remove, Qt.MouseButton.LeftButton)
    assert not window.answers["why"].figures


def test_attaching_pauses_a_run_at_the_captions_epoch(opened, settle, wait):
    window, view = opened(QUESTIONS, pace="watch")
    window.press("run")
    wait(lambda: window.session.snapshot.epoch)
    attach(view.cards["why"], "Learning")
    settle(window)
    now = window.session.snapshot
    assert not now.done
    assert f"epoch {now.epoch}," in window.answers["why"].figures[0].caption


def test_a_figure_attached_in_the_dark_theme_is_light_for_paper(opened, settle):
    window, view = opened(QUESTIONS)
    window.display.set_dark(True)
    attach(view.cards["why"], "Learning")
    settle(window)
    answers = window.answers
    picture = QImage.fromData(answers.picture(answers["why"].figures[0]))
    assert picture.pixelColor(0, 0).name() == "#ffffff"
    assert window.view("Learning").theme.dark


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_pdf_holds_name_questions_answers_figures_and_settings(
    opened, settle, qtbot, monkeypatch, tmp_path
):
    window, view = opened(QUESTIONS)
    view.follow("do: set lrate=0.25; seed 7")
    settle(window)
    qtbot.keyClicks(view.student, "A. Student")
    lines = [f"<b>line{number}</b>" for number in range(120)]
    view.cards["why"].box.setPlainText("\n".join(lines))
    attach(view.cards["why"], "Network")
    settle(window)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    qtbot.mouseClick(view.export, Qt.MouseButton.LeftButton)
    pdf = tmp_path / "out.pdf"
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
    assert [word for word in text.split() if word.startswith("<b>")] == lines
    for part in (
        "A. Student",
        "Why",
        "How?",
        "No answer.",
        "Network. Seed 7",
        "seed 7",
        "lrate 0.25",
    ):
        assert part in " ".join(text.split())
    assert b"/Subtype /Image" in pdf.read_bytes()


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_key_follows_link_after_link(open_window, settle, with_lesson, notices, is_hidden):
    window = open_window()
    window.display.set_projector(is_hidden)
    window.open_project(with_lesson("[a](<do: seed 3>)\n\n## On\n\n[b](<do: seed 4>)"))
    settle(window)
    for seed in (3, 4, 4):
        window.commands["next_link"].trigger()
        settle(window)
        assert window.session.snapshot.seed == seed
    assert "no more links" in notices[-1]
    assert window.view("lesson").passages[-1].textCursor().selectedText() == "b"


def test_an_answer_follows_the_size_of_text_to_the_projector_and_back(opened, settle):
    window, view = opened(QUESTIONS)
    for _ in range(2):
        window.press("projector")
        window.show_view("lesson")
        settle(window)
        box = view.findChild(AnswerBox)
        fonts = box.document().defaultFont(), box.viewport().font()  # the second is the hint's
        assert {font.pixelSize() for font in fonts} == {window.display.theme.font_px}
