from PySide6.QtCore import Qt

from plusphase_app.documents.table_dialog import TableDialog, read_preview

PETS = "name,coat,home\ncat,fur,flat\nhen,down,yard\ndog,fur,yard\n"


def best(view, layer):
    frame = view.canvas.frame
    return frame.layout.layers[layer].units[frame.values(layer).argmax()]


def test_cues_are_clicked_typed_and_tried_again_after_an_edit(open_window, settle, qtbot):
    window = open_window("jets_sharks")
    view = window.view("Retrieval")
    assert (view.field.text(), best(view, "Job")) == ("Ken", "Burglar")
    for unit in ("Name", 21), ("Gang", 1), ("Age", 0):
        view.canvas.grab()
        cell = view.canvas.cells[unit].center().toPoint()
        qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=cell)
    settle(window)
    assert (view.field.text(), best(view, "Name")) == ("Sharks, 20s", "Ken")

    view.field.selectAll()
    qtbot.keyClicks(view.field, "lance ,")
    qtbot.keyClick(view.field, Qt.Key.Key_Return)
    settle(window)
    whole = view.canvas.frame.values("Job").max()
    window.session.set("knowledge", "NO_JOB_FOR_LANCE")
    settle(window)
    assert view.field.text() == "Lance"
    assert best(view, "Job") == "Burglar"
    assert view.canvas.frame.values("Job").max() < whole - 0.05

    qtbot.mouseClick(view.clear, Qt.MouseButton.LeftButton)
    settle(window)
    assert len(view.table()["act"]) == 68
    assert view.table()["act"].max() < 0


def test_a_table_becomes_a_memory_in_the_dialog(open_window, qtbot, tmp_path):
    (path := tmp_path / "pets.csv").write_text(PETS)
    dialog = TableDialog(read_preview(path), open_window())
    dialog.algorithm.select("constraint")
    qtbot.mouseClick(dialog.create_button, Qt.MouseButton.LeftButton)
    assert dialog.project, dialog.message.text()
    assert list(dialog.project.spec.layers) == ["name", "coat", "home", "Instances"]
