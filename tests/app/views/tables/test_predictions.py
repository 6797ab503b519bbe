import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import plusphase
from plusphase_app.documents.table_dialog import TableDialog
from tests.support.fruit import fruit_columns, stripes


def test_predict_answers_a_file_follows_training_and_saves(
    open_window, settle, qtbot, tmp_path, monkeypatch
):
    project = plusphase.new_project(fruit_columns(), "size", ["mass", "colour"])
    window = open_window(project)
    (new := tmp_path / "new.csv").write_text("mass,colour\n90,red\n150,green\n100,blue\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(new), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    assert window.toolbar.buttons["predict"].isVisible()
    qtbot.mouseClick(window.toolbar.buttons["predict"], Qt.MouseButton.LeftButton)
    settle(window)
    view = window.view("predictions")
    assert "not trained" in view.remarks.text()
    window.press("run")
    settle(window)
    assert "not trained" not in view.remarks.text()
    assert "'blue'" in view.remarks.text()
    assert view.caption.text() == "new.csv: 3 rows, 1 without an answer"
    assert [view.grid.content.columns[1].text(row) for row in range(3)] == ["small", "large", "–"]
    qtbot.mouseClick(view.save_button, Qt.MouseButton.LeftButton)
    settle(window)
    assert list(pd.read_csv(tmp_path / "out.csv").predicted_size[:2]) == ["small", "large"]
    new.write_text("weight,colour\n90,red\n")
    qtbot.mouseClick(view.open_button, Qt.MouseButton.LeftButton)
    settle(window)
    assert "needs the column mass" in view.grid.hint
    assert not view.grid.content.columns


def test_a_folder_of_pictures_makes_a_project(open_window, settle, qtbot, tmp_path, monkeypatch):
    window, folder = open_window(), stripes(tmp_path / "stripes")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    monkeypatch.setattr(TableDialog, "exec", lambda dialog: dialog.create_button.click())
    window.commands["from_pictures"].trigger()
    settle(window)
    assert window.session.project.spec.layers["class"].units == ["flat", "upright"]
    view = window.show_view("predictions")
    qtbot.mouseClick(view.folder_button, Qt.MouseButton.LeftButton)
    settle(window)
    assert view.table().rows == 32
    monkeypatch.setattr(window.files, "confirm_close", lambda: True)
