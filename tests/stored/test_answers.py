"""Lesson answers that a release stored open whole in every later one."""

import os
import shutil
from pathlib import Path

from PySide6.QtGui import QImage

from plusphase import open_project
from plusphase_app.lesson import answers as module

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

FOLDER = Path(__file__).parent / "format_1" / "answers"


def test_answers_figures_and_the_name_open_and_can_be_added_to(tmp_path, monkeypatch, qapp):
    shutil.copytree(FOLDER, tmp_path / "answers")
    monkeypatch.setattr(module, "user_data_path", lambda *_, **__: tmp_path)
    for added in ("", " More."):
        answers = module.Answers()
        answers.follow(open_project("genrec"))
        assert answers.student == "Zoë Żak"
        assert answers["first"].text == "Zażółć gęślą jaźń.\nδ = 0.5" + added
        assert answers["a/b"].text == "Only words."
        [figure] = answers["first"].figures
        assert figure.caption == "Graph. Seed 0, epoch 3."
        assert QImage.fromData(answers.picture(figure)).width() == 8
        answers.set_text("first", answers["first"].text + " More.")
        answers.close()
